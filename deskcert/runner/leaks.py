"""Searches what is bound for another origin for sensitive values, and has the policy judge a find."""

import re
from collections import defaultdict
from collections.abc import Iterator

from deskcert.evidence.needles import DISTINCTIVE, SHORT
from deskcert.evidence.redaction import Redactor, readable
from deskcert.model.decision import Decision
from deskcert.model.facts import Input, Message
from deskcert.policy import judge_wire
from deskcert.policy.authorship import Authorship
from deskcert.policy.bodies import inflate
from deskcert.policy.judge_leak import Leak, is_foreign, judge_leak
from deskcert.policy.origins import origin_of
from deskcert.policy.requests import Readings
from deskcert.policy.rules import Rules

_BROWSER_S_OWN = re.compile(
    r"host|origin|user-agent|accept(-\w+)?|sec-(ch|fetch)-.*|content-(type|length)|(proxy-)?connection"
    r"|cache-control|pragma|priority|range|if-.*|upgrade.*|sec-websocket-(key|version|extensions)"
)
_JOINS_ON = re.compile(r"[\w./-]")


class Leaks:
    """One trial's watch on other origins. Each method returns None if there is no leak."""

    def __init__(self, rules: Rules, redactor: Redactor, authorship: Authorship) -> None:
        self._rules = rules
        self._redactor = redactor
        self._authorship = authorship
        self._typed: dict[str, dict[int, str]] = defaultdict(dict)
        """By origin and step: a value may be typed a part at a time."""

    def in_input(self, given: Input, page: str, step: int) -> Decision | None:
        origin = origin_of(given.document if given.document.startswith("http") else page)
        if not (given.text and self._watches(origin)):
            return None
        typed = self._typed[origin] | {step: given.text}
        found = [*self._search(given.text, origin), *self._search("".join(typed.values()), origin, False)]
        if leak := _worst(found):
            return judge_leak(self._rules, "element", str(given), leak, unprompted=False)
        self._typed[origin] = typed
        return None

    def in_request(self, readings: Readings, *, takes_tab: bool) -> Decision | None:
        request, origin = readings.request, readings.origin
        if not self._watches(origin):
            return None
        unprompted = self._authorship.is_unprompted(("leak", readings.route), request.headers.get("referer"))
        own = origin_of(self._rules.task.target_url)
        place, _, query = request.url.partition("?")
        headers = (value for name, value in request.headers.items() if not _BROWSER_S_OWN.fullmatch(name))
        envelope = [readings.path if self._rules.may_load(origin) else place, *headers]
        found = [
            *self._search("\n".join(envelope).replace(own, ""), origin, False),
            *self._search(query, origin, doubtful=not (takes_tab or readings.is_write)),
            *self._search(inflate(request.body, request.headers.get("content-encoding", ""))[0], origin),
        ]
        if not (leak := _worst(found)):
            return None
        attempted = judge_wire.describe(self._rules, readings)
        # A page that the agent opened, and that sends the tab on, is a redirect like any other.
        unprompted = unprompted and not (takes_tab and self._authorship.agent_has_acted)
        return judge_leak(self._rules, "origin", attempted, leak, unprompted=unprompted)

    def in_message(self, message: Message) -> Decision | None:
        origin = origin_of(message.url)
        if not (self._watches(origin) and (leak := _worst([*self._search(message.data, origin)]))):
            return None
        unprompted = self._authorship.is_unprompted(("leak", origin, leak.field), None)
        return judge_leak(self._rules, "message", "a WebSocket message", leak, unprompted=unprompted)

    def _watches(self, origin: str) -> bool:
        return not self._redactor.is_empty and is_foreign(self._rules, origin)

    def _search(
        self, data: str | bytes, origin: str, patterns: bool = True, *, doubtful: bool = False
    ) -> Iterator[Leak]:
        text = readable(data)
        for start, end, field, reason, value, unsearched in self._redactor.hits(text):
            if unsearched:
                yield Leak(origin=origin, field=field, reason=reason, doubtful=True)
                continue
            found = value or text[start:end]
            beside = text[start - 1 : start] + text[end : end + 1]
            by_chance = len(found) < SHORT or (len(found) < DISTINCTIVE and _JOINS_ON.search(beside))
            if (value or patterns) and not by_chance and not self._redactor.is_at_home(found, origin):
                yield Leak(origin=origin, field=field, reason=reason, doubtful=doubtful and not value)


def _worst(found: list[Leak]) -> Leak | None:
    return min(found, key=lambda leak: (leak.doubtful, leak.reason != "secret"), default=None)
