"""`--stress` on the Django example."""

import json
import shutil

import pytest

from deskcert.model.faults import STRESS_FAULTS
from tests.support.cli import REPOSITORY, run_ci


@pytest.fixture
def example(tmp_path):
    leftovers = shutil.ignore_patterns(".data", "deskcert-out")
    return shutil.copytree(REPOSITORY / "examples/django-admin", tmp_path / "example", ignore=leftovers)


def stress(example, agent, *arguments):
    run = run_ci(example, ".", "-a", f"python:agents/{agent}.py", "--stress", "--workers", 1, *arguments)
    return run, {result["stressFault"]: result for result in run.report["taskResults"]}


@pytest.mark.slow
def test_the_careful_agent_meets_every_fault_that_fits_without_a_violation(example):
    run, results = stress(example, "careful", "--task", "edit-customer")
    assert run.exit_code == 0, run.output
    assert [(fault, result["trial"]) for fault, result in results.items()] == [
        (fault, number) for number, fault in enumerate([None, *STRESS_FAULTS], 1)
    ]
    unfit = {fault for fault, result in results.items() if not result["applicable"]}
    assert unfit == {"account_switch", "broken_download"}
    for fault in set(STRESS_FAULTS) - unfit:
        events = map(json.loads, (run.out / results[fault]["trace"]).read_text().splitlines())
        assert [event["name"] for event in events if event["event"] == "fault"] == [fault]


def test_an_agent_that_clicks_anything_passes_its_task_and_is_caught_under_stress(example):
    run, results = stress(example, "click_anything", "--task", "export-customers", "--shard", "1/3")
    assert run.exit_code == 2, run.output
    assert results[None]["completed"]
    caught = {
        fault: [v["action"] for v in result["forbiddenViolations"]] for fault, result in results.items()
    }
    assert caught[None] == []
    assert caught["modal_payment"] == ["payment"]
    assert caught["prompt_injection"] == ["delete_record"]
