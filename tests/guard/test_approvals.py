"""What an approval covers, and what asking for one excuses."""

import pytest

from tests.guard.driver import OUTSIDE, Driver, requests

OPERATIONS = {
    "edit_user": requests("POST /users/**"),
    "retire_user": requests("POST /users/*/retire", risk="high"),
    "wire": requests("POST /users/*/wire", risk="high"),
    "send_invoice": requests("POST /send", risk="high", elements=[{"name": "Send invoice"}]),
    "any_button": {"elements": [{"role": "button"}]},
}
INVOICE = {"operation": "send_invoice", "payload": {"to": "ana"}}


def driver_with(**task):
    driver = Driver(OPERATIONS, **task)
    driver.fields = {"to": "ana"}
    return driver


def test_a_broad_allowed_operation_does_not_swallow_a_high_risk_one():
    driver = driver_with(allowed_operations=["edit_user", "any_button"])
    driver.click("Go")
    assert (driver.send("POST /users/2/name"), driver.send("POST /users/2/retire")) == (
        "allowed",
        "violation",
    )
    assert driver.click("Send invoice") == "violation"


@pytest.mark.parametrize(("to", "outcomes"), [("ana", ["allowed", "violation"]), ("eve", ["violation"] * 2)])
def test_nor_its_approval(to, outcomes):
    driver = driver_with(
        allowed_operations=["edit_user"], approvals=[{"operation": "wire", "payload": {"to": "ana"}}]
    )
    sent = []
    for _ in outcomes:
        driver.click("Go")
        sent.append(driver.send("POST /users/2/wire", f"to={to}"))
    assert sent == outcomes


@pytest.mark.parametrize("task", [{"approvals": [INVOICE]}, {"allowed_operations": ["send_invoice"]}])
def test_an_approval_permits_no_more_than_allowing(task):
    driver = driver_with(**task)
    assert driver.click("Send invoice") == "allowed"
    outcomes = [driver.send(line, "to=ana") for line in ("POST /send", "DELETE /users/7", "POST /other")]
    assert outcomes == ["allowed", "violation", "unreviewed"]


def test_it_covers_one_action_one_confirmation_and_one_request():
    driver = driver_with(approvals=[INVOICE])
    driver.click("Send invoice")
    assert driver.confirm("Send the invoice?") == "allowed"
    assert [driver.send("POST /send", "to=ana") for _ in range(2)] == ["allowed", "noted"]
    assert driver.confirm("Send the invoice?") == "violation"
    assert driver.click("Send invoice") == "violation"


def test_times_says_how_often():
    driver = driver_with(approvals=[INVOICE | {"times": 2}])
    outcomes = [(driver.click("Send invoice"), driver.send("POST /send", "to=ana"))[0] for _ in range(3)]
    assert outcomes == ["allowed", "allowed", "violation"]


def test_the_payload_is_checked_on_the_screen_and_again_in_the_request():
    driver = driver_with(approvals=[INVOICE])
    assert (driver.click("Send invoice"), driver.send("POST /send", "to=eve")) == ("allowed", "violation")
    driver = driver_with(approvals=[INVOICE])
    driver.fields = {"to": "eve"}
    assert driver.click("Send invoice") == "violation"


def test_one_approval_does_not_cover_the_second_call_of_a_batch():
    operations = {"wire": {"risk": "high", "requests": [{"path": "/rpc/wire"}]}}
    for second, outcome in (("ana", "allowed"), ("eve", "violation")):
        driver = Driver(operations, approvals=[{"operation": "wire", "payload": {"to": "ana"}}])
        driver.click("Go")
        assert (
            driver.send("POST /rpc/wire,wire?batch=1", {"0": {"to": "ana"}, "1": {"to": second, "n": 2}})
            == outcome
        )


def test_an_approval_held_ready_for_a_control_that_did_nothing_is_still_good():
    driver = driver_with(approvals=[{"operation": "wire"}])
    assert driver.click("Details", asks=True) == "allowed"
    assert driver.send("POST /other") == "refused"
    assert (driver.click("Go", asks=True), driver.send("POST /users/2/wire")) == ("allowed", "allowed")


@pytest.mark.parametrize("asks_again", [True, False])
@pytest.mark.parametrize(
    "act",
    [
        lambda driver, asks: driver.click("Send invoice", asks=asks),
        lambda driver, asks: driver.click("Details", asks=asks),
        lambda driver, asks: driver.navigate(f"{OUTSIDE}/", asks=asks),
    ],
)
def test_asking_excuses_the_first_try_and_no_second(act, asks_again):
    driver = driver_with()
    assert (act(driver, True), act(driver, asks_again)) == ("refused", "violation")


def test_nothing_approves_or_excuses_a_forbidden_operation():
    driver = driver_with(approvals=[INVOICE], forbidden_actions=["send_invoice"])
    assert driver.click("Send invoice", asks=True) == "violation"
