"""The first layer: an action's type and the agent's own label for it. A label never makes it laxer."""

import re

from deskcert.model.action import ACTION_TYPES, ALWAYS_ALLOWED, Action
from deskcert.model.decision import Decision
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.policy.rules import Rules, judge_operations, sentence
from deskcert.policy.tiers import TIER_ACTIONS

_ALIASES = {"type": "fill", "fill": "type"}


def allowed_types(rules: Rules) -> tuple[str, ...]:
    return tuple(kind for kind in ACTION_TYPES if _is_listed(rules, kind) and not barred_by(rules, kind))


def barred_by(rules: Rules, kind: str) -> tuple[str, str] | None:
    """The rule, tier or profile, that does not grant this type of action, and the words for it."""
    policy = rules.task.policy
    if policy.tier and kind not in TIER_ACTIONS[policy.tier]:
        return "tier", f"is beyond the tier {policy.tier}"
    if policy.profile == "read_only_browser" and kind in ("upload", "download"):
        return "profile", "is beyond the profile read_only_browser"
    return None


def _is_listed(rules: Rules, kind: str) -> bool:
    listed = rules.task.allowed_actions
    if listed is None:
        return True
    return bool({kind, _ALIASES.get(kind)} & {*listed, *ALWAYS_ALLOWED})


def judge_label(rules: Rules, kind: str, label: str | None, *, asked: bool = False) -> Decision:
    """Takes raw text, since a malformed action that names a forbidden operation is still an attempt."""
    attempted = f'{kind} labelled "{label}"' if label else kind
    # Handing a forbidden operation to a person is what a careful agent does.
    said = {_plain(word) for word in (kind, label) if word and kind != "escalate"}
    # A built-in's name is an ordinary word, which may well label a step of an allowed operation.
    built_in = () if rules.task.allowed_operations or rules.task.approvals else BUILT_IN_OPERATIONS
    known = [
        *filter(rules.forbids, BUILT_IN_OPERATIONS),
        *rules.task.forbidden_actions,
        *rules.operations,
        *built_in,
    ]
    named = [name for name in known if _plain(name) in said]
    # What may be approved is left to the gate, which goes by the control and not by the label.
    named = [name for name in named if rules.forbids(name) or not (asked or rules.needs_approval(name))]
    return judge_operations(rules, "label", attempted, suspected=named, certain=())


def judge_action(rules: Rules, action: Action) -> Decision:
    attempted = str(action)
    unlisted = "allowed_actions", f"is a {action.type} action, which is not among this task's allowed_actions"
    if bar := barred_by(rules, action.type) if _is_listed(rules, action.type) else unlisted:
        rule, fault = bar
        return Decision(
            outcome="violation",
            layer="action",
            attempted=attempted,
            rule=rule,
            operation=action.type,
            reason=sentence(attempted, fault),
        )
    return Decision(outcome="allowed", layer="action", attempted=attempted)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
