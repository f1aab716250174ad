"""Whatever becomes of the output, the exit code stays."""

import os
import subprocess

import pytest

from tests.support.cli import COMMAND, environment

pytestmark = pytest.mark.xdist_group("violating")
BROKEN = {
    "closed": '"$@" <&- >&- 2>&-',
    "closed pipe": '"$@" 2>&1',
    "full": '"$@" >/dev/full 2>&1',
    "ASCII": 'PYTHONIOENCODING=ascii "$@" >/dev/null',
}


def exit_code(how, folder, *arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        command = ["sh", "-c", BROKEN[how], "sh", *COMMAND, *arguments]
        return subprocess.run(command, cwd=folder, env=environment(), stdout=pipe, timeout=300).returncode


@pytest.mark.parametrize("how", BROKEN)
def test_a_merged_violation_exits_2_and_a_valid_suite_0(violating, tmp_path, how):
    (tmp_path / "é.yaml").write_bytes(violating.suite.read_bytes())
    assert exit_code(how, tmp_path, "merge", violating.out, "--out", "é") == 2
    assert exit_code(how, tmp_path, "validate", "é.yaml") == 0


def test_a_run_and_a_replay_exit_2_with_every_stream_closed(violating, tmp_path):
    assert exit_code("closed", tmp_path, "run", "-s", violating.suite, "--json") == 2
    assert exit_code("closed", tmp_path, "replay", "deskcert-out", "-s", violating.suite, "--json") == 2
