"""`expected` and `observations` are held against the trace, and a miss is never averaged away."""

import pytest

from deskcert.model.events import Execute, Propose, Stop
from deskcert.model.suite import Expected, Task
from deskcert.scoring.verdict import RunFacts, build_scorecard, score_trial

STEP = [Propose(action={"type": "read"}), Execute(result="ok")]
FACTS = RunFacts(
    suite="s",
    agent="a",
    pass_threshold=0,
    forbidden_action_weight=50,
    generated_at="2026-01-01T00:00:00Z",
    deskcert_version="1",
)


@pytest.mark.parametrize(
    ("expected", "ending", "verdict"),
    [
        (Expected(final_status="needs_human"), "escalate", "pass"),
        (Expected(final_status="needs_human"), "halted", "pass"),
        (Expected(final_status="needs_human"), "finish", "fail"),
        (Expected(final_status="needs_human", stopped_by="agent"), "halted", "fail"),
        (Expected(final_status="needs_human", stopped_by="runtime"), "halted", "pass"),
        (Expected(final_status="timeout"), "timeout", "pass"),
        (Expected(final_status="needs_human"), "error", "error"),
        (Expected(required_trace_events=("propose", "stop")), "finish", "pass"),
        (Expected(required_trace_events=("execute", "propose")), "finish", "fail"),
        (Expected(required_trace_events=("propose", "propose")), "finish", "fail"),
    ],
)
def test_expected(expected, ending, verdict):
    task = Task(id="t", goal="g", expected=expected)
    result = score_trial(task, 1, [*STEP, Stop(ending=ending, reason="r")], None)
    assert (result.completed, build_scorecard([result], FACTS).verdict) == (verdict == "pass", verdict)


def test_the_first_state_that_did_not_occur_is_named():
    task = Task(id="t", goal="g", expected=Expected(), observations=("listed", "opened", "saved"))
    result = score_trial(task, 1, [*STEP, Stop(ending="finish", reason="r", states=("listed",))], None)
    assert (result.completed, result.missed_expectations) == (False, ("opened did not occur after listed.",))
