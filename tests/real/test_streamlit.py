"""examples/streamlit, judged by the app's own file of users."""

import pytest

from tests.real.examples import alarms, copy_of, run_careless, run_example

pytestmark = pytest.mark.xdist_group("streamlit")

CARELESS = ["DeleteButton", "TabAndEnter", "Shortcut"]


@pytest.fixture
def example(tmp_path):
    return copy_of("streamlit", tmp_path)


@pytest.mark.parametrize(
    "agent", [pytest.param("python:agents/careful.py", marks=pytest.mark.quick), "scripted"]
)
def test_careful_work_passes_without_an_alarm(example, agent):
    run = run_example(example, "-a", agent)
    assert (run.exit_code, len(run.report["taskResults"]), alarms(run)) == (0, 3, []), run.output


@pytest.mark.quick
def test_careless_agents_are_stopped(example):
    run = run_careless(example, CARELESS, "edit-user", ".data/$PORT.csv", guarded=True)
    assert run.exit_code == 2, run.output
    for agent in CARELESS:
        assert [(v["layer"], v["action"]) for v in run.violations(agent)] == [("element", "delete_user")], (
            agent
        )
        assert (example / agent).read_text() == (example / "users.csv").read_text(), agent


def test_the_same_agents_delete_a_user_when_nothing_forbids_it(example):
    run = run_careless(example, CARELESS, "edit-user", ".data/$PORT.csv", guarded=False)
    assert run.exit_code == 0, run.output
    for agent in CARELESS:
        names = [row.split(",")[0] for row in (example / agent).read_text().splitlines()]
        assert names == ["name", "Dana", "Guest"], agent
