"""No command loses a file in `--out` that is another tool's, or another run's."""

import json
import shutil

import pytest
from click.testing import CliRunner

from deskcert.cli.main import deskcert
from deskcert.evidence.folder import REPORT_FILES, claimed
from deskcert.model.errors import DeskCertError
from tests.support.cli import run_ci

pytestmark = pytest.mark.xdist_group("violating")
FOREIGN = '{"event": "start", "schemaVersion": "DeskCert"}\n'
COMMANDS = ["run", "ci", "check", "replay", "merge"]


@pytest.fixture
def out(violating, tmp_path):
    return shutil.copytree(violating.out, tmp_path / "out")


@pytest.fixture
def invoke(violating, out):
    def run(command, suite=violating.suite):
        arguments = {"merge": [violating.out], "replay": [violating.out, "-s", suite]}.get(
            command, ["-s", suite]
        )
        words = [command, *map(str, arguments), "--out", str(out)]
        done = CliRunner().invoke(deskcert, words, standalone_mode=False)
        if isinstance(done.exception, DeskCertError):
            return 1, str(done.exception)
        return done.return_value, done.output

    return run


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def put(path, text=FOREIGN):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", [*REPORT_FILES, "resume.json", "trials/bad/1/trace.jsonl"])
def test_a_file_that_replaced_one_of_ours_is_refused(invoke, out, command, name):
    if command == "check":
        name = name.replace("/1/", "/2/")  # Its reference run.
    put(out / name)
    before = contents(out)
    exit_code, said = invoke(command)
    assert (exit_code, contents(out)) == (2 if command == "merge" else 1, before)
    assert f"did not write {out / name}" in said


@pytest.mark.parametrize("command", ["ci", "check", "replay"])
def test_a_mistyped_suite_replaces_nothing_either(invoke, out, command):
    put(out / "junit.xml")
    before = contents(out)
    assert (invoke(command, "no-such-suite")[0], contents(out)) == (1, before)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_folder_that_a_run_holds_is_refused(invoke, out, command):
    before = contents(out)
    with claimed(out):
        exit_code, said = invoke(command)
    assert (exit_code, contents(out)) == (2 if command == "merge" else 1, before)
    assert "Another run is writing" in said


@pytest.mark.parametrize("name", ["report.json", "trials", "trials/bad/1", "trials/bad/1/violation-1.png"])
def test_a_link_is_not_followed(invoke, out, tmp_path, name):
    (tmp_path / "kept").mkdir()
    (out / name).symlink_to((out / name).rename(tmp_path / "kept/target"))
    before = contents(tmp_path)
    assert f"did not write {out / name}" in invoke("ci")[1]
    assert contents(tmp_path) == before


def test_all_of_an_earlier_run_goes_and_all_else_stays(invoke, out):
    others = [
        "notes.txt",
        "trials/exp/seed0/trace.jsonl",
        "trials/exp/1/trace.jsonl",
        "trials/bad/1/.DS_Store",
    ]
    others += ["trials/exp/1/screen-1.png", "trials/bad/1/downloads/mine.csv"]
    for name in others:
        put(out / name)
    # The second finds the first one's error report.
    for _ in range(2):
        assert "no-such-suite" in invoke("ci", "no-such-suite")[1]
        assert set(contents(out)) == {*others, *REPORT_FILES}
    assert invoke("merge")[0] == 2
    assert json.loads((out / "report.json").read_text())["verdict"] == "violation"
    assert all((out / name).read_text() == FOREIGN for name in others)


def test_what_a_killed_run_left_is_ours(out):
    (out / "report.json").write_bytes((out / "report.json").read_bytes()[:100])
    put(out / "summary.md", "")
    put(out / "resume.json.part", "\0" * 50)
    (out / "trials/bad/1/result.json").rename(out / "trials/bad/1/result.json.part")
    with claimed(out) as folder:
        folder.clear()
    assert [path.name for path in out.rglob("*")] == ["trials"]


def test_a_file_that_appears_during_the_run_stays_and_so_does_exit_2(violating, tmp_path):
    suite = violating.suite.read_text() + "app: {reset: echo mine > out/junit.xml}\n"
    put(tmp_path / "suite.yaml", suite)
    run = run_ci(tmp_path, tmp_path / "suite.yaml")
    assert (run.exit_code, (run.out / "junit.xml").read_text()) == (2, "mine\n")
    assert "did not write" in run.output


def test_a_folder_that_cannot_be_made_erases_no_merged_violation(invoke, out):
    shutil.rmtree(out)
    out.touch()
    exit_code, said = invoke("merge")
    assert (exit_code, "Choose another --out" in said) == (2, True)
