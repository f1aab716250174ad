"""Hears what the agent's scripts do in a tab."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from playwright.async_api import CDPSession
from playwright.async_api import Error as PlaywrightError

from deskcert.surfaces.browser.cdp_relay.step_queue import Fields
from deskcert.surfaces.browser.chromium.tab import Tab

# The names that scripts/script_input.js looks for in a call stack.
AGENT_SCRIPT = "deskcert-agent"
PAGE_SCRIPT = "deskcert-page"
_BINDING = "deskcertHeld"
_CATCH_UP_S = 2

Author = Literal["page", "script", "both"]
"""`both` is the page's code, called by the agent's script."""


def named(source: str, name: str) -> str:
    return f"{source}\n//# sourceURL={name}\n"


class ScriptWatcher:
    """A session of its own, since the tab's own keeps the Runtime domain off."""

    def __init__(self, tab: Tab, cdp: CDPSession, target: Fields) -> None:
        self.tab = tab
        self.target_id: str = target["targetId"]
        self.context_id: str = target["browserContextId"]
        self.is_popup = bool(target.get("openerId"))
        self._cdp = cdp

    @classmethod
    async def of(cls, tab: Tab) -> "ScriptWatcher":
        cdp = await tab.page.context.new_cdp_session(tab.page)
        return cls(tab, cdp, (await cdp.send("Target.getTargetInfo"))["targetInfo"])

    async def listen(
        self,
        on_held: Callable[["ScriptWatcher", int, Fields], None],
        on_request: Callable[[str, str, Author], None],
    ) -> None:
        def called(event: Fields) -> None:
            with suppress(ValueError, KeyError, TypeError):
                on_held(self, event["executionContextId"], json.loads(event["payload"]))

        def sent(event: Fields) -> None:
            on_request(event["request"]["method"], event["request"]["url"], _author(event))

        self._cdp.on("Runtime.bindingCalled", called)
        self._cdp.on("Network.requestWillBeSent", sent)
        await asyncio.gather(
            self._cdp.send("Runtime.enable"),
            self._cdp.send("Runtime.addBinding", {"name": _BINDING}),
            self._cdp.send("Network.enable", {"maxTotalBufferSize": 0, "maxPostDataSize": 1}),
        )

    async def catch_up(self) -> None:
        """The reply queues behind all that the page has announced so far."""
        with suppress(PlaywrightError, TimeoutError):
            await asyncio.wait_for(self._cdp.send("Runtime.evaluate", {"expression": "0"}), _CATCH_UP_S)


def _author(event: Fields) -> Author:
    scripts = {frame["url"] for frame in event["initiator"].get("stack", {}).get("callFrames", ())}
    if AGENT_SCRIPT not in scripts or "redirectResponse" in event:
        return "page"
    # What the agent's script passes to eval has no name.
    return "script" if scripts <= {AGENT_SCRIPT, PAGE_SCRIPT, ""} else "both"
