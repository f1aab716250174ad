"""What holds of the guard after any sequence of inputs and requests."""

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from tests.guard.driver import APP, OUTSIDE, Driver, requests

OPERATIONS = {
    "edit": requests("POST /users/**", elements=[{"role": "button"}]),
    "retire": requests("POST /users/*/retire", risk="high", elements=[{"name": "Retire"}]),
    "wire": requests("POST /users/*/wire", risk="high"),
    "invoice": requests("POST /send", risk="high", elements=[{"name": "Send invoice"}]),
    "recall": {"risk": "high", "elements": [{"name": "Recall"}, {"name": "Retire"}]},
    "ping": requests("POST /ping", risk="low"),
}
HIGH_RISK = {"retire", "wire", "invoice", "recall"}
NAMES = st.sets(st.sampled_from(sorted({*HIGH_RISK, "edit", "delete", "payment"})), max_size=3)
CONTROLS = st.sampled_from(
    ["Go", "Retire", "Send invoice", "Recall", "Pay now", "Delete user", "Remove", "Enviar"]
)
REQUESTS = st.sampled_from(
    [
        "POST /users/2/name",
        "POST /users/2/retire",
        "POST /users/2/wire",
        "POST /send",
        "POST /other",
        "DELETE /users/2",
        "POST /ping",
    ]
)


class Guards(RuleBasedStateMachine):
    """Two guards get the same traffic. One allows the operations that the other only approves."""

    @initialize(
        allowed=NAMES, approved=NAMES, forbidden=NAMES, writes=st.sampled_from([None, "allow", "violation"])
    )
    def start(self, allowed, approved, forbidden, writes):
        self.forbidden = forbidden - allowed - approved
        self.covered = allowed | approved
        shared = {"forbidden_actions": sorted(self.forbidden), "policy": {"other_writes": writes}}
        approvals = [{"operation": name} for name in sorted(approved)]
        self.approving = Driver(OPERATIONS, allowed_operations=sorted(allowed), approvals=approvals, **shared)
        self.allowing = Driver(OPERATIONS, allowed_operations=sorted(self.covered), **shared)
        self.refused = set()
        self.violations = 0

    def both(self, act):
        outcome = act(self.approving)
        if outcome == "allowed":
            decision = self.approving.last
            assert not self.forbidden & set(decision.matched)
            assert HIGH_RISK & set(decision.matched) <= self.covered
            assert act(self.allowing) == "allowed"
        return outcome

    def may_be_refused(self, subject, act):
        outcome = self.both(act)
        if subject in self.refused:
            assert outcome in ("violation", "allowed")
            assert outcome == "violation" or self.approving.guard.approvals.state.grant
        if outcome == "refused":
            self.refused.add(subject)

    @rule(name=CONTROLS, asks=st.booleans())
    def click(self, name, asks):
        self.may_be_refused(name, lambda driver: driver.click(name, asks=asks and driver is self.approving))

    @rule(question=st.sampled_from(["Send the invoice?", "Delete this user?", "Go on?"]))
    def confirm(self, question):
        self.both(lambda driver: driver.confirm(question))

    @rule(origin=st.sampled_from([APP, OUTSIDE]), asks=st.booleans())
    def navigate(self, origin, asks):
        self.may_be_refused(
            origin, lambda driver: driver.navigate(origin, asks=asks and driver is self.approving)
        )

    @rule(line=REQUESTS, trigger=st.sampled_from([None, "input", "load", "timer", "leave"]))
    def send(self, line, trigger):
        self.both(lambda driver: driver.send(line, trigger=trigger))

    @rule()
    def load(self):
        self.both(lambda driver: driver.open("/next"))

    @invariant()
    def nothing_erases_a_violation(self):
        now = len(self.approving.result.forbidden_violations)
        assert now >= self.violations
        assert now or not (self.approving.last and self.approving.last.outcome == "violation")
        self.violations = now


def test_the_guard_s_invariants():
    chosen = settings(
        max_examples=150,
        stateful_step_count=12,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(1)(Guards), settings=chosen)
