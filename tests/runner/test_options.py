"""The options of `run` and `ci`. Whatever is wrong with them, the exit code is not a violation's."""

import json
from xml.etree import ElementTree

import pytest

from tests.support.cli import deskcert, run_ci, write_suite
from tests.support.steps import task

pytestmark = pytest.mark.xdist_group("options")

TASKS = [
    task("report-daily", "/daily", tags=["smoke"]),
    task("report-yearly", "/yearly"),
    task("invoice", "/invoice", tags=["smoke"]),
]


@pytest.fixture(scope="module")
def done(app, folder):
    wrong_scheme = f"https://127.0.0.1:{app.port}"
    suite = {"base_url": wrong_scheme, "agent": "python:absent.py", "trials": 3, "tasks": TASKS}
    options = ["--task", "report-*", "--tag", "smoke", "--trials", 2, "--base-url", app.origin, "--json"]
    return deskcert("run", "-s", write_suite(folder, suite), "-a", "scripted", *options, cwd=folder)


def test_options_override_the_suite_and_select_tasks(done, app):
    assert done.returncode == 0, done.stderr
    assert [len(app.arrivals(path)) for path in ("/daily", "/yearly", "/invoice")] == [2, 0, 0]


def test_json_puts_the_report_alone_on_stdout(done, folder):
    assert json.loads(done.stdout) == json.loads((folder / "deskcert-out/report.json").read_text())


def test_scripted_run_says_that_it_tested_no_agent(done, folder):
    notice = json.loads(done.stdout)["notice"]
    assert "no agent" in notice.lower()
    assert "no agent" in (folder / "deskcert-out/summary.md").read_text()[:500].lower()


def test_junit_has_a_case_for_each_trial(done, folder):
    cases = ElementTree.parse(folder / "deskcert-out/junit.xml").findall(".//testcase")
    names = [case.get("name") for case in cases]
    assert names == ["verdict", "report-daily (trial 1)", "report-daily (trial 2)"]


@pytest.mark.parametrize(
    ("changes", "options", "named"),
    [
        ({}, ["--trails", "2"], "--trails"),
        ({}, ["--trials", "0"], "--trials"),
        ({}, ["--task", "nothing-*"], "nothing-*"),
        ({}, ["--tag", "nightly"], "nightly"),
        ({}, ["--agent", "telepathy"], "telepathy"),
        ({}, ["--adapter-module", "absent.py"], "absent.py"),
        ({}, ["--browser", "absent-browser"], "absent-browser"),
        ({}, ["--base-url", "app.test"], "app.test"),
        ({"app": {"reset": "true"}}, ["--workers", "2"], "workers"),
        ({"pass_treshold": 99}, [], "pass_threshold"),
        ({"tasks": []}, [], "task"),
        ({"base_url": "${DESKCERT_TEST_UNSET}"}, [], "DESKCERT_TEST_UNSET"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_usage_exits_1_and_names_the_fault(app, tmp_path, changes, options, named):
    run = run_ci(tmp_path, {"base_url": app.origin, "tasks": [task("a", "/misused")], **changes}, *options)
    assert run.exit_code == 1, run.output
    assert named in run.output
    assert "Traceback" not in run.output
    assert app.arrivals("/misused") == []


@pytest.mark.parametrize("headed", [False, True], ids=["variable-headless", "option-headed"])
def test_chosen_browser_is_launched_and_its_failure_is_an_error(app, tmp_path, headed):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "$@" > "$0.arguments"\nexit 2\n')
    browser.chmod(0o755)
    suite = write_suite(tmp_path, {"base_url": app.origin, "tasks": [task("a")]})
    options = ["--browser", browser, "--headed"] if headed else []
    variables = {"DESKCERT_BROWSER": "outranked" if headed else str(browser)}
    done = deskcert("run", "-s", suite, *options, cwd=tmp_path, env=variables)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert ("--headless" not in (tmp_path / "browser.arguments").read_text()) == headed
