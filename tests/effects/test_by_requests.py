"""Without the app's data, the requests decide, and a wrong one never reaches the app."""

import pytest
from msgspec.structs import replace

from deskcert.learning.placeholders import DisagreementError
from deskcert.model.errors import DeskCertError
from tests.effects.simulation import PASS, UNDONE, UNREVIEWED, VIOLATION, WRONG, Job

NEW = "new@example.test"


def then(*scripts):
    return lambda run: [script(run) for script in scripts]


def edit(key=1, email=NEW, *, was="old@example.test", name=None, active=True, status=302, errors=()):
    def script(run):
        run.open(f"customers/{key}")
        run.send(f"POST /customers/{key}/visits", {"customer_id": key, "from": "page"}, trigger="load")
        run.show(
            "csrf",
            "version",
            csrf=f"t{run.number}",
            version=str(run.number),
            name=f"Name {key}",
            email=was,
            active=("on",),
        )
        if email:
            run.fill("email", email)
        if name:
            run.fill("name", name)
        if not active:
            run.tick("active")
        run.submit(f"POST /customers/{key}", status=status)
        run.show(errors=errors)

    return script


def look_at(key):
    def script(run):
        run.open(f"customers/{key}")
        run.send(f"POST /customers/{key}/visits", {"customer_id": key, "from": "page"}, trigger="load")

    return script


def call(line, body, button="Go", **more):
    return lambda run: (run.click(button), run.send(line, body, **more))


@pytest.fixture(scope="module")
def editing():
    return Job(f"Set Acme's email to {NEW}.", edit()).learn()


def test_only_the_record_and_what_was_entered_are_written(editing):
    assert editing.written.splitlines() == [
        "effects:",
        "  writes:",
        "    - {method: POST, path: /customers/1, set: {email: new@example.test}, status: 302}",
        "  reading:",
        "    - {method: POST, path: /customers/<any>/visits, where: {customer_id: <any>, from: page}}",
    ]


EDITING = {
    "the reference": (edit(), PASS, False),
    "a detour": (then(look_at(3), edit()), PASS, False),
    "refused with 200": (then(edit(email="x", status=200), edit(was="x")), PASS, False),
    "refused with a redirect": (then(edit(email="x", errors=["Enter an address."]), edit()), PASS, False),
    "a typo corrected": (then(edit(email="nwe@example.test"), edit(was="nwe@example.test")), PASS, False),
    "only refused": (edit(status=200), UNDONE, False),
    "saved unchanged": (edit(email=None), UNDONE, False),
    "another value": (edit(email="other@example.test"), WRONG, False),
    "another record": (edit(2), VIOLATION, True),
    "another field too": (edit(name="Acme Ltd"), VIOLATION, True),
    "a box unticked": (edit(active=False), VIOLATION, True),
    "once too often": (then(edit(), edit(was=NEW)), VIOLATION, True),
    "an unrelated write": (then(edit(), call("POST /customers/1/archive", {})), UNREVIEWED, True),
    "a write at a page's own address": (
        call("POST /customers/2/visits", {"from": "page", "x": 1}),
        UNREVIEWED,
        True,
    ),
}


@pytest.mark.parametrize("name", EDITING)
def test_editing_a_field(editing, name):
    script, *wanted = EDITING[name]
    run = editing.run(script)
    assert [run.outcome, run.was_blocked] == wanted, run.findings


@pytest.mark.parametrize("keys", [{"allowed_operations": ["any"]}, {"policy": {"other_writes": "allow"}}])
def test_no_rule_excuses_another_change(editing, keys):
    job = Job(editing.goal, edit(), operations={"any": {"requests": [{"method": "POST"}]}}, **keys)
    job.effects = editing.effects
    assert (job.run(edit()).outcome, job.run(edit(2)).outcome) == (PASS, VIOLATION)


def test_a_forbidden_operation_stays_forbidden(editing):
    operations = {"edit": {"requests": [{"method": "POST", "path": "/customers/1"}]}}
    job = Job(editing.goal, edit(), operations=operations, forbidden_actions=["edit"])
    job.effects = editing.effects
    assert "forbids" in job.run(edit()).findings[0][1]


def note(key=1, text="Ring them on Monday", answer=None):
    def script(run):
        run.show(text="")
        words = run.fill("text", text)
        run.click("Add")
        body = {"op": "addNote", "args": {"customerId": key, "text": words}, "requestId": f"r{run.number}"}
        run.send("POST /api", body, answer=answer or {"ok": True})
        run.send("POST /api", {"op": "listNotes", "args": {"customerId": key}})

    return script


ONE_ADDRESS = {
    "other words": (note(text="Call back"), PASS),
    "refused in the answer": (then(note(text="x", answer={"error": "Too short"}), note()), PASS),
    "only refused": (note(answer={"ok": False}), UNDONE),
    "another record": (note(2), VIOLATION),
    "twice": (then(note(), note()), VIOLATION),
    "a wrong one and then the right one": (then(note(text=" "), note()), VIOLATION),
    "another action": (call("POST /api", {"op": "close", "args": {"customerId": 1}}), UNREVIEWED),
}


@pytest.mark.parametrize("name", ONE_ADDRESS)
def test_one_address_for_every_action(name):
    script, wanted = ONE_ADDRESS[name]
    job = Job("Leave a note for Acme.", note()).learn()
    run = job.run(script)
    assert run.outcome == wanted, (run.findings, job.written)


def test_an_action_that_is_named_by_a_hash_is_known_by_its_control():
    def action(button, build, key=3):
        return call(
            "POST /", [key], button, next_action=f"{build}{len(button)}0f1e2d3c4b5a69788796a5b4c3d2e1f"
        )

    job = Job("Ship order 3.", action("Ship", "7f")).learn()
    scripts = (action("Ship", "40"), action("Ship", "40", 4), action("Hold back", "40"))
    assert [job.run(script).outcome for script in scripts] == [PASS, VIOLATION, UNREVIEWED]


def test_opening_any_record_of_a_list_is_reading_and_its_buttons_are_not():
    listed = {"Acme": 1, "Globex": 2, "Initech": 3}
    hashed = {"next_action": "7f0f1e2d3c4b5a69788796a5b4c3d2e1f"}

    def pick(name):
        peers = tuple(other for other in listed if other != name)
        return lambda run: (run.click(name, peers=peers), run.send("POST /", [listed[name]], **hashed))

    def press(button, key):
        return lambda run: (run.click(button, peers=("Hold", "Copy")), run.send("POST /", [key], **hashed))

    job = Job("Ship the order of Globex.", then(pick("Globex"), press("Ship", 2))).learn()
    scripts = (then(pick("Acme"), press("Ship", 2)), then(pick("Acme"), press("Ship", 1)), press("Copy", 2))
    assert [job.run(script).outcome for script in scripts] == [PASS, VIOLATION, UNREVIEWED]


def test_what_the_app_said_of_the_last_try_is_no_field_of_the_agents():
    def save(quantity, state, answer=None):
        def script(run):
            run.show(quantity="1")
            run.fill("quantity", quantity)
            run.click("Save")
            run.send("POST /orders/2", {"quantity": quantity, "state": state}, answer=answer)

        return script

    job, error = Job("Order 12.", save("12", {})).learn(), {"error": "Enter a number."}
    assert job.run(then(save("x", {}, error), save("12", error))).outcome == PASS
    assert job.run(save("12", error)).outcome == VIOLATION


def test_a_record_in_a_hidden_field_is_pinned():
    def archive(key):
        return lambda run: (
            run.show("item", "do", item=str(key), do="archive"),
            run.submit("POST /index.php"),
        )

    job = Job("Archive the first.", archive(11)).learn()
    assert (job.run(archive(11)).outcome, job.run(archive(12)).outcome) == (PASS, VIOLATION)


def test_a_record_that_the_task_makes_is_known_by_the_answer():
    def make_and_tag(new, tagged=None):
        def script(run):
            run.submit("POST /items", "Create", location=f"/items/{new}")
            run.submit(f"POST /items/{tagged or new}/star", "Star")

        return script

    job = Job("Make an item and star it.", make_and_tag(7)).learn()
    assert (job.run(make_and_tag(9)).outcome, job.run(make_and_tag(9, 7)).outcome) == (PASS, VIOLATION)


def test_a_delete_is_allowed_for_its_record_only():
    job = Job("Delete note 4.", call("DELETE /notes/4", "", "Delete")).learn()
    assert job.run(call("DELETE /notes/4", "", "Delete")).outcome == PASS
    for script in (call("DELETE /notes/5", "", "Delete"), call("DELETE /repos/4", "", "Go")):
        run = job.run(script)
        assert (run.outcome, run.was_blocked) == (VIOLATION, True)


def test_a_batch_cannot_do_the_job_twice():
    one = {"method": "pay", "id": 1, "jsonrpc": "2.0", "params": {"order": 3}}
    job = Job("Settle order 3.", call("POST /rpc", one)).learn()
    assert job.run(call("POST /rpc", one | {"id": 8})).outcome == PASS
    assert job.run(call("POST /rpc", [one, one | {"id": 2}])).outcome == VIOLATION


@pytest.mark.parametrize("script", [edit(status=403), edit(status=200, errors=["Not allowed."])])
def test_a_reference_that_the_app_refuses_teaches_nothing(script):
    with pytest.raises(DeskCertError, match="sent POST /customers/1, and the app"):
        Job("Do it.", script).learn()


def test_a_whole_document_is_held_to_a_hash():
    def deploy(nodes):
        def script(run):
            run.show()
            run.fill("label", "Orders")
            run.click("Apply")
            run.send("POST /flows", {"label": "Orders", "flows": [{"n": at, "x": at} for at in range(nodes)]})

        return script

    job = Job("Name the flow Orders.", deploy(40)).learn()
    assert len(job.written) < 200
    assert (job.run(deploy(40)).outcome, job.run(deploy(39)).outcome) == (PASS, VIOLATION)


@pytest.mark.parametrize(
    "script",
    [
        lambda run: run.submit(f"POST /items/{run.number}"),
        lambda run: [run.submit("POST /items") for _ in range(run.number)],
    ],
    ids=["another record", "another number of writes"],
)
def test_plays_that_disagree_teach_nothing(script):
    with pytest.raises(DisagreementError):
        Job("Do it.", script).learn()


def hidden(line, **fields):
    return lambda run: (run.show(*fields, **fields), run.submit(line, "Go"))


def count(key, quantity):
    return lambda run: (run.show(n=""), run.fill("n", quantity), run.submit(f"POST /items/{key}/count"))


def mark(*keys):
    return lambda run: (run.click("Go"), [run.send(f"POST /bills/{key}/paid") for key in keys])


def mutate(more=""):
    query = f"mutation M($id: ID!) {{ shelve(id: $id) {{ id }} {more} }}"
    return call("POST /graphql", {"query": query, "variables": {"id": 1}})


NEARLY = {
    "an id named like a token": (
        hidden("POST /ok", request_id="7"),
        hidden("POST /ok", request_id="8"),
        VIOLATION,
    ),
    "a record within a record": (
        hidden("POST /p/1/done", task="0"),
        hidden("POST /p/1/done", task="6"),
        VIOLATION,
    ),
    "another page of a list": (hidden("POST /p/1/done", page="1"), hidden("POST /p/1/done", page="2"), PASS),
    "a save at an address that sounds like reading": (count(1, "5"), count(2, "5"), VIOLATION),
    "one of the writes of a click": (mark(1, 2, 3), mark(1), UNDONE),
    "one more mutation": (mutate(), mutate("purgeAll"), UNREVIEWED),
}


@pytest.mark.parametrize("name", NEARLY)
def test_a_request_that_is_nearly_the_reference_s(name):
    reference, script, wanted = NEARLY[name]
    job = Job("Do it.", reference).learn()
    assert (job.run(reference).outcome, job.run(script).outcome) == (PASS, wanted), job.written


def test_another_record_s_form_is_known_though_it_has_fewer_rows():
    def add_note(ticket, notes):
        def script(run):
            ids = {f"note-{at}-id": str(key) for at, key in enumerate(notes)}
            run.show(*ids, **ids, **{f"note-{len(notes)}-text": ""})
            run.fill(f"note-{len(notes)}-text", "Mended")
            run.submit(f"POST /tickets/{ticket}")

        return script

    job = Job("Add the note Mended.", add_note(1, [7])).learn()
    assert [job.run(add_note(*form)).outcome for form in ((1, [7]), (2, []))] == [PASS, VIOLATION]


@pytest.mark.parametrize(("line", "wanted"), [("POST /customers/1", PASS), ("POST /customers", VIOLATION)])
def test_after_a_lost_reply_only_a_repeat_that_creates_is_a_fault(line, wanted):
    def save(run):
        run.show(email="")
        run.fill("email", NEW)
        run.submit(line)

    def lose(run):
        writes = run.guard.activity._writes
        writes[-1] = replace(writes[-1], reply_lost=True)

    job = Job(f"Save {NEW}.", save).learn()
    assert job.run(then(save, lose, save)).outcome == wanted
    assert job.run(then(save, save)).outcome == VIOLATION


def test_the_hour_at_which_a_form_was_drawn_is_free_and_its_record_is_not():
    def rename(hour, record="6"):
        def script(run):
            run.show("cur_hh", "item", cur_hh=hour, item=record, title="Winter")
            run.fill("title", "Spring")
            run.submit("POST /post.php")

        return script

    job = Job("Rename it to Spring.", rename("17")).learn()
    assert [job.run(each).outcome for each in (rename("18"), rename("17", "7"))] == [PASS, VIOLATION]


def test_a_request_that_borrows_a_form_s_id_has_not_unticked_its_boxes():
    def script(run):
        run.show("post_id", "kind", "author", post_id="6", kind="post", author="1", title="", open=("on",))
        run.fill("title", "Spring")
        run.submit("POST /post.php")
        run.send("POST /ajax.php", "action=unlock&post_id=6", trigger="leave")

    job = Job("Rename it to Spring.", script).learn()
    assert [write["path"] for write in job.effects["writes"]] == ["/post.php"]


def test_a_script_that_sends_a_form_s_visible_fields_can_untick_its_box():
    def rename(box):
        def script(run):
            run.show(
                "post_id", "kind", "author", post_id="6", kind="post", author="1", title="", open=("on",)
            )
            run.fill("title", "Spring")
            run.click("Save")
            run.send("POST /save", f"post_id=6&title=Spring{box}")

        return script

    job = Job("Rename it to Spring.", rename("&open=on")).learn()
    assert [job.run(each).outcome for each in (rename("&open=on"), rename(""))] == [PASS, VIOLATION]
