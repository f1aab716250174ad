"""What DeskCert's child processes may inherit, and which values are secret."""

import re
from collections.abc import Mapping

from deskcert.evidence.redaction import Redactor
from deskcert.model.suite import Suite

_GITHUB_TOKENS = re.compile(r"(GITHUB|GH|GH_ENTERPRISE|ACTIONS_\w+)_TOKEN|INPUT_GITHUB.TOKEN")
# The files let whoever writes to them set a later step's outputs and environment.
_GITHUB_POWERS = re.compile(r"(ACTIONS|INPUT)_.*|GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)")


def for_app(environ: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in environ.items()
        if not _GITHUB_TOKENS.fullmatch(name) and not _GITHUB_POWERS.fullmatch(name)
    }


def for_agent(environ: Mapping[str, str], suite: Suite) -> dict[str, str]:
    """A secret is also left out under another name, and inside an address such as DATABASE_URL."""
    secrets = [value for value, _ in _sensitive(suite)]
    return {
        name: value
        for name, value in for_app(environ).items()
        if name not in suite.login_variables
        and not any(value == secret or f":{secret}@" in value for secret in secrets)
    }


def redactor_for(environ: Mapping[str, str], suite: Suite) -> Redactor:
    redactor = Redactor()
    for value, reason in _sensitive(suite):
        redactor.add(value, reason, "login")
    for name in filter(_GITHUB_TOKENS.fullmatch, environ):
        redactor.add(environ[name], "secret", name)
    return redactor


def _sensitive(suite: Suite) -> list[tuple[str, str]]:
    steps = suite.login.steps if suite.login else ()
    return [(step.value, step.redaction) for step in steps if step.value and step.redaction != "none"]
