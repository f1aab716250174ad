"""Keeps an agent's own credentials out of the reports. The suite knows nothing of them."""

import re
from collections.abc import Iterable, Mapping

from deskcert.evidence.redaction.redactor import Redactor, hiding
from deskcert.policy.secret_detection import Secret, in_text, in_variables, without_logins

AUTHORIZATION = "DESKCERT_AGENT_AUTHORIZATION"

_NAMED_LIKE_A_KEY = re.compile(rf"\w*(API_KEY|AUTH_TOKEN)|{AUTHORIZATION}")
# Not GOOGLE_API_KEY, nor any other key that the app's own pages may well carry.
_AGENTS_ALONE = re.compile(rf"(ANTHROPIC|OPENAI|GEMINI)_(API_KEY|AUTH_TOKEN)|{AUTHORIZATION}")
# A local endpoint is often given a word such as "test" for a key, which pages must still be able to show.
_SHORTEST_REAL_KEY = 12
_ADDRESS = re.compile(r"(?i)(https?://)(?:([^\s/]*)@)?([^\s?#'\"]*)(?:[?#]([^\s'\"]*))?")


def keys_for_evidence(environ: Mapping[str, str]) -> list[str]:
    """What is hidden from everything that a run writes."""
    return [key for key in _values(environ, _AGENTS_ALONE) if len(key) >= _SHORTEST_REAL_KEY]


def real_keys(environ: Mapping[str, str]) -> list[Secret]:
    """What is hidden from the agent's name and its replies."""
    return [(name, key) for name, key in in_variables(environ) if len(key) >= _SHORTEST_REAL_KEY]


def scrubber(environ: Mapping[str, str], spec: str = "") -> Redactor:
    """For what an agent says when it breaks down, where hiding too much does little harm."""
    addresses = [spec, *(value for name, value in environ.items() if name.endswith("_BASE_URL"))]
    redactor = hiding(in_variables(environ))
    for value in (*_values(environ, _NAMED_LIKE_A_KEY), *_private_parts(" ".join(addresses))):
        redactor.add(value)
    return redactor


def public_name(spec: str, environ: Mapping[str, str]) -> str:
    """`--agent SPEC` as reports show it."""
    shown = without_logins(_ADDRESS.sub(r"\1\3", spec))
    return hiding([*real_keys(environ), *in_text(shown)]).text(shown)


def _values(environ: Mapping[str, str], names: re.Pattern[str]) -> Iterable[str]:
    for name in filter(names.fullmatch, environ):
        # The scheme of "Bearer TOKEN" is no secret, and the token may be quoted without it.
        yield environ[name].strip().split(" ", 1)[-1]


def _private_parts(text: str) -> Iterable[str]:
    for _, userinfo, _, query in _ADDRESS.findall(text):
        yield from (userinfo, userinfo.partition(":")[2])
        yield from (pair.split("=", 1)[-1] for pair in query.split("&"))
