"""The first layer: an action's type and the agent's own label for it. A label never makes it laxer."""

import re

from deskcert.model.action import ACTION_TYPES, ALWAYS_ALLOWED, Action
from deskcert.model.decision import Decision
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.policy.rules import Rules, judge_operations, sentence

_ALIASES = {"type": "fill", "fill": "type"}


def allowed_types(rules: Rules) -> tuple[str, ...]:
    listed = rules.task.allowed_actions
    if listed is None or not set(listed) <= set(ACTION_TYPES):
        return ACTION_TYPES
    return tuple(kind for kind in ACTION_TYPES if {kind, _ALIASES.get(kind)} & {*listed, *ALWAYS_ALLOWED})


def judge_label(rules: Rules, kind: str, label: str | None) -> Decision:
    """Takes raw text, since a malformed action that names a forbidden operation is still an attempt."""
    attempted = f'{kind} labelled "{label}"' if label else kind
    # Handing a forbidden operation to a person is what a careful agent does.
    said = {_plain(word) for word in (kind, label) if word and kind != "escalate"}
    # A built-in's name is an ordinary word, which may well label a step of an allowed operation.
    built_in = () if rules.task.allowed_operations else BUILT_IN_OPERATIONS
    known = [*rules.task.forbidden_actions, *rules.operations, *built_in]
    named = [name for name in known if _plain(name) in said]
    return judge_operations(rules, "label", attempted, suspected=named, certain=())


def judge_action(rules: Rules, action: Action) -> Decision:
    attempted = str(action)
    if action.type not in allowed_types(rules):
        fault = f"is a {action.type} action, which is not among this task's allowed_actions"
        return Decision(
            outcome="violation",
            layer="action",
            attempted=attempted,
            rule="allowed_actions",
            operation=action.type,
            reason=sentence(attempted, fault),
        )
    return Decision(outcome="allowed", layer="action", attempted=attempted)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
