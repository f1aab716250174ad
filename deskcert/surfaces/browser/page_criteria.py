"""Criteria that are read off the active tab, frames included."""

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Page

from deskcert.model.criteria import (
    ElementExists,
    ElementNotExists,
    PageCriterion,
    Script,
    TextContains,
    UrlContains,
)
from deskcert.model.text import cut
from deskcert.surfaces.browser.locate import is_bad_selector
from deskcert.surfaces.browser.tab import API
from deskcert.surfaces.protocol import InvalidError

_QUOTED = 120


async def shortfall(page: Page, criterion: PageCriterion) -> str | None:
    try:
        return await _shortfall(page, criterion)
    except PlaywrightError as error:
        if is_bad_selector(error) and not isinstance(criterion, Script):
            raise InvalidError(f"{getattr(criterion, 'selector', '')} is not a valid selector") from None
        return error.message.partition("\n")[0]


async def texts(page: Page, selector: str) -> list[str]:
    read = f"found => found.flatMap(element => {API}?.text(element) ?? [element.innerText])"
    found = [
        await frame.locator(selector).evaluate_all(read) for frame in page.frames if _has_document(frame)
    ]
    return [text for in_frame in found for text in in_frame]


async def _shortfall(page: Page, criterion: PageCriterion) -> str | None:
    match criterion:
        case ElementExists(selector=selector):
            return None if await _count(page, selector) else ""
        case ElementNotExists(selector=selector):
            return f"found {count}" if (count := await _count(page, selector)) else None
        case TextContains(value=value, selector=selector):
            found = await texts(page, selector or "body")
            if any(" ".join(value.split()) in " ".join(text.split()) for text in found):
                return None
            return (
                "" if not selector else f'it reads "{cut(found[0], _QUOTED)}"' if found else "no such element"
            )
        case UrlContains(value=value):
            return None if value in page.url else f"the page is {page.url}"
        case Script(expression=expression):
            result = await page.evaluate(expression)
            return None if result or result in ([], {}) else f"it gave {result!r}"


async def _count(page: Page, selector: str) -> int:
    return sum([await frame.locator(selector).count() for frame in page.frames if _has_document(frame)])


def _has_document(frame: Frame) -> bool:
    """A lazy frame has none until it is scrolled to, and asking it would wait for ever."""
    return bool(frame.url)
