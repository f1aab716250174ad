"""Captures what the active tab shows."""

import asyncio
import base64
import json
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError

from deskcert.evidence.redaction.masks import blacked_out
from deskcert.model.errors import DeskCertError
from deskcert.model.facts import Request
from deskcert.model.screen_state import View
from deskcert.policy.matching.origins import origin_of
from deskcert.surfaces.browser.chromium.tabs import Tabs
from deskcert.surfaces.browser.page.privacy import Privacy, markup_of
from deskcert.surfaces.protocol import Guard

_TRIES = 3
_SCREENSHOT_S = 10
_LEARNING_S = 5
_HOLDING_S = 2


class Observer:
    """Takes the tree and the masked screenshot of the active tab."""

    def __init__(self, tabs: Tabs, guard: Guard) -> None:
        self._tabs = tabs
        self._privacy = Privacy(guard.redactor)
        self._keeps_dom = guard.artifacts.dom != "none"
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
        """A page that a dialog has frozen cannot be captured, and is shown as it last was."""
        with suppress(PlaywrightError, TimeoutError, DeskCertError):
            async with asyncio.timeout(_SCREENSHOT_S):
                await self._tabs.unless_dialog(self._privacy.learn_passwords(self._tabs.active.page))
                await self._tabs.unless_dialog(self._capture())
                return self._last_png
        return None

    async def learn(self, within_s: float = _LEARNING_S) -> None:
        """Tells the redactor of what the page now holds, before anything quotes it."""
        if self._privacy.learns:
            with suppress(PlaywrightError, TimeoutError):
                async with asyncio.timeout(within_s):
                    await self._tabs.unless_dialog(self._privacy.learn(self._tabs.active.page))

    async def learn_before(self, request: Request) -> None:
        """A page can send a value away as it loads, before anyone has looked at it."""
        if self._privacy.learns and (request.body or "?" in request.url):
            with suppress(DeskCertError):
                if origin_of(request.url) != origin_of(self._tabs.active.page.url):
                    # Briefly, since a page that waits for this very request cannot answer.
                    await self.learn(_HOLDING_S)

    async def _capture(self) -> bytes | None:
        """The masks are drawn on the picture, so they fit only if what they hide stood still meanwhile."""
        tab = self._tabs.active
        boxes = await self._privacy.boxes(tab.page)
        for _ in range(_TRIES):
            shot = await tab.cdp.send("Page.captureScreenshot", {"optimizeForSpeed": True})
            before, boxes = boxes, await self._privacy.boxes(tab.page)
            if boxes == before:
                self._last_png = blacked_out(base64.b64decode(shot["data"]), boxes)
                return self._last_png
        self._last_png = None
        return None

    async def _page_view(self, screenshot: bool) -> View:
        page = self._tabs.active.page
        self._privacy.selected.clear()
        await self._privacy.learn(page)
        tree, title = await asyncio.gather(page.aria_snapshot(mode="ai", timeout=0), page.title())
        dom = await markup_of(page) if self._keeps_dom else None
        if "textbox" in tree:
            await self._privacy.learn_passwords(page)
        # The page may have changed under the capture. Taking a picture learns from it too.
        if not screenshot:
            await self._privacy.learn(page)
        png = await self._capture() if screenshot else None
        summary = f"{title or 'Untitled page'} at {page.url}{self._other_tabs()}"
        hidden = tuple(self._privacy.selected.items())
        return View(
            surface="browser", location=page.url, summary=summary, tree=tree, png=png, dom=dom, hidden=hidden
        )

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
