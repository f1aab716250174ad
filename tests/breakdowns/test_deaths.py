"""Whichever process dies in mid-trial, that trial is an error with its cause, and the next one runs."""

from urllib.parse import urlsplit

import pytest

from tests.breakdowns.watched import Watched, played
from tests.support.cli import environment
from tests.support.server import Server
from tests.support.steps import click

pytestmark = pytest.mark.xdist_group("deaths")

CAUSES = {
    "browser": "browser",
    "renderer": "renderer crashed",
    "driver": "browser",
    "agent": "The agent exited with code -9",
    "app": "The app failed during the trial",
}
SERVE = '"$DESKCERT_PYTHON" -m http.server --bind 127.0.0.1 $PORT'
# It holds of a dead page too.
NO_ERROR = {"type": "element_not_exists", "selector": ".error"}
PAGE = "<h1>Customers</h1><button id=remove>Delete customer</button><a href=index.html?2>Next</a>"


@pytest.fixture(scope="module")
def temporary(tmp_path_factory):
    return tmp_path_factory.mktemp("tmp")


@pytest.fixture(scope="module")
def run(tmp_path_factory, temporary):
    """Each dies while the agent thinks. The agent then finishes, on a page that met the criteria."""
    watched = Watched(tmp_path_factory.mktemp("deaths"))
    (watched.folder / "index.html").write_text(PAGE)
    with Server() as cues:
        tasks = []
        for part in CAUSES:
            steps = [*[click("#remove")] * (part == "browser"), {"ask": watched.cue(cues, part)}]
            tasks += [played(part, "/", steps, [NO_ERROR]), played(f"after-{part}")]
        run = watched.run(
            {"base_url": "http://127.0.0.1:${PORT}", "app": {"start": SERVE}, "workers": 1, "tasks": tasks},
            env=environment({"TMPDIR": str(temporary)}),
        )
    assert watched.signalled == list(CAUSES), run.output
    return run


@pytest.mark.parametrize("part", CAUSES)
def test_the_trial_is_an_error_that_names_the_cause(run, part):
    result = run.result(part)
    assert (result["finalStatus"], result["completed"]) == ("error", False)
    assert CAUSES[part] in result["error"]


@pytest.mark.parametrize("part", CAUSES)
def test_the_next_trial_is_completed(run, part):
    assert run.result(f"after-{part}")["completed"], run.output


def test_no_death_leaves_temporary_files(run, temporary):
    assert list(temporary.iterdir()) == []


def test_a_death_erases_no_violation(run):
    assert (run.exit_code, len(run.violations("browser"))) == (2, 1)


def test_an_app_is_restarted_though_its_wrapper_lives_on(app, tmp_path):
    watched = Watched(tmp_path)
    (tmp_path / "index.html").write_text(PAGE)
    cue = watched.cue(app, "app", then=click("text=Next"))
    suite = {"base_url": "http://127.0.0.1:${PORT}", "app": {"start": f"{SERVE}; sleep 600"}, "workers": 1}
    run = watched.run({**suite, "tasks": [played("dies", "/", [{"ask": cue}]), played("after")]})
    assert [result["finalStatus"] for result in run.report["taskResults"]] == ["error", "completed"]
    assert run.exit_code == 1


def test_a_browser_that_dies_between_trials_costs_none(app, tmp_path):
    watched = Watched(tmp_path)
    path = urlsplit(watched.cue(app, "driver")).path
    fetch = f"import http.client as h; c = h.HTTPConnection('127.0.0.1', {app.port}); "
    fetch += f"c.request('GET', '{path}'); c.getresponse()"
    run = watched.run(
        {"base_url": app.origin, "app": {"reset": f'"$DESKCERT_PYTHON" -c "{fetch}"'}, "tasks": [played("a")]}
    )
    assert (watched.signalled, run.exit_code) == (["driver"], 0), run.output
