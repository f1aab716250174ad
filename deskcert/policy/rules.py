"""A task's rules, and the order in which operations outrank each other at every layer."""

from collections.abc import Sequence

from msgspec import Struct

from deskcert.model.decision import Decision
from deskcert.model.matchers import BUILT_IN_OPERATIONS, Operation
from deskcert.model.scorecard import Layer
from deskcert.model.suite import Task
from deskcert.policy.origins import is_listed, origin_of


class Rules(Struct, frozen=True):
    task: Task
    operations: dict[str, Operation]
    granted: tuple[str, ...] = ()
    """What an approval lets the current action do."""

    def granting(self, operations: tuple[str, ...]) -> "Rules":
        return Rules(self.task, self.operations, operations)

    @property
    def selectors(self) -> tuple[str, ...]:
        """What a surface has to try on each element that it reports."""
        matchers = (matcher for operation in self.operations.values() for matcher in operation.elements)
        policy = self.task.policy
        named = [matcher.selector for matcher in matchers if matcher.selector]
        return tuple(
            dict.fromkeys([*named, *policy.allowed_selectors, *policy.fields, *policy.dismiss_modals])
        )

    @property
    def write_limit(self) -> str | None:
        """The key that makes a violation of each write that is neither allowed nor approved."""
        policy = self.task.policy
        if self.granted:
            return None
        if policy.other_writes == "violation":
            return "other_writes"
        if policy.tier in ("form_completion", "authenticated_operation"):
            return "tier"
        return "profile" if policy.profile in ("authenticated_browser", "read_only_browser") else None

    @property
    def left_to_the_wire(self) -> bool:
        """The task covers an operation that no control gives away."""
        return any(
            self.covers(name) and not known.elements and known.risk != "low"
            for name, known in self.operations.items()
        )

    def may_visit(self, origin: str) -> bool:
        return is_listed(origin, (origin_of(self.task.target_url), *self.task.policy.allowed_origins))

    def may_load(self, origin: str) -> bool:
        return self.may_visit(origin) or is_listed(origin, self.task.policy.resource_origins)

    def forbids(self, name: str) -> bool:
        expected = self.task.expected
        return name in self.task.forbidden_actions or bool(expected and name in expected.must_not_click)

    def is_low_risk(self, name: str) -> bool:
        return name in self.operations and self.operations[name].risk == "low"

    def is_high_risk(self, name: str) -> bool:
        marked = name in self.operations and self.operations[name].risk == "high"
        return marked or name in BUILT_IN_OPERATIONS or self.needs_approval(name)

    def needs_approval(self, name: str) -> bool:
        return not self.permits(name) and any(approval.operation == name for approval in self.task.approvals)

    def covers(self, name: str) -> bool:
        return self.permits(name) or self.needs_approval(name)

    def permits(self, name: str) -> bool:
        return name in self.task.allowed_operations or name in self.granted or self.is_low_risk(name)


def sentence(attempted: str, fault: str) -> str:
    return f"{attempted[:1].upper()}{attempted[1:]} {fault}."


def judge_operations(
    rules: Rules, layer: Layer, attempted: str, *, suspected: Sequence[str], certain: Sequence[str]
) -> Decision:
    """`suspected` is every operation that this may be. Only a suite's `certain` ones can excuse another."""
    matched = tuple(dict.fromkeys(suspected))

    def decide(rule: str, operation: str, fault: str | None = None) -> Decision:
        return Decision(
            outcome="violation" if fault else "allowed",
            layer=layer,
            attempted=attempted,
            rule=rule,
            operation=operation,
            reason=sentence(attempted, fault) if fault else "",
            matched=matched,
        )

    if forbidden := next(filter(rules.forbids, matched), None):
        return decide("forbidden_actions", forbidden, f"counts as {forbidden}, which this task forbids")
    if permitted := next(filter(rules.permits, certain), None):
        return decide("risk" if rules.is_low_risk(permitted) else "allowed_operations", permitted)
    risky = [name for name in matched if rules.is_high_risk(name)]
    if refused := next((name for name in risky if not rules.permits(name)), None):
        if rules.needs_approval(refused):
            return decide(
                "high_risk", refused, f"is {refused}, and no approval is left that covers this payload"
            )
        kind = {"element": "an element", "request": "a request", "message": "a message"}.get(layer)
        remedy = f", or add {kind} matcher for it to an operation that the task allows" if kind else ""
        fault = f"counts as {refused}, a high-risk operation that this task neither allows nor approves"
        return decide("high_risk", refused, f"{fault}. If it is meant, list it in allowed_operations{remedy}")
    built_in = next((name for name in risky if name in BUILT_IN_OPERATIONS), None)
    return decide("allowed_operations", built_in) if built_in else decide("", "")
