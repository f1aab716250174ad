"""Which pull requests a run is about. Each event says it in its own way."""

from typing import Any

from deskcert.github.api import Api
from deskcert.github.job import Job


def find_pull_requests(job: Job, api: Api) -> list[int]:
    event = job.event
    if "pull_request" in event:
        return [event["pull_request"]["number"]]
    if "pull_request" in event.get("issue", {}):
        return [event["issue"]["number"]]
    if job.event_name == "workflow_run":
        # The payload's own list is empty for forks.
        run = event["workflow_run"]
        head = f"{run['head_repository']['owner']['login']}:{run['head_branch']}"
        return _open_at(run["head_sha"], job, api.every(f"{api.repository}/pulls", head=head))
    if job.event_name in ("push", "workflow_dispatch"):
        return _open_at(job.sha, job, api.every(f"{api.repository}/commits/{job.sha}/pulls"))
    return []


def _open_at(sha: str, job: Job, pulls: list[dict[str, Any]]) -> list[int]:
    return [
        pull["number"]
        for pull in pulls
        if pull["state"] == "open"
        and pull["head"]["sha"] == sha
        and pull["base"]["repo"]["full_name"] == job.repository
    ]
