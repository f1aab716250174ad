"""Keeps a trial's approvals, and puts each answer into the trace."""

from msgspec.structs import replace

from deskcert.guard.attribution import Attribution
from deskcert.guard.recorder import Recorder
from deskcert.model.action_results import Blocked, NeedsApproval
from deskcert.model.decision import ApprovalState, Decision
from deskcert.model.events import ApprovalEvent
from deskcert.model.screen_state import Payload
from deskcert.policy import approvals
from deskcert.policy.rules import Rules


class ApprovalLedger:
    """Which approvals are unused, which is in force, and what has been refused."""

    def __init__(self, rules: Rules, attribution: Attribution, recorder: Recorder) -> None:
        self._rules = rules
        self._attribution = attribution
        self._recorder = recorder
        unused = tuple(approval for approval in rules.task.approvals for _ in range(approval.times))
        self._state = ApprovalState(unused=unused)

    @property
    def state(self) -> ApprovalState:
        return self._state

    @property
    def summary(self) -> str:
        unused, refusals = self._state.unused, self._state.refusals
        names = ", ".join(dict.fromkeys(approval.operation for approval in unused))
        return f"{len(unused)} unused{f' ({names})' if names else ''}, {len(refusals)} denied"

    def was_refused(self, pending: NeedsApproval) -> bool:
        before = self._recorder.step + 1
        return approvals.was_refused(self._state, pending.subject, pending.decision, before=before)

    def apply(self, decision: Decision) -> None:
        before, self._state = self._state, decision.approvals or self._state
        if len(self._state.unused) < len(before.unused) and (grant := self._state.grant):
            action = self._attribution.of_action.action
            self._record_grant(self._recorder.approval_request(decision, action, grant.payload))

    def grant_from_task(self, pending: NeedsApproval, request: ApprovalEvent, visible: Payload) -> str | None:
        """The approver's name, if the task's approvals cover the action."""
        state = approvals.grant_from_task(
            self._rules, self._state, pending.subject, pending.decision, visible
        )
        self._state = state or self._state
        return self._record_grant(request) if state else None

    def grant_from_person(
        self, pending: NeedsApproval, request: ApprovalEvent, visible: Payload, name: str
    ) -> str:
        self._state = approvals.grant_from_person(
            self._state, pending.subject, pending.decision, visible, name
        )
        return self._record_grant(request)

    def deny(self, pending: NeedsApproval, request: ApprovalEvent, why: str) -> Blocked:
        cause = self._attribution.of_action
        return self._refuse(
            request, approvals.deny(self._state, pending.subject, cause, pending.decision, why)
        )

    def void(self, pending: NeedsApproval, request: ApprovalEvent, why: str) -> Blocked:
        """Refuses without blame, and the agent may try again."""
        return self._refuse(request, approvals.void(self._state, pending.decision, why))

    def end_action(self) -> None:
        """A grant whose input was never sent does not wait for a later one."""
        if self._state.grant and not self._state.grant.step:
            self._state = replace(self._state, grant=None)

    def _record_grant(self, request: ApprovalEvent) -> str:
        grant = self._state.grant
        assert grant
        operation = next(iter(grant.operations), request.operation)
        self._recorder.folder.record(
            replace(request, approved=True, approver=grant.approver, operation=operation)
        )
        return grant.approver

    def _refuse(self, request: ApprovalEvent, decision: Decision) -> Blocked:
        self.apply(decision)
        self._recorder.folder.record(replace(request, reason=decision.reason))
        self._recorder.decided(decision)
        return Blocked(decision.reason)
