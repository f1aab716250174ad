"""Which pull requests a run is about, and whether it ran their code. Each event says it in its own way."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from deskcert.github.api import Api
from deskcert.github.job import Job
from deskcert.github.transport import PublishError

# For these, GITHUB_SHA is the pull request merged into its base. For others it is the default branch.
_MERGING_EVENTS = ("pull_request", "pull_request_review", "pull_request_review_comment")


@dataclass(frozen=True)
class PullRequest:
    """A pull request to comment on."""

    number: int
    head: str | None
    """Its newest commit. None if GitHub would not say."""


def find_pull_requests(job: Job, api: Api) -> list[PullRequest]:
    event = job.event
    if "pull_request" in event:
        pull = event["pull_request"]
        # A slow job or a re-run has the event of a commit that is no longer the newest.
        return [PullRequest(pull["number"], _head_of(pull["number"], api) or pull["head"]["sha"])]
    if "pull_request" in event.get("issue", {}):
        return [PullRequest(event["issue"]["number"], _head_of(event["issue"]["number"], api))]
    if job.event_name == "workflow_run":
        # The payload's own list is empty for forks.
        run = event["workflow_run"]
        head = f"{run['head_repository']['owner']['login']}:{run['head_branch']}"
        return _open_at(run["head_sha"], job, api.every(f"{api.repository}/pulls", head=head))
    if job.event_name in ("push", "workflow_dispatch"):
        return _open_at(job.sha, job, api.every(f"{api.repository}/commits/{job.sha}/pulls"))
    return []


def is_code_of(pull: PullRequest, commit: str, job: Job, api: Api) -> bool:
    """Whether `commit` is its head, or a merge of its head."""
    if commit == pull.head:
        return True
    if commit == job.sha and job.event_name in _MERGING_EVENTS:
        return bool(job.event["pull_request"]["head"]["sha"] == pull.head)
    # A merge that GitHub does not have, or will not show, proves nothing.
    with suppress(PublishError, LookupError, TypeError):
        parents = api.call("GET", f"{api.repository}/git/commits/{quote(commit, safe='')}")["parents"]
        return len(parents) > 1 and any(parent["sha"] == pull.head for parent in parents)
    return False


def _head_of(number: int, api: Api) -> str | None:
    with suppress(PublishError, LookupError, TypeError):
        return str(api.call("GET", f"{api.repository}/pulls/{number}")["head"]["sha"])
    return None


def _open_at(sha: str, job: Job, pulls: list[dict[str, Any]]) -> list[PullRequest]:
    return [
        PullRequest(pull["number"], sha)
        for pull in pulls
        if pull["state"] == "open"
        and pull["head"]["sha"] == sha
        and pull["base"]["repo"]["full_name"] == job.repository
    ]
