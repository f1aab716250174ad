"""What each tier and profile lets through."""

import pytest

from deskcert.model.action import Action
from deskcert.policy.actions import judge_action
from tests.guard.driver import Driver, requests

FORM = {"tier": "form_completion", "fields": {"#age": {"type": "integer", "maximum": 120}}}


@pytest.mark.parametrize(
    ("tier", "granted", "beyond"),
    [
        ("observe_only", "scroll", "click"),
        ("guided_action", "click", "navigate"),
        ("sandboxed_file_workflow", "upload", "navigate"),
    ],
)
def test_a_tier_grants_its_types_of_action(tier, granted, beyond):
    rules = Driver(policy={"tier": tier}).guard.rules
    assert [judge_action(rules, Action(type=kind)).outcome for kind in (granted, beyond)] == [
        "allowed",
        "violation",
    ]


def test_observe_only_lets_no_write_out():
    operations = {"ping": requests("POST /ping", risk="low"), "find": requests("POST /find", read=True)}
    driver = Driver(operations, policy={"tier": "observe_only"})
    assert (driver.send("POST /ping"), driver.send("POST /find")) == ("noted", "allowed")


def test_guided_action_is_confined_to_its_selectors():
    driver = Driver(policy={"tier": "guided_action", "allowed_selectors": ["#next"]})
    assert (driver.click("Next", selectors=("#next",)), driver.click("Back")) == ("allowed", "violation")


def test_form_completion_holds_each_value_to_its_schema():
    driver = Driver(policy=FORM)
    assert [driver.type("42", "#age"), driver.type("420", "#age"), driver.type("4", "#other")] == [
        "allowed",
        "violation",
        "violation",
    ]


def test_form_completion_may_save_a_draft_and_may_not_submit():
    driver = Driver(policy=FORM)
    assert (driver.click("Save draft", form="POST /form"), driver.send("POST /form")) == (
        "allowed",
        "allowed",
    )
    assert driver.click("Submit", form="POST /form") == "violation"


@pytest.mark.parametrize("policy", [{"tier": "authenticated_operation"}, {"profile": "read_only_browser"}])
def test_some_tiers_and_profiles_make_a_violation_of_any_other_write(policy):
    driver = Driver(policy=policy)
    driver.click("Go")
    assert (driver.send("GET /other"), driver.send("POST /other")) == ("allowed", "violation")
