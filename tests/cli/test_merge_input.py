"""`deskcert merge` loses no run that it was given."""

import shutil

from tests.support.cli import REPOSITORY, deskcert


def test_a_whole_run_in_the_default_folder_is_refused_and_kept(tmp_path):
    report = tmp_path / "deskcert-out/report.json"
    report.parent.mkdir()
    shutil.copy(REPOSITORY / "tests/reports/report-1.0.json", report)
    before = report.read_bytes()
    done = deskcert("merge", "deskcert-out", cwd=tmp_path)
    assert (done.returncode, "There is no shard" in done.stderr) == (1, True), done.stderr
    assert report.read_bytes() == before
