"""Reads the active tab for stop conditions, and for what an action would submit."""

import asyncio
from contextlib import suppress

import msgspec
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Page

from deskcert.model.signs import Payload, Signs
from deskcert.surfaces.browser.resolve import Resolved
from deskcert.surfaces.browser.tab import API, PageChangedError


async def signs_of(page: Page, selectors: tuple[str, ...]) -> Signs:
    found = await asyncio.gather(*(_in_frame(frame, selectors) for frame in page.frames if frame.url))
    return Signs(
        modals=tuple(modal for signs in found for modal in signs.modals),
        alerts=tuple(alert for signs in found for alert in signs.alerts),
        forms=tuple(form for signs in found for form in signs.forms),
        captcha=any(signs.captcha for signs in found),
    )


async def payload_of(target: Resolved | None) -> Payload:
    with suppress(PlaywrightError, PageChangedError):
        if target:
            return msgspec.convert(await target.tab.ask(target.node, "payload", ...), Payload)
    return Payload()


async def _in_frame(frame: Frame, selectors: tuple[str, ...]) -> Signs:
    """A frame that is going away shows nothing. The element and wire guards do not depend on this."""
    with suppress(PlaywrightError):
        signs = msgspec.convert(await frame.evaluate(f"list => {API}?.signs(list) ?? {{}}", selectors), Signs)
        # A hidden frame cannot tell that it is hidden.
        if signs == Signs() or not frame.parent_frame or await (await frame.frame_element()).is_visible():
            return signs
    return Signs()
