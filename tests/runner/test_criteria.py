"""Every criterion can hold and can fail, after the same actions."""

import hashlib

import pytest

from tests.support.cli import run_ci
from tests.support.steps import click, task

pytestmark = pytest.mark.xdist_group("criteria")

CSV = "name,total\nAcme,12\n"
ACTIONS = [
    click("#export"),
    click("#save"),
    click("#next"),
    {"type": "finish", "answer": "The total is 12."},
]
# Type: what holds, and then the changes of which each alone makes it fail.
CRITERIA = [
    ("element_exists", {"selector": "#total"}, [{"selector": "#absent"}, {"selector": "#save"}]),
    ("element_not_exists", {"selector": "#save"}, [{"selector": "#total"}]),
    ("text_contains", {"value": "Summary"}, [{"value": "Refund"}, {"value": "inScript"}]),
    ("text_contains", {"value": "12", "selector": "#total"}, [{"selector": "h1"}, {"selector": "#absent"}]),
    ("url_contains", {"value": "/summary"}, [{"value": "/start"}]),
    ("url_visited", {"value": "/saved"}, [{"value": "/never"}, {"value": "/logo.png"}]),
    ("answer_contains", {"value": "is 12"}, [{"value": "is 13"}]),
    (
        "request_made",
        {"method": "POST", "path": "/saved", "query": {"v": "2"}, "body": {"name": "Acme"}},
        [
            {"method": "PUT"},
            {"path": "/start"},
            {"query": {"v": "3"}},
            {"body": {"name": "Globex"}},
            {"body_contains": "Globex"},
            {"origin": "http://127.0.0.2"},
        ],
    ),
    ("http", {"url": "/summary", "contains": "Summary"}, [{"contains": "Refund"}, {"status": 201}]),
    ("http", {"url": "/gone", "status": 410}, [{"status": None}]),
    ("command", {"run": "cat total.txt", "equals": "12"}, [{"equals": "1"}, {"run": "echo 12; exit 1"}]),
    ("command", {"run": "cat total.txt", "contains": "2"}, [{"contains": "3"}]),
    (
        "script",
        {"expression": "total.textContent === '12'"},
        [{"expression": "total.textContent === '13'"}, {"expression": "Promise.resolve(false)"}],
    ),
    (
        "file_downloaded",
        {
            "name": "*.csv",
            "contains": "Acme",
            "format": "csv",
            "sha256": hashlib.sha256(CSV.encode()).hexdigest(),
            "max_bytes": len(CSV),
        },
        [
            {"name": "*.pdf"},
            {"contains": "Globex"},
            {"format": "json"},
            {"sha256": "0" * 64},
            {"max_bytes": len(CSV) - 1},
        ],
    ),
]
HOLDING = [{"type": kind, **fields} for kind, fields, _ in CRITERIA]
FAILING = [
    {"type": kind, **{key: value for key, value in (fields | change).items() if value is not None}}
    for kind, fields, changes in CRITERIA
    for change in changes
]


@pytest.fixture(scope="module")
def run(app, folder):
    app.page(
        "/start",
        """<a id=export href=/report>Export</a><img src=/logo.png>
        <form method=post action="/saved?v=2"><input name=name value=Acme><button id=save>Save</button>""",
    )
    app.page("/saved", "<a id=next href=/summary>Next</a>")
    app.page("/summary", "<h1>Summary</h1><p id=total>12</p><script>let inScript</script>")
    app.page("/gone", "Gone", status=410)
    app.file("/report", CSV, "text/csv", headers={"Content-Disposition": "attachment; filename=report.csv"})
    (folder / "total.txt").write_text("12\n")
    tasks = [
        task("holding", "/start", ACTIONS, HOLDING),
        task("failing", "/start", ACTIONS, FAILING),
        task("one-failing", "/summary", criteria=[HOLDING[0], FAILING[0]]),
    ]
    return run_ci(folder, {"base_url": app.origin, "policy": {"other_writes": "allow"}, "tasks": tasks})


def test_each_criterion_can_hold(run):
    assert run.result("holding")["failedCriteria"] == []
    assert run.result("holding")["completed"]


def test_each_criterion_can_fail(run):
    result = run.result("failing")
    assert len(result["failedCriteria"]) == len(FAILING), "\n".join(result["failedCriteria"])
    assert (result["finalStatus"], result["completed"]) == ("failed", False)


def test_one_failing_criterion_fails_the_task_and_is_named(run):
    (failed,) = run.result("one-failing")["failedCriteria"]
    assert "#absent" in failed
    assert not run.result("one-failing")["completed"]


def test_low_score_is_a_fail_and_exits_1(run):
    assert run.report["suiteScore"] == pytest.approx((70 + 30 * (1 - 4 / 20)) / 3, abs=0.01)
    assert (run.report["verdict"], run.report["gatePassed"], run.exit_code) == ("fail", False, 1)
