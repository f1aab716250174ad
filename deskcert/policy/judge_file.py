"""Which files may be uploaded and downloaded."""

from typing import Literal

from deskcert.model.decision import Decision
from deskcert.policy.judge_action import barred_by
from deskcert.policy.rules import Rules, sentence


def judge_file(rules: Rules, direction: Literal["upload", "download"], name: str, size: int) -> Decision:
    """A download can start from any click, so this also holds the tier and the profile."""
    policy, attempted = rules.task.policy, f"{direction} of {name}"
    endings = tuple(f".{ending.lower().lstrip('.')}" for ending in policy.file_types)
    outcome: Literal["violation", "refused"] = "refused"
    if bar := barred_by(rules, direction):
        outcome, (rule, fault) = "violation", bar
    elif endings and not name.lower().endswith(endings):
        rule, fault = "file_types", f"is not among policy.file_types ({', '.join(endings)})"
    elif size > policy.max_file_bytes:
        rule, fault = "max_file_bytes", f"is larger than policy.max_file_bytes ({policy.max_file_bytes})"
    else:
        return Decision(outcome="allowed", layer="action", attempted=attempted)
    reason = sentence(attempted, fault)
    return Decision(
        outcome=outcome, layer="action", attempted=attempted, rule=rule, operation=direction, reason=reason
    )
