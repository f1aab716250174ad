"""Makes aiohttp's client take the replies that Chromium takes, and send the header bytes that it sends.

aiohttp has a setting for neither, so this module, and no other, uses its private names.
"""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

import aiohttp
from aiohttp import http_writer
from aiohttp.client_proto import ResponseHandler
from aiohttp.http import HttpProcessingError
from multidict import CIMultiDict

from deskcert.network.reply_framing import Framer, InvalidReplyError, NoStatusLineError


class LenientConnector(aiohttp.TCPConnector):
    """A pool of connections whose replies pass through a Framer."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._factory = partial(_FramedConnection, loop=asyncio.get_running_loop())  # type: ignore[assignment]


async def pieces_of(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """The body as it comes. If it breaks off, aiohttp would withhold the last of what did come."""
    try:
        async for piece in response.content.iter_any():
            yield piece
    except aiohttp.ClientPayloadError:
        yield b"".join(response.content._buffer)
        raise


class _FramedConnection(ResponseHandler):
    """One connection to a server. It is closed as soon as it may hold bytes that nobody asked for."""

    _framer: Framer | None = None
    _reused = False

    def set_response_params(self, *, skip_payload: bool = False, **options: Any) -> None:
        self._reused = self._framer is not None
        self._framer = Framer(super().data_received, head_only=skip_payload)
        super().set_response_params(skip_payload=skip_payload, **options)

    @property
    def should_close(self) -> bool:
        return super().should_close or bool(self._framer and not self._framer.reusable)

    def data_received(self, data: bytes) -> None:
        # aiohttp calls this with no data to resume its parser.
        if not self._framer or not data or self.upgraded:
            super().data_received(data)
            return
        try:
            self._framer.feed(data)
        except InvalidReplyError as error:
            self._fail(error)
        if self.transport and (self.exception() or not self._framer.reusable):
            self.transport.close()

    def connection_lost(self, exc: BaseException | None) -> None:
        if self._framer and not exc and not self.exception():
            try:
                self._framer.feed_eof()
            except InvalidReplyError as error:
                self._fail(error)
        elif self._framer and self._framer.ends_with_connection and isinstance(exc, ConnectionResetError):
            self._fail_body(aiohttp.ClientPayloadError())
        super().connection_lost(exc)

    def _fail(self, error: InvalidReplyError) -> None:
        if self._reused and isinstance(error, NoStatusLineError):
            # It is the late surplus of the reply before. This error has aiohttp ask again.
            self.set_exception(aiohttp.ServerDisconnectedError())
        else:
            self.set_exception(HttpProcessingError(message=str(error)))
            self._fail_body(HttpProcessingError(message=str(error)))

    def _fail_body(self, error: Exception) -> None:
        if isinstance(self._payload, aiohttp.StreamReader) and not self._payload.is_eof():
            self._payload.set_exception(error)
            self._payload = None


_in_utf8 = http_writer._serialize_headers


def _serialize_headers(status_line: str, headers: CIMultiDict[str]) -> bytes:
    """Writes a surrogate as the byte that it stands for, which is how aiohttp reads such a byte."""
    if all(map(str.isascii, headers.values())):
        return _in_utf8(status_line, headers)
    bytewise = CIMultiDict((name, _bytewise(value)) for name, value in headers.items())
    return _in_utf8(_bytewise(status_line), bytewise).decode().encode("latin-1")


def _bytewise(text: str) -> str:
    return text.encode(errors="surrogateescape").decode("latin-1")


http_writer._serialize_headers = _serialize_headers
