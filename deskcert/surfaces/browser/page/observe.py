"""Captures what the active tab shows."""

import asyncio
import base64
import json
import re
from contextlib import suppress

from msgspec import Struct
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from deskcert.evidence.redaction.masks import blacked_out
from deskcert.model.errors import DeskCertError
from deskcert.model.facts import Request
from deskcert.model.screen_state import View
from deskcert.model.tree import LONGEST_TREE, REF
from deskcert.policy.matching.origins import origin_of
from deskcert.surfaces.browser.chromium.tabs import Tabs, abandon
from deskcert.surfaces.browser.page.privacy import Privacy, hide_password, markup_of
from deskcert.surfaces.browser.page.signals import Reading
from deskcert.surfaces.protocol import Guard

_TRIES = 3
_SCREENSHOT_S = 10
_LEARNING_S = 5
_HOLDING_S = 2
_BOXED = re.compile(
    r"""^(?P<node> *- '?\w+(?: "(?:[^"\\\n]|\\.)*"| /.*?/)?(?P<marks>(?: \[(?!box=)[^\]\n]*\])*))"""
    r" \[box=[^,]+,(?P<top>[^,]+),[^,]+,(?P<height>[^\]]+)\]",
    re.MULTILINE,
)


class _Text(Struct):
    """All of a view but its picture."""

    title: str
    tree: str | None = None
    distances: dict[str, float] = {}
    dom: str | None = None


class Observer:
    """Takes the tree and the masked screenshot of the active tab."""

    def __init__(self, tabs: Tabs, guard: Guard) -> None:
        self._tabs = tabs
        self._privacy = Privacy(guard.redactor)
        self._keeps_dom = guard.artifacts.dom != "none"
        self._redactor = guard.redactor
        self._last_png: bytes | None = None
        self._title = ""
        self._took_tree = True
        self._was_long = False

    def note(self, reading: Reading) -> None:
        self._title = reading.title
        for value in reading.passwords:
            hide_password(self._redactor, value)

    async def observe(self, *, screenshot: bool, tree: bool) -> View:
        self._took_tree = tree
        cause = ""
        for _ in range(_TRIES):
            try:
                return (
                    await self._tabs.unless_dialog(self._page_view(screenshot, tree)) or self._dialog_view()
                )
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

    async def missing_tree(self) -> str | None:
        """The tree as it is now, if the last observation had none."""
        with suppress(PlaywrightError, TimeoutError, DeskCertError):
            async with asyncio.timeout(_SCREENSHOT_S):
                if not self._took_tree:
                    view = await self._tabs.unless_dialog(self._page_view(screenshot=False, with_tree=True))
                    return view.tree if view else None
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

    async def _capture(self, reading: asyncio.Task[_Text] | None = None) -> bytes | None:
        """The masks are drawn on the picture, so they fit only if what they hide stood still meanwhile.

        `reading` runs beside the capture, and may find more to hide.
        """
        tab = self._tabs.active
        boxes = await self._privacy.boxes(tab.page)
        for _ in range(_TRIES):
            shot = await tab.cdp.send("Page.captureScreenshot", {"optimizeForSpeed": True})
            if reading:
                await reading
            before, boxes = boxes, await self._privacy.boxes(tab.page)
            if boxes == before:
                self._last_png = blacked_out(base64.b64decode(shot["data"]), boxes)
                return self._last_png
        self._last_png = None
        return None

    async def _tree(self, page: Page) -> tuple[str, dict[str, float]]:
        """Only a tree that is too long for an agent needs to say how far each element is from the view."""
        tree = await page.aria_snapshot(mode="ai", boxes=self._was_long, timeout=0)
        if len(tree) > LONGEST_TREE and not self._was_long:
            self._was_long = True
            return await self._tree(page)
        distances: dict[str, float] = {}
        screen = page.viewport_size["height"] if page.viewport_size else 0

        def measure(line: re.Match[str]) -> str:
            top, height = float(line["top"]), float(line["height"])
            if ref := REF.search(line["marks"]):
                distances[ref[1]] = max(top - screen, -top - height, 0)
            return line["node"]

        tree = _BOXED.sub(measure, tree) if self._was_long else tree
        self._was_long = len(tree) > LONGEST_TREE
        return tree, distances

    async def _read(self, page: Page, with_tree: bool) -> _Text:
        text = _Text(self._title)
        if with_tree:
            (text.tree, text.distances), text.title = await asyncio.gather(self._tree(page), page.title())
        text.dom = await markup_of(page) if self._keeps_dom else None
        if text.tree and "textbox" in text.tree:
            await self._privacy.learn_passwords(page)
        return text

    async def _page_view(self, screenshot: bool, with_tree: bool) -> View:
        page = self._tabs.active.page
        self._privacy.selected.clear()
        await self._privacy.learn(page)
        reading = asyncio.ensure_future(self._read(page, with_tree))
        try:
            png = await self._capture(reading) if screenshot else None
            text = await reading
        finally:
            abandon(reading)
        # The page may have changed under the reading. Taking a picture learns from it too.
        if with_tree and not screenshot:
            await self._privacy.learn(page)
        summary = f"{text.title or 'Untitled page'} at {page.url}{self._other_tabs()}"
        hidden = tuple(self._privacy.selected.items())
        return View(
            surface="browser",
            location=page.url,
            summary=summary,
            tree=text.tree,
            distances=text.distances,
            png=png,
            dom=text.dom,
            hidden=hidden,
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
