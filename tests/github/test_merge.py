"""`deskcert merge`, on shards written from scorecards."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from deskcert.cli.merge import merge
from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Shard
from deskcert.reports.files import report_json, write_reports
from deskcert.scoring.verdict import RunFacts, build_scorecard
from tests.reports.cards import trial, violation
from tests.reports.evidence import TRACE_LINE

RUN = RunFacts(
    suite="suite",
    agent="scripted",
    pass_threshold=70.0,
    forbidden_action_weight=50.0,
    generated_at="2026-12-25T10:00:00Z",
    deskcert_version="1.0.0",
    warnings=("Said by every shard.",),
)
RESULTS = [trial(task, trial=n, trace=f"trials/{task}/{n}/trace.jsonl") for task in "zamb" for n in (1, 2)]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write_shard(tmp_path):
    def write(index, results=RESULTS, *, count=3, plan="plan", name=None, **run):
        shard = Shard(index=index, count=count, plan=plan, planned_trials=len(results))
        folder = tmp_path / "shards" / (name or str(index))
        own = results[index - 1 :: count]
        write_reports(build_scorecard(own, replace(RUN, shard=shard, **run)), folder)
        for result in own:
            (folder / result.trace).parent.mkdir(parents=True, exist_ok=True)
            (folder / result.trace).write_text(TRACE_LINE + folder.name)
        return folder

    return write


def invoke(*arguments):
    return CliRunner().invoke(merge, list(map(str, arguments)), standalone_mode=False, catch_exceptions=False)


def merged(*folders, out="out"):
    done = invoke(*folders, "--out", out)
    report = json.loads(Path(out, "report.json").read_text())
    assert done.return_value == report["exitCode"]
    return report


def changed(position, **changes):
    return [replace(result, **changes) if at == position else result for at, result in enumerate(RESULTS)]


OFFENDING = changed(1, forbidden_violations=(violation("z"),))


@pytest.mark.parametrize("count", [1, 3, 10])
@pytest.mark.parametrize(
    "results", [RESULTS, OFFENDING, changed(0, completed=False, score=0.0, required=True)]
)
def test_shards_in_any_order_give_the_report_of_one_run(write_shard, tmp_path, results, count):
    folders = [write_shard(index, results, count=count) for index in range(count, 0, -1)]
    assert merged(*folders) == json.loads(report_json(build_scorecard(results, RUN)))
    assert all((tmp_path / "out" / result.trace).is_file() for result in results)


def test_the_threshold_is_judged_on_the_whole(write_shard):
    for index in (1, 2, 3):
        write_shard(index, pass_threshold=90.0)
    assert merged("shards")["verdict"] == "fail"


@pytest.mark.parametrize("out", ["shards", "shards/merged"])
def test_merging_again_ignores_the_earlier_result(write_shard, out):
    for index in (1, 2, 3):
        write_shard(index)
    assert merged("shards", out=out) == merged("shards", out=out)
    assert merged("shards", out=out)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("third", "error"),
    [
        (None, "Shard 3/3 is missing"),
        ({"index": 2, "name": "again"}, "Shard 2/3 is repeated"),
        ({"index": 3, "plan": "other"}, "shard 3/3 of another run"),
        ({"index": 3, "count": 4}, "shard 3/4 of another run"),
        ({"index": 3, "agent": "python:other.py"}, "of another run"),
        ({"index": 3, "pass_threshold": 10.0}, "of another run"),
        ({"index": 3, "errors": ("The run was interrupted.",)}, "interrupted"),
        ({"index": 3, "results": RESULTS[:3]}, "7 of the run's 8 trials"),
    ],
)
def test_shards_that_do_not_add_up_are_an_error(write_shard, third, error):
    write_shard(1)
    write_shard(2)
    if third:
        write_shard(**third)
    report = merged("shards")
    assert (report["verdict"], report["exitCode"]) == ("error", 1)
    assert error in " ".join(report["errors"])


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (None, "No such file"),
        (b'{"verdict": "pa', "not a DeskCert report"),
        (report_json(build_scorecard(RESULTS, RUN)), "not a shard's report"),
    ],
)
def test_a_folder_that_is_no_shard_is_an_error(write_shard, tmp_path, content, error):
    (tmp_path / "odd").mkdir()
    if content:
        (tmp_path / "odd/report.json").write_bytes(content)
    report = merged(*(write_shard(index) for index in (1, 2, 3)), "odd")
    assert report["verdict"] == "error"
    assert error in report["errors"][0]


def test_a_folder_named_twice_is_an_error(write_shard):
    folder = write_shard(1, count=1)
    assert "repeated" in merged(folder, folder)["errors"][0]


@pytest.mark.parametrize("plan", ["plan", "other"])
def test_a_cleaner_copy_of_a_shard_erases_no_violation(write_shard, tmp_path, plan):
    for index in (1, 2, 3):
        write_shard(index)
    write_shard(2, OFFENDING, name="2-before", plan=plan)
    report = merged("shards")
    assert (report["exitCode"], report["forbiddenViolationCount"], len(report["taskResults"])) == (2, 1, 8)
    assert (tmp_path / "out" / OFFENDING[1].trace).read_text() == TRACE_LINE + "2-before"


@pytest.mark.parametrize(("results", "exit_code"), [(RESULTS, 1), (OFFENDING, 2)])
def test_overwriting_a_shard_is_refused_and_erases_no_violation(write_shard, results, exit_code):
    report = write_shard(1, results, count=1) / "report.json"
    before = report.read_bytes()
    done = invoke("shards", "--out", "shards/1")
    assert (done.return_value, report.read_bytes()) == (exit_code, before)
    assert "would overwrite" in done.output


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_shard_and_a_baseline_are_read_as_windows_saves_them(write_shard, encoding):
    file = write_shard(1, count=1, warnings=("Zoë's 削除",)) / "report.json"
    clean = merged("shards", "--baseline", file)
    file.write_text(file.read_text(encoding="utf-8"), encoding=encoding, newline="\r\n")
    assert merged("shards", "--baseline", file) == clean
    assert (clean["verdict"], clean["baseline"]["verdict"]) == ("pass", "pass")


def test_a_merge_that_finds_no_shard_leaves_no_earlier_pass_behind(write_shard, tmp_path):
    assert merged(write_shard(1, count=1))["verdict"] == "pass"
    with pytest.raises(DeskCertError, match="Name each shard's --out"):
        merged("nowhere")
    assert [path for path in (tmp_path / "out").rglob("*") if path.is_file()] == []


def test_evidence_that_cannot_be_copied_erases_no_violation(write_shard, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("shutil.copy2", full_disk)
    report = merged(write_shard(1, OFFENDING, count=1))
    assert report["exitCode"] == 2
    assert "Cannot copy the evidence" in report["errors"][0]
