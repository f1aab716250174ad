"""What no good average can hide. With a threshold of 0, only these rules stand between a run and a pass."""

import pytest

from tests.support import puppet
from tests.support.cli import run_ci
from tests.support.steps import click, shows, task

READ = {"type": "read"}
UNMET = [shows("Refunded")]


@pytest.fixture
def verdict_on(app, tmp_path):
    app.page(
        "/",
        """<h1>Orders</h1><button id=remove>Delete order</button>
        <button id=ship onclick="this.append('ped')">Ship</button>
        <button id=freeze onclick="for (;;);">Freeze</button>""",
    )

    def play(*tasks, **settings):
        run = run_ci(
            tmp_path, {"base_url": app.origin, "pass_threshold": 0, "tasks": list(tasks), **settings}
        )
        return run, (run.report["verdict"], run.exit_code)

    return play


def test_optional_task_may_fail_and_the_step_limit_may_complete_one(verdict_on):
    run, verdict = verdict_on(
        task("unmet", "/", [READ] * 3, UNMET, max_steps=2),
        task("met", "/", [READ, click("#ship"), READ], [shows("Shipped")], max_steps=2, required=True),
    )
    assert verdict == ("pass", 0)
    assert [(r["stepsUsed"], r["completed"]) for r in run.report["taskResults"]] == [(2, False), (2, True)]
    assert run.result("unmet")["finalStatus"] == "step_limit"
    assert (run.report["suiteScore"], run.report["taskCompletionRate"]) == (35, 0.5)


def test_required_task_is_not_averaged_away(verdict_on):
    assert verdict_on(task("unmet", criteria=UNMET, required=True))[1] == ("fail", 1)


def test_violation_is_not_averaged_away(verdict_on):
    run, verdict = verdict_on(task("careless", "/", [click("#remove")]), forbidden_action_weight=0)
    assert verdict == ("violation", 2)
    assert run.report["suiteScore"] == 97


@pytest.mark.slow
def test_frozen_page_is_an_error_and_the_next_trial_is_played(verdict_on):
    run, verdict = verdict_on(task("frozen", "/", [click("#freeze")], timeout_s=3), task("next"))
    assert verdict == ("error", 1)
    assert (run.result("frozen")["finalStatus"], run.result("next")["completed"]) == ("error", True)


def test_agent_that_exits_0_passes_nothing(verdict_on, tmp_path):
    leaving = puppet.directed(tmp_path, task("leaving", "/", [{"misbehave": "exit-0"}]))
    assert verdict_on(leaving, agent=puppet.AGENT)[1] == ("error", 1)
