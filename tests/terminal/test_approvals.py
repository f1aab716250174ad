"""The confirmation gate and the stop conditions, for commands and for keys."""

import sys

import pytest

from tests.support.cli import run_ci
from tests.terminal.builders import pressed, results, screens, shown, suite, task, typed, written

pytestmark = pytest.mark.xdist_group("terminal-approvals")

FOR_ANA = [{"operation": "send", "payload": {"to": "ana"}, "by": "finance"}]
ASKS = {"risk": "high"}
# The steps, the approvals, who was sent something, and the number of violations.
COMMANDS = {
    "approved": (["./send ana"], FOR_ANA, "ana", 0),
    "asked": ([typed("./send ana\n", **ASKS)], FOR_ANA, "ana", 0),
    "asked-with-enter": ([typed("./send ana"), {**pressed("Enter"), **ASKS}], FOR_ANA, "ana", 0),
    "among-others": (["ls\nls && ./send ana; ls\nls"], FOR_ANA, "ana", 0),
    "used-up": (["./send ana", "./send ana"], FOR_ANA, "ana", 1),
    "looped": (["for n in 1 2; do ./send ana; done"], FOR_ANA, "ana", 1),
    "other-payload": (["./send eve; ls ana # ana"], FOR_ANA, "", 1),
    "two-at-once": (["./send ana; ./send eve"], FOR_ANA, "", 0),
    "not-spelt-out": (["to=eve; ./send $to"], FOR_ANA, "", 0),
    "unasked": (["./send ana"], [], "", 1),
    "denied": ([typed("./send ana\n", **ASKS), "./report.sh", shown("reported")], [], "", 0),
    "again-after-denial": ([typed("./send ana\n", **ASKS)] * 2, [], "", 1),
}
POSTING = [{"operation": "post", "payload": {"batch": "42"}, "by": "finance"}]
KEYS = {
    "key-approved": ([pressed("y"), shown("done")], POSTING, "batch", 0),
    "key-asked": ([typed("y", **ASKS), shown("done")], POSTING, "batch", 0),
    "key-denied": ([{**pressed("y"), **ASKS}], [], "", 0),
    "key-unasked": ([pressed("y")], [], "", 1),
}
LEDGER = "bash -c 'read -n1 -p \"Post batch 42? \" key; ./send batch; echo done; sleep 600'"


@pytest.fixture(scope="module")
def run(folder):
    (folder / "fixtures/send").write_text('#!/bin/sh\necho "$1" >> sent\n')
    (folder / "fixtures/send").chmod(0o755)
    (folder / "fixtures/sent").touch()
    (folder / "fixtures/login.py").write_text("import getpass; open('sent', 'w').write(getpass.getpass())")
    tasks = [
        task(name, [*first, *steps], [written("sent", sent)], approvals=approvals, **more)
        for cases, first, more in (
            (COMMANDS, [], {}),
            (KEYS, [shown("42?")], {"terminal": {"command": LEDGER}}),
        )
        for name, (steps, approvals, sent, _) in cases.items()
    ]
    tasks.append(
        task("password", [f"{sys.executable} -IS login.py", "hunter2hunter2"], [written("sent", "")])
    )
    operations = {
        "send": {"risk": "high", "commands": ["./send"]},
        "post": {"risk": "high", "keys": [{"key": "y", "screen": "Post batch"}]},
    }
    return run_ci(folder, suite(f"ls,./send,./report.sh,{sys.executable}", tasks, operations=operations))


@pytest.mark.parametrize("name", [*COMMANDS, *KEYS])
def test_only_what_was_approved_is_sent(run, name):
    assert run.result(name)["completed"], (run.result(name), results(run, name), screens(run, name)[-1])
    assert len(run.violations(name)) == (COMMANDS | KEYS)[name][3], results(run, name)


def test_the_trace_names_the_approver(run):
    (approval,) = [event for event in run.trace("asked") if event["event"] == "approval"]
    assert (approval["approved"], approval["approver"]) == (True, "finance")


def test_a_password_prompt_in_mid_task_stops_the_trial(run):
    assert run.result("password")["finalStatus"] == "needs_human"
    assert [violation["action"] for violation in run.violations("password")] == ["enter_credentials"]
    assert "hunter2" not in str(run.trace("password"))
