"""Splits a request that carries several calls, as tRPC, JSON-RPC, GraphQL and OData clients send them."""

from contextlib import suppress
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

import msgspec
from msgspec import Raw, Struct, field
from msgspec.structs import replace

from deskcert.model.facts import Request

# Each call is parsed by itself. A longer list is data, and a rule still has to fit all of its items.
_MOST_CALLS = 200


class _Part(Struct):
    """One call of a JSON batch in OData's form."""

    method: str
    url: str
    headers: dict[str, str] = field(default_factory=dict)
    body: Raw = Raw()


def calls_of(request: Request) -> list[Request]:
    """Empty unless it is a batch."""
    return _in_the_path(request) or _in_the_body(request)


def _in_the_path(request: Request) -> list[Request]:
    """`/rpc/note.update,user.remove?batch=1`, with the inputs under "0" and "1"."""
    parts = urlsplit(request.url)
    if "batch" not in parse_qs(parts.query):
        return []
    prefix, _, names = parts.path.rpartition("/")
    inputs: dict[str, Raw] | None = None
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        inputs = msgspec.json.decode(request.body, type=dict[str, Raw])
    return [
        replace(
            request,
            url=parts._replace(path=f"{prefix}/{name}").geturl(),
            body=bytes(inputs[str(index)]) if inputs and str(index) in inputs else request.body,
        )
        for index, name in enumerate(unquote(names).split(","))
    ]


def _in_the_body(request: Request) -> list[Request]:
    start = request.body[:64].lstrip()
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        if start.startswith(b"["):
            items = msgspec.json.decode(request.body, type=list[Raw])
            if 1 < len(items) <= _MOST_CALLS and all(bytes(item).startswith(b"{") for item in items):
                return [replace(request, body=bytes(item)) for item in items]
        elif start.startswith(b"{") and "batch" in urlsplit(request.url).path.lower():
            listed = msgspec.json.decode(request.body, type=dict[str, Raw]).get("requests", b"[]")
            return [_call(request, part) for part in msgspec.json.decode(listed, type=list[_Part])]
    return []


def _call(batch: Request, part: _Part) -> Request:
    headers = batch.headers | {name.lower(): value for name, value in part.headers.items()}
    url = urljoin(batch.url, part.url)
    return replace(batch, method=part.method.upper(), url=url, headers=headers, body=bytes(part.body))
