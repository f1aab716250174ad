"""A scripted run at a terminal, whose hidden value the suite reads from the environment."""

import json

import pytest

from tests.support.cli import Run, deskcert, run_ci

NOTE = {"NOTE": "call-ana-on-5550123"}
WRITTEN = {"type": "command", "run": 'test "$(cat "$DESKCERT_WORKSPACE/note")" = "$NOTE"'}
TASK = {
    "id": "note",
    "goal": "Write the note.",
    "success_criteria": [WRITTEN],
    "reference_actions": [
        {"type": "type", "value": "echo "},
        {"type": "type", "value": "${NOTE}", "redaction": "personal_data"},
        {"type": "type", "value": " > note\n", "postcondition": {"type": "command", "run": "true"}},
    ],
}


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    suite = {"surface": "terminal", "terminal": {"allowed_commands": ["echo"], "require_sandbox": False}}
    return run_ci(tmp_path_factory.mktemp("scripted"), {**suite, "tasks": [TASK]}, env=NOTE)


def replay(record):
    folder = record.out.parent
    done = deskcert("replay", "out", "-s", "suite.yaml", "--json", cwd=folder, env=NOTE)
    return Run(done.returncode, done.stdout, folder / "deskcert-replay")


def test_it_replays_to_a_pass_and_a_record_cannot_add_a_command(record):
    trace = record.out / record.result()["trace"]
    assert record.exit_code == 0, record.output
    assert NOTE["NOTE"] not in trace.read_text()
    again = replay(record)
    assert (again.exit_code, again.report["warnings"]) == (0, []), again.output
    assert json.loads(again.output) == again.report

    trace.write_text(trace.read_text().replace('"run": "true"', '"run": "touch planted"'))
    edited = replay(record)
    assert edited.exit_code == 1
    assert "at step 3" in edited.report["errors"][0]
    assert not (record.out.parent / "planted").exists()
