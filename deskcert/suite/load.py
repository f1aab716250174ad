"""Turns a suite's files into a Suite, or into a list of everything that is wrong with them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import msgspec

from deskcert.model.action import snake_case
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Suite
from deskcert.suite.checks import task_id
from deskcert.suite.entry import Entry
from deskcert.suite.files import find_config
from deskcert.suite.problems import Problems, quote
from deskcert.suite.read import SuiteReader
from deskcert.suite.values import is_http_url
from deskcert.suite.variables import variable_names

_PASSWORD = re.compile(
    r"passw|passc|passp|secret|token|api.?key|contrase|clave|senha|kennwort"
    r"|(?<![a-z])(pass|passe|pwd?|pin|t?otp|mfa|2fa)(?![a-z])"
)
_USER_NAME = re.compile(
    r"user|usuario|mail|login|name|account|tenant|company|domain|workspace|(?<![a-z])(org|role|id)(?![a-z])"
)


def load_suite(
    path: Path, environ: Mapping[str, str], base_url: str | None = None
) -> tuple[Suite, list[str]]:
    """The suite and its warnings. `base_url` takes the place of the suite's own."""
    if base_url and not is_http_url(base_url):
        raise DeskCertError(
            f"--base-url: {quote(base_url)} is not an http(s) URL. Write it like http://127.0.0.1:8000."
        )
    problems = Problems()
    config_path = find_config(path, problems)
    reader = config_path and SuiteReader(config_path, environ, problems, base_url=bool(base_url))
    tasks = reader.all_tasks() if reader else []
    if reader and reader.config:
        _check_targets(reader.config, tasks, base_url, problems)
    if problems.errors or not reader or not reader.config:
        raise DeskCertError("\n".join(problems.errors))
    config = reader.config
    fields = config.plain()
    fields |= {
        "path": str(path),
        "root": str(reader.path.parent.resolve()),
        "base_url": base_url or fields.get("base_url"),
        "login_variables": [name for name in variable_names(config["login"]) if name != "PORT"],
    }
    if "steps" in config["login"]:
        fields["login"]["steps"] = [_login_step(step) for step in config["login"]["steps"]]
    fields["tasks"] = [_task(task, fields) for task in tasks]
    return msgspec.convert(fields, Suite), problems.warnings


def _check_targets(config: Entry, tasks: list[Entry], base_url: str | None, problems: Problems) -> None:
    for task in tasks:
        target = task["target_url"]
        if target.unknown or not task.fields:
            continue
        if not is_http_url(target.text or ""):
            if not base_url and "base_url" not in config:
                problems.error(
                    target,
                    f"{quote(target.written or '/')} is relative, and the suite has no base_url. "
                    "Set base_url, pass --base-url, or write the whole URL.",
                )
        elif base_url and urlsplit(target.text or "").netloc != urlsplit(base_url).netloc:
            problems.warn_once(target, "--base-url does not change an absolute URL. Write only its path.")


def _task(task: Entry, suite: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = task.plain()
    forbidden = [*suite.get("forbidden_actions", ()), *fields.get("forbidden_actions", ())]
    target = fields.get("target_url", "/")
    return fields | {
        "id": task_id(task).value,
        "source": {"file": task.place.file, "line": task.place.line},
        "target_url": target if is_http_url(target) else urljoin(suite["base_url"], target),
        "forbidden_actions": list(dict.fromkeys(forbidden)),
        "policy": suite.get("policy", {}) | fields.get("policy", {}),
        "reference_actions": [_action(action) for action in task["reference_actions"]],
    }


def _action(action: Entry) -> dict[str, Any]:
    return {snake_case(key): value for key, value in action.plain().items()}


def _login_step(step: Entry) -> dict[str, Any]:
    """A password is secret without being marked. A user name is not: hiding "admin" would maim every page."""
    variables = variable_names(step["value"])
    clues = snake_case(" ".join([step["selector"].written, *variables])).lower()
    secret = _PASSWORD.search(clues) or (variables and not _USER_NAME.search(clues))
    if secret and step["type"].text in ("type", "fill"):
        return {"redaction": "secret"} | _action(step)
    return _action(step)
