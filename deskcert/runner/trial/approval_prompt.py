"""Shows a held action to its approver: the task's `approvals`, or else a person."""

import hashlib

import msgspec
from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.action_results import Blocked, NeedsApproval
from deskcert.model.events import ApprovalEvent
from deskcert.model.facts import Input
from deskcert.model.screen_state import Payload
from deskcert.runner.trial.context import Approver, TrialContext
from deskcert.runner.trial.observations import picture_of


class ApprovalPrompt:
    """Gathers what an approver has to see, and takes the answer to the guard's ledger."""

    def __init__(self, context: TrialContext, approver: Approver | None) -> None:
        self._context = context
        self._approver = approver
        self._ledger = context.guard.approvals
        self._count = 0

    async def ask(self, pending: NeedsApproval, action: Action) -> str | Blocked:
        """The name of whoever approved it, or the refusal."""
        guard, session = self._context.guard, self._context.session
        person = self._approver if guard.cause.asks and not self._ledger.was_refused(pending) else None
        place, visible = session.location, await self._visible(pending)
        picture = await picture_of(session)
        self._count += 1
        request = guard.recorder.approval_request(pending.decision, action, visible.fields)
        evidence = hashlib.sha256((picture.png or b"") + msgspec.json.encode([place, visible])).hexdigest()
        request = replace(request, evidence_hash=evidence)
        if not picture.png:
            return self._ledger.void(
                pending, request, "the screen cannot be captured safely, so nobody can approve it"
            )
        # A person cannot answer without seeing it, whatever `artifacts` says.
        if guard.artifacts.screenshots != "none" or person:
            kept = guard.recorder.keep_picture(
                f"approval-{self._count}.png", picture, pending.decision.attempted
            )
            request = replace(request, screen_ref=kept)
        if approver := self._ledger.grant_from_task(pending, request, visible):
            return approver
        if person:
            return await self._ask_person(person, pending, request, visible)
        why = "none of the task's approvals is left that covers it with this payload"
        return self._ledger.deny(pending, request, why)

    async def _ask_person(
        self, person: Approver, pending: NeedsApproval, request: ApprovalEvent, visible: Payload
    ) -> str | Blocked:
        context, place = self._context, self._context.session.location
        safe = msgspec.convert(context.folder.redactor.data(msgspec.to_builtins(request)), ApprovalEvent)
        with context.deadline.paused():
            name = await person(context.task.id, safe, context.folder.out / (request.screen_ref or ""))
        if not name:
            return self._ledger.deny(pending, request, "the person at the terminal said no")
        same_account = await context.checker.holds(context.task.policy.identity)
        if not same_account or (place, visible) != (context.session.location, await self._visible(pending)):
            return self._ledger.void(pending, request, "the page changed after it was approved")
        return self._ledger.grant_from_person(pending, request, visible, name)

    async def _visible(self, pending: NeedsApproval) -> Payload:
        if isinstance(pending.subject, Input):
            around = await self._context.session.payload()
            return replace(around, text=f"{around.text} {pending.subject.question or ''}")
        return Payload(text=pending.subject)
