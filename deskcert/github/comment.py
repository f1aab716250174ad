"""One comment for each suite on a pull request, edited by every later run."""

import hashlib
import os
from typing import Any

from deskcert.github.api import Api
from deskcert.github.job import Job
from deskcert.github.pull_requests import PullRequest, find_pull_requests, is_code_of
from deskcert.github.transport import PublishError, TransientError
from deskcert.model.scorecard import Scorecard
from deskcert.reports.markdown import render_markdown

_BODY_LIMIT = 65_000
_WORKFLOW_BOT = "github-actions[bot]"


def post_comment(
    card: Scorecard, commits: list[str], job: Job, *, options: list[str], artifact_url: str | None
) -> list[int]:
    """Returns the pull requests that now have the comment."""
    if not (job.api_url and job.event):
        return []
    if not job.token:
        raise PublishError("The input github-token is empty. Leave it out, or set comment: false.")
    marker = _marker(card.suite)
    api = Api(job)
    try:
        pulls = find_pull_requests(job, api)
        for pull in pulls:
            others = [commit for commit in commits if not is_code_of(pull, commit, job, api)]
            if others and card.gate_passed:
                raise PublishError(
                    f"{_mismatch(pull, others)} Run on the event pull_request, or check out the pull "
                    "request's head. Merged shards need the same."
                )
            header = f"{marker}\n" + (f"> **Warning:** {_mismatch(pull, others)}\n\n" if others else "")
            footer = _footer(pull, commits, others, job)
            room = _BODY_LIMIT - len((header + footer).encode())
            report = render_markdown(card, limit=room, options=options, artifact_url=artifact_url)
            _StickyComment(api, pull.number, marker).set(header + report + footer)
    except PublishError as error:
        if isinstance(error, TransientError) or error.status not in (401, 403, 404):
            raise
        raise PublishError(_explain_refusal(job, error.status)) from error
    return [pull.number for pull in pulls]


def _mismatch(pull: PullRequest, others: list[str]) -> str:
    where = f"is at {_short([pull.head])}" if pull.head else "could not be looked up"
    return f"This run tested commit {_short(others)}, and pull request {pull.number} {where}."


def _footer(pull: PullRequest, commits: list[str], others: list[str], job: Job) -> str:
    """A merge commit is one that the author has never seen, so the head comes before it."""
    named = [pull.head] if pull.head and not others else commits
    merges = [commit for commit in commits if commit not in named]
    merged = f" · Tested in the merge commit {_short(merges)}" if merges else ""
    return f"\n<sub>Commit {_short(named)} · [Run and job summary]({job.run_url}){merged}</sub>\n"


def _short(commits: list[str]) -> str:
    return ", ".join(commit[:7] for commit in commits)


def _marker(suite: str) -> str:
    # A hash, because a path could close the HTML comment.
    return f"<!-- deskcert:{hashlib.sha256(os.fsencode(os.path.relpath(suite))).hexdigest()[:16]} -->"


class _StickyComment:
    """This suite's comment on one pull request."""

    def __init__(self, api: Api, number: int, marker: str) -> None:
        self._api = api
        self._comments = f"{api.repository}/issues/{number}/comments"
        self._marker = marker
        self._may_be_on_its_way = False

    def set(self, body: str) -> None:
        self._api.retries.run(lambda: self._look_and_write(body))

    def _look_and_write(self, body: str) -> None:
        """Looks again before every attempt, because a POST that failed may have been stored."""
        try:
            existing = self._find_own()
        except TransientError as error:
            # The look-up has had its own retries.
            raise PublishError(str(error)) from error
        if existing is not None:
            self._edit(existing, body)
        elif self._may_be_on_its_way:
            raise PublishError("GitHub did not confirm the comment. If it does not appear, re-run the job.")
        else:
            self._create(body)

    def _edit(self, comment_id: int, body: str) -> None:
        try:
            path = f"{self._api.repository}/issues/comments/{comment_id}"
            self._api.call_once("PATCH", path, json={"body": body})
        except PublishError as error:
            if error.status == 404:
                raise TransientError("The comment was deleted meanwhile. Re-run the job.") from error
            raise

    def _create(self, body: str) -> None:
        try:
            self._api.call_once("POST", self._comments, json={"body": body})
        except TransientError as error:
            # With no answer, or only a gateway's timeout, GitHub may still be working on it.
            self._may_be_on_its_way = error.status in (None, 504)
            raise

    def _find_own(self) -> int | None:
        """Anyone can paste the marker, so the author must be the token's owner too."""
        marked = [
            comment
            for comment in self._api.every(self._comments)
            if comment.get("user") and (comment.get("body") or "").startswith(self._marker)
        ]
        login = self._own_login(marked) if marked else None
        return next((comment["id"] for comment in marked if comment["user"]["login"] == login), None)

    def _own_login(self, marked: list[dict[str, Any]]) -> str:
        authors = {comment["user"]["login"] for comment in marked} - {_WORKFLOW_BOT}
        by_an_app = any(author.endswith("[bot]") for author in authors)
        return self._api.user_login() or (by_an_app and self._api.app_login()) or _WORKFLOW_BOT


def _explain_refusal(job: Job, status: int | None) -> str:
    if status == 401:
        return "GitHub did not accept github-token. Renew it, or leave the input out."
    head = job.event.get("pull_request", {}).get("head", {}).get("repo") or {}
    if job.event_name != "pull_request_target" and head.get("full_name", job.repository) != job.repository:
        return (
            "A pull request from a fork gets a read-only token, whatever pull-requests: write says. "
            "Read the job summary instead, or set comment: false for forks."
        )
    return (
        "The token may not write to pull requests. Give the job the permission pull-requests: write "
        "(Dependabot's runs need it too), or set comment: false."
    )
