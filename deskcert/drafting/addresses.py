"""Which parts of an address are ids, and which addresses are pages of one kind."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from deskcert.policy.builtins.risky_urls import ASSET

_ID = re.compile(r"(?!(?:v|s|ec|k|oauth|utf|sha|x|html)\d{1,3}s?$|[23]fa$|[il]\d\dn$|[bcp]2[bcp]$).*[\d@].*")
# As a path, these would be a glob, a placeholder or a fault in the suite.
_UNWRITABLE = re.compile(r"\*|^[:{<]|[\x00-\x20]")
_FILE = re.compile(r"\.(?:pdf|zip|gz|tar|csv|tsv|xlsx?|docx?|json|xml|txt|ics|rss|atom|mp[34]|exe|dmg)$")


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


def is_file(url: str) -> bool:
    path = urlsplit(url).path.lower()
    return bool(_FILE.search(path) or ASSET.search(path))


def _is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text.lower()))
