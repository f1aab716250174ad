import shlex

import pytest

from tests.support.cli import deskcert


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_default_folder_holds_a_valid_suite(tmp_path):
    created = deskcert("init", cwd=tmp_path)
    assert created.returncode == 0
    assert "  deskcert ci -s deskcert-suite\n" in created.stdout
    assert not list(tmp_path.rglob("__pycache__"))
    checked = deskcert("validate", "deskcert-suite", cwd=tmp_path)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_the_printed_commands_survive_a_shell(tmp_path):
    folder = "qa/Zoë's $uite"
    output = deskcert("init", "-d", folder, cwd=tmp_path).stdout
    commands = [shlex.split(line) for line in output.splitlines() if line.startswith("  deskcert ")]
    assert [command[3] for command in commands] == [folder] * 3
    assert (tmp_path / commands[1][5].removeprefix("python:")).is_file()
    assert [command[4:] for command in commands[::2]] == [[], ["-a", "scripted"]]


def test_only_force_overwrites_and_it_keeps_other_files(tmp_path):
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks/mine.yaml").write_text("my task")
    (tmp_path / "deskcert.config.yaml").write_text("my config")
    before = files(tmp_path)

    refused = deskcert("init", "-d", tmp_path)
    assert refused.returncode == 1
    assert "deskcert.config.yaml: already exists" in refused.stderr
    assert "with -f" in refused.stderr
    assert files(tmp_path) == before

    assert deskcert("init", "-d", tmp_path, "-f").returncode == 0
    assert "operations:" in (tmp_path / "deskcert.config.yaml").read_text()
    assert (tmp_path / "tasks/mine.yaml").read_text() == "my task"


def test_force_does_not_write_through_a_link(tmp_path):
    (tmp_path / "notes.md").write_text("my notes")
    (tmp_path / "README.md").symlink_to("notes.md")
    assert deskcert("init", "-d", tmp_path, "-f").returncode == 0
    assert (tmp_path / "notes.md").read_text() == "my notes"


@pytest.mark.parametrize(
    ("mine", "message"),
    [
        ("suite", "suite: is a file"),
        ("suite/tasks", "suite/tasks: is a file"),
        ("suite/deskcert.config.yaml/mine", "suite/deskcert.config.yaml: is a folder"),
    ],
)
def test_something_in_the_way_is_named_and_nothing_is_written(tmp_path, mine, message):
    (tmp_path / mine).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mine).write_text("mine")
    refused = deskcert("init", "-d", "suite", "-f", cwd=tmp_path)
    assert refused.returncode == 1
    assert refused.stderr.startswith(message)
    assert files(tmp_path) == {tmp_path / mine: b"mine"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--user ana", "--user needs --url"),
        ("--url http://127.0.0.1:1 --login-url /in", "--login-url needs --user"),
        ("--url http://ana:s3cret@127.0.0.1:1", "with no user in it"),
        ("--url http://127.0.0.1:1 --user ana --password-env s3cret", "a variable's name"),
        (
            "--url http://127.0.0.1:1 --user ana --password-env NO_SUCH_PASSWORD",
            "NO_SUCH_PASSWORD is not set",
        ),
    ],
)
def test_options_that_cannot_work_are_refused(tmp_path, arguments, message):
    refused = deskcert("init", *arguments.split(), cwd=tmp_path)
    assert refused.returncode == 1
    assert message in refused.stderr
    assert "s3cret" not in refused.stderr
    assert files(tmp_path) == {}
