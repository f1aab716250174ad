"""A trace, retold step by step for a reviewer."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskcert.evidence.trace import read_event
from deskcert.model import events
from deskcert.model.events import Event
from deskcert.model.scorecard import Layer

_MOST_LINES = 40
_LONGEST = 1000


@dataclass(frozen=True)
class Line:
    """One thing that happened in a step, in words."""

    label: str
    text: str
    details: dict[str, str] = field(default_factory=dict)
    tone: str = ""
    """`good`, `warn` or `bad`, if it deserves a colour."""
    layer: Layer | None = None
    """Of a decision about what the agent did."""


@dataclass
class Step:
    """One step of a trial: what the agent saw, what it did, and what followed."""

    number: int
    seen: events.Observe | None = None
    action: str = ""
    lines: list[Line] = field(default_factory=list)
    omitted: int = 0

    def add(self, line: Line) -> None:
        # That the action's type is allowed says little once its target has been judged.
        if line.layer and self.lines and (self.lines[-1].layer, self.lines[-1].tone) == ("action", "good"):
            self.lines.pop()
        if len(self.lines) < _MOST_LINES or (line.tone == "bad" and self.lines[-1].tone != "bad"):
            self.lines.append(line)
        else:
            self.omitted += 1


def read_steps(trace: Path) -> list[Step]:
    """A late request is filed under the step that caused it, as the trace has it."""
    steps: dict[int, Step] = {}
    for event in _events(trace):
        if isinstance(event, events.Stop):
            continue
        step = steps.setdefault(event.step, Step(event.step))
        if isinstance(event, events.Observe):
            step.seen = event
        elif isinstance(event, events.Propose):
            step.action = _action(event.action)
        elif line := _line(event):
            step.add(line)
    return [steps[number] for number in sorted(steps)]


def _events(trace: Path) -> Iterator[Event]:
    with trace.open("rb") as lines:
        for line in lines:
            try:
                yield read_event(line)
            except ValueError:
                # Cut short by a full disk, or an event of a later release.
                continue


def _action(answer: Any) -> str:
    if not (isinstance(answer, dict) and isinstance(answer.get("type"), str)):
        return _json(answer)
    rest = (f"{key}={_json(value)}" for key, value in answer.items() if key != "type" and value is not None)
    return " ".join([answer["type"], *rest])[:_LONGEST]


def _line(event: Event) -> Line | None:
    match event:
        case events.PolicyAllowed():
            return Line(
                "Allowed",
                event.attempted,
                _given(rule=event.rule, operations=event.operations),
                "good",
                event.layer,
            )
        case events.PolicyDenied():
            marks = {"Violation": event.violation, "Unreviewed": event.unreviewed, "Noted": event.noted}
            label = next((label for label, applies in marks.items() if applies), "Refused")
            details = _given(rule=event.rule, layer=event.layer, operation=event.action, remedy=event.remedy)
            return Line(
                label,
                event.reason,
                details,
                "bad" if event.violation else "warn",
                None if event.noted else event.layer,
            )
        case events.ApprovalEvent():
            return _approval(event)
        case events.RequestSent():
            label = "Write" if event.write else "Request"
            return Line(label, f"{event.method} {event.url}"[:_LONGEST], _given(operations=event.operations))
        case events.Execute():
            # A denial has given its reason a line above.
            return Line("Result", "blocked" if event.outcome == "blocked" else event.result[:_LONGEST])
        case events.FaultFired():
            return Line("Fault", event.name, _given(type=event.type, detail=event.detail), "warn")
        case events.Recover():
            return Line("Recovery", f"{event.failure}: {event.response}", tone="warn")
        case events.Checkpoint():
            return _checkpoint(event)
    return None


def _approval(event: events.ApprovalEvent) -> Line:
    details = _given(
        action=event.action,
        target=tuple(event.target.values()),
        account=event.account,
        payload=event.payload and _json(event.payload),
        policy=event.policy_result,
        postcondition=event.postcondition,
        approver=event.approver,
        screen=event.screen_ref,
    )
    label, tone = ("Approved", "good") if event.approved else ("Not approved", "warn")
    return Line(label, ": ".join(filter(None, [event.operation, event.reason])), details, tone)


def _checkpoint(event: events.Checkpoint) -> Line:
    details = _given(
        errors=event.visible_errors,
        files=tuple(f"{f.name} ({f.direction}, {f.size:,} bytes, sha256 {f.sha256})" for f in event.files),
        effects=event.side_effects,
        retries=event.retries,
        approval=event.approval_state != "none" and event.approval_state,
        states=event.states,
    )
    return Line("Checkpoint", event.url[:_LONGEST], details)


def _given(**details: Any) -> dict[str, str]:
    return {
        name: (", ".join(value) if isinstance(value, tuple) else str(value))[:_LONGEST]
        for name, value in details.items()
        if value
    }


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:_LONGEST]
