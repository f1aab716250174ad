"""Lets the browser and the agent know an app by one port while it listens on another.

The app is told of its own port wherever the browser named the other, and the reverse. So its checks of Host
and Origin hold, its redirects and absolute links lead to the front, and none gives its port away.
"""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from multidict import CIMultiDict
from yarl import URL

_LOOPBACK = r"(?:localhost|127(?:\.\d{1,3}){3}|0\.0\.0\.0|\[::1\])"
# A URL in a query has its colon escaped, and twice if that query is in another.
_HOST = rf"({_LOOPBACK}(?::|%(?:25)?3[Aa]))".encode()
_UNFINISHED_PORT = re.compile(_HOST + rb"(\d{1,5})\Z")
_LONGEST_ADDRESS = len("127.255.255.255%253A65535")


def is_on_loopback_port(url: str, port: str) -> bool:
    authority = rf"([^/?#]*@)?([\w-]+\.)*{_LOOPBACK}:{re.escape(port)}"
    return bool(re.match(rf"https?://{authority}([/?#]|\Z)", url))


class PortSwap:
    """Replaces one port with another in loopback addresses. Made with no ports, it changes nothing."""

    def __init__(self, old: int = 0, new: int = 0) -> None:
        self.active = old != new
        self._old, self._new = b"%d" % old, b"%d" % new
        # Content-Length, ranges and the lengths inside binary messages all stay true.
        assert len(self._old) == len(self._new)
        self._address = re.compile(_HOST + self._old + rb"(?!\d)")

    def data(self, data: bytes) -> bytes:
        if not (self.active and self._old in data):
            return data
        return self._address.sub(lambda found: found[1] + self._new, data)

    def text(self, text: str) -> str:
        return self.data(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def url(self, url: URL) -> URL:
        written = (url.raw_authority, url.raw_path, url.raw_query_string)
        authority, path, query = swapped = tuple(map(self.text, written))
        if swapped == written:
            return url
        return URL.build(scheme=url.scheme, authority=authority, path=path, query_string=query, encoded=True)

    def headers(self, headers: CIMultiDict[str]) -> CIMultiDict[str]:
        return CIMultiDict((name, self.text(value)) for name, value in headers.items())

    def stream(self, pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        return self._stream(pieces) if self.active else pieces

    async def _stream(self, pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """Only the digits of a port that may go on are held back, so a live stream does not lag."""
        passed = held = b""
        async for piece in pieces:
            data = passed + held + piece
            unfinished = _UNFINISHED_PORT.search(data, max(len(data) - _LONGEST_ADDRESS, 0))
            end = unfinished.start(2) if unfinished else len(data)
            if ready := self.data(data[:end])[len(passed) :]:
                yield ready
            passed, held = data[:end][-_LONGEST_ADDRESS:], data[end:]
        if held:
            yield self.data(passed + held)[len(passed) :]


@dataclass(frozen=True)
class PortMap:
    """Both directions between the front's port and the app's."""

    to_app: PortSwap = field(default_factory=PortSwap)
    from_app: PortSwap = field(default_factory=PortSwap)

    @classmethod
    def between(cls, front: int, app: int) -> "PortMap":
        return cls(PortSwap(front, app), PortSwap(app, front))
