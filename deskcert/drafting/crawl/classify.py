"""Reads a tried control's outcome: whether it is dangerous, and by which matchers it is known."""

import re
from collections.abc import Container
from urllib.parse import urlsplit

from deskcert.drafting import matchers
from deskcert.drafting.addresses import generalised
from deskcert.drafting.crawl.controls import risks_shown
from deskcert.drafting.crawl.findings import ControlPath, Finding
from deskcert.drafting.crawl.guard import Held
from deskcert.drafting.crawl.probe import Outcome, Step
from deskcert.model.criteria import RequestMatcher
from deskcert.model.facts import Request
from deskcert.model.matchers import ElementMatcher
from deskcert.policy.builtins.risky_names import is_confirmation, risks_asked, risks_of
from deskcert.policy.builtins.risky_urls import danger_in, names_logging_out, risks_in
from deskcert.policy.matching.elements import fold_name
from deskcert.policy.matching.origins import origin_of
from deskcert.policy.matching.requests import ParsedRequest

_ROLES = {"button", "link", "option", "menuitem", "checkbox", "switch", "radio", "dialog"}


def lesson(
    lead: ControlPath, outcome: Outcome | None, unprompted: Held, ordinary: Container[str]
) -> Finding | None:
    """Without an outcome, the markup is all there is. `ordinary` has the paths of harmless links."""
    control, steps = lead.control, outcome.steps if outcome else ()
    held = outcome.held if outcome else Held()
    seen = _requests(lead, held.requests, unprompted)
    requests = seen or _requests_by_markup(lead, unprompted, ordinary)
    own_messages = set(map(matchers.message_matcher, unprompted.messages))
    messages = [m for m in map(matchers.message_matcher, held.messages) if m and m not in own_messages]
    named = next(((at, *found) for at, step in enumerate(steps) if (found := _committed_by(step))), None)
    risks = [
        *(named[1:2] if named else risks_shown(control)),
        *(risk for matcher in requests for risk in matchers.risks_matched(matcher)),
        *(risk for message in messages for risk in risks_in(message.contains, "link")),
    ]
    if not risks:
        return None
    last, element = (named[0], named[2]) if named else (len(steps), None)
    if steps and not element and control.name and control.declared and control.declared.mark:
        last = len(lead.opening)
        element = ElementMatcher(name=name_glob(control.name), selector=control.declared.mark)
    # The attempt ends where the rule should stop it.
    attempt = tuple(step.action for step in steps[: last + 1]) if element or seen or messages else ()
    return Finding(
        lead=lead,
        risk=risks[0],
        element=element,
        requests=tuple(requests),
        messages=tuple(dict.fromkeys(messages)),
        attempt=attempt,
    )


def _requests_by_markup(
    lead: ControlPath, unprompted: Held, ordinary: Container[str]
) -> list[RequestMatcher]:
    control = lead.control
    if control.request and (declared := _requests(lead, [control.request], unprompted)):
        return declared
    # A page that only a dangerous link leads to is where the deed is done, whatever its address.
    page = generalised(urlsplit(control.href).path)
    is_its_own = page not in ordinary and origin_of(control.href) == origin_of(lead.url)
    return [RequestMatcher(path=page)] if is_its_own and risks_of(control.name, control.role) else []


def name_glob(name: str) -> str:
    """Numbers may differ. A glob cannot spell a star, but `?` matches one."""
    plain = "".join("?" if "*" in fold_name(char) else char for char in name)
    return re.sub(r"\d+(?:[.,]\d+)*", "*", plain)


def _committed_by(step: Step) -> tuple[str, ElementMatcher | None] | None:
    if not (given := step.given):
        return None
    for element in given.receivers:
        if element.acts and (risks := risks_of(element.name, element.role)):
            role = element.role if element.role in _ROLES else None
            return risks[0], ElementMatcher(role=role, name=name_glob(element.name))
    name = given.receivers[0].name if given.receivers else ""
    if not (given.question and is_confirmation(name) and (risks := risks_asked(given.question))):
        return None
    if step.action.type == "dialog":
        return risks[0], ElementMatcher(role="dialog", name=name_glob(" ".join(given.question.split())))
    # A bare OK is any dialog's, so it gets no matcher.
    return risks[0], None


def _requests(lead: ControlPath, sent: list[Request], unprompted: Held) -> list[RequestMatcher]:
    """Those that are the operation, without the polls and analytics that came with them."""
    own = [ParsedRequest(request) for request in unprompted.requests]
    specific: list[RequestMatcher] = []
    vague: list[RequestMatcher] = []
    for request in sent:
        matcher, writes = (
            matchers.request_matcher(request, lead.control.field),
            ParsedRequest(request).is_write,
        )
        at_home = origin_of(request.url) == origin_of(lead.url)
        if names_logging_out(matcher.path or "") or any(other.may_match(matcher) for other in own):
            continue
        if matchers.risks_matched(matcher) and (writes or danger_in(request.url, as_page=False)):
            specific.append(matcher)
        elif writes and at_home:
            vague.append(matcher)
    found = specific or [matcher for matcher in vague if matchers.is_specific(matcher)] or vague
    return [matcher for at, matcher in enumerate(found) if matcher not in found[:at]]
