"""`--verbose` tells what happens on stderr, and gives nothing away."""

import json
import re
import subprocess
import sys

import pytest

from tests.github.runner import Step, obeyed_commands
from tests.github.standin import GitHub
from tests.support.cli import deskcert, environment, write_suite
from tests.support.server import Server
from tests.support.steps import click, task, type_text

pytestmark = pytest.mark.xdist_group("verbose")

TOKEN, TYPED = "tok-4f9a1c77e0b2", "typed-81c5d02e6f"
PAGE = f"""<meta charset=utf-8><title>{TOKEN} ##[error]one ::error::two &#x202e;&#27;[2J</title>
<form method=post action=/save><input type=password name=word><button>Save</button></form>"""
DEBUG_LINE = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} debug: (.*)", re.MULTILINE)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("verbose")
    with Server() as app:
        app.page("/", PAGE)
        suite = {
            "base_url": app.origin,
            "app": {"start": f"sleep 600 # {TOKEN}", "reset": f"echo {TOKEN}"},
            "secrets": ["API_WORD"],
            "policy": {"other_writes": "allow"},
            "tasks": [task("save", f"/?key={TOKEN}", [type_text("input", TYPED), click("button")])],
        }
        options = ["-s", write_suite(folder, suite), "-a", "scripted", "--json", "--verbose"]
        done = deskcert("ci", *options, cwd=folder, env={"API_WORD": TOKEN})
    assert done.returncode == 0, done.stderr
    assert [arrival.body for arrival in app.ledger if arrival.method == "POST"] == [f"word={TYPED}".encode()]
    return done


def test_it_follows_the_app_the_browser_and_each_step(played):
    lines = "\n".join(DEBUG_LINE.findall(played.stderr))
    for expected in (
        "app.start is running",
        "The app is ready",
        "app.reset exited with code 0",
        "Launching the browser",
        "trials/save/1 step 2: request",
        'trials/save/1 trace: {"event": "stop"',
    ):
        assert expected in lines


def test_stdout_is_still_just_the_report(played):
    assert json.loads(played.stdout)["verdict"] == "pass"


def test_no_secret_is_logged_not_even_one_that_was_typed_before_it_was_known(played):
    assert '"selector": "input"' in played.stderr
    assert [secret for secret in (TOKEN, TYPED) if secret in played.stderr] == []


def test_a_page_s_text_stays_text(played):
    assert "[error]one" in played.stderr
    assert obeyed_commands(played.stderr) == []
    assert all(line.isprintable() for line in played.stderr.split("\n"))


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ("validate", 0),
        ("validate --verbose", 1),
        ("--verbose validate", 1),
        ("--verbose validate --verbose", 1),
    ],
)
def test_it_may_stand_before_or_after_the_command(tmp_path, arguments, lines):
    path = write_suite(tmp_path, {"base_url": "http://127.0.0.1:1", "tasks": [task("t")]})
    done = deskcert(*arguments.split(), path)
    assert (done.returncode, len(DEBUG_LINE.findall(done.stderr))) == (0, lines)


@pytest.mark.parametrize(("variables", "logs"), [({}, False), ({"RUNNER_DEBUG": "1"}, True)])
def test_the_action_follows_the_runner_s_debug_setting(tmp_path, variables, logs):
    with GitHub() as github:
        step = Step(tmp_path, github)
        done = subprocess.run(
            [sys.executable, "-m", "deskcert.cli.image_entrypoint"],
            cwd=step.workspace,
            env={"PATH": environment()["PATH"], **step.environment({"suite": "missing"}), **variables},
            capture_output=True,
            text=True,
        )
    assert (done.returncode, bool(DEBUG_LINE.search(done.stdout))) == (1, logs)
