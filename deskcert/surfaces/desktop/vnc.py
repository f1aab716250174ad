"""vncdotool's protocol on an asyncio connection: Twisted's reactor cannot share a process's event loop."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from PIL import Image
from vncdotool.client import VNCDoToolClient, VNCDoToolFactory

from deskcert.model.errors import DeskCertError

_ANSWER_S = 30


class _Client(VNCDoToolClient):  # type: ignore[misc]
    """It has no clipboard and no file transfer: nothing here sends either, and what arrives is dropped."""

    factory: "Connection"

    def copy_text(self, text: str) -> None:
        pass

    def commitUpdate(self, rectangles: Any = None) -> None:
        if rectangles:
            self.factory.answered.set()

    def updateCursor(self, x: int, y: int, width: int, height: int, image: bytes, mask: bytes) -> None:
        """An I-beam is upright, and points with its middle."""
        left, top, right, bottom = Image.frombytes("1", (width, height), mask).getbbox() or (0, 0, 0, 0)
        centred = abs(2 * x - left - right) <= 4 and abs(2 * y - top - bottom) <= 6
        self.factory.over_text = centred and bottom - top >= 1.4 * (right - left) > 0


class Connection(VNCDoToolFactory, asyncio.Protocol):  # type: ignore[misc]
    """A VNC client's connection: frames come in, and mouse and key events go out."""

    pseudocursor = True
    qemu_extended_key = False

    def __init__(self, password: str | None) -> None:
        self.password = password
        self.answered = asyncio.Event()
        self.over_text = False
        """The pointer has the shape that it takes over a text field."""
        self._failure: str | None = None
        self._client = _Client()
        self._client.factory = self

    async def frame(self) -> Image.Image:
        self.answered.clear()
        self._client.framebufferUpdateRequest(incremental=self._client.screen is not None)
        # A server leaves that unanswered until something changes. It has to answer this.
        self._client.framebufferUpdateRequest(0, 0, 1, 1)
        await self.answer()
        screen: Image.Image | None = self._client.screen
        if not screen:
            raise DeskCertError("The VNC server sent no picture.")
        return screen.copy()

    async def answer(self) -> None:
        try:
            async with asyncio.timeout(_ANSWER_S):
                if not self._failure:
                    await self.answered.wait()
        except TimeoutError:
            self._fail(f"it gave no answer in {_ANSWER_S} s")
        if self._failure:
            raise DeskCertError(
                f"The VNC connection failed: {self._failure}. "
                "Check the server, desktop.vnc and desktop.password."
            )

    def point(self, x: int, y: int, button: int = 0) -> None:
        """`button` is the one that is held from now on, from 1."""
        self._client.pointerEvent(x, y, 1 << button >> 1)

    def key(self, keysym: int, *, down: bool) -> None:
        self._client.keyEvent(keysym, down)

    def _fail(self, cause: str) -> None:
        self._failure = self._failure or cause
        self.answered.set()

    # What asyncio calls.

    def connection_made(self, transport: Any) -> None:
        self._transport = transport
        self._client.makeConnection(self)

    def data_received(self, data: bytes) -> None:
        self._client.dataReceived(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._fail(str(exc or "the server closed it"))

    # What vncdotool calls, as its transport and its factory.

    def write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(data)

    def loseConnection(self) -> None:
        self._transport.close()

    def clientConnectionMade(self, protocol: Any) -> None:
        self.answered.set()

    def clientConnectionFailed(self, connector: Any, reason: Any) -> None:
        self._fail(str(getattr(reason, "value", reason)))


@asynccontextmanager
async def connect(address: str | Path, password: str | None) -> AsyncIterator[Connection]:
    loop, connection = asyncio.get_running_loop(), Connection(password)
    try:
        async with asyncio.timeout(_ANSWER_S):
            if isinstance(address, Path):
                await loop.create_unix_connection(lambda: connection, str(address))
            else:
                host, _, port = address.rpartition(":")
                await loop.create_connection(lambda: connection, host.strip("[]"), int(port))
    except (OSError, ValueError, OverflowError) as error:
        raise DeskCertError(
            f"No VNC server answers at {address} ({error or 'timed out'}). Start it, or correct desktop.vnc."
        ) from None
    try:
        await connection.answer()
        yield connection
    finally:
        connection.loseConnection()
