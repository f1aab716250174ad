"""The page's side of a validation error: an alert beside the field, once the write is kept back."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from deskcert.model.faults import Fault
from deskcert.surfaces.browser.faults.page_script import call, call_on, matches
from deskcert.surfaces.browser.faults.requests import rejection_text
from deskcert.surfaces.browser.page.locate import frames_of


class Rejections:
    """Draws and withdraws the alerts of a validation error."""

    def __init__(self) -> None:
        self._drawing: list[asyncio.Task[None]] = []
        self._shown = False

    async def watch_fields(self, page: Page) -> None:
        """The script has to be there before the typing, to know which field was filled last."""
        for frame in frames_of(page):
            await call(frame, "hasEdit")

    def show(self, page: Page, fault: Fault) -> None:
        self._shown = True
        self._start(lambda: _show(page, fault))

    def withdraw(self, page: Page) -> None:
        if self._shown:
            self._shown = False
            self._start(lambda: asyncio.gather(*(call(f, "withdrawRejection") for f in frames_of(page))))

    async def drawn(self) -> None:
        while self._drawing:
            await asyncio.wait(self._drawing[:1])
            self._drawing.pop(0).result()

    def abandon(self) -> None:
        for task in self._drawing:
            task.cancel()

    def _start(self, draw: Callable[[], Awaitable[object]]) -> None:
        """A page that awaits the proxy's answer may run no script until it has it."""

        async def unless_page_is_gone() -> None:
            with suppress(PlaywrightError):
                await draw()

        self._drawing.append(asyncio.ensure_future(unless_page_is_gone()))


async def _show(page: Page, fault: Fault) -> None:
    if fault.selector and (fields := await matches(page, fault.selector)):
        await call_on(fields[0], "reject", rejection_text(fault))
        return
    edited = [frame for frame in frames_of(page)[1:] if await call(frame, "hasEdit")]
    await call(edited[0] if edited else page.main_frame, "reject", None, rejection_text(fault))
