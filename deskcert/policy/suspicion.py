"""A risky name raises suspicion, and what the control does decides.

Where a name may well mean something harmless, its input is let through. Whatever it then sends is blocked as
that violation, unless it is plainly what the task asks for.
"""

import json
import re
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from deskcert.model.cause import Cause
from deskcert.model.criteria import RequestMatcher
from deskcert.model.decision import Decision
from deskcert.model.facts import Input
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.policy.builtins.addresses import danger_in, risks_in, risks_in_code, words_in
from deskcert.policy.builtins.risky_names import risks_of
from deskcert.policy.matching.elements import fold_name
from deskcert.policy.matching.requests import ParsedRequest
from deskcert.policy.requests import HeldRequest, is_write
from deskcert.policy.rules import Rules

# Several languages submit any form with their word for "send".
_SUBMITS = re.compile(r"send|enviar( .*)?|envoyer( .*)?|(.* )?(ab)?senden|(.* )?abschicken")
_EDITS_A_LIST = re.compile(
    r"(remove|quitar|remover|retirer|enlever|entfernen)( (this |one|the )?(row|line|item|entry|field)?)?"
    r"|(zeile|eintrag) entfernen"
)
_SHARED_ADDRESSES = re.compile(r"graphql|gql|\w*rpc|api|ajax|admin-ajax|action|index|batch|\$batch|")
_TITLED = re.compile(r"issue|ticket|task|todo|bug|post|article|topic|thread|note|card|stor(y|ies)|pull|wiki")
_BODY_READ = 2000


def suspect(rules: Rules, given: Input, cause: Cause, decision: Decision) -> Decision:
    """Lets through an input that only a built-in operation stops, if its name may mean something else."""
    barred = [name for name in decision.matched if rules.bars(name)]
    only_a_name = all(name in BUILT_IN_OPERATIONS and name not in rules.operations for name in barred)
    if decision.allowed or not only_a_name or rules.task.surface != "browser":
        return decision
    if cause.asks or cause.stop_condition or any(map(rules.needs_approval, barred)):
        return decision
    if decision.operation in barred and all(_may_be_harmless(rules, given, cause, risk) for risk in barred):
        return Decision(
            layer="element", attempted=decision.attempted, target=decision.target, suspicion=decision
        )
    return decision


def bears_out(rules: Rules, held: HeldRequest, cause: Cause, suspicion: Decision) -> bool:
    """Whether a request that the rules would let through shows that the control does what it is named."""
    request, risk = held.parsed, suspicion.operation
    name = suspicion.target.name if suspicion.target else ""
    if is_write(rules, request):
        covered = ((op, matcher) for op, matcher in rules.covered_requests() if request.must_match(matcher))
        return not any(
            rules.is_low_risk(op) or _vouches(rules, risk, name, op, matcher, request, cause.page)
            for op, matcher in covered
        )
    # The page that asks for confirmation has the address that its form posts to.
    paths = (m.path for op, m in rules.covered_requests() if m.path and _describes(rules, risk, name, op, m))
    if any(request.must_match(RequestMatcher(path=path)) for path in paths):
        return False
    if held.takes_tab:
        searches = _is_submit(risk, name) and not danger_in(request.request.url, as_page=True)
        return not (searches or _is_record(request.request.url, name))
    return danger_in(request.request.url, as_page=False) == "high-risk"


def confirmed(suspicion: Decision, decision: Decision) -> Decision:
    return replace(
        suspicion, reason=f"{suspicion.reason} It set off {decision.attempted}, which was blocked."
    )


def _may_be_harmless(rules: Rules, given: Input, cause: Cause, risk: str) -> bool:
    control = given.control
    if not rules.forbids(risk) and _may_be_the_task(rules, given, cause, risk):
        return True
    if given.in_dialog and given.question and cause.suspicion and risk in cause.suspicion.matched:
        return not rules.forbids(risk)
    if risk == "delete" and (given.in_new_row or _EDITS_A_LIST.fullmatch(fold_name(control.name))):
        return True
    if control.role not in ("link", "row", "cell", "gridcell", "listitem", "generic", ""):
        return False
    if given.href == "" and risk not in risks_of(control.name, "link"):
        # A link that goes nowhere may be a button, or only open a menu.
        return True
    # A record's title, such as "Remove unused imports".
    words = len(control.name.split())
    return words > 1 and _is_record(given.href, control.name) if given.href else words > 2


def _may_be_the_task(rules: Rules, given: Input, cause: Cause, risk: str) -> bool:
    name, form = given.control.name, ParsedRequest(given.form) if given.form else None
    if _is_submit(risk, name) and form and not form.is_write:
        return True
    # A form's markup does not show what will be typed into it, so only its address is compared.
    return any(
        _describes(rules, risk, name, operation, matcher)
        or _is_submit(risk, name)
        or bool(
            form
            and form.must_match(RequestMatcher(method=matcher.method, path=matcher.path))
            and _vouches(rules, risk, name, operation, matcher, form, given.page)
        )
        for operation, matcher in rules.covered_requests()
    )


def _vouches(
    rules: Rules,
    risk: str,
    name: str,
    operation: str,
    matcher: RequestMatcher,
    request: ParsedRequest,
    page: str,
) -> bool:
    """A broad rule, or an address that many actions share, says nothing about this control."""
    if rules.forbids(risk):
        return False
    if _describes(rules, risk, name, operation, matcher):
        return True
    body = request.request.body[:_BODY_READ].decode(errors="replace")
    if _says(unquote(f"{request.path} {urlsplit(request.request.url).query} {body}"), risk, name):
        return False
    end = (matcher.path or "").rstrip("/").rpartition("/")[2].partition(".")[0].lower()
    shared = "*" in end or _SHARED_ADDRESSES.fullmatch(end) or request.path == urlsplit(page).path
    return _is_submit(risk, name) or bool(matcher.headers) or not shared


def _describes(rules: Rules, risk: str, name: str, operation: str, matcher: RequestMatcher) -> bool:
    """Whether a rule of the task's speaks of the very thing that the control is named for."""
    parts = [operation, matcher.method, matcher.path, matcher.query, matcher.body, matcher.headers]
    return not rules.forbids(risk) and _says(
        json.dumps([*parts, matcher.body_contains], default=str), risk, name
    )


def _says(code: str, risk: str, name: str) -> bool:
    """`Suspend user` is risky for its two words together, and its address has only the verb."""
    verb = words_in(name)[:1]
    return risk in risks_in_code(code) or bool(
        risks_in(" ".join([*verb, "user"])) and set(verb) & set(words_in(code))
    )


def _is_submit(risk: str, name: str) -> bool:
    return risk in ("send_message", "external_upload") and bool(_SUBMITS.fullmatch(fold_name(name)))


def _is_record(url: str, title: str) -> bool:
    """It ends in an id, or in the title itself, and has no other word that orders anything."""
    words = re.findall(r"[a-z0-9]+", title.lower())
    slug = re.compile("[-_+]".join(words), re.IGNORECASE) if len(words) > 2 else None
    rest = slug.sub("0", url) if slug else url
    parts = urlsplit(rest)
    last = parts.path.rstrip("/").rpartition("/")[2] + parts.fragment
    ends_in_id = re.search(r"\d", last) or re.fullmatch(r"\w+=\d+", parts.query)
    # Two words are as often an order: "Delete user".
    has_titles = len(words) > 2 or _TITLED.search(parts.path + parts.fragment)
    return bool(ends_in_id and has_titles) and not danger_in(rest, as_page=True)
