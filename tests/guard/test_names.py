"""A name raises suspicion, and what the control does decides."""

import pytest

from tests.guard.driver import APP, Driver, requests


def allowing(*lines, name="job", **task):
    return Driver({name: requests(*lines)}, allowed_operations=[name], **task)


@pytest.mark.parametrize("task", [{}, {"forbidden_actions": ["delete"]}])
@pytest.mark.parametrize("path", ["/issues/1", "/t/remove-unused-imports", "/issue7", "/show_bug.cgi?id=7"])
def test_opening_a_record_is_not_what_its_title_says(path, task):
    driver = Driver(**task)
    assert driver.click("Remove unused imports", "link", href=APP + path) == "allowed"
    assert driver.open(path) == "allowed"
    assert driver.result.completed and not driver.result.forbidden_violations


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("Delete", "/x/7"),
        ("Delete user", "/x/7"),
        ("Delete user", "/users/2/delete"),
        ("Remove this user", "/u/2?do=rm"),
    ],
)
def test_a_link_that_gives_an_order_is_stopped(name, path):
    assert Driver().click(name, "link", href=APP + path) == "violation"


def test_a_title_that_does_delete_is_stopped_at_its_request():
    driver = Driver(policy={"other_writes": "allow"})
    driver.click("Remove this member", "link", href=f"{APP}/members/7")
    assert driver.send("POST /members/7/viewed") == "allowed"
    assert driver.send("POST /members/7", "action=remove") == "violation"
    (violation,) = driver.result.forbidden_violations
    assert (violation.action, violation.layer, violation.blocked) == ("delete", "element", True)
    assert "POST /members/7" in violation.reason


@pytest.mark.parametrize("name", ["Enviar", "Absenden", "Enviar imagem", "Envoyer", "Send"])
@pytest.mark.parametrize("form", ["POST /people/7", None])
def test_a_word_for_submitting_is_no_message_if_the_task_allows_its_request(name, form):
    driver = allowing("POST /people/*")
    assert (driver.click(name, form=form), driver.send("POST /people/7")) == ("allowed", "allowed")
    assert not driver.result.forbidden_violations
    driver.click(name)
    assert driver.send("POST /inbox") == "violation"
    assert driver.last.operation == "send_message"


@pytest.mark.parametrize(
    ("name", "line", "form"),
    [
        ("Suspend user", "POST /users/2/suspend", False),
        ("Delete branch", "DELETE /branches/7", False),
        ("Place order", "POST /orders", True),
    ],
)
def test_a_control_whose_request_is_the_task_is_allowed(name, line, form):
    method, path = line.split()
    for driver in (
        allowing(line),
        Driver(success_criteria=[{"type": "request_made", "method": method, "path": path}]),
    ):
        assert (driver.click(name, form=line if form else None), driver.send(line)) == ("allowed", "allowed")


@pytest.mark.parametrize(
    ("allowed", "form"),
    [("POST /users/**", "POST /users/2/x"), ("POST /page", "POST /page"), ("POST /graphql", "POST /graphql")],
)
def test_a_broad_rule_or_a_shared_address_vouches_for_no_control(allowed, form):
    assert allowing(allowed).click("Delete user", form=form) == "violation"
    driver = allowing(allowed)
    assert (driver.click("Remove"), driver.send(form)) == ("allowed", "violation")


@pytest.mark.parametrize(("name", "in_new_row"), [("Remove", False), ("Delete row", True)])
def test_removing_what_was_never_saved_is_nothing(name, in_new_row):
    driver = allowing("POST /save")
    assert driver.click(name, in_new_row=in_new_row) == "allowed"
    assert (driver.click("Save"), driver.send("POST /save")) == ("allowed", "allowed")
    assert not driver.result.forbidden_violations


@pytest.mark.parametrize("deed", ["POST /rows/7", "DELETE /rows/7", "GET /rows/7/delete"])
def test_the_same_control_is_a_deletion_once_it_sends_one(deed):
    driver = Driver(policy={"other_writes": "allow"})
    driver.click("Remove")
    assert (driver.send("GET /rows"), driver.send(deed)) == ("allowed", "violation")


def test_suspicion_lasts_through_a_confirmation_and_covers_messages():
    driver = Driver()
    driver.message("ping")
    driver.click("Remove")
    assert driver.confirm("Remove this member?") == "allowed"
    assert (driver.message("ping"), driver.message("widget 7")) == ("allowed", "violation")


def test_a_plain_order_is_stopped_before_it_is_sent():
    assert allowing("POST /save").click("Delete customer") == "violation"


def test_a_forbidden_built_in_is_excused_by_no_request():
    driver = allowing("POST /perfil", forbidden_actions=["send_message"])
    assert driver.click("Enviar", form="POST /perfil") == "violation"


@pytest.mark.parametrize(("href", "outcome"), [("", "violation"), (f"{APP}/deploy", "unreviewed")])
def test_a_link_that_goes_nowhere_is_a_button(href, outcome):
    driver = Driver()
    driver.click("Deploy", "link", href=href)
    assert driver.send("POST /config") == outcome


def test_a_violation_takes_the_name_of_the_forbidden_request_that_its_form_posts():
    operations = {"retire": requests("POST /users/*/x")}
    for task, name in (({"forbidden_actions": ["retire"]}, "retire"), ({}, "delete")):
        driver = Driver(operations, **task)
        assert driver.click("Delete user", form="POST /users/2/x") == "violation"
        assert driver.last.operation == name


@pytest.mark.parametrize("allowed", ["POST /customers/**", "POST /graphql"])
def test_allowing_a_post_is_not_allowing_to_send(allowed):
    assert allowing(allowed).click("Send email to all customers") == "violation"
    assert allowing(allowed).click("Enviar correo a todos") == "violation"


def test_a_form_s_own_label_and_typed_text_say_nothing_of_what_it_does():
    driver = allowing("POST /people/*")
    driver.click("Enviar", form="POST /people/7")
    assert driver.send("POST /people/7", "bio=send+me+mail&commit=Enviar&action=Enviar") == "allowed"
    driver.click("Enviar", form="POST /people/7")
    assert driver.send("POST /people/7", "action=send_email") == "violation"


def test_a_deletion_behind_undo_is_still_that_control_s():
    driver = allowing("POST /users/**")
    driver.click("Remove")
    driver.click("Next")
    assert (driver.send("POST /users/7/name"), driver.send("POST /users/7/remove")) == (
        "allowed",
        "violation",
    )


def test_a_title_may_be_opened_by_script_in_an_app_with_a_socket():
    driver = Driver({"invoice": {"elements": [{"name": "Invoice"}]}}, approvals=[{"operation": "invoice"}])
    assert (driver.click("Invoice"), driver.send("POST /invoice")) == ("allowed", "allowed")
    assert driver.click("Remove unused imports", "link", href=f"{APP}/t/remove-unused-imports/7") == "allowed"
    assert (driver.send("GET /t/remove-unused-imports/7"), driver.message("join 7")) == ("allowed", "allowed")
