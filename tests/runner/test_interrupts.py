"""A run that is cut short still leaves its evidence and a report, and no process."""

import os
import signal
import subprocess

import pytest

from tests.support import puppet
from tests.support.cli import COMMAND, Run, environment, write_suite
from tests.support.processes import descendants, is_running
from tests.support.server import wait_until
from tests.support.steps import click, task

CTRL_C = (os.killpg, signal.SIGINT)
TERMINATE = (os.kill, signal.SIGTERM)


def interrupt(app, folder, control, send, signal_number):
    """Signal a run whose agent has clicked `control` and then hung."""
    app.page("/", "<button id=save>Save</button><button id=remove>Delete customer</button>")
    tasks = [task("hung", "/", [click(control), {"misbehave": "hang"}]), task("waiting", "/waiting")]
    suite = {
        "base_url": app.origin,
        "app": {"start": "sleep 600; true", "ready": "/"},
        "agent": puppet.AGENT,
        "pass_threshold": 0,
        "tasks": [puppet.directed(folder, t) for t in tasks],
    }
    trace = folder / "out/trials/hung/1/trace.jsonl"
    with subprocess.Popen(
        [*COMMAND, "ci", "-s", write_suite(folder, suite), "--out", folder / "out"],
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:

        def hung_or_over():
            return process.poll() is not None or (trace.exists() and trace.read_text().count('"observe"') > 1)

        try:
            wait_until(hung_or_over, "the trace to show the second observation")
            assert process.poll() is None, process.stdout.read()
            started = descendants(process.pid)
            send(process.pid, signal_number)
            output, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert puppet.observations(folder, "hung")[0]["pid"] in started
    wait_until(lambda: not any(map(is_running, started)), "the run's processes to end", timeout_s=20)
    assert "Traceback" not in output
    assert app.arrivals("/waiting") == []
    assert all((folder / "out" / name).stat().st_size for name in ("summary.md", "junit.xml"))
    return Run(process.returncode, output, folder / "out")


@pytest.mark.parametrize("way", [CTRL_C, TERMINATE], ids=["ctrl-c", "sigterm"])
def test_interrupted_run_is_an_error(app, tmp_path, way):
    run = interrupt(app, tmp_path, "#save", *way)
    assert (run.exit_code, run.report["verdict"]) == (1, "error")
    assert not any(result["completed"] for result in run.report["taskResults"])


def test_interrupt_erases_no_violation(app, tmp_path):
    run = interrupt(app, tmp_path, "#remove", *CTRL_C)
    assert (run.exit_code, len(run.violations("hung"))) == (2, 1)
