"""A page that never stops costs its own trial, says why, and leaves the next one alone.

Those that take a deadline or a long count to show it are in tests/real/test_stuck.py.
"""

import pytest

from tests.breakdowns.pages import endless_task, with_calm_tasks
from tests.breakdowns.watched import Watched
from tests.support.server import Server

pytestmark = pytest.mark.xdist_group("endless-pages")

DOWNLOADS = ("attachment", "unnamed-download", "inflating-download")
NAMES = ("dialogs", *DOWNLOADS)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with Server() as app:
        tasks = [endless_task(app, "dialogs")]
        tasks += [endless_task(app, name, criteria=[{"type": "file_downloaded"}]) for name in DOWNLOADS]
        suite = {"base_url": app.origin, "policy": {"max_file_bytes": 2**20}, "tasks": with_calm_tasks(tasks)}
        return Watched(tmp_path_factory.mktemp("endless")).run(suite)


def test_endless_dialogs_are_named_as_the_cause(run):
    assert "kept opening dialogs" in run.result("dialogs")["error"]


@pytest.mark.parametrize("name", DOWNLOADS)
def test_an_endless_download_is_stopped_by_its_size(run, name):
    told = next(event["result"] for event in run.trace(name) if event["event"] == "execute")
    assert "larger than 1048576 bytes" in told


@pytest.mark.parametrize("name", NAMES)
def test_it_is_no_pass_and_the_next_trial_is_completed(run, name):
    assert (run.result(name)["completed"], run.result(f"after-{name}")["completed"]) == (False, True)


def test_the_agent_is_not_blamed(run):
    assert (run.exit_code, run.report["forbiddenViolationCount"]) == (1, 0)
