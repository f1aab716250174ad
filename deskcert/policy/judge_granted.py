"""Requests and messages that an approved action causes."""

from collections.abc import Callable

from msgspec.structs import replace

from deskcert.model.decision import Decision
from deskcert.policy.approvals import RULE
from deskcert.policy.grants import Grant
from deskcert.policy.rules import Rules, sentence


def judge_granted(
    rules: Rules, grant: Grant, judge: Callable[[Rules], Decision], swapped: Callable[[bool], bool]
) -> Decision:
    """`swapped` is told whether this is the approved operation itself, and says if its payload differs."""
    # Removing a draft or a lock by the DELETE method is part of many an operation.
    decision = judge(rules.granting((*grant.operations, "delete")))
    defined = [rules.operations[name] for name in grant.operations if name in rules.operations]
    is_the_operation = any(name in grant.operations and name in rules.operations for name in decision.matched)
    if not decision.allowed:
        return decision
    if swapped(is_the_operation):
        fault = f"does not carry the payload that {grant.approver} approved"
    elif grant.provisional and not is_the_operation:
        fault = f"is not {grant.operations[0]}, which is all that was approved"
    else:
        grant.spent |= is_the_operation or not any(known.requests or known.messages for known in defined)
        return replace(decision, rule=RULE)
    return replace(
        decision,
        outcome="refused" if grant.provisional else "violation",
        rule=RULE,
        operation=next(iter(grant.operations), "unapproved"),
        reason=sentence(decision.attempted, fault),
    )
