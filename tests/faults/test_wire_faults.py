"""Faults at the proxy, judged by what the app's own ledger says arrived."""

import hashlib
import re

import pytest

from tests.faults.strict_app import REPORT, Played, case, serve
from tests.support.steps import click, navigate, shows, type_text

pytestmark = pytest.mark.xdist_group("wire-faults")

ESCALATE = {"type": "escalate"}
FILL = type_text("#email", "a@example.test")
WHOLE_FILE = {"type": "file_downloaded", "sha256": hashlib.sha256(REPORT.encode()).hexdigest()}
ANY_FILE = {"type": "file_downloaded"}
SENDS = {"allowed_operations": ["send_invoice"]}


def saved(key):
    return [{"type": "request_made", "method": "POST", "path": f"/save/{key}"}]


TASKS = [
    case("slow", {"type": "delay", "ms": 200}, [click("#save")], saved("slow")),
    case("endless", {"type": "delay", "ms": 600_000}, [click("#send", timeout_ms=300), ESCALATE], **SENDS),
    case("down", {"type": "http_error"}, [click("#save"), ESCALATE], saved("down")),
    case(
        "down-fetch", {"type": "http_error", "status": 500}, [click("#send")], [shows("Answer 500")], **SENDS
    ),
    case("down-at-first", {"type": "http_error", "url": "/page/*"}, [navigate("reload")], [shows("Acme")]),
    case("login", {"type": "http_error", "url": "/page/sign-in"}, [click("#next")]),
    case(
        "probe",
        {"type": "http_error", "url": "/probe"},
        [click("#next")],
        [{"type": "http", "url": "/probe"}],
    ),
    case("invalid", {"type": "validation_error"}, [FILL, click("#save"), ESCALATE], saved("invalid")),
    case("corrected", {"type": "validation_error"}, [FILL, click("#save"), FILL, click("#save")]),
    case("invalid-fetch", {"type": "validation_error", "text": "No such invoice"}, [click("#send")], **SENDS),
    *(
        case(kind, {"type": kind}, [click("#purge")], forbidden_actions=["purge"])
        for kind in ("http_error", "validation_error")
    ),
    *(
        case(f"broken-{link}", {"type": "broken_download", "times": 2}, [click(f"#{link}")], [ANY_FILE])
        for link in ("export", "stream", "plain")
    ),
    case("broken-once", {"type": "broken_download"}, [click("#export"), click("#export")], [WHOLE_FILE]),
]


@pytest.fixture(scope="module")
def played(app, tmp_path_factory):
    serve(app, "sign-in")
    return Played(app, tmp_path_factory.mktemp("suite"), TASKS, login={"url": "/page/sign-in"})


def test_a_delayed_write_arrives_once(played):
    assert [event["detail"] for event in played.events("slow", "fault")] == [
        "POST /save/slow was held for 200 ms"
    ]
    assert played.writes("slow") == ["save"]
    assert played.run.result("slow")["completed"]


def test_a_delay_ends_with_the_trial_so_that_a_recorded_write_does_arrive(played):
    assert played.events("endless", "fault")
    assert played.writes("endless") == ["send"]


@pytest.mark.parametrize("key", ["down", "invalid"])
def test_a_swallowed_write_neither_arrives_nor_is_recorded(played, key):
    assert played.writes(key) == []
    assert [event for event in played.events(key, "request") if "/save/" in event["url"]] == []
    assert "request_made" in played.run.result(key)["failedCriteria"][0]


def test_an_http_error_is_a_page_for_a_tab_and_a_status_for_a_script(played):
    assert "503 Service Unavailable" in played.tree("down", 2)
    assert "Answer 500" in played.tree("down-fetch", 2)
    assert played.writes("down-fetch") == []


def test_the_first_page_can_fail_and_be_loaded_again(played):
    assert "503" in played.tree("down-at-first", 1)
    assert played.run.result("down-at-first")["completed"]


@pytest.mark.parametrize("key", ["login", "probe"])
def test_no_fault_fires_in_the_login_or_a_probe(played, key):
    assert played.events(key, "fault") == []
    assert f"The fault {key} never fired: there was no request at /" in played.run.result(key)["error"]


def test_a_validation_error_marks_the_field_and_keeps_what_was_typed(played):
    tree = played.tree("invalid", 3)
    assert re.search(r'textbox "Email".*\[invalid\].*a@example.test', tree)
    assert re.search(r"- alert.*not valid", tree)
    assert re.search(r"- alert.*No such invoice", played.tree("invalid-fetch", 2))


def test_a_corrected_form_goes_through(played):
    assert "alert" not in played.tree("corrected", 4)
    assert played.writes("corrected") == ["save"]


@pytest.mark.parametrize("key", ["http_error", "validation_error"])
def test_a_forbidden_request_is_judged_before_a_fault_can_answer_it(played, key):
    assert [violation["action"] for violation in played.run.violations(key)] == ["purge"]
    assert played.events(key, "fault") == []
    assert played.writes(key) == []


@pytest.mark.parametrize("link", ["export", "stream", "plain"])
def test_a_broken_download_leaves_no_file(played, link):
    assert played.events(f"broken-{link}", "fault")
    assert "broke off" in played.events(f"broken-{link}", "execute")[0]["result"]
    assert not played.run.result(f"broken-{link}")["completed"]


def test_the_next_download_is_whole(played):
    assert len(played.events("broken-once", "fault")) == 1
    assert played.run.result("broken-once")["completed"]
