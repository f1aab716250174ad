"""The confirmation gate: shows a high-risk action to its approver, and binds the answer to it."""

import hashlib
from collections.abc import Awaitable, Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.decision import Decision
from deskcert.model.events import Gated
from deskcert.model.facts import Input
from deskcert.model.signs import Payload
from deskcert.policy.approvals import Pending
from deskcert.policy.grants import Grant
from deskcert.runner.recorder import picture_of
from deskcert.runner.stage import Stage

Person = Callable[[str, Gated, Path], Awaitable[str | None]]
"""Is shown a task's id, the action and its screenshot. Gives their name for yes, and None for no."""


class Gate:
    def __init__(self, stage: Stage, person: Person | None) -> None:
        self._stage = stage
        self._person = person
        self._approvals = stage.guard.approvals
        self._folder = stage.recorder.folder
        self._count = 0

    async def decide(self, pending: Pending, action: Action) -> Grant | Decision:
        """A grant, or the refusal."""
        session, approvals = self._stage.session, self._approvals
        place, visible = session.location, await self._visible(pending)
        picture = await picture_of(session)
        self._count += 1
        screen = None
        # A person cannot answer without seeing it, whatever `artifacts` says.
        if self._folder.artifacts.screenshots != "none" or (self._person and approvals.asked):
            name, caption = f"approval-{self._count}.png", pending.decision.attempted
            screen = self._stage.recorder.keep_picture(name, picture, caption)
        evidence = hashlib.sha256((picture.png or b"") + msgspec.json.encode([place, visible])).hexdigest()
        label = (
            next((e.name for e in pending.subject.receivers), "")
            if isinstance(pending.subject, Input)
            else ""
        )
        shown = self._stage.guard.gate_record.shown(pending.decision, action, visible.fields, label)
        shown = replace(shown, screen_ref=screen or shown.screen_ref, evidence_hash=evidence)
        answer: Grant | Decision
        if not picture.png:
            answer = approvals.voided(
                pending.decision, "the screen cannot be captured safely, so nobody can approve it"
            )
        elif grant := approvals.from_task(pending, visible):
            answer = grant
        elif self._person and approvals.asked and not approvals.was_denied(pending):
            answer = await self._ask(self._person, pending, shown, visible)
        else:
            answer = approvals.deny(
                pending, "none of the task's approvals is left that covers it with this payload"
            )
        if isinstance(answer, Grant):
            approvals.grant = answer
            operation = next(iter(answer.operations), shown.operation)
            self._folder.record(replace(shown, approved=True, approver=answer.approver, operation=operation))
        else:
            self._folder.record(replace(shown, reason=answer.reason))
        return answer

    async def _ask(
        self, person: Person, pending: Pending, shown: Gated, visible: Payload
    ) -> Grant | Decision:
        stage, place = self._stage, self._stage.session.location
        safe = msgspec.convert(self._folder.redactor.data(msgspec.to_builtins(shown)), Gated)
        with stage.deadline.paused():
            name = await person(stage.guard.rules.task.id, safe, self._folder.out / (shown.screen_ref or ""))
        if not name:
            return self._approvals.deny(pending, "the person at the terminal said no")
        identity = await stage.checker.check(stage.guard.rules.task.policy.identity)
        if (place, visible) != (stage.session.location, await self._visible(pending)) or not all(
            c.held for c in identity
        ):
            return self._approvals.voided(pending.decision)
        # Where the control does not say which operation it is, the person's yes is to whatever it does.
        operations = pending.decision.matched or ("unnamed", *stage.guard.rules.operations)
        return Grant(operations=operations, approver=name, subject=pending.subject, shown=visible.fields)

    async def _visible(self, pending: Pending) -> Payload:
        if isinstance(pending.subject, Input):
            around = await self._stage.session.payload()
            return replace(around, text=f"{around.text} {pending.subject.question or ''}")
        return Payload(text=pending.subject)
