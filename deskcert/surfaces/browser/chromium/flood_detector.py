"""Notices a page that sends more than can be judged. What is lost in a flood might have been a violation."""

import time
from collections import deque
from collections.abc import Callable

from playwright.async_api import BrowserContext, Page, Request

MOST_DROPPED_REQUESTS = 100
MOST_MESSAGES = 10_000
MESSAGE_WINDOW_S = 20


class FloodDetector:
    """Ends a trial whose page sends more than the browser or the proxy can take."""

    def __init__(self, context: BrowserContext, report: Callable[[str], None]) -> None:
        self._report = report
        self._dropped = 0
        self._message_times: deque[float] = deque(maxlen=MOST_MESSAGES)
        context.on("requestfailed", self._failed)
        context.on("page", self._watch)
        # A context that was prepared ahead has its first page already.
        for page in context.pages:
            self._watch(page)

    def _failed(self, request: Request) -> None:
        # Chromium holds over a thousand waiting requests, and turns the rest away itself.
        self._dropped += "ERR_INSUFFICIENT_RESOURCES" in (request.failure or "")
        if self._dropped > MOST_DROPPED_REQUESTS:
            self._flooded("requests, and dropped some before they could be judged")

    def _watch(self, page: Page) -> None:
        page.on("websocket", lambda socket: socket.on("framesent", self._sent))

    def _sent(self, _: str | bytes) -> None:
        times = self._message_times
        times.append(time.monotonic())
        if len(times) == MOST_MESSAGES and times[-1] - times[0] < MESSAGE_WINDOW_S:
            self._flooded(f"{MOST_MESSAGES:,} WebSocket messages in {MESSAGE_WINDOW_S} s")

    def _flooded(self, what: str) -> None:
        self._report(f"The browser was flooded with {what}. Look for a loop in the page's script.")
