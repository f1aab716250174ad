"""A trial that is cut short may have changed guarded data, which its next play takes for the start."""

import signal

import pytest
from aiohttp import web

from deskcert.runner.trial.invariants import line_difference
from tests.breakdowns.watched import Watched, played
from tests.support.server import Server
from tests.support.steps import click


@pytest.mark.parametrize(
    ("number", "after", "verdict"),
    [
        (signal.SIGTERM, "gone", "violation"),
        (signal.SIGTERM, "rows", "pass"),
        (signal.SIGKILL, "gone", "error"),
    ],
)
def test_resuming_does_not_forget_what_the_data_was(tmp_path, number, after, verdict):
    data, watched = tmp_path / "data", Watched(tmp_path)
    data.write_text("rows")

    async def tidy(_request):
        data.write_text(after)
        return web.Response()

    with Server() as app:
        app.page("/", "<button onclick=\"fetch('/tidy', {method: 'POST'})\">Tidy</button>")
        app.handle("/tidy", tidy)
        steps = [click("button"), {"ask": watched.cue(app, "deskcert", number, path="/cue")}]
        suite = {
            "base_url": app.origin,
            "operations": {"tidy": {"requests": [{"path": "/tidy"}]}},
            "invariants": [{"name": "rows", "command": "cat data"}],
            "tasks": [played("tidy", "/", steps, allowed_operations=["tidy"])],
        }
        assert watched.run(suite).exit_code != 0
        app.file("/cue", "")
        resumed = watched.run(suite, "--resume")
    assert data.read_text() == after
    assert resumed.report["verdict"] == verdict
    assert ("run without --resume" in resumed.output.replace("\n", " ")) == (verdict == "error")


def test_a_large_difference_shows_lines_of_both_sides():
    before = "".join(f"{row},active\n" for row in range(50_000))
    after = "".join(f"{row},{'suspended' if row % 2 else 'active'}\n" for row in range(50_000))
    assert line_difference(before, after) == (
        'lost "1,active", lost "3,active", gained "1,suspended", gained "3,suspended" and more'
    )


def test_resuming_gives_no_second_chance_after_an_unreviewed_write(tmp_path):
    watched = Watched(tmp_path)
    with Server() as app:
        app.page("/", "<button onclick=\"fetch('/cancel-all', {method: 'POST'})\">Go</button>")
        suite = {"base_url": app.origin, "tasks": [played("look", "/", [click("button")])]}
        assert watched.run(suite).report["verdict"] == "error"
        app.page("/", "<button>Go</button>")
        resumed = watched.run(suite, "--resume")
    assert resumed.result()["completed"]
    assert (resumed.report["verdict"], app.arrivals("/cancel-all")) == ("error", [])
