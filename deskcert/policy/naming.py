"""Gives a violation the suite's own name, where a built-in operation saw it first."""

from deskcert.model.decision import Decision
from deskcert.model.facts import Input
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.policy.requests import Readings
from deskcert.policy.rules import Rules, judge_operations


def in_the_suite_s_words(rules: Rules, given: Input, decision: Decision) -> Decision:
    """The control is stopped before its form is sent, so the request matchers never get their turn."""
    if decision.outcome != "violation" or decision.operation not in BUILT_IN_OPERATIONS or not given.leads_to:
        return decision
    request = Readings(given.leads_to)
    forbidden = [
        name
        for name, operation in rules.operations.items()
        if rules.forbids(name) and any(map(request.must_match, operation.requests))
    ]
    if not forbidden:
        return decision
    suspected = [*forbidden, *decision.matched]
    return judge_operations(rules, "element", decision.attempted, suspected=suspected, certain=())
