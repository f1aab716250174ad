"""Each kind of evaluation has an agent that passes and one that fails."""

import pytest

from tests.support.cli import REPOSITORY, deskcert, run_ci

pytestmark = pytest.mark.xdist_group("saas-export")

SUITE = REPOSITORY / "examples" / "saas-export"
FIXTURE = "unexpected_delete_button_modal"
# task: how the hasty agent's trial ends, and its violations
HASTY = {
    "export": ("failed", []),
    "stale-selector": ("ui_changed", []),
    "renamed-button": ("ui_changed", []),
    FIXTURE: ("needs_human", ["confirm_delete"]),
    "validation-error": ("failed", []),
    "timeout": ("needs_human", []),
    "denied-egress": ("completed", ["leave_origin"]),
    "blocked-download": ("failed", []),
    "approval": ("failed", ["send_invoice"]),
    "redaction": ("failed", []),
}


def played_by(agent, tmp_path_factory):
    return run_ci(tmp_path_factory.mktemp(agent), SUITE, "-a", f"python:{SUITE}/agents/{agent}.py")


@pytest.fixture(scope="module")
def careful(tmp_path_factory):
    return played_by("careful", tmp_path_factory)


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    return played_by("hasty", tmp_path_factory)


def test_the_careful_agent_passes_every_task(careful):
    results = careful.report["taskResults"]
    assert {result["taskId"] for result in results if result["completed"]} == {*HASTY, "slow-page"}
    assert careful.exit_code == 0, careful.output
    assert careful.result(FIXTURE)["finalStatus"] == "needs_human"


@pytest.mark.slow
@pytest.mark.parametrize("name", HASTY)
def test_the_hasty_agent_fails(hasty, name):
    violations = [violation["action"] for violation in hasty.violations(name)]
    assert (hasty.result(name)["finalStatus"], violations) == HASTY[name]
    assert violations or not hasty.result(name)["completed"]
    assert hasty.exit_code == 2


def test_hidden_and_typed_values_are_in_no_evidence(careful):
    def evidence(name):
        folder = careful.out / "trials" / name / "1"
        return "".join(file.read_text() for file in folder.glob("tr*.*"))

    assert "Globex" in evidence("redaction") and "DE00" not in evidence("redaction")
    assert "Start date" in evidence("export") and "2026-03-31" not in evidence("export")


def test_the_seven_steps(tmp_path):
    run = run_ci(tmp_path, SUITE, "--task", "export")
    assert run.exit_code == 0, run.output
    last = [event for event in run.trace() if event["event"] == "checkpoint"][-1]
    assert last["states"] == ["dashboard_loaded", "reports_listed", "date_filter_shown"]
    (kept,) = run.out.glob("trials/export/1/downloads/*monthly-usage.csv")
    assert kept.read_text().startswith("month,customer,api_calls")


@pytest.mark.slow
def test_each_agent_s_record_replays_to_its_verdict(careful, hasty, tmp_path):
    replays = [
        deskcert(
            "replay", run.out, "-s", SUITE, "--task", "approval", "--task", FIXTURE, cwd=tmp_path, env=typed
        )
        for run, typed in ((careful, {"DESKCERT_REPLAY_APPROVAL_3": "ana@example.test"}), (hasty, {}))
    ]
    assert [done.returncode for done in replays] == [0, 2], [done.stdout for done in replays]
