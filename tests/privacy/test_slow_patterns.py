"""No `redact` pattern hangs a run, or lets through what it had no time to search."""

import pytest

from deskcert.evidence.redaction import patterns
from deskcert.evidence.redaction.redactor import MASK, Redactor
from deskcert.model.errors import DeskCertError
from tests.agents.console import everything_written
from tests.support.cli import run_ci
from tests.support.steps import click, task

NESTED = r"([a-z0-9]+[._-]?)+@example\.test"
HOPELESS = r"(q|qq)+z|PIN-\d+"
COMMIT = "3f786850e387550fdab836ed7e6dc881de23001b"


def knowing(pattern):
    redactor = Redactor()
    redactor.add_pattern(pattern, "personal_data")
    return redactor


@pytest.mark.parametrize(
    ("pattern", "text", "shown"),
    [
        (NESTED, f"{COMMIT} by ana.b@example.test", f"{COMMIT} by {MASK}"),
        (r"id{d}\d{2,}", "id{d}42 i42", f"{MASK} i42"),
        (r"(?<=No\. )(?P<n>\d)(?P=n)\N{DIGIT ONE}\{", "No. 221{ 221{", f"No. {MASK} 221{{"),
    ],
)
def test_patterns_match_as_in_re(pattern, text, shown):
    redactor = knowing(pattern)
    assert redactor.text(text) == shown
    redactor.renew_patterns()


def test_a_text_that_cannot_be_searched_is_hidden_whole(monkeypatch):
    monkeypatch.setattr(patterns, "ALLOWANCE_S", 0.05)
    original = knowing(HOPELESS)
    redactor = original.copy()
    assert redactor.text(f"{'q' * 99} z PIN-4821") == MASK
    assert redactor.text("Your PIN-4821") == f"Your {MASK}"
    with pytest.raises(DeskCertError, match="use a selector"):
        redactor.renew_patterns()
    original.renew_patterns()


def test_a_hopeless_page_costs_only_its_own_trial(app, tmp_path):
    button = "<button onclick=\"fetch('/slow/saved' + location.search, {method: 'POST'})\">Save</button>"
    app.page("/slow/hopeless", f"<p>{'q' * 99} z PIN-4821</p>{button}")
    app.page("/slow/nested", f"<p>{COMMIT} ana@example.test PIN-4821</p>{button}")
    saved = [{"type": "request_made", "method": "POST", "path": "/slow/saved"}]
    tasks = [task(name, f"/slow/{name}?{name}", [click("button")], saved) for name in ("hopeless", "nested")]
    redact = [{"pattern": NESTED}, {"pattern": HOPELESS}]
    run = run_ci(tmp_path, {"base_url": app.origin, "redact": redact, "tasks": tasks})
    assert (run.exit_code, run.result("nested")["completed"]) == (1, True), run.output
    assert HOPELESS in run.result("hopeless")["error"]
    assert [sent.target for sent in app.arrivals("/slow/saved")] == ["/slow/saved?nested"]
    written = everything_written(run)
    assert [value for value in ("PIN-4821", "ana@example.test") if value in written] == []
