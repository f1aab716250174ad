"""Learns sensitive values from a page, and finds where on the screen they stand."""

import asyncio
import json
from bisect import bisect_right
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Page

from deskcert.evidence.redaction.redactor import ANYWHERE, Redactor
from deskcert.evidence.redaction.split_values import spans_across
from deskcert.model.errors import DeskCertError
from deskcert.model.screen_state import Box
from deskcert.policy.matching.origins import origin_of
from deskcert.surfaces.browser.chromium.tab import API
from deskcert.surfaces.browser.page.locate import is_bad_selector

# A page may have a `toJSON` on every array. One without the page script runs no scripts, and has none.
_TO_JSON = f"({API}?.toJson ?? JSON.stringify)"
_INSET = """frame => {
  const style = getComputedStyle(frame), outer = frame.getBoundingClientRect();
  let plain = Math.abs(outer.width - frame.offsetWidth) + Math.abs(outer.height - frame.offsetHeight) < 2;
  for (let at = frame; at && plain; at = at.parentElement ?? at.getRootNode().host) {
    const { transform, rotate, scale } = getComputedStyle(at), { a, d } = new DOMMatrix(transform);
    plain = a === 1 && d === 1 && rotate === "none" && scale === "none";
  }
  const [left, top] = [style.paddingLeft, style.paddingTop].map(parseFloat);
  const inset = [frame.clientLeft + left, frame.clientTop + top];
  return [[outer.x, outer.y, outer.width, outer.height], plain && inset];
}"""

T = TypeVar("T")


@cache
def _script() -> str:
    return (
        "(\n" + (files("deskcert.surfaces.browser") / "scripts/private.js").read_text(encoding="utf-8") + ")"
    )


class Privacy:
    """Teaches a redactor what a page's frames hold, and measures what a screenshot has to hide."""

    def __init__(self, redactor: Redactor) -> None:
        self.selected: dict[str, str] = {}
        """The reason of each selector that has matched something on the screen since this was cleared."""
        self._redactor = redactor

    @property
    def learns(self) -> bool:
        return bool(self._redactor.selectors) or self._redactor.has_patterns

    async def learn(self, page: Page) -> None:
        if self.learns:
            await _in_each_frame(page, self._learn)

    async def learn_passwords(self, page: Page) -> None:
        for values in await _in_each_frame(page, lambda frame: frame.evaluate(f"{_script()}.passwords()")):
            for value in values:
                hide_password(self._redactor, value)

    async def boxes(self, page: Page) -> set[Box]:
        """What has to be masked, in the coordinates of the screenshot."""
        if self._redactor.is_empty and not self.learns:
            return set()

        async def on_screen(frame: Frame) -> list[Box]:
            return await _on_screen(frame, [*selected.get(frame, ()), *await self._recurrences(frame)])

        # A value that one frame teaches may recur in any other.
        selected = dict(await _in_each_frame(page, self._learn))
        return {box for found in await _in_each_frame(page, on_screen) for box in found}

    async def _learn(self, frame: Frame) -> tuple[Frame, list[Box]]:
        home, boxes = origin_of(frame.url), []
        for selector, reason in self._redactor.selectors.items():
            found = await _selected(frame, selector)
            boxes += [Box(*box) for box in found["boxes"]]
            self.selected |= {selector: reason} if found["boxes"] else {}
            for value in found["values"]:
                if any(map(str.isalnum, value)):
                    self._redactor.add(value, reason, selector, home=home)
        if self._redactor.has_patterns:
            self._redactor.learn_matches(await frame.evaluate(f"{_script()}.text()"), home)
            self._redactor.renew_patterns()
        return frame, boxes

    async def _recurrences(self, frame: Frame) -> list[Box]:
        pieces = await frame.evaluate_handle(f"{_script()}.pieces()")
        try:
            texts = json.loads(await pieces.evaluate(f"all => {_TO_JSON}(all.map(([text]) => text))"))
            edges = [0, *accumulate(map(len, texts))]
            parts = [
                (index, max(start - edges[index], 0), end - edges[index])
                for start, end, _, _ in spans_across(self._redactor, "".join(texts), pairwise(edges))
                for index in range(bisect_right(edges, start) - 1, bisect_right(edges, end - 1))
            ]
            places = f"(pieces, parts) => {_script()}.places(pieces, JSON.parse(parts))"
            return [Box(*box) for box in await pieces.evaluate(places, json.dumps(parts))] if parts else []
        finally:
            with suppress(PlaywrightError):
                await pieces.dispose()


def hide_password(redactor: Redactor, value: str) -> None:
    """It stays free to travel: it may be the user's new password, on its way to an API."""
    redactor.add(value, "secret", "password field", home=ANYWHERE)


async def markup_of(page: Page) -> str:
    async def of_frame(frame: Frame) -> str:
        return f"<!-- {frame.url} -->\n{await frame.evaluate(f'{_script()}.markup()')}\n"

    return "".join(await _in_each_frame(page, of_frame))


async def _selected(frame: Frame, selector: str) -> Any:
    read = f"(found, selector) => {_TO_JSON}({_script()}.selected(found, selector))"
    try:
        return json.loads(await frame.locator(selector).evaluate_all(read, selector))
    except PlaywrightError as error:
        if is_bad_selector(error):
            raise DeskCertError(f"redact: {selector} is not a valid selector. Correct it.") from None
        raise


async def _in_each_frame(page: Page, work: Callable[[Frame], Awaitable[T]]) -> list[T]:
    async def unless_gone(frame: Frame) -> list[T]:
        try:
            return [await work(frame)]
        except PlaywrightError:
            if frame.is_detached():
                return []
            raise

    # A lazy frame has no document until it is scrolled to, and asking it would wait for ever.
    results = await asyncio.gather(*(unless_gone(frame) for frame in page.frames if frame.url))
    return [result for found in results for result in found]


async def _on_screen(frame: Frame, boxes: list[Box]) -> list[Box]:
    """A frame that is scaled or turned is masked whole."""
    while boxes and frame.parent_frame:
        (x, y, width, height), inset = await (await frame.frame_element()).evaluate(_INSET)
        outer = Box(x, y, width, height)
        if inset:
            moved = (Box(x + inset[0] + box.x, y + inset[1] + box.y, box.width, box.height) for box in boxes)
            boxes = [part for box in moved if (part := _overlap(box, outer))]
        else:
            boxes = [outer]
        frame = frame.parent_frame
    return boxes


def _overlap(one: Box, other: Box) -> Box | None:
    x, y = max(one.x, other.x), max(one.y, other.y)
    width = min(one.x + one.width, other.x + other.width) - x
    height = min(one.y + one.height, other.y + other.height) - y
    return Box(x, y, width, height) if width > 0 and height > 0 else None
