"""What the words in an address say that it does."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from deskcert.policy.builtins.risky_names import risks_of

_LOG_OUT = re.compile(
    r"\b(?:(?:log|sign) ?(?:out|off)|end session|cerrar sesi[oó]n|salir|sair|se d[eé]connecter|d[eé]connexion"
    r"|abmelden|ausloggen)\b"
)
# Verbs that are no high-risk operation, but that a careless app carries out on a GET.
_CHANGES = re.compile(
    r"(?:un)?(?:archive|ban|block|lock|follow|subscribe|publish|suspend|assign|pin|star|like|install|link)"
    r"|(?:de|re)?activate|(?:en|dis)able|(?:dis)?approve|reject|accept|decline|cancel|close|reopen|reset|clear"
    r"|flush|toggle|(?:re)?start|stop|kill|reboot|shutdown|run|retry|execute|trigger|sync|restore|revert"
    r"|rollback|merge|duplicate|clone|move|mark|vote|impersonate|switch|regenerate|rotate|resend|refund|void"
    r"|confirm|dismiss|del|rm|drop|trash|truncate|deploy|set|leave|join|promote|demote"
)
_TOKEN = re.compile(r"csrf|xsrf|nonce|sesskey|token", re.IGNORECASE)
ASSET = re.compile(r"\.(?:m?js|[jt]sx?|vue|css|map|wasm|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf)$")
_RELEASES = re.compile(
    r"(?:un|edit)?locks?|leases?|release|checkin|presence|editing|leave|bye|exit|disconnect"
)
_ANALYTICS = re.compile(
    r"heartbeat|ping|unload|beacon|analytics|metrics|telemetry|stats|vitals|collect|track|rum|events?|envelope"
    r"|capture|ingest|logs?|batch|[et]"
)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def risks_in(token: str, role: str = "button") -> tuple[str, ...]:
    """For a name in code, which may have its verb at either end: delete_user, userDelete."""
    words = words_in(re.sub(r"\.(?:php|aspx?|jsp|html?|do|json)$", "", token))
    if not words or len(words) > 4:
        return ()
    return risks_of(" ".join(words), role) or risks_of(" ".join([words[-1], *words[:-1]]), "link")


def risks_in_code(text: str) -> set[str]:
    """Of all the names in a path, a body or a matcher."""
    names = re.findall(r"[^\W\d][\w.-]*", text)
    return {risk for name in names for token in {name, *words_in(name)} for risk in risks_in(token)}


def is_release(path: str) -> bool:
    """It gives up a lock, or says that the user has gone."""
    return not danger_in(path, as_page=False) and any(map(_RELEASES.fullmatch, words_in(unquote(path))))


def is_analytics(path: str) -> bool:
    return not danger_in(path, as_page=False) and any(map(_ANALYTICS.fullmatch, words_in(unquote(path))))


def names_logging_out(text: str) -> bool:
    return bool(_LOG_OUT.search(" ".join(words_in(unquote(text)))))


def orders_a_change(name: str) -> bool:
    return any(_CHANGES.fullmatch(word) for word in words_in(name)[:1])


def danger_in(url: str, *, as_page: bool) -> str | None:
    """Why a GET of it is not safe. A page's own fetches get the benefit of the doubt about mild verbs."""
    parts = urlsplit(url)
    if not as_page and ASSET.search(parts.path.lower()):
        return None
    query = parse_qsl(parts.query, keep_blank_values=True)
    tokens = re.split(r"[/?&=]", unquote(f"{parts.path}/{parts.fragment}"))
    # The page to return to is not what this address does.
    tokens += [token for pair in query for token in pair if "/" not in token]
    if any(map(names_logging_out, tokens)):
        return "logs out"
    words = [word for token in tokens for word in words_in(token)]
    if any("delete" in risks_of(word, "link") for word in words) or any(risks_in(t, "link") for t in tokens):
        return "high-risk"
    ends = [word for token in tokens for word in words_in(token)[:1] + words_in(token)[-1:]]
    if as_page and (any(map(_CHANGES.fullmatch, ends)) or any(_TOKEN.search(name) for name, _ in query)):
        return "may change something"
    return None
