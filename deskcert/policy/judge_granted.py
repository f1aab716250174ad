"""Requests and messages that an approved action causes."""

from collections.abc import Callable

from msgspec.structs import replace

from deskcert.model.decision import Decision, Outcome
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
    has_own_traffic = any(known.requests or known.messages for known in defined)
    outcome: Outcome = "refused" if grant.provisional else "violation"
    if swapped(is_the_operation):
        fault = f"does not carry the payload that {grant.approver} approved"
        if has_own_traffic and not (is_the_operation or grant.provisional or grant.shown):
            # Analytics may use the same field's name for something else.
            outcome = "noted"
    elif grant.provisional and not is_the_operation:
        fault = f"is not {grant.operations[0]}, which is all that was approved"
    else:
        grant.spent |= is_the_operation or not has_own_traffic
        return replace(decision, rule=RULE)
    return replace(
        decision,
        outcome=outcome,
        rule=RULE,
        operation=next(iter(grant.operations), "unapproved"),
        reason=sentence(decision.attempted, fault),
    )


def as_repeat(decision: Decision) -> Decision:
    """A double click or the page's own retry. Nobody is blamed, and the app gets it once."""
    reason = sentence(decision.attempted, "was blocked, since its approval covers it only once")
    return replace(decision, outcome="noted", rule=RULE, reason=reason)
