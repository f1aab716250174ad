"""What GitHub's runner does around a step: its environment and files, and reading its log."""

import json
import re
from urllib.parse import unquote

import yaml

from tests.github.standin import REPOSITORY, RUNTIME_TOKEN, TOKEN
from tests.support import cli

ACTION = yaml.safe_load((cli.REPOSITORY / "action.yml").read_text())
RUN_URL = f"https://github.com/{REPOSITORY}/actions/runs/99"
ARTIFACT_URL = f"{RUN_URL}/artifacts/4242"
HEAD_SHA = "abc1234" + "0" * 33


def pull_request_event(head_repository=REPOSITORY):
    return {"pull_request": {"number": 7, "head": {"sha": HEAD_SHA, "repo": {"full_name": head_repository}}}}


class Step:
    """`folder` holds what the runner mounts under /github."""

    def __init__(self, folder, github):
        self.folder, self.github = folder, github
        self.workspace = folder / "workspace"
        for name in ("workspace", "home", "workflow", "file_commands", "runner_temp"):
            (folder / name).mkdir(exist_ok=True)

    def environment(self, inputs=None, *, event_name="pull_request", event=None, seen_at=None):
        """Starts a new step. `seen_at` is where it will find `folder`."""
        (self.folder / "workflow/event.json").write_text(json.dumps(event or pull_request_event()))
        for name in ("summary", "output"):
            (self.folder / "file_commands" / name).write_text("")
        defaults = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()}
        assert set(inputs or ()) <= set(defaults)
        given = {
            f"INPUT_{name.upper()}": str(value).replace("${{ github.token }}", TOKEN)
            for name, value in (defaults | (inputs or {})).items()
        }
        root = seen_at or self.folder
        return given | {
            "CI": "true",
            "HOME": f"{root}/home",
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": f"{root}/workspace",
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": f"{root}/workflow/event.json",
            "GITHUB_STEP_SUMMARY": f"{root}/file_commands/summary",
            "GITHUB_OUTPUT": f"{root}/file_commands/output",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "99",
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_SHA": "f" * 40,
            "GITHUB_RETENTION_DAYS": "30",
            "GITHUB_SERVER_URL": "https://github.com",
            "GITHUB_API_URL": self.github.url,
            "GITHUB_GRAPHQL_URL": f"{self.github.url}/graphql",
            "ACTIONS_RESULTS_URL": f"{self.github.url}/",
            "ACTIONS_RUNTIME_TOKEN": RUNTIME_TOKEN,
            # Set, so that no test finds the real gateway of the machine that it runs on.
            "DESKCERT_HOST_GATEWAY": "127.0.0.9",
        }

    @property
    def summary(self):
        return (self.folder / "file_commands/summary").read_text()

    @property
    def outputs(self):
        text = (self.folder / "file_commands/output").read_text()
        entries = re.findall(r"^([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", text, re.MULTILINE | re.DOTALL)
        return {name: value or lines for name, value, _, lines in entries}


def obeyed_commands(log):
    """(name, properties, message) of each workflow command that the runner would act on."""
    commands, resume = [], None
    for line in re.split(r"[\r\n]", log):
        found = re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line) or re.search(r"##\[([\w-]+) ?(.*?)\](.*)", line)
        if not found:
            continue
        name, properties, message = found.groups()
        if resume:
            resume = None if name == resume else resume
        elif name == "stop-commands":
            resume = message
        else:
            pairs = (pair.partition("=") for pair in properties.split(",") if pair)
            commands.append((name, {key: unquote(value) for key, _, value in pairs}, unquote(message)))
    return commands


def messages(log, level):
    return [message for name, _, message in obeyed_commands(log) if name == level]
