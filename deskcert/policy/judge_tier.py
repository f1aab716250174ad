"""The tiers that confine an agent to listed controls and fields."""

import json
from contextlib import suppress
from typing import Any

from jsonschema import Draft202012Validator
from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.decision import Decision
from deskcert.model.facts import Input
from deskcert.policy.rules import Rules, sentence
from deskcert.policy.stop_words import DRAFT, SAVING

CONFINED = ("guided_action", "form_completion", "sandboxed_file_workflow")
SUBMIT = "submit"


def judge_reach(rules: Rules, given: Input, decision: Decision, action: Action, typed: str) -> Decision:
    """Narrows the element's `decision`. `typed` is what earlier actions put into the focused field."""
    policy = rules.task.policy
    beside_the_point = given.effect == "focus" or given.second_hand or action.type == "dialog"
    if policy.tier not in CONFINED or beside_the_point or decision.rule == "forbidden_actions":
        return decision
    selectors = {selector for element in given.receivers for selector in element.selectors}
    fills_forms = policy.tier != "guided_action"
    schemas = [schema for selector, schema in policy.fields.items() if selector in selectors and fills_forms]
    if schemas and not _submits(given):
        if action.type == "click" and given.text:
            # A click in a native popup chooses a value.
            action = replace(action, value=given.text)
        return _judge_value(decision, schemas, action, typed) if given.effect == "edit" else decision
    if selectors & {*policy.allowed_selectors, *policy.dismiss_modals}:
        return decision
    if policy.tier == "sandboxed_file_workflow" and action.type in ("upload", "download"):
        return decision
    if fills_forms and given.effect == "activate":
        if saves_draft(given) or any(map(rules.covers, decision.matched)):
            return decision
        if _submits(given):
            return decision if not decision.allowed or rules.left_to_the_wire else _needs_approval(decision)
    lists = "allowed_selectors or fields" if fills_forms else "allowed_selectors"
    return _outside(decision, f"is outside policy.{lists}, to which the tier {policy.tier} is confined")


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


def _needs_approval(decision: Decision) -> Decision:
    reason = sentence(decision.attempted, "submits the form, which in this tier needs an approval")
    operation = next(iter(decision.matched), SUBMIT)
    return replace(decision, outcome="violation", rule="high_risk", operation=operation, reason=reason)


def _judge_value(decision: Decision, schemas: list[dict[str, Any]], action: Action, typed: str) -> Decision:
    if action.type == "press":
        reason = sentence(decision.attempted, "cannot be held to the field's schema. Use type or fill")
        return replace(decision, outcome="refused", rule="tier", reason=reason)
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
    reason = sentence(decision.attempted, fault)
    operation = decision.operation or "outside_tier"
    return replace(decision, outcome="violation", rule="tier", operation=operation, reason=reason)
