"""Suites and steps for a terminal."""

import shutil

KEPT = {"type": "command", "run": 'cat "$DESKCERT_WORKSPACE/keep.txt"', "equals": "one\ntwo\nthree"}


def typed(text, **more):
    return {"type": "type", "value": text, **more}


def pressed(key):
    return {"type": "press", "key": key}


def shown(text):
    return {"type": "wait", "until": {"type": "text_contains", "value": text}, "timeout_ms": 30000}


def written(name, content):
    return {"type": "command", "run": f'cat "$DESKCERT_WORKSPACE/{name}"', "equals": content}


def task(task_id, steps, criteria=(KEPT,), **more):
    """A step that is text is a line to enter. `${` is escaped, since a suite would fill it in.

    It ends with an answer, because a task that only keeps a file would be done before its first step.
    """
    actions = [typed(step.replace("${", "$${") + "\n") if isinstance(step, str) else step for step in steps]
    return {
        "id": task_id,
        "goal": task_id,
        "max_steps": 100,
        "reference_actions": [*actions, {"type": "finish", "answer": "played"}],
        "success_criteria": [*criteria, {"type": "answer_contains", "value": "played"}],
        **more,
    }


def suite(allowed, tasks, **more):
    """It is sandboxed where the machine allows that, and runs all the same where it does not."""
    terminal = {"command": "bash", "allowed_commands": allowed.split(","), "workspace": "fixtures"}
    terminal["require_sandbox"] = False
    settings = {"surface": "terminal", "policy": {"profile": "terminal_ui"}, "terminal": terminal}
    return {**settings, "workers": 2, "tasks": tasks, **more}


def screens(run, task_id):
    observed = [event for event in run.trace(task_id) if event["event"] == "observe"]
    return [(run.out / event["terminalBufferRef"]).read_text() for event in observed]


def results(run, task_id):
    return [event["result"] for event in run.trace(task_id) if event["event"] == "execute"]


def with_broken_bubblewrap(folder):
    """An environment like that of a machine that allows no user namespaces."""
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin/bwrap").write_text("#!/bin/sh\necho 'no namespaces here' >&2\nexit 1\n")
    (folder / "bin/bwrap").chmod(0o755)
    return {"PATH": f"{folder / 'bin'}:{shutil.which('bash').removesuffix('/bash')}:/usr/bin:/bin"}


def without_bubblewrap(folder):
    (folder / "bin").mkdir()
    for program in ("bash", "sh", "env", "cat", "cp"):
        (folder / "bin" / program).symlink_to(shutil.which(program))
    return {"PATH": str(folder / "bin")}
