"""The one Playwright process of a run, started when a worker first needs it."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Self

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Playwright, async_playwright

from deskcert.surfaces.browser.chromium.temporary_files import TemporaryFiles

_STOP_S = 10
_TURN_S = 10


class Driver:
    """Playwright's process, which is started again if it dies."""

    def __init__(self) -> None:
        self.files = TemporaryFiles()
        self._starting: asyncio.Task[Playwright] | None = None
        # One launch keeps two cores busy.
        self._launches = asyncio.Semaphore(max((os.cpu_count() or 1) // 2, 1))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if self._starting:
                with suppress(TimeoutError):
                    await asyncio.wait_for((await self._starting).stop(), _STOP_S)
        finally:
            self.files.remove()

    async def playwright(self) -> Playwright:
        self._starting = self._starting or asyncio.ensure_future(async_playwright().start())
        return await asyncio.shield(self._starting)

    async def revived(self) -> Playwright:
        """After a browser has failed, which it does too when this process dies."""
        playwright, starting = await self.playwright(), self._starting
        try:
            await (await playwright.request.new_context()).dispose()
        except PlaywrightError:
            # Another worker may have started the next one already.
            if self._starting is starting:
                self._starting = None
        return await self.playwright()

    @property
    def is_launching(self) -> bool:
        return self._launches.locked()

    @asynccontextmanager
    async def turn_to_launch(self) -> AsyncIterator[None]:
        """Browsers that start together are all late. In turn, the first work while the rest start."""
        async with AsyncExitStack() as turn:
            # A launch that hangs must not hold up the others.
            with suppress(TimeoutError):
                async with asyncio.timeout(_TURN_S):
                    await turn.enter_async_context(self._launches)
            yield
