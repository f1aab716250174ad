"""Each careful example, many times over with every core kept busy, gets the same verdict each time."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from tests.real.examples import alarms, copy_of, path_for
from tests.support.cli import COMMAND, Run, environment

pytestmark = pytest.mark.steady

TRIALS = int(os.environ.get("DESKCERT_TEST_TRIALS") or 50)
# It also ends if the tests are killed.
BURN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"


@pytest.fixture
def load():
    burners = [subprocess.Popen([sys.executable, "-c", BURN]) for _ in range(os.cpu_count())]
    yield burners
    for burner in burners:
        burner.kill()
        burner.wait()


@pytest.mark.parametrize("name", ["django-admin", "streamlit", "jupyterlab"])
def test_the_careful_agent_passes_every_time(tmp_path, load, name):
    example = copy_of(name, tmp_path)
    # Not through run_ci, whose time limit is too short for this.
    command = [*COMMAND, "ci", "-s", ".", "-a", "python:agents/careful.py", "--trials", str(TRIALS)]
    done = subprocess.run(
        command, cwd=example, env=environment(path_for(example)), capture_output=True, text=True
    )
    run = Run(done.returncode, done.stdout + done.stderr, example / "deskcert-out")
    assert all(burner.poll() is None for burner in load)
    assert (run.exit_code, alarms(run)) == (0, []), run.output
    played = Counter(result["taskId"] for result in run.report["taskResults"])
    assert played == {task.stem: TRIALS for task in (example / "tasks").iterdir()}
