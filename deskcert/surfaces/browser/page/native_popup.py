"""Reads the popup of an open <select> or picker.

Chromium draws it as a document of its own, over the page. No script and no mouse event of CDP reaches that
document, but its nodes can be described, measured and focused by their ids, and keys go to it.
"""

import asyncio
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self

from msgspec import Struct
from playwright.async_api import Error as PlaywrightError

from deskcert.model.screen_state import Box
from deskcert.surfaces.browser.chromium.tab import API, PageChangedError, Tab
from deskcert.surfaces.browser.page.locate import attempts, frames_of

Point = tuple[float, float]

_ANCHOR = re.compile(r"anchorRectInScreen: \{x: (-?\d+),\s*y: (-?\d+),\s*width: (\d+),\s*height: (\d+)")
_RIGHT_TO_LEFT = "\nisRTL: true"
_IDS_AT_ONCE = 32
_MOST_IDS = 20_000
_ANIMATION_MS = 2000
_KEY_CODES = {
    "Enter": 13,
    "Escape": 27,
    " ": 32,
    "PageUp": 33,
    "PageDown": 34,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}
_CONTROL_BIT = 2


class Part(Struct, frozen=True):
    """An element of a popup, as it was when it was read."""

    id: int
    tag: str
    attributes: dict[str, str]
    children: list["Part"]

    @classmethod
    def of(cls, node: dict[str, Any]) -> Self:
        written = node.get("attributes", [])
        children: list[Part] = [cls.of(child) for child in node.get("children", []) if child["localName"]]
        attributes = dict(zip(written[::2], written[1::2], strict=True))
        return cls(node["backendNodeId"], node["localName"], attributes, children)

    def is_a(self, *kinds: str) -> bool:
        """A kind is a tag or a class."""
        return not {self.tag, *self.attributes.get("class", "").split()}.isdisjoint(kinds)

    def all(self, *kinds: str) -> Iterator["Part"]:
        for child in self.children:
            if child.is_a(*kinds):
                yield child
            yield from child.all(*kinds)


class Popup:
    """An open popup. Its boxes are in the coordinates of the screenshot."""

    def __init__(self, tab: Tab, field: str, document: int) -> None:
        self.field = field
        """The node whose popup this is."""
        self.area = Box(0, 0, 0, 0)
        self._tab = tab
        self._document = document

    @classmethod
    async def at(cls, tab: Tab, point: Point) -> Self | None:
        if not (field := await _open_field(tab)):
            return None
        document, source = await _newest_popup(tab, field)
        popup = cls(tab, field, document)
        await popup.come_to_rest()
        size, screen = await popup.box(document), tab.page.viewport_size
        assert screen
        if not (size and (anchor := _ANCHOR.search(source))):
            return None
        on_screen = Box(*map(int, anchor.groups()))
        area = placed(size, on_screen, Box(0, 0, **screen), _RIGHT_TO_LEFT in source)
        # A full browser has a window around the page, and keeps a popup off its toolbar.
        x, y = await popup._field_corner() or (on_screen.x, on_screen.y)
        popup.area = Box(area.x - on_screen.x + x, max(area.y - on_screen.y + y, 0), area.width, area.height)
        return popup if holds(popup.area, point) else None

    async def read(self, part: Part | None = None, depth: int = -1) -> Part:
        query = {"backendNodeId": part.id if part else self._document, "depth": depth}
        return Part.of((await self._tab.cdp.send("DOM.describeNode", query))["node"])

    async def box(self, node: int) -> Box | None:
        with suppress(PlaywrightError):
            quad = (await self._tab.cdp.send("DOM.getBoxModel", {"backendNodeId": node}))["model"]["border"]
            return Box(self.area.x + quad[0], self.area.y + quad[1], quad[4] - quad[0], quad[5] - quad[1])
        return None

    async def part_at(self, parts: Iterator[Part], point: Point) -> Part | None:
        """Of several, the last, which is the innermost."""
        listed = list(parts)[::-1]
        boxes = await asyncio.gather(*(self.box(part.id) for part in listed))
        return next((part for part, box in zip(listed, boxes, strict=True) if holds(box, point)), None)

    async def focus(self, part: Part) -> None:
        await self._tab.cdp.send("DOM.focus", {"backendNodeId": part.id})

    async def reveal(self, part: Part, stretch: Box) -> None:
        """Scrolls to a stretch that is measured from the part's corner."""
        rect = {"x": stretch.x, "y": stretch.y, "width": stretch.width, "height": stretch.height}
        await self._tab.cdp.send("DOM.scrollIntoViewIfNeeded", {"backendNodeId": part.id, "rect": rect})

    async def press(self, key: str, *, control: bool = False) -> None:
        """Only Space is released, as a button needs that. After Escape, the page would get the release."""
        event = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key], "modifiers": _CONTROL_BIT * control}
        for kind in ["rawKeyDown", *["keyUp"] * (key == " ")]:
            await self._tab.cdp.send("Input.dispatchKeyEvent", {"type": kind, **event})

    async def come_to_rest(self) -> None:
        """A calendar slides from month to month."""
        before = None
        with suppress(PlaywrightError, PageChangedError):
            async for _ in attempts(_ANIMATION_MS):
                await self._tab.call(self.field, "twoFrames", awaitPromise=True)
                if before == (before := await self.read()):
                    return

    async def _field_corner(self) -> Point | None:
        """Where the visible part of the field starts, to which the popup is anchored."""
        cut = await self._tab.call(self.field, "cutAway", ..., awaitPromise=True, returnByValue=True)
        with suppress(PlaywrightError):
            quad = (await self._tab.cdp.send("DOM.getBoxModel", {"objectId": self.field}))["model"]["border"]
            return (quad[0] + cut["value"][0]) // 1, (quad[1] + cut["value"][1]) // 1
        return None


def holds(box: Box | None, point: Point) -> bool:
    return bool(box and box.x <= point[0] < box.x + box.width and box.y <= point[1] < box.y + box.height)


def placed(size: Box, anchor: Box, screen: Box, right_to_left: bool) -> Box:
    """Where Chromium puts a popup, which it tells nobody: below its field, or else above, or else beside."""
    width, height = size.width, size.height
    right, bottom = anchor.x + anchor.width, anchor.y + anchor.height
    above, below = anchor.y, screen.height - bottom
    overflows = anchor.x + width > screen.width
    x = right - width if right >= width and (overflows or right_to_left) else anchor.x
    if height <= max(above, below):
        return Box(x, bottom if height <= below else anchor.y - height, width, height)
    if right + width < screen.width and not (right_to_left and width < anchor.x):
        x = right
    elif width < anchor.x:
        x = anchor.x - width
    return Box(x, max(screen.height - height, 0), width, height)


async def _open_field(tab: Tab) -> str | None:
    token = secrets.token_hex(8)
    offers = (
        frame.evaluate(f"token => {API}?.offerOpenField(token)", token) for frame in frames_of(tab.page)
    )
    # A frame that is going away has no popup.
    found = await asyncio.gather(*offers, return_exceptions=True)
    return await tab.offered_node(token) if True in found else None


async def _newest_popup(tab: Tab, field: str) -> tuple[int, str]:
    """Its document's id and source. Nothing points to it, but ids count up, so it lies below a new node's."""

    async def is_nameless_document(node: int) -> bool:
        with suppress(PlaywrightError):
            described = await tab.cdp.send("DOM.describeNode", {"backendNodeId": node, "depth": 0})
            return bool(described["node"].get("documentURL") == "")
        return False

    new = await tab.run(field, "return this.ownerDocument.createComment('')")
    top = (await tab.cdp.send("DOM.describeNode", {"objectId": new["objectId"]}))["node"]["backendNodeId"]
    for start in range(top, max(top - _MOST_IDS, 0), -_IDS_AT_ONCE):
        nodes = range(start, max(start - _IDS_AT_ONCE, 0), -1)
        for node, found in zip(nodes, await asyncio.gather(*map(is_nameless_document, nodes)), strict=True):
            # An SVG image is such a document too.
            if found and _ANCHOR.search(
                source := (await tab.cdp.send("DOM.getOuterHTML", {"backendNodeId": node}))["outerHTML"]
            ):
                return node, source
    raise PageChangedError("the open popup could not be read. Press Escape, and use select or fill")
