"""Watches the screen, and reads it again only when it has changed."""

import asyncio
import time

from deskcert.evidence.redaction.redactor import Redactor
from deskcert.surfaces.desktop.controls import Line, Screen
from deskcert.surfaces.desktop.geometry import Rect
from deskcert.surfaces.desktop.ocr import Ocr
from deskcert.surfaces.desktop.privacy import Misreadings
from deskcert.surfaces.desktop.shapes import change, shapes_in
from deskcert.surfaces.desktop.vnc import Connection
from deskcert.surfaces.protocol import StepError

_POLL_S = 0.04
_STILL_POLLS = 3
_RESTLESS_S = 2
_REREADINGS = 4
_CLOCK_AREA = 2500


class ScreenWatcher:
    """Waits for a desktop's screen to settle, and reads it."""

    def __init__(self, connection: Connection, ocr: Ocr, redactor: Redactor) -> None:
        self._connection = connection
        self._ocr = ocr
        self._misreadings = Misreadings(redactor)
        self._last: Screen | None = None

    async def settle(self) -> None:
        deadline, still = time.monotonic() + _RESTLESS_S, 0
        before = await self._connection.frame()
        while still < _STILL_POLLS and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_S)
            now = await self._connection.frame()
            before, still = now, 0 if change(before, now) else still + 1

    async def read(self) -> Screen:
        image = await self._connection.frame()
        if not self._last or change(self._last.image, image):
            rects, faces = await asyncio.to_thread(shapes_in, image)
            texts = await self._ocr.read(image, rects)
            self._last = Screen(image, list(map(Line, rects, texts)), faces)
        self._misreadings.learn(self._last.lines)
        return self._last

    async def read_for_input(self, aim: Rect | None = None) -> Screen:
        """Reading takes time, so this checks that it still holds. Send the input without another await."""
        for _ in range(_REREADINGS):
            screen = await self.read()
            now = await self._connection.frame()
            if aim and not change(screen.image.crop(aim), now.crop(aim)):
                return screen
            if not (moved := change(screen.image, now)):
                return screen
        if not aim and moved and moved.area <= _CLOCK_AREA:
            return screen
        raise StepError("the screen keeps changing, so the input could not be judged. Wait for it")
