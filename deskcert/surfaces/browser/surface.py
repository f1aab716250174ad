"""A worker's browser and proxy, which give each trial a fresh session."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

from playwright.async_api import Browser, BrowserContext, StorageState
from playwright.async_api import Error as PlaywrightError

from deskcert.evidence.redaction.storage_state import hide_storage_state
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import BrowserSettings, Suite, Task
from deskcert.network.client import Client
from deskcert.network.proxy import Proxy
from deskcert.surfaces.browser.chromium.driver import Driver
from deskcert.surfaces.browser.chromium.launch import find_browser, launch_browser
from deskcert.surfaces.browser.chromium.tabs import abandon
from deskcert.surfaces.browser.session import BrowserSession, browser_failure
from deskcert.surfaces.browser.storage_state import SavedSession, read_session, unusable
from deskcert.surfaces.protocol import Guard

_ANSWER_S = 60
_CLOSE_S = 5


class BrowserSurface:
    """A worker's browser, which is replaced when it fails."""

    session_type = BrowserSession
    prepares_ahead = True
    bypasses_csp = False

    def __init__(
        self,
        driver: Driver,
        executable: str,
        proxy: Proxy,
        *,
        headed: bool,
        environ: Mapping[str, str],
        more_to_come: Callable[[], bool],
    ) -> None:
        self._launch = partial(launch_browser, executable=executable, proxy=proxy, headed=headed, env=environ)
        self._driver = driver
        self.version: str | None = None
        self._proxy = proxy
        self._browser: Browser | None = None
        self._spare: asyncio.Task[BrowserContext] | None = None
        self._settings = BrowserSettings()
        """Of the latest trial, and so of the spare context."""
        self._more_to_come = more_to_come

    async def ready(self) -> Browser:
        """One trial's crash is not the next one's."""
        if not (self._browser and self._browser.is_connected()):
            playwright = await (self._driver.revived() if self.version else self._driver.playwright())
            async with self._driver.turn_to_launch():
                self._browser = await self._launch(
                    playwright, flags=self._launch_flags(), artifacts=self._driver.files.artifacts()
                )
                await self._driver.files.track_profile(self._browser)
            self.version = f"Chromium {self._browser.version}"
        return self._browser

    def _launch_flags(self) -> tuple[str, ...]:
        return ()

    async def close(self) -> None:
        browser, self._browser = self._browser, None
        if spare := self._take_spare():
            abandon(spare)
        if browser:
            with suppress(PlaywrightError, TimeoutError):
                await asyncio.wait_for(browser.close(), _CLOSE_S)

    @asynccontextmanager
    async def session(self, guard: Guard, task: Task, suite: Suite) -> AsyncIterator[BrowserSession]:
        # app.reset may have saved another login just now.
        hide_storage_state(guard.redactor, suite)
        written = suite.login and suite.login.storage_state
        storage_state = Path(suite.root, written) if written else None
        as_shown = self._proxy.ports.from_app.text
        saved = read_session(storage_state, as_shown) if storage_state else SavedSession()
        await self._use_settings(task.browser)
        try:
            context = await self._context(saved.state)
        except PlaywrightError as error:
            raise (unusable(storage_state, error) if storage_state else browser_failure(error)) from None
        session = self.session_type(
            context, self._proxy, guard, Path(suite.root, task.policy.sandbox), task.policy.max_file_bytes
        )
        try:
            async with _answer_due():
                await session.start()
                await session.fill_storage("sessionStorage", saved.session_storage)
            # app.reset may yet rewrite a saved login.
            if self.prepares_ahead and not storage_state:
                session.on_observed = self._prepare_ahead
            yield session
            # Much of a session takes a failed call for a page that has gone. A dead browser proves nothing.
            async with _answer_due():
                await context.cookies()
        except PlaywrightError as error:
            raise browser_failure(error) from None
        finally:
            await session.close()
            try:
                await asyncio.wait_for(context.close(), _CLOSE_S)
            except (PlaywrightError, TimeoutError):
                await self.close()
            finally:
                self._proxy.handler = None
                await self._proxy.cut()

    async def _context(self, storage_state: StorageState | None) -> BrowserContext:
        """A browser that has died or frozen since the last trial shows it only now, and is replaced."""

        async def opened() -> BrowserContext:
            browser = await self.ready()
            async with _answer_due():
                if not (spare := self._take_spare()):
                    return await self._new_context(browser, storage_state)
                context = await spare
                await context.pages[0].evaluate("'alive'")
                return context

        with suppress(PlaywrightError, IndexError, _FrozenError):
            return await opened()
        await self.close()
        return await opened()

    async def _new_context(self, browser: Browser, storage_state: StorageState | None) -> BrowserContext:
        settings = self._settings
        return await browser.new_context(
            viewport={"width": settings.viewport.width, "height": settings.viewport.height},
            locale=settings.locale,
            timezone_id=settings.timezone,
            storage_state=storage_state,
            bypass_csp=self.bypasses_csp,
        )

    async def _use_settings(self, settings: BrowserSettings) -> None:
        """A context keeps the settings that it was made with."""
        if settings != self._settings and (spare := self._take_spare()):
            with suppress(PlaywrightError, TimeoutError):
                async with asyncio.timeout(_CLOSE_S):
                    await (await spare).close()
        self._settings = settings

    def _prepare_ahead(self) -> None:
        """While the agent thinks, when the cores have time."""
        if self._browser and self._more_to_come() and not (self._spare or self._driver.is_launching):
            self._spare = asyncio.ensure_future(self._blank_context(self._browser))

    async def _blank_context(self, browser: Browser) -> BrowserContext:
        """Starts the next trial's renderer while this trial runs."""
        context = await self._new_context(browser, None)
        await context.new_page()
        return context

    def _take_spare(self) -> asyncio.Task[BrowserContext] | None:
        spare, self._spare = self._spare, None
        return spare


class _FrozenError(DeskCertError):
    """The browser does not answer."""


@asynccontextmanager
async def _answer_due() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(_ANSWER_S):
            yield
    except TimeoutError:
        raise _FrozenError(
            f"The browser did not answer within {_ANSWER_S} s. Give it more memory, or fewer workers."
        ) from None


@asynccontextmanager
async def open_browser(
    driver: Driver,
    upstream: Client,
    named: str | None,
    headed: bool,
    environ: Mapping[str, str],
    kind: type[BrowserSurface] = BrowserSurface,
    more_to_come: Callable[[], bool] = lambda: False,
) -> AsyncIterator[BrowserSurface]:
    executable = find_browser(await driver.playwright(), named, headed)
    async with Proxy(upstream) as proxy:
        surface = kind(driver, executable, proxy, headed=headed, environ=environ, more_to_come=more_to_come)
        try:
            await surface.ready()
            yield surface
        finally:
            await surface.close()
