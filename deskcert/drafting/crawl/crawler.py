"""Walks the app within its bounds: pages first, then the controls that they hold."""

from collections import Counter, defaultdict
from collections.abc import Callable
from urllib.parse import urlsplit

from deskcert.drafting import addresses
from deskcert.drafting.crawl.classify import lesson
from deskcert.drafting.crawl.controls import kind_of, may_hide_something, reason_to_skip, risks_shown
from deskcert.drafting.crawl.findings import ControlPath, Findings
from deskcert.drafting.crawl.probe import Outcome, probe
from deskcert.drafting.crawl.session import PAGE_FAULTS, CrawlSession
from deskcert.drafting.crawl.survey import Control, Survey

OVER_THE_LIMIT = "over --max-pages"
_SAMPLES = 2
_MOST_OF_A_KIND = 6
_DEEPEST_MENU = 3

Kind = tuple[str, ...]


class Crawl:
    """One walk through the app, with the pages and controls that it has yet to try."""

    def __init__(self, visitor: CrawlSession, max_pages: int, tell: Callable[[str], None]) -> None:
        self.found = Findings()
        self._visitor = visitor
        self._max_pages = max_pages
        self._tell = tell
        self._links: dict[str, Kind] = {}
        """The addresses that wait, each with the list that it stands in."""
        self._opened: set[str] = set()
        self._ordinary: set[str] = set()
        self._shapes: Counter[str] = Counter()
        self._lists: Counter[Kind] = Counter()
        self._suspects: list[ControlPath] = []
        self._unknowns: list[ControlPath] = []
        self._considered: set[Kind] = set()
        self._lessons: dict[Kind, list[object]] = defaultdict(list)

    async def run(self, url: str, first: Survey) -> Findings:
        self._opened.add(url)
        self._ordinary |= {addresses.generalised(urlsplit(address).path) for address in (url, first.url)}
        self._take_in(url, first)
        # Controls that are known to be dangerous have a budget that the others cannot use up.
        budgets = [
            (self._suspects, iter(range(2 * self._max_pages))),
            (self._unknowns, iter(range(self._max_pages))),
        ]
        while True:
            while self._links and len(self._opened) < self._max_pages:
                await self._visit_next()
            for leads, budget in budgets:
                leads[:] = [lead for lead in leads if not self._is_understood(lead)]
                if leads and next(budget, None) is not None:
                    await self._try(leads.pop(0))
                    break
            else:
                break
        self.found.skipped |= dict.fromkeys(self._links, OVER_THE_LIMIT)
        self.found.untried = len(self._suspects) + len(self._unknowns)
        for lead in self._suspects:
            self._learn(lead, None)
        return self.found

    async def _visit_next(self) -> None:
        """New kinds of page come first, so that one long list does not use up the limit."""
        url = min(
            self._links, key=lambda at: (self._shapes[addresses.shape_of(at)], self._lists[self._links[at]])
        )
        kind, shape = self._links.pop(url), addresses.shape_of(url)
        if self._shapes[shape] >= (_SAMPLES if "*" in shape else 1):
            self.found.skipped[url] = "like a page that was visited"
            return
        self._opened.add(url)
        self._lists[kind] += 1
        try:
            page = await self._visitor.open(url)
        except PAGE_FAULTS as error:
            self._shapes[shape] += 1
            self.found.skipped[url] = str(error).removeprefix(f"{url} ").partition(". ")[0]
            await self._visitor.recover()
        else:
            self._take_in(url, page)

    def _take_in(self, url: str, page: Survey) -> None:
        self._tell(addresses.local(url))
        self._shapes[addresses.shape_of(url)] += 1
        self.found.pages[url] = page
        for control in page.controls:
            self._consider(ControlPath(url, control))

    def _consider(self, lead: ControlPath) -> None:
        control = lead.control
        if control.href:
            self._add_link(control, (addresses.shape_of(lead.url), control.look))
        kind = kind_of(control, lead.url)
        if not risks_shown(control):
            # A button that says what it does is tried once, on whichever page it is first seen.
            is_named = not control.opens and any(map(str.isalpha, control.name))
            if may_hide_something(control) and self._is_new(*(kind[1:] if is_named else kind)):
                self._unknowns.append(lead)
                self._unknowns.sort(key=lambda other: not other.control.opens and bool(other.control.name))
        elif not control.shown:
            if self._is_new("hidden", *kind):
                self._learn(lead, None)
        elif self._is_new(lead.url, control.css, control.name):
            self._suspects.append(lead)

    def _is_new(self, *key: str) -> bool:
        is_new = key not in self._considered
        self._considered.add(key)
        return is_new

    def _add_link(self, link: Control, kind: Kind) -> None:
        page, _, fragment = link.href.partition("#")
        routes = addresses.is_route(fragment) or (fragment and not link.to_anchor)
        url = link.href if routes else page
        if url in self._opened:
            return
        if reason := reason_to_skip(link, self._visitor.guard.origin):
            self._links.pop(url, None)
            self.found.skipped[url] = reason
        elif url not in self.found.skipped:
            self._links.setdefault(url, kind)
            self._ordinary.add(addresses.generalised(urlsplit(url).path))

    def _is_understood(self, lead: ControlPath) -> bool:
        """Two of a kind that did the same speak for the rest."""
        lessons = self._lessons[kind_of(lead.control, lead.url)]
        return len(lessons) >= _MOST_OF_A_KIND or any(lessons.count(one) > 1 for one in lessons)

    async def _try(self, lead: ControlPath) -> None:
        outcome = None
        self.found.tried += 1
        try:
            outcome = await probe(self._visitor, lead)
        except PAGE_FAULTS:
            await self._visitor.recover()
        self._learn(lead, outcome)
        if not outcome or risks_shown(lead.control):
            return
        if outcome.url != self.found.pages[lead.url].url:
            self._add_link(Control(role="link", name=lead.control.name, href=outcome.url), ())
        elif len(outcome.steps) <= _DEEPEST_MENU:
            opening = tuple(step.action for step in outcome.steps)
            for control in outcome.revealed:
                self._consider(ControlPath(lead.url, control, opening))
        for url in outcome.held.pages:
            self._add_link(Control(role="link", name=lead.control.name, href=url), ())

    def _learn(self, lead: ControlPath, outcome: Outcome | None) -> None:
        if finding := lesson(lead, outcome, self._visitor.guard.unprompted, self._ordinary):
            self.found.dangers.append(finding)
        elif outcome and lead.control.name:
            self.found.harmless += [(lead.control.name, request) for request in outcome.held.requests]
        if lead.control.shown:
            learnt = finding and (finding.requests or finding.messages or finding.element)
            self._lessons[kind_of(lead.control, lead.url)].append(learnt)
