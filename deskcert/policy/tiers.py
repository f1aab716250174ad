"""What each tier grants: types of action, and in the narrow ones only listed controls and fields."""

import json
import re
from contextlib import suppress
from typing import Any

from jsonschema import Draft202012Validator
from msgspec.structs import replace

from deskcert.model.action import ACTION_TYPES, ALWAYS_ALLOWED, Action
from deskcert.model.decision import Cause, Decision, Rule
from deskcert.model.facts import Input
from deskcert.model.matchers import ElementMatcher
from deskcert.model.suite import Tier
from deskcert.policy.builtins.stop_condition_words import DRAFT, SAVING
from deskcert.policy.matching.elements import element_matches
from deskcert.policy.rules import Rules

_GUIDED = (*ALWAYS_ALLOWED, "click", "type", "fill", "select", "press", "drag", "dialog", "switch_tab")
TIER_ACTIONS: dict[Tier, tuple[str, ...]] = {
    "observe_only": ALWAYS_ALLOWED,
    "guided_action": _GUIDED,
    "form_completion": _GUIDED,
    "sandboxed_file_workflow": (*_GUIDED, "upload", "download"),
    "authenticated_operation": ACTION_TYPES,
    "disposable_exploration": ACTION_TYPES,
}
CONFINED = ("guided_action", "form_completion", "sandboxed_file_workflow")
_LOOSE_TEXT = re.compile(
    r"""(?:^|>> *)text=(?P<text>[^"'/][^>]*)$|:(?:has-)?text\(["'](?P<inner>[^"']+)["']\)$"""
)


def judge_reach(rules: Rules, given: Input, cause: Cause, decision: Decision) -> Decision:
    """Narrows the element's `decision`."""
    policy, action = rules.task.policy, cause.action
    beside_the_point = given.effect == "focus" or given.second_hand or action.type == "dialog"
    if policy.tier not in CONFINED or beside_the_point or decision.rule is Rule.FORBIDDEN:
        return decision
    selectors = {selector for element in given.receivers for selector in element.selectors}
    fills_forms = policy.tier != "guided_action"
    schemas = [schema for selector, schema in policy.fields.items() if selector in selectors and fills_forms]
    if schemas and not _submits(given):
        if action.type == "click" and given.text:
            # A click in a native popup chooses a value.
            action = replace(action, value=given.text)
        return _judge_value(decision, schemas, action, cause.typed) if given.effect == "edit" else decision
    if selectors & {*policy.allowed_selectors, *policy.dismiss_modals}:
        return decision
    if policy.tier == "sandboxed_file_workflow" and action.type in ("upload", "download"):
        return decision
    if fills_forms and given.effect == "activate":
        if saves_draft(given) or any(map(rules.covers, decision.matched)):
            return decision
        if _submits(given):
            if not decision.allowed or rules.covers_request_only_operation:
                return decision
            fault = "submits the form, which in this tier needs an approval"
            return decision.block("violation", Rule.HIGH_RISK, fault, next(iter(decision.matched), "submit"))
    lists = "allowed_selectors or fields" if fills_forms else "allowed_selectors"
    return _outside(decision, f"is outside policy.{lists}, to which the tier {policy.tier} is confined")


def is_loose_match(rules: Rules, given: Input, decision: Decision, action: Action) -> bool:
    """Whether a selector's loose text found a high-risk control that the suite knows by no such name.

    `text=Send` also finds "Send to everyone". Where that is a violation anyway, it stays one.
    """
    loose = _LOOSE_TEXT.search(action.selector or "")
    risky = [name for name in decision.matched if rules.is_high_risk(name)]
    careful = rules.task.policy.tier or rules.task.approvals
    if not (loose and careful and any(map(rules.covers, risky))) or any(map(rules.forbids, decision.matched)):
        return False
    defined = (rules.operations[name] for name in decision.matched if name in rules.operations)
    names = [ElementMatcher(name=loose["text"] or loose["inner"])]
    names += [matcher for operation in defined for matcher in operation.elements if matcher.name]
    return not given.second_hand and not any(element_matches(m, e) for m in names for e in given.receivers)


def saves_draft(given: Input) -> bool:
    """The name says nothing more: "Submit draft" submits."""
    return any(
        element.acts
        and DRAFT.search(element.name)
        and not SAVING.sub("", DRAFT.sub("", element.name)).strip(" .…")
        for element in given.receivers
    )


def _submits(given: Input) -> bool:
    return given.effect == "activate" and any(e.role == "form" and not e.container for e in given.receivers)


def _judge_value(decision: Decision, schemas: list[dict[str, Any]], action: Action, typed: str) -> Decision:
    if action.type == "press":
        fault = "cannot be held to the field's schema. Use type or fill"
        return decision.block("refused", Rule.TIER, fault)
    text = (("" if action.target else typed) + (action.value or "")).rstrip("\n\t")
    for schema in schemas if action.value is not None else ():
        validator = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
        if broken := next(validator.iter_errors(_as_schema_reads(text, schema)), None):
            return _outside(decision, f"enters a value that breaks `{broken.validator}` in policy.fields")
    return decision


def _as_schema_reads(text: str, schema: dict[str, Any]) -> Any:
    """All that is typed is text, while a schema may speak of numbers."""
    listed = [*schema.get("enum", ()), *([schema["const"]] if "const" in schema else [])]
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        if "string" not in schema.get("type", "string") or (value in listed and text not in listed):
            return value
    return text


def _outside(decision: Decision, fault: str) -> Decision:
    return decision.block("violation", Rule.TIER, fault, decision.operation or "outside_tier")
