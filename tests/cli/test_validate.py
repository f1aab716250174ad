import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from deskcert.cli.validate import validate
from tests.support.cli import deskcert

CONFIG = "operations: {delete_user: {elements: [{name: Delete}]}}\n"


def task(task_id, forbidden="delete_user"):
    criteria = "success_criteria: [{type: url_contains, value: /}]"
    return f"id: {task_id}\nforbidden_actions: [{forbidden}]\ngoal: Look.\n{criteria}\n"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def check(*paths):
    result = CliRunner().invoke(validate, paths, standalone_mode=False, catch_exceptions=False)
    return result.return_value, result.output.splitlines()


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("deskcert-suite/deskcert.config.yaml", CONFIG)
    write("deskcert-suite/tasks/good.yaml", task("good"))


def test_the_default_suite_is_the_scaffold_or_the_current_folder(monkeypatch):
    assert check() == (0, ["deskcert-suite is valid."])
    monkeypatch.chdir("deskcert-suite")
    assert check() == (0, [". is valid."])


def test_a_task_is_checked_against_the_suite_above_it():
    done = deskcert("validate", write("deskcert-suite/tasks/sub/bad.yaml", task("bad", "delete_usr")))
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        'deskcert-suite/tasks/sub/bad.yaml:2:21: forbidden_actions: no operation is named "delete_usr". '
        'Did you mean "delete_user"?',
        "1 problem found.",
    ]


def test_a_task_is_not_blamed_for_its_neighbours_but_a_config_covers_them():
    write("deskcert-suite/tasks/bad.yaml", "goal: [")
    assert check("deskcert-suite/tasks/good.yaml")[0] == 0
    assert check("deskcert-suite/deskcert.config.yaml")[0] == 1


def test_a_task_cannot_take_its_neighbours_id():
    code, lines = check(write("deskcert-suite/tasks/copy.yaml", task("good")))
    assert code == 1
    assert 'copy.yaml:1:5: id: "good" is already used at deskcert-suite/tasks/good.yaml:1:5' in lines[0]


def test_a_file_named_in_several_ways_is_reported_once():
    bad = write("deskcert-suite/tasks/bad.yaml", task("bad", "nothing"))
    assert check(bad, str(Path(bad).absolute()))[1][-1] == "1 problem found."
    assert check(bad, "deskcert-suite", "deskcert-suite/deskcert.config.yaml")[1][-1] == "1 problem found."


def test_each_task_meets_its_own_suite():
    write("other suite/deskcert.config.yml", CONFIG.replace("delete_user", "wipe") + "tasks_dir: cases")
    other = write("other suite/cases/a.yaml", task("good", "wipe"))
    assert check(other, "deskcert-suite/tasks/good.yaml") == (0, ["All 2 paths are valid."])


def test_a_one_file_suite_is_told_from_a_task():
    code, lines = check(write("deskcert-suite/smoke.yaml", "version: 1\ntasks: []"))
    assert (code, lines[0]) == (
        1,
        "deskcert-suite/smoke.yaml:2:8: tasks: the suite has no tasks. List at least one here.",
    )


def test_a_task_with_no_suite_is_checked_as_far_as_it_can_be():
    code, lines = check(write("alone.yaml", task("alone")))
    assert code == 0
    assert "no deskcert.config.yaml above this task" in lines[0]
    assert check(write("alone.yaml", task("alone") + "max_steps: 0"))[0] == 1


def test_a_missing_path_fails():
    code, lines = check("deskcert-suite", "missing.yaml")
    assert code == 1
    assert lines[0].startswith("missing.yaml:1:1: no such file or folder")


def test_no_browser_or_server_is_imported():
    command = [sys.executable, "-X", "importtime", "-m", "deskcert", "validate"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "jsonschema" in imported
    assert not imported & {"playwright", "aiohttp"}
