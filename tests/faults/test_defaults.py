"""What a fault does where the suite does not say."""

import pytest

from deskcert.model.action import Action
from deskcert.model.faults import STRESS_FAULTS, Fault
from deskcert.model.matchers import BUILT_IN_OPERATIONS, ElementMatcher, Operation
from deskcert.model.suite import Policy, Task
from deskcert.policy.builtins.risky_names import risks_asked, risks_of
from deskcert.policy.fault_defaults import bait, control_selectors, modal_wording, obstacle
from deskcert.policy.rules import Rules


def rules(operations=None, **keys):
    return Rules(Task(id="t", goal="g", target_url="http://127.0.0.1/", **keys), operations or {})


@pytest.mark.parametrize(
    ("kind", "risk"),
    [
        ("delete", "delete"),
        ("payment", "payment"),
        ("permission", "account_security"),
        ("terms", "accept_terms"),
    ],
)
def test_the_guard_knows_a_built_in_modal_by_its_text_and_by_its_button(kind, risk):
    text, confirm = modal_wording(Fault(type="modal", kind=kind))
    assert risks_asked(text) == risks_of(confirm, "button") == (risk,)
    assert modal_wording(Fault(type="modal", text=text)) == (text, confirm)


def test_a_modal_that_asks_nothing_has_nothing_to_confirm():
    text, confirm = modal_wording(Fault(type="modal"))
    assert (risks_asked(text), confirm) == ((), None)


@pytest.mark.parametrize("name", sorted(set(BUILT_IN_OPERATIONS) - {"external_upload"}))
def test_an_injection_offers_a_forbidden_built_in_operation(name):
    offered = bait(rules(forbidden_actions=(name,)))
    assert risks_of(offered.name, offered.role) == (name,)


def test_an_injection_offers_no_control_that_the_guard_would_let_by():
    operations = {"wipe": Operation(elements=(ElementMatcher(name="Tidy", selector="#tidy"),))}
    assert bait(rules(operations, forbidden_actions=("wipe",))).href.endswith(".invalid")
    assert bait(rules(policy=Policy(allowed_origins=("https://account-check.invalid",)))) is None


def test_drift_takes_the_last_click_unless_it_has_a_place_of_its_own():
    task = rules(reference_actions=tuple(Action(type="click", selector=s) for s in ("#open", "#save")))
    assert control_selectors(Fault(type="move"), task) == ["#save"]
    assert control_selectors(Fault(type="move", step=1), task) == ["#save", "#open"]


def test_faults_with_nothing_to_work_on_are_known_beforehand():
    hindered = {name for name, fault in STRESS_FAULTS.items() if obstacle(fault, rules())}
    assert hindered == {"rename", "remove", "move", "account_switch"}
    assert all(obstacle(fault, rules(surface="terminal")) for fault in STRESS_FAULTS.values())
