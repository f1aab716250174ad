"""Opens each surface for a worker, when a task first needs it."""

import asyncio
import importlib
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager

from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Task
from deskcert.runner.app import App
from deskcert.runner.options import RunOptions
from deskcert.surfaces.browser.driver import Driver
from deskcert.surfaces.protocol import Surface


class Surfaces:
    """One worker's surfaces."""

    def __init__(
        self,
        stack: AsyncExitStack,
        driver: Driver,
        app: App,
        options: RunOptions,
        environ: Mapping[str, str],
        *,
        remote: bool,
        more_to_come: Callable[[], bool],
    ) -> None:
        self.browser_version: str | None = None
        self._remote = remote
        self._more_to_come = more_to_come
        self._stack = stack
        self._driver = driver
        self._app = app
        self._options = options
        self._environ = environ
        self._browser: Surface | None = None
        self._desktop: Surface | None = None

    async def for_task(self, task: Task) -> Surface:
        if task.surface == "terminal":
            return _terminal(self._environ)
        if task.desktop:
            self._desktop = self._desktop or _desktop(self._app.environ)
            return self._desktop
        self._browser = self._browser or await self._open_browser()
        return self._browser

    async def _open_browser(self) -> Surface:
        # Playwright's driver takes about as long to start as the surface does to import.
        importing = asyncio.to_thread(importlib.import_module, "deskcert.surfaces.browser.surface")
        await asyncio.gather(self._driver.playwright(), importing)
        from deskcert.surfaces.browser.surface import BrowserSurface, open_browser

        options, kind = self._options, BrowserSurface
        if self._remote:
            from deskcert.surfaces.browser.remote.surface import RemoteSurface

            kind = RemoteSurface
        browser = await self._stack.enter_async_context(
            open_browser(
                self._driver,
                self._app.upstream,
                options.browser,
                options.headed,
                self._environ,
                kind,
                self._more_to_come,
            )
        )
        if self._remote:
            assert isinstance(browser, RemoteSurface)
            browser.front = self._app.front
        self.browser_version = browser.version
        return browser


def _terminal(environ: Mapping[str, str]) -> Surface:
    if not sys.platform.startswith("linux"):
        raise DeskCertError("The terminal surface needs Linux. Run DeskCert in its container image.")
    with _extra("terminal"):
        from deskcert.surfaces.terminal.surface import TerminalSurface
    return TerminalSurface(environ)


def _desktop(environ: Mapping[str, str]) -> Surface:
    with _extra("desktop"):
        from deskcert.surfaces.desktop.surface import DesktopSurface
    return DesktopSurface(environ)


@contextmanager
def _extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise DeskCertError(
            f"The {name} surface needs {error.name}. Install DeskCert with its `{name}` extra: "
            f"pip install '.[{name}]' in its folder."
        ) from None
