"""What an agent is given to act in: one trial's session, under its guard."""

from dataclasses import dataclass, field

from deskcert.model.suite import Suite
from deskcert.runner.completion import Completion
from deskcert.runner.criteria import Checker
from deskcert.runner.deadline import Deadline
from deskcert.runner.faults import TrialFaults
from deskcert.runner.guard import TrialGuard
from deskcert.runner.recorder import Recorder
from deskcert.surfaces.protocol import Session


@dataclass(frozen=True)
class Stage:
    trace_id: str
    """The run's id, a hyphen, and the trial's place in the run."""
    suite: Suite
    session: Session
    guard: TrialGuard
    recorder: Recorder
    checker: Checker
    completion: Completion
    faults: TrialFaults
    deadline: Deadline = field(default_factory=Deadline)
