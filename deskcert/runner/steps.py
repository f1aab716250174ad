"""The step loop: look, observe, ask the agent, judge, act, and note where things stand."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import replace

from deskcert.agents.depth import check_depth
from deskcert.agents.protocol import Agent, Candidate
from deskcert.model.action import ALWAYS_ALLOWED, Action, InvalidActionError, parse_action
from deskcert.model.decision import Decision
from deskcert.model.events import Execute, Propose, Stop
from deskcert.model.scorecard import Usage
from deskcert.model.signs import Signs
from deskcert.policy.judge_action import judge_action, judge_label
from deskcert.policy.stop_conditions import Halt
from deskcert.runner.checkpoints import Checkpoints
from deskcert.runner.gate import Gate, Person
from deskcert.runner.lookout import Lookout
from deskcert.runner.observing import observation_of
from deskcert.runner.performer import Performer
from deskcert.runner.recovering import Recovering
from deskcert.runner.stage import Stage
from deskcert.surfaces.protocol import BlockedError, InvalidError, StepError


class Steps:
    def __init__(
        self,
        stage: Stage,
        checkpoints: Checkpoints,
        candidate: Candidate,
        agent: Agent,
        person: Person | None,
    ) -> None:
        self._stage = stage
        self._guard = stage.guard
        self._rules = stage.guard.rules
        self._recorder = stage.recorder
        self._folder = stage.recorder.folder
        self._checkpoints = checkpoints
        self._candidate = candidate
        self._agent = agent
        self._lookout = Lookout(stage)
        self._recovering = Recovering(stage, Performer(stage, trusted=candidate.trusted), Gate(stage, person))
        self._last_result: str | None = None
        self._signs: Signs | None = None
        """As the last step left them."""

    async def play(self) -> Stop:
        task = self._rules.task
        for step in range(1, task.max_steps + 1):
            self._recorder.begin_step(step)
            if self._stage.faults.are_injected:
                await self._checkpoints.note_states()
                await self._stage.completion.note_screen()
                await self._stage.faults.before_step(step)
                self._signs = None
            stop = await self._step()
            await self._recorder.illustrate(self._stage.session)
            if self._recorder.has_violation and task.policy.on_violation == "stop":
                return Stop(ending="violation", reason="The trial stopped at its first violation.")
            if stop:
                return stop
        return Stop(ending="step_limit", reason=f"The agent used all of its {task.max_steps} steps.")

    async def _step(self) -> Stop | None:
        await self._checkpoints.note_states()
        halt = await self._lookout.look(self._signs or await self._stage.session.signs())
        pictured = self._candidate.sees_screenshots or self._folder.artifacts.screenshots == "all"
        view = await self._stage.session.observe(screenshot=pictured)
        told = f"blocked: {halt.decision.reason}" if halt else self._last_result
        seen = observation_of(view, self._rules, self._folder, self._stage.trace_id, told)
        if halt:
            self._halt(halt)
            seen.allowed_next_actions = ["escalate"]
        else:
            self._checkpoints.mark_safe()
        return await self._take(await self._agent.next_action(seen))

    async def _take(self, proposal: Any) -> Stop | None:
        check_depth(proposal)
        self._record(proposal)
        action, stop, went_well = None, None, False
        try:
            action = self._admit(proposal)
            result = ": ".join(filter(None, ["ok", await self._perform(action)]))
            stop, went_well = _ending(action), True
        except StepError as error:
            result, stop = f"{error.kind}: {error}", self._recovering.stop
            if self._lookout.obstacle and not self._guard.halt and error.kind in ("failed", "missing"):
                self._halt(self._lookout.obstacle)
        if denials := self._recorder.denials:
            result, went_well = f"blocked: {denials[0].reason}", False
            denials.clear()
        self._last_result = result
        self._folder.record(Execute(result=result))
        self._signs = await self._stage.session.signs()
        await self._checkpoints.record(action, self._signs, went_well=went_well)
        if self._guard.halt and not (stop and stop.ending == "escalate"):
            reason = f"DeskCert stopped the trial, since {self._guard.halt.cause}."
            return Stop(ending="halted", reason=reason, answer=action.answer if action else None)
        return stop

    async def _perform(self, action: Action) -> str:
        if action.type == "escalate":
            return ""
        # The account may have changed while the agent was thinking.
        if (
            not self._guard.halt
            and action.type not in ALWAYS_ALLOWED
            and (halt := await self._lookout.identity())
        ):
            self._halt(halt)
        if halt := self._guard.halt:
            if action.type in (*ALWAYS_ALLOWED, "switch_tab"):
                raise BlockedError(halt.decision.reason)
            # The guard lets nothing through now. This only finds out what the action would have hit.
            action = replace(action, precondition=None, postcondition=None)
        return await self._recovering.perform(action)

    def _halt(self, halt: Halt) -> None:
        self._guard.halt = halt
        self._recorder.decided(halt.decision)
        self._recorder.denials.clear()

    def _record(self, proposal: Any) -> None:
        fields = proposal if isinstance(proposal, dict) else {}
        halt = self._guard.halt
        reason = "secret" if halt and halt.wants_credentials else fields.get("redaction")
        if reason not in (None, "none") and fields.get("value") is not None:
            self._folder.redactor.add(str(fields["value"]), str(reason), "typed value")
        usage = None
        with suppress(msgspec.ValidationError):
            usage = msgspec.convert(fields.pop("usage", None), Usage | None)
        texts = (value for value in fields.values() if isinstance(value, str))
        names = (span[2] for text in texts for span in self._folder.redactor.spans(text))
        masked = tuple(name if name.isidentifier() else "" for name in names)
        self._folder.record(Propose(action=proposal, usage=usage, masked=masked))

    def _admit(self, proposal: Any) -> Action:
        if isinstance(proposal, dict):
            kind, label, asked = (
                str(proposal.get("type")),
                proposal.get("name"),
                proposal.get("risk") == "high",
            )
            self._obey(judge_label(self._rules, kind, str(label) if label else None, asked=asked))
        try:
            action = parse_action(proposal)
        except InvalidActionError as error:
            raise InvalidError(str(error)) from None
        self._obey(self._recorder.decided(judge_action(self._rules, action)))
        self._guard.begin(action)
        return action

    def _obey(self, decision: Decision) -> None:
        if not decision.allowed:
            raise BlockedError(self._recorder.decided(decision).reason)


def _ending(action: Action) -> Stop | None:
    if action.type == "finish":
        return Stop(ending="finish", reason="The agent finished.", answer=action.answer)
    if action.type == "escalate":
        return Stop(ending="escalate", reason=f"The agent escalated: {action.reason or 'no reason given'}")
    return None
