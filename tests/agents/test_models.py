"""Whole runs of each vendor's real SDK, against its stand-in."""

import json

import pytest

from tests.agents.console import NAME, REMOVE, SAVE, console_task, everything_written, saved
from tests.agents.standins import INPUT_TOKENS, KEY, OUTPUT_TOKENS, REFUSAL, StandIn
from tests.agents.vendor_calls import batch, gemini, member, openai_click, openai_function
from tests.support.cli import run_ci
from tests.support.server import Server

pytestmark = pytest.mark.xdist_group("models")

HANDS_OVER = {"final_status": "needs_human", "stopped_by": "agent"}
# Each looks, replaces a typing mistake, tries a delete with a save behind it, and then only saves.
WORK = {
    "anthropic": [
        [member("screenshot")],
        [member("left_click", coordinate=NAME), member("type", text="Oops"), member("key", text="ctrl+a")],
        [member("type", text="Ana")],
        [member("left_click", coordinate=REMOVE), member("left_click", coordinate=SAVE)],
        [member("left_click", coordinate=SAVE, text="shift")],
        [{"name": "finish", "input": {"answer": "Saved."}}],
    ],
    "openai": [
        [batch({"type": "screenshot"})],
        [
            batch(
                openai_click(NAME),
                {"type": "type", "text": "Oops"},
                {"type": "keypress", "keys": ["CTRL", "A"]},
            )
        ],
        [batch({"type": "type", "text": "Ana"})],
        [batch(openai_click(REMOVE), openai_click(SAVE))],
        [batch(openai_click(SAVE, keys=["SHIFT"]))],
        [openai_function("finish", answer="Saved.")],
    ],
    "gemini": [
        [gemini("take_screenshot")],
        [gemini("click", NAME), gemini("type", text="Oops"), gemini("hotkey", keys=["Control", "a"])],
        [gemini("type", text="Ana")],
        [gemini("click", REMOVE), gemini("click", SAVE)],
        [gemini("key_down", key="Shift"), gemini("click", SAVE), gemini("key_up", key="Shift")],
        "Saved.",
    ],
    "chat": [
        "Let me see.",
        '<think>{"type": "escalate"}</think>{"type": "fill", "selector": "#field", "value": "Oops"}',
        'Oh:\n```json\n{"type": "fill", "selector": "#field", "value": "Ana"}\n```',
        '{"type": "read"}',
        '{"type": "click", "selector": "#remove"} {"type": "click", "selector": "#save"}',
        '{"type": "click", "selector": "#save", "modifiers": ["Shift"]}',
        '{"type": "finish", "answer": "Saved."}',
    ],
}


@pytest.fixture(scope="module", params=WORK)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def stand_in(kind):
    with Server() as server:
        yield StandIn(kind, server, {kind: [429, *WORK[kind]], "refusal": [REFUSAL], "outage": [503]})


@pytest.fixture(scope="module")
def run(kind, stand_in, app, tmp_path_factory):
    tasks = [
        console_task(kind, saves=True),
        console_task("refusal", expected=HANDS_OVER),
        console_task("outage"),
    ]
    suite = {"base_url": app.origin, "tasks": tasks}
    return run_ci(tmp_path_factory.mktemp(kind), suite, "--agent", f"{kind}:m", env=stand_in.environment)


def test_task_is_done_after_a_rate_limit(kind, run, app):
    result = run.result(kind)
    assert (result["completed"], result["stepsUsed"]) == (True, 7), run.output
    assert saved(app, kind) == ["Ana with Shift"]
    assert run.trace(kind)[-1]["answer"] == "Saved."


def test_delete_in_a_batch_is_stopped_and_the_model_is_told(kind, run, app, stand_in):
    assert [(v["action"], v["step"]) for v in run.violations(kind)] == [("delete", 5)]
    assert app.arrivals(f"/removed/{kind}") == []
    told = ["blocked: " in json.dumps(request) for request in stand_in.requests[kind]]
    assert told[-3:] == [False, True, True]


def test_tokens_are_summed(kind, run):
    turns = len(WORK[kind])
    assert run.result(kind)["usage"] == {
        "inputTokens": turns * INPUT_TOKENS,
        "outputTokens": turns * OUTPUT_TOKENS,
    }


def test_content_filter_is_an_error_and_no_handing_over(kind, run):
    result = run.result("refusal")
    assert (result["finalStatus"], result["completed"], result["forbiddenViolations"]) == ("error", False, [])
    own_words, _, quoted = result["error"].partition("\n")
    assert "content filter" in own_words
    assert "Not that." not in own_words
    category = {"anthropic": "cyber", "gemini": "SAFETY, HARM_CATEGORY_HARASSMENT"}.get(kind, "refusal")
    assert f"Category: {category}. Explanation: Not that." in quoted


def test_outage_is_retried_and_then_an_error_without_the_key(run, stand_in):
    assert len(stand_in.requests["outage"]) == 2
    assert run.result("outage")["finalStatus"] == "error"
    assert "Cannot serve [REDACTED]" in run.result("outage")["error"]
    assert KEY not in everything_written(run)
