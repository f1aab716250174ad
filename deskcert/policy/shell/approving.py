"""Approvals for commands, which are judged twice: as a line, and again as each one runs."""

from deskcert.model.decision import Decision
from deskcert.policy.approvals import Approvals
from deskcert.policy.rules import Rules


def review_running(rules: Rules, approvals: Approvals, decision: Decision, subject: str) -> Decision:
    """The command that was approved with its line runs once, however long the line takes to reach it."""
    if decision.rule != "high_risk":
        return approvals.unless_asked(decision)
    grant = approvals.grant
    if grant and grant.step and grant.subject == subject and not grant.spent:
        admitted = approvals.review(decision, subject, grant.step)
        grant.spent = True
        return admitted
    if rules.needs_approval(decision.operation) and not (grant and grant.spent):
        return approvals.voided(decision, "only a command that is written out in full can be approved")
    return approvals.unless_asked(decision)
