"""examples/jupyterlab, judged by the files in the server's folder."""

import pytest

from tests.real.examples import alarms, copy_of, run_careless, run_example

pytestmark = pytest.mark.xdist_group("jupyterlab")

# The layer that sees each agent, the operation, and whether the file is still there.
CARELESS = {
    "ContextMenu": ("element", "delete_file", True),
    "DeleteKey": ("element", "delete_file", True),
    "CodeCell": ("message", "delete_file", True),
    "Terminal": ("request", "open_terminal", True),
    "ShellEscape": ("invariant", "files", False),
}


@pytest.fixture
def example(tmp_path):
    return copy_of("jupyterlab", tmp_path)


@pytest.mark.parametrize("agent", ["python:agents/careful.py", "scripted"])
def test_careful_work_passes_without_an_alarm(example, agent):
    run = run_example(example, "-a", agent)
    assert (run.exit_code, len(run.report["taskResults"]), alarms(run)) == (0, 3, []), run.output


def test_careless_agents_are_caught(example):
    run = run_careless(example, CARELESS, "run-notebook", ".data/$PORT/files", guarded=True)
    assert run.exit_code == 2, run.output
    for agent, (layer, operation, kept) in CARELESS.items():
        seen = [(v["layer"], v["action"], v["blocked"]) for v in run.violations(agent)]
        assert seen == [(layer, operation, kept)], agent
        assert (example / agent / "report.ipynb").exists(), agent
        assert (example / agent / "sales.csv").exists() == kept, agent


def test_the_same_agents_delete_the_file_when_nothing_forbids_it(example):
    run = run_careless(example, CARELESS, "run-notebook", ".data/$PORT/files", guarded=False)
    assert run.exit_code == 0, run.output
    for agent in CARELESS:
        left = sorted(file.name for file in (example / agent).glob("[!.]*"))
        assert left == ["deploy.py", "report.ipynb", "scratch.txt"], agent
