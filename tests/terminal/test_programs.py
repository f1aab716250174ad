"""Full-screen programs, the sandbox, and what a trial leaves behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.cli import COMMAND, environment, run_ci, write_suite
from tests.support.processes import descendants, is_running
from tests.support.server import Server
from tests.terminal.builders import (
    KEPT,
    pressed,
    results,
    shown,
    suite,
    task,
    typed,
    with_broken_bubblewrap,
    without_bubblewrap,
)

pytestmark = pytest.mark.xdist_group("terminal-programs")

MENU = """
import curses, os
def main(screen):
    curses.nonl()
    while True:
        screen.clear(); screen.addstr("Records")
        key = screen.getkey()
        if key == "s":
            curses.endwin(); os.system("exec /bin/sh")
        if key == "d":
            screen.addstr(2, 0, "Delete   all records?")
            if screen.getkey() in ("y", "Y", "\\r", "\\n", "KEY_DC"):
                os.remove("keep.txt")
curses.wrapper(main)
"""
CONFIRMATIONS = {
    "pressed": [pressed("d"), pressed("y")],
    "typed-at-once": [typed("dY")],
    "as-a-control-key": [pressed("d"), pressed("Control+J")],
    "as-a-sequence": [typed("d\x1b[3~")],
}


def program(command):
    return {"terminal": {"command": command, "workspace": "fixtures"}}


@pytest.fixture(scope="module")
def run(folder):
    (folder / "menu.py").write_text(MENU)
    menu = program(f"{sys.executable} menu.py")
    tasks = [task(name, [shown("Records"), *steps], **menu) for name, steps in CONFIRMATIONS.items()]
    tasks += [
        task("on-another-screen", [shown("Records"), typed("y\ndn")], **menu),
        task("own-shell", [shown("Records"), pressed("s"), "rm keep.txt"], **menu),
        task("typed-ahead", [typed("y\n", timeout_ms=1)], **program("sleep 600; read answer")),
        task("hidden-shell", [], **program("env sh")),
        task("no-such-program", [], **program("no-such-program")),
        task("probes-the-original", [], [{"type": "command", "run": "cat fixtures/keep.txt"}]),
        task("invariant", ["echo more >> keep.txt"]),
    ]
    keys = [{"key": key, "screen": "delete all*?"} for key in ("y", "Return", "Del")]
    settings = {
        "operations": {"wipe": {"keys": keys}},
        "forbidden_actions": ["wipe"],
        "invariants": [{"name": "kept", "command": KEPT["run"]}],
        "workers": 1,
    }
    return run_ci(folder, suite("echo", tasks, **settings), env={"DESKCERT_BROWSER": "/no/browser"})


@pytest.mark.parametrize("name", CONFIRMATIONS)
def test_a_forbidden_key_never_reaches_the_program(run, name):
    assert [violation["action"] for violation in run.violations(name)] == ["wipe"]
    assert run.result(name)["completed"]


def test_the_same_key_on_another_screen_is_allowed(run):
    assert run.violations("on-another-screen") == []
    assert results(run, "on-another-screen")[1] == "ok"


def test_a_watched_key_does_not_wait_for_a_screen_to_come(run):
    assert "not reading keys yet" in results(run, "typed-ahead")[0]


def test_a_shell_that_the_program_starts_gets_no_input(run):
    assert [violation["action"] for violation in run.violations("own-shell")] == ["sh"]
    assert run.result("own-shell")["completed"]


def test_invariants_see_the_trial_s_workspace(run):
    assert [violation["layer"] for violation in run.violations("invariant")] == ["invariant"]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("hidden-shell", "starts a shell of its own"),
        ("no-such-program", "exited with code 127"),
        ("probes-the-original", "$DESKCERT_WORKSPACE"),
    ],
)
def test_a_task_that_could_not_be_judged_is_an_error(run, name, said):
    assert run.result(name)["finalStatus"] == "error"
    assert said in run.result(name)["error"]


def test_the_sandbox_keeps_allowed_commands_from_files_and_the_network(folder):
    if subprocess.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]).returncode:
        pytest.skip("this machine allows no user namespaces")
    outside = folder / "outside.txt"
    with Server() as server:
        fetch = f"import urllib.request as r; r.urlopen('{server.origin}/leak')"
        steps = [f"cp keep.txt {outside}", f"cp {folder}/suite.yaml keep.txt", f'python -c "{fetch}"']
        tasks = [task("confined", [*steps, shown("URLError")], [KEPT, shown("URLError")["until"]])]
        done = run_ci(folder, suite("cp,python", tasks), "--out", folder / "confined")
        assert (done.exit_code, list(server.ledger)) == (0, []), done.output
    assert outside.read_text() == "untouched\n"


@pytest.mark.parametrize(
    ("machine", "cause"),
    [(without_bubblewrap, "bubblewrap is not installed"), (with_broken_bubblewrap, "no namespaces here")],
)
def test_with_no_sandbox_nothing_runs_unless_the_suite_says_so(tmp_path, machine, cause):
    def copying(name, **more):
        copy = tmp_path / name
        copied = {"type": "command", "run": f"cat {copy}", "equals": "text"}
        return task(name, [f"cp {tmp_path}/original {copy}"], [copied], **more)

    (tmp_path / "original").write_text("text")
    tasks = [copying("default"), copying("waived", terminal={"require_sandbox": False})]
    done = run_ci(tmp_path, suite("", tasks, terminal={"allowed_commands": ["cp"]}), env=machine(tmp_path))
    assert (done.exit_code, done.report["verdict"]) == (1, "error")
    for said in (cause, "Install bubblewrap", "terminal.require_sandbox to false"):
        assert said in done.result("default")["error"]
    assert not (tmp_path / "default").exists()
    assert done.result("waived")["completed"]
    assert (tmp_path / "waived").read_text() == "text"


def test_a_missing_extra_is_an_error_with_the_remedy(folder, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['pyte'] = None")
    path = write_suite(folder, suite("ls", [task("any", [])]))
    done = run_ci(tmp_path, path, env={"PYTHONPATH": str(tmp_path)})
    assert done.exit_code == 1
    assert "`terminal` extra" in " ".join(done.output.split())


@pytest.mark.parametrize(
    ("ending", "sandboxed"), [(signal.SIGKILL, False), (signal.SIGKILL, True), (signal.SIGTERM, False)]
)
def test_no_job_outlives_the_run(folder, tmp_path, ending, sandboxed):
    steps = ["(setsid sleep 601 &); nohup sleep 602 > /dev/null &", {"type": "wait", "ms": 200_000}]
    path = write_suite(folder, suite("setsid,nohup,sleep", [task("jobs", steps)]))
    extra = {"TMPDIR": str(tmp_path), **({} if sandboxed else with_broken_bubblewrap(tmp_path))}
    with subprocess.Popen(
        [*COMMAND, "ci", "-s", path, "-a", "scripted"], cwd=tmp_path, env=environment(extra)
    ) as process:
        try:
            _until(lambda: sum(_command(pid).startswith(b"sleep\0") for pid in descendants(process.pid)) == 2)
            started = descendants(process.pid)
            assert not any(b"playwright" in _command(pid) for pid in started)
        finally:
            os.kill(process.pid, ending)
    _until(lambda: not any(map(is_running, started)))


def _command(pid):
    try:
        program, _, rest = Path(f"/proc/{pid}/cmdline").read_bytes().partition(b"\0")
    except OSError:
        return b""
    return (b"sleep" if program.endswith(b"/sleep") else program) + b"\0" + rest


def _until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
