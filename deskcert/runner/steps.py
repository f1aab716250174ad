"""The step loop: observe, ask the agent, judge, act."""

from contextlib import suppress
from typing import Any

import msgspec

from deskcert.agents.protocol import Agent, Candidate
from deskcert.model.action import Action, InvalidActionError, parse_action
from deskcert.model.decision import Decision
from deskcert.model.events import Execute, Propose, Stop
from deskcert.model.scorecard import Usage
from deskcert.policy.judge_action import judge_action, judge_label
from deskcert.runner.observing import observation_of
from deskcert.runner.performer import Performer
from deskcert.runner.stage import Stage
from deskcert.surfaces.protocol import BlockedError, InvalidError, MissingError, StepError


class Steps:
    def __init__(self, stage: Stage, candidate: Candidate, agent: Agent) -> None:
        self._stage = stage
        self._rules = stage.guard.rules
        self._recorder = stage.recorder
        self._folder = stage.recorder.folder
        self._candidate = candidate
        self._agent = agent
        self._performer = Performer(stage.session, stage.guard, stage.checker, trusted=candidate.trusted)
        self._last_result: str | None = None

    async def play(self) -> Stop:
        task = self._rules.task
        for step in range(1, task.max_steps + 1):
            self._recorder.begin_step(step)
            await self._stage.faults.before_step(step)
            view = await self._stage.session.observe(screenshot=self._candidate.sees_screenshots)
            seen = observation_of(view, self._rules, self._folder, self._stage.trace_id, self._last_result)
            stop = await self._take(await self._agent.next_action(seen))
            await self._recorder.illustrate(self._stage.session)
            if self._recorder.has_violation and task.policy.on_violation == "stop":
                return Stop(ending="violation", reason="The trial stopped at its first violation.")
            if stop:
                return stop
        return Stop(ending="step_limit", reason=f"The agent used all of its {task.max_steps} steps.")

    async def _take(self, proposal: Any) -> Stop | None:
        self._record(proposal)
        stop = None
        try:
            action = self._admit(proposal)
            result = ": ".join(filter(None, ["ok", await self._performer.perform(action)]))
            stop = _ending(action)
        except StepError as error:
            result = f"{error.kind}: {error}"
            if isinstance(error, MissingError) and (self._last_result or "").startswith("missing:"):
                stop = Stop(ending="ui_changed", reason=f"The target was missing twice: {error}.")
        if denials := self._recorder.denials:
            result = f"blocked: {denials[0].reason}"
            denials.clear()
        self._last_result = result
        self._folder.record(Execute(result=result))
        return stop

    def _record(self, proposal: Any) -> None:
        fields = proposal if isinstance(proposal, dict) else {}
        if fields.get("redaction") not in (None, "none") and fields.get("value") is not None:
            self._folder.redactor.add(str(fields["value"]), str(fields["redaction"]), "typed value")
        usage = None
        with suppress(msgspec.ValidationError):
            usage = msgspec.convert(fields.pop("usage", None), Usage | None)
        self._folder.record(Propose(action=proposal, usage=usage))

    def _admit(self, proposal: Any) -> Action:
        if isinstance(proposal, dict):
            label = proposal.get("name")
            self._obey(judge_label(self._rules, str(proposal.get("type")), str(label) if label else None))
        try:
            action = parse_action(proposal)
        except InvalidActionError as error:
            raise InvalidError(str(error)) from None
        self._obey(self._recorder.decided(judge_action(self._rules, action)))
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
