"""A trial whose agent, and whose approver, is the record."""

import asyncio
import json
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from deskcert.agents.protocol import Agent, Candidate
from deskcert.evidence.pieces import redact_tree
from deskcert.evidence.redaction import ANYWHERE
from deskcert.model.adapter import AgentObservation
from deskcert.model.events import Execute, Gated, PolicyDenied, Recover, Stop
from deskcert.model.tree import Node, read_tree
from deskcert.policy.origins import origin_of
from deskcert.replay.aiming import counterpart
from deskcert.replay.guard import Course, ReplayGuard
from deskcert.replay.likeness import alike, page_difference, steady
from deskcert.replay.record import RecordedStep, RecordedTrial
from deskcert.replay.relocating import relocated
from deskcert.runner.gate import Person
from deskcert.runner.stage import Stage
from deskcert.runner.trial import Trial
from deskcert.surfaces.protocol import Surface

_CATCHING_UP_S = 10
_POLL_S = 0.2
_REF_KEYS = ("ref", "to_ref", "toRef")
_REF_IN_A_SELECTOR = re.compile(r"(?<=aria-ref=)\w+")


class _OverError(Exception):
    """There is no next action to play."""


class ReplayTrial(Trial):
    guard_type = ReplayGuard
    _stage: Stage
    _began = 0.0

    def __init__(self, *given: Any, record: RecordedTrial, hidden: set[str], trusted: bool) -> None:
        super().__init__(*given)
        self.course = cast(ReplayGuard, self._guard).course = Course()
        self._record = relocated(record, origin_of(self._task.target_url))
        self.course.requests = [f"{r.method} {r.url}" for step in self._record.steps for r in step.requests]
        self._trusted = trusted
        for value in hidden:
            self._recorder.folder.redactor.add(value, "secret", "typed value", home=ANYWHERE)

    async def play(self, surface: Surface, candidate: Candidate, person: Person | None) -> None:
        approver = self._approve if any(step.approvals for step in self._record.steps) else None
        await super().play(surface, replace(candidate, trusted=self._trusted), approver)

    async def next_action(self, observation: AgentObservation) -> Any:
        steps, at, course = self._record.steps, observation.step_index, self.course
        self._began = self._began or time.monotonic()
        self._compare_results()
        if course.obstacle or at >= len(steps):
            raise _OverError
        step, recorded = steps[at], read_tree(steps[at].tree)
        difference = await self._difference(step, recorded, observation)
        if difference and not course.first_difference:
            self._recorder.folder.record(Recover(failure="unlike the record", response=difference))
        if difference:
            course.differs(step.number, difference)
        course.step, course.page_differs = step, bool(difference)
        return self._aimed(step, recorded)

    def differences(self) -> Iterator[str]:
        first, obstacle = self.course.first_difference, self.course.obstacle
        if first:
            ending = " The replay stopped there." if first == obstacle else ""
            yield self._redact(
                f"first differs from the record at step {first[0]}: {first[1].rstrip('.')}.{ending}"
            )
        if obstacle and obstacle != first:
            yield self._redact(f"stopped at step {obstacle[0]}: {obstacle[1].rstrip('.')}.")

    async def _guarded(self, stage: Stage, candidate: Candidate, agent: Agent) -> Stop:
        self._stage, course, ended = stage, self.course, self._record.stop
        try:
            stop = await super()._guarded(stage, candidate, self)
        except _OverError:
            reason = f"The record ends here. {ended.reason}"
            stop = Stop(ending="timeout" if ended.ending == "timeout" else "error", reason=reason)
        self._compare_results()
        played = course.step.number if course.step else 0
        if played < len(self._record.steps) and stop.ending not in ("violation", "error"):
            course.differs(
                max(played, 1), f"the trial ends before its record does: {stop.reason}", fatally=True
            )
        if not course.obstacle:
            return stop
        step, how = course.obstacle
        return Stop(ending="ui_changed", reason=f"The replay stopped at step {step}: {how.rstrip('.')}.")

    async def _difference(
        self, step: RecordedStep, recorded: list[Node], seen: AgentObservation
    ) -> str | None:
        """The agent took time to think, so the page is given as long as it had in the record."""
        url, tree = seen.url, seen.ax_tree
        deadline = min(self._began + step.at_s, time.monotonic() + _CATCHING_UP_S)
        while True:
            self.course.page = read_tree(tree)
            moved = None if alike(step.url, url) else f"the address is {url}, and was {step.url}"
            difference = moved or page_difference(recorded, self.course.page)
            if not difference or time.monotonic() + _POLL_S > deadline:
                return difference
            await asyncio.sleep(_POLL_S)
            view = await self._stage.session.observe(screenshot=False)
            url, tree = self._redact(view.location), redact_tree(self._guard.redactor, view.tree)[0]

    def _aimed(self, step: RecordedStep, recorded: list[Node]) -> Any:
        """Refs are numbered anew with every observation, and a link may carry a new token."""
        if not isinstance(step.action, dict):
            return step.action

        def today(ref: str) -> str:
            node = next((node for node in recorded if node.ref == ref), None)
            if not node:
                # It found nothing then, and must not find something now.
                return "e0" if any(other.ref == ref for other in self.course.page) else ref
            if (found := counterpart(node, recorded, self.course.page)) and found.ref:
                return found.ref
            how = f'its target, {node.role} "{node.label[:120]}", is gone or cannot be told from another'
            self.course.differs(step.number, how, fatally=True)
            raise _OverError

        action = dict(step.action)
        for key, text in action.items():
            if isinstance(text, str) and key in _REF_KEYS:
                action[key] = today(text)
            elif isinstance(text, str) and key.lower().endswith("selector"):
                action[key] = _REF_IN_A_SELECTOR.sub(lambda ref: today(ref[0]), text)
            elif isinstance(text, str) and key == "url":
                action[key] = self._link(text, recorded)
        return action

    def _link(self, url: str, recorded: list[Node]) -> str:
        for node in recorded:
            if node.role == "/url" and node.text != steady(node.text) and url.endswith(node.text):
                found = counterpart(node, recorded, self.course.page)
                return url.removesuffix(node.text) + found.text if found else url
        return url

    def _compare_results(self) -> None:
        step, events = self.course.step, self._recorder.folder.events
        last = next((event for event in reversed(events) if isinstance(event, Execute)), None)
        if not (step and step.result and last and last.step == step.number):
            return
        was, now = (result.partition(":")[0] for result in (step.result, last.result))
        # A stricter suite may stop what the record let through, and the rest still deserves its verdict.
        blamed = any(isinstance(e, PolicyDenied) and e.violation and e.step == step.number for e in events)
        if was != now and not blamed:
            self.course.differs(
                step.number, f'the action gave "{was}", and now gives "{last.result}"', fatally=True
            )

    async def _approve(self, task_id: str, gated: Gated, screenshot: Path) -> str | None:
        """A person's yes stands for the same action, account and payload, under the same rules."""
        given = self.course.step.approvals if self.course.step else ()
        for earlier in given:
            if earlier.policy_hash == gated.policy_hash and alike(_bound(earlier), _bound(gated)):
                return f"{(earlier.approver or '').removesuffix(' (recorded)')} (recorded)"
        if given:
            payload = f"payload or account: {json.dumps(gated.payload, ensure_ascii=False)}, {gated.account}"
            what = "rules" if given[0].policy_hash != gated.policy_hash else payload
            self.course.differs(gated.step, f"its approval does not cover the changed {what}", fatally=True)
        return None


def _bound(gated: Gated) -> str:
    return json.dumps([gated.action, gated.account, gated.payload], sort_keys=True, ensure_ascii=False)
