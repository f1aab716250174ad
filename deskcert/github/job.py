"""What the runner tells a step, read once."""

import json
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_TOKEN_VARIABLES = (
    "INPUT_GITHUB-TOKEN",
    "INPUT_GITHUB_TOKEN",
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
)
_SHORTEST_TOKEN = 8


@dataclass(frozen=True)
class Job:
    """The workflow job that this step is a part of: its event, its addresses and its tokens."""

    repository: str
    server_url: str
    api_url: str
    graphql_url: str
    results_url: str
    run_id: str
    attempt: str
    sha: str
    event_name: str
    event: dict[str, Any]
    max_retention_days: int | None
    under_act: bool
    token: str = field(repr=False)
    runtime_token: str = field(repr=False)

    @property
    def run_url(self) -> str:
        return f"{self.server_url}/{self.repository}/actions/runs/{self.run_id}"


def take_job(environ: MutableMapping[str, str]) -> Job:
    """Reads the job, and leaves no token in `environ` under any name."""
    event_file = Path(environ.get("GITHUB_EVENT_PATH", ""))
    retention = environ.get("GITHUB_RETENTION_DAYS", "")
    job = Job(
        repository=environ.get("GITHUB_REPOSITORY", ""),
        server_url=environ.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/"),
        api_url=environ.get("GITHUB_API_URL", "").rstrip("/"),
        graphql_url=environ.get("GITHUB_GRAPHQL_URL", ""),
        results_url=environ.get("ACTIONS_RESULTS_URL", ""),
        run_id=environ.get("GITHUB_RUN_ID", ""),
        attempt=environ.get("GITHUB_RUN_ATTEMPT", "1"),
        sha=environ.get("GITHUB_SHA", ""),
        event_name=environ.get("GITHUB_EVENT_NAME", ""),
        event=json.loads(event_file.read_bytes()) if event_file.is_file() else {},
        max_retention_days=int(retention) if retention.isdecimal() else None,
        under_act=environ.get("ACT") == "true",
        token=(environ.get("INPUT_GITHUB-TOKEN") or environ.get("INPUT_GITHUB_TOKEN", "")).strip(),
        runtime_token=environ.get("ACTIONS_RUNTIME_TOKEN", ""),
    )
    tokens = [environ.pop(name, "").strip() for name in _TOKEN_VARIABLES]
    for name, value in list(environ.items()):
        if any(token in value for token in tokens if len(token) >= _SHORTEST_TOKEN):
            del environ[name]
    return job
