"""Captures what the active tab shows."""

import asyncio
import base64
import json
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from deskcert.model.errors import DeskCertError
from deskcert.model.view import View
from deskcert.surfaces.browser.tabs import Tabs

_TRIES = 3
_SCREENSHOT_S = 10


class Observer:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self._last_png: bytes | None = None

    async def observe(self, *, screenshot: bool) -> View:
        cause = ""
        for _ in range(_TRIES):
            try:
                return await self._tabs.unless_dialog(self._page_view(screenshot)) or self._dialog_view()
            except PlaywrightError as error:
                # A page that navigates by itself can take its document away in mid-capture.
                cause = error.message.partition("\n")[0]
        raise DeskCertError(f"The page could not be observed: {cause}")

    async def screenshot(self) -> bytes | None:
        """A frozen page cannot be captured, and is then shown as it last was."""
        with suppress(PlaywrightError, TimeoutError, DeskCertError):
            async with asyncio.timeout(_SCREENSHOT_S):
                await self._tabs.unless_dialog(self._capture())
        return self._last_png

    async def _capture(self) -> bytes:
        shot = await self._tabs.active.cdp.send("Page.captureScreenshot", {"optimizeForSpeed": True})
        self._last_png = base64.b64decode(shot["data"])
        return self._last_png

    async def _page_view(self, screenshot: bool) -> View:
        page = self._tabs.active.page
        tree, title = await asyncio.gather(page.aria_snapshot(mode="ai", timeout=0), page.title())
        png = await self._capture() if screenshot else None
        summary = f"{title or 'Untitled page'} at {page.url}{self._other_tabs()}"
        return View(surface="browser", location=page.url, summary=summary, tree=tree, png=png)

    def _dialog_view(self) -> View:
        dialog = self._tabs.dialog
        assert dialog
        message = json.dumps(dialog.message, ensure_ascii=False)
        return View(
            surface="browser",
            location=self._tabs.active.page.url,
            summary=f"A native {dialog.type} dialog says {message}. Answer it with a dialog action.",
            tree=f"- dialog {message} [{dialog.type}]",
            png=self._last_png,
            awaits_dialog=True,
        )

    def _other_tabs(self) -> str:
        tabs = self._tabs.all
        listed = [
            f"{n} {tab.page.url}{' (active)' * (tab is self._tabs.active)}" for n, tab in enumerate(tabs)
        ]
        return f". Tabs: {', '.join(listed)}" if len(tabs) > 1 else ""
