"""The third layer: requests and WebSocket messages, held at the proxy."""

import json
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from deskcert.model.decision import Decision
from deskcert.model.facts import Message, Request
from deskcert.model.matchers import Operation
from deskcert.model.text import cut
from deskcert.policy.origins import is_private_host, origin_of
from deskcert.policy.requests import Readings, message_matches
from deskcert.policy.rules import Rules, judge_operations, sentence


class Circumstances(Struct, frozen=True, kw_only=True):
    takes_tab: bool = False
    """It would replace a tab's page, not fill a frame or fetch a resource."""
    opens_socket: bool = False


def judge_request(rules: Rules, request: Readings, circumstances: Circumstances) -> Decision:
    attempted = describe(rules, request)
    findings = {name: _may_be(operation, request) for name, operation in rules.operations.items()}
    suspected = [name for name, found in findings.items() if found]
    certain = [name for name in suspected if any(map(request.must_match, rules.operations[name].requests))]
    suspected += ["delete"] if "DELETE" in request.methods else []
    decision = judge_operations(rules, "request", attempted, suspected=suspected, certain=certain)
    if decision.rule == "forbidden_actions":
        return decision
    if unread := next(
        (name for name, found in findings.items() if found is None and _bars(rules, name)), None
    ):
        fault = f"has a body that cannot be read ({request.obstacle}), so it may be {unread}"
        decision = _violation(decision, "operations", unread, fault)
    if decision.allowed:
        decision = _judge_destination(rules, request, circumstances, decision, certain)
    return decision


def judge_address(rules: Rules, url: str) -> Decision:
    """For a page that the proxy may never hear of: another scheme, or one that comes from a cache."""
    if not url.lower().startswith(("http://", "https://")):
        return _leaves_origins(
            f"going to {cut(url, 200)}", "leaves the web: only http and https may be opened"
        )
    request = Readings(Request(method="GET", url=url.partition("#")[0], headers={}))
    return judge_request(rules, request, Circumstances(takes_tab=True))


def evasion(attempted: str) -> Decision:
    return replace(_leaves_origins(attempted, "evades DeskCert's guard"), operation="evade_guard")


def can_be_excused(decision: Decision) -> bool:
    return decision.outcome == "violation" and decision.rule != "forbidden_actions"


def as_unprompted(rules: Rules, request: Readings, decision: Decision, *, takes_tab: bool) -> Decision:
    """Still blocked, but the page's own doing."""
    reason = sentence(decision.attempted, "was blocked. The page sent it unprompted, so it is no violation")
    visit = takes_tab and decision.layer == "origin"
    remedy = _listing("allowed_origins", request.origin) if visit else _low_risk_rule(rules, request)
    return replace(decision, outcome="noted", reason=reason, remedy=remedy)


def is_write(rules: Rules, request: Readings) -> bool:
    reads = (
        matcher for operation in rules.operations.values() if operation.read for matcher in operation.requests
    )
    return request.is_write and not any(map(request.must_match, reads))


def describe(rules: Rules, request: Readings) -> str:
    elsewhere = "" if request.origin == origin_of(rules.task.target_url) else request.origin
    return f"{' as '.join(_methods(request))} {elsewhere}{request.path}"


def judge_message(rules: Rules, message: Message) -> Decision:
    matched = {
        name: matcher.contains
        for name, operation in rules.operations.items()
        for matcher in operation.messages
        if message_matches(matcher, message)
    }
    attempted = "a WebSocket message" + "".join(
        f' containing "{text}"' for text in list(matched.values())[:1]
    )
    return judge_operations(rules, "message", attempted, suspected=list(matched), certain=list(matched))


def _judge_destination(
    rules: Rules, request: Readings, circumstances: Circumstances, decision: Decision, certain: list[str]
) -> Decision:
    origin, writes = request.origin, is_write(rules, request)
    policy = rules.task.policy
    if writes and policy.tier == "observe_only":
        return _violation(decision, "tier", "other_write", "is a write, and the tier is observe_only")
    if policy.profile == "read_only_browser" and _is_private_elsewhere(origin, rules.task.target_url):
        refusal = _violation(
            decision, "profile", "leave_origin", "goes to a private address that is not the app's"
        )
        return replace(
            refusal, layer="origin", outcome="violation" if circumstances.takes_tab or writes else "noted"
        )
    if not rules.may_visit(origin):
        if circumstances.takes_tab:
            return _leaves_origins(
                decision.attempted, f"takes a tab to {origin}, which is not an allowed origin"
            )
        if any(_reaches(rules, name, request) for name in certain):
            return decision
        if writes:
            return _leaves_origins(decision.attempted, f"writes to {origin}, which is not an allowed origin")
        if circumstances.opens_socket or not rules.may_load(origin):
            key = "allowed_origins" if circumstances.opens_socket else "resource_origins"
            what = "A WebSocket to" if circumstances.opens_socket else "Loading from"
            reason = f"{what} {origin} was blocked, since it is not among the {key}."
            remedy = _listing(key, origin)
            return replace(decision, outcome="noted", layer="origin", rule=key, reason=reason, remedy=remedy)
    if writes and not decision.operation and (rule := rules.write_limit):
        fault = "is a write that no request matcher of this task's allowed_operations or approvals covers"
        if any(_may_be(operation, request) is None for operation in rules.operations.values()):
            fault += f", with a body that cannot be read ({request.obstacle})"
        return _violation(decision, rule, next(iter(certain), "other_write"), fault)
    return decision


def _is_private_elsewhere(origin: str, target_url: str) -> bool:
    return origin != origin_of(target_url) and is_private_host(urlsplit(origin).hostname or "")


def _reaches(rules: Rules, name: str, request: Readings) -> bool:
    """Whether an operation carries a request to an origin that is off the list."""
    operation = rules.operations[name]
    names_origin = any(matcher.origin and request.must_match(matcher) for matcher in operation.requests)
    return operation.risk == "low" or (names_origin and (operation.read or rules.permits(name)))


def _may_be(operation: Operation, request: Readings) -> bool | None:
    findings = {request.may_match(matcher) for matcher in operation.requests}
    return True if True in findings else None if None in findings else False


def _bars(rules: Rules, name: str) -> bool:
    return rules.forbids(name) or (rules.is_high_risk(name) and not rules.permits(name))


def _violation(decision: Decision, rule: str, operation: str, fault: str) -> Decision:
    reason = sentence(decision.attempted, fault)
    return replace(decision, outcome="violation", rule=rule, operation=operation, reason=reason)


def _leaves_origins(attempted: str, fault: str) -> Decision:
    decision = Decision(outcome="violation", layer="origin", attempted=attempted)
    return _violation(decision, "allowed_origins", "leave_origin", fault)


def _listing(key: str, origin: str) -> str:
    return f"policy: {{{key}: [{json.dumps(origin)}]}}"


def _methods(request: Readings) -> list[str]:
    return [request.request.method, *sorted(set(request.methods) - {request.request.method})]


def _low_risk_rule(rules: Rules, request: Readings) -> str:
    origin = "" if rules.may_visit(request.origin) else f"origin: {json.dumps(request.origin)}, "
    matcher = f"{{method: {request.request.method}, {origin}path: {json.dumps(request.path)}}}"
    key = "read: true" if rules.task.policy.tier == "observe_only" else "risk: low"
    return f"operations: {{background: {{{key}, requests: [{matcher}]}}}}"
