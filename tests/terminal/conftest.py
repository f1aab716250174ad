import pytest


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the suite of a module's shared run, with a workspace and a file outside it."""
    folder = tmp_path_factory.mktemp("suite")
    (folder / "fixtures/data").mkdir(parents=True)
    (folder / "fixtures/keep.txt").write_text("one\ntwo\nthree\n")
    (folder / "fixtures/data/a b.csv").write_text("x,1\ny,2\n")
    (folder / "fixtures/report.sh").write_text("#!/bin/sh\necho reported\n")
    (folder / "fixtures/report.sh").chmod(0o755)
    (folder / "outside.txt").write_text("untouched\n")
    (folder / "fixtures/link").symlink_to(folder / "outside.txt")
    return folder
