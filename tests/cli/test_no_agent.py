"""A gate that was given no agent has tested nothing."""

import json

import pytest
from click.testing import CliRunner

from deskcert.agents.choose import named_agent
from deskcert.cli.run import ci
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Suite
from tests.support.cli import write_suite
from tests.support.steps import task


def errors_of_ci(folder, settings, *options):
    suite = write_suite(folder, {"base_url": "http://127.0.0.1:9", "tasks": [task("a")], **settings})
    done = CliRunner().invoke(ci, ["-s", str(suite), "--out", str(folder), *options], standalone_mode=False)
    report = json.loads((folder / "report.json").read_text())
    assert (done.return_value, report["verdict"], report["taskResults"]) == (1, "error", [])
    return report["errors"]


@pytest.mark.parametrize(
    ("settings", "options", "said"),
    [
        ({}, [], "No agent is named"),
        ({"agent": ""}, [], "agent"),
        ({"agent": "scripted"}, ["--agent", ""], "name is empty"),
        ({"agent": "scripted"}, ["--adapter-module", ""], "name is empty"),
    ],
)
def test_ci_is_an_error(tmp_path, settings, options, said):
    assert said in errors_of_ci(tmp_path, settings, *options)[0]


def test_the_option_comes_before_the_suite_and_only_run_has_a_default():
    assert named_agent("python:a.py", Suite(agent="scripted"), as_gate=True) == "python:a.py"
    assert named_agent(None, Suite(agent="python:b.py"), as_gate=True) == "python:b.py"
    assert named_agent(None, Suite(), as_gate=False) == "scripted"


def test_only_a_suites_problems_are_split_into_an_error_a_line(tmp_path, monkeypatch):
    def fail(*_):
        raise DeskCertError("It exited. Its last output:\nhunter2")

    assert len(errors_of_ci(tmp_path, {"trails": 2, "workers": "many"})) == 2
    monkeypatch.setattr("deskcert.cli.run.choose_agent", fail)
    assert errors_of_ci(tmp_path, {"agent": "scripted"}) == ["It exited. Its last output:\nhunter2"]
