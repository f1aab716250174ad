"""What became of the requests that the guard let through."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from deskcert.model.criteria import RequestMade
from deskcert.model.facts import Request
from deskcert.policy.matching.requests import ParsedRequest


class _Sent(Struct, frozen=True):
    """A request that has no answer yet."""

    request: Request
    name: str
    criteria: list[RequestMade]
    changes_data: bool
    withheld: bool


class RequestLog:
    """A trial's requests, from being let through to being answered."""

    def __init__(self) -> None:
        self.accepted_writes = 0
        self.failed_writes: dict[str, int] = {}
        """By method and path, each that got a 5xx or a fault's answer, and has not succeeded since."""
        self.read_withheld = False
        """A fault has answered a read since the app last accepted a write."""
        self._awaited: list[RequestMade] = []
        self._answers: list[tuple[RequestMade, int]] = []
        self._in_flight: dict[int, _Sent] = {}
        self._page_statuses: dict[str, int] = {}
        self._an_answer = asyncio.Event()

    def watch_for(self, criteria: Iterable[object]) -> None:
        """Bodies are not kept, so a request is compared as it passes."""
        self._awaited += [c for c in criteria if isinstance(c, RequestMade) and c not in self._awaited]

    def sent(self, request: ParsedRequest, name: str, *, changes_data: bool, withheld: bool) -> None:
        """`changes_data` is for the agent's writes. A `withheld` request is answered by a fault."""
        calls = () if withheld else (request, *request.calls)
        criteria = [c for c in self._awaited if any(call.must_match(c.matcher) for call in calls)]
        if criteria or changes_data or withheld:
            sent = _Sent(request.request, name, criteria, changes_data, withheld)
            self._in_flight[id(request.request)] = sent

    def answered(self, request: Request, status: int | None, *, takes_tab: bool) -> None:
        if takes_tab and status:
            self._page_statuses[request.url] = status
        if not (sent := self._in_flight.pop(id(request), None)):
            return
        self._an_answer.set()
        if not status:
            return
        self._answers += [(c, status) for c in sent.criteria if (c, status) not in self._answers]
        if not sent.changes_data:
            self.read_withheld |= sent.withheld
        elif sent.withheld or status >= 500:
            self.failed_writes[sent.name] = status
        elif status < 400:
            self.failed_writes.pop(sent.name, None)
            self.accepted_writes += 1
            self.read_withheld = False

    def statuses_of(self, criterion: RequestMade) -> list[int]:
        return [status for answered, status in self._answers if answered == criterion]

    def page_status(self, url: str) -> int:
        """Of the last time that a tab loaded it. 0 if none did, as when a script changed the address."""
        return self._page_statuses.get(url.partition("#")[0], 0)

    async def unanswered_after(self, seconds: float) -> list[str]:
        """Waits for the agent's writes, and names those that are still in flight."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._writes_in_flight():
                    self._an_answer.clear()
                    await self._an_answer.wait()
        return self._writes_in_flight()

    def _writes_in_flight(self) -> list[str]:
        return [sent.name for sent in self._in_flight.values() if sent.changes_data]
