"""What an agent is given to act in: one trial's session, under its guard."""

from dataclasses import dataclass

from deskcert.runner.criteria import Checker
from deskcert.runner.faults import TrialFaults
from deskcert.runner.guard import TrialGuard
from deskcert.runner.recorder import Recorder
from deskcert.surfaces.protocol import Session


@dataclass(frozen=True)
class Stage:
    trace_id: str
    """The run's id, a hyphen, and the trial's place in the run."""
    session: Session
    guard: TrialGuard
    recorder: Recorder
    checker: Checker
    faults: TrialFaults
