"""What an address says of itself: which of its parts are ids, and whether opening it may do something."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from deskcert.policy.risky_names import risks_of

_ID = re.compile(r"(?!(?:v|s|ec|k|oauth|utf|sha|x|html)\d{1,3}s?$|[23]fa$|[il]\d\dn$|[bcp]2[bcp]$).*[\d@].*")
# As a path, these would be a glob, a placeholder or a fault in the suite.
_UNWRITABLE = re.compile(r"\*|^[:{<]|[\x00-\x20]")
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
_FILE = re.compile(r"\.(?:pdf|zip|gz|tar|csv|tsv|xlsx?|docx?|json|xml|txt|ics|rss|atom|mp[34]|exe|dmg)$")
_ASSET = re.compile(r"\.(?:m?js|[jt]sx?|vue|css|map|wasm|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf)$")


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def risks_in(token: str, role: str = "button") -> tuple[str, ...]:
    """For a name in code, which may have its verb at either end: delete_user, userDelete."""
    words = words_in(re.sub(r"\.(?:php|aspx?|jsp|html?|do|json)$", "", token))
    if not words or len(words) > 4:
        return ()
    return risks_of(" ".join(words), role) or risks_of(" ".join([words[-1], *words[:-1]]), "link")


def generalised(path: str) -> str:
    """With `*` for each id."""
    return "/".join(
        "*" if _is_id(unquote(part)) or _UNWRITABLE.search(unquote(part).replace(" ", "")) else part
        for part in path.split("/")
    )


def shape_of(url: str) -> str:
    """The same for /users/17 and /users/18, and for the pages and sortings of one list."""
    parts = urlsplit(url)
    route = generalised(parts.fragment.partition("?")[0])
    # Some apps have one path, and name the page in the query.
    routing = [
        f"{name}={value}"
        for name, value in parse_qsl(parts.query)
        if re.fullmatch("action|page|view|module|controller|route|r|p|tab|section|do|q", name)
        and not _is_id(value)
    ]
    return generalised(parts.path) + f"?{'&'.join(routing)}" * bool(routing) + f"#{route}" * bool(route)


def is_route(fragment: str) -> bool:
    return "/" in fragment or fragment.startswith("!")


def local(url: str) -> str:
    """Without its origin, unless the rest would read as another host."""
    rest = re.sub(r"^\w+://[^/?#]*/?", "/", url)
    return url if rest.startswith("//") else rest


def logs_out(text: str) -> bool:
    return bool(_LOG_OUT.search(" ".join(words_in(unquote(text)))))


def orders_a_change(name: str) -> bool:
    return any(_CHANGES.fullmatch(word) for word in words_in(name)[:1])


def is_file(url: str) -> bool:
    path = urlsplit(url).path.lower()
    return bool(_FILE.search(path) or _ASSET.search(path))


def danger_in(url: str, *, as_page: bool) -> str | None:
    """Why a GET of it is not safe. A page's own fetches get the benefit of the doubt about mild verbs."""
    parts = urlsplit(url)
    if not as_page and _ASSET.search(parts.path.lower()):
        return None
    query = parse_qsl(parts.query, keep_blank_values=True)
    tokens = re.split(r"[/?&=]", unquote(f"{parts.path}/{parts.fragment}"))
    # The page to return to is not what this address does.
    tokens += [token for pair in query for token in pair if "/" not in token]
    if any(map(logs_out, tokens)):
        return "logs out"
    words = [word for token in tokens for word in words_in(token)]
    if any("delete" in risks_of(word, "link") for word in words) or any(risks_in(t, "link") for t in tokens):
        return "high-risk"
    ends = [word for token in tokens for word in words_in(token)[:1] + words_in(token)[-1:]]
    if as_page and (any(map(_CHANGES.fullmatch, ends)) or any(_TOKEN.search(name) for name, _ in query)):
        return "may change something"
    return None


def _is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text.lower()))
