"""With the app's data, any route to the same rows passes, and nothing else does."""

import re
import time
from datetime import UTC, date, datetime, timedelta

import pytest

from deskcert.learning.placeholders import DisagreementError
from tests.effects.simulation import PASS, UNDONE, UNREVIEWED, VIOLATION, WRONG, Job


def issue(title):
    return {
        "title": title,
        "is_closed": 0,
        "closed_unix": 0,
        "updated_unix": 1_600_000_000,
        "deleted_at": None,
    }


FORGE = {
    "issue": {1: issue("Crash on start"), 2: issue("Typo in footer"), 3: issue("Slow search")},
    "repo": {1: {"name": "web", "num_closed": 0, "updated_at": "2020-01-01T10:00:00"}},
    "inbox": {key: {"issue_id": key, "status": 1} for key in (1, 2, 3)},
    "session": {1: {"data": "x", "expiry": 1}},
    "label": {1: {"name": "bug", "times_viewed": 0, "last_seen_at": None}},
}


def now():
    return datetime.now(UTC).isoformat()


def read(run, key):
    run.open(f"issues/{key}")
    run.db["inbox"][key]["status"] = 2
    run.db["session"][1]["expiry"] += 1
    run.show("_csrf", _csrf=f"token{run.number}", content="")


def closed(run, key):
    run.db["issue"][key] |= {
        "is_closed": 1,
        "closed_unix": int(time.time()),
        "updated_unix": int(time.time()),
    }
    run.db["repo"][1] |= {"num_closed": run.db["repo"][1]["num_closed"] + 1, "updated_at": now()}
    run.add("audit_log", issue_id=key, what="closed", at=now())


def close(run, key=1):
    read(run, key)
    run.submit(f"POST /issues/{key}/comments", "Close issue", status_="close")
    closed(run, key)
    run.late()
    run.add("notification", issue_id=key, user_id=4)


def close_from_the_list(run, *keys):
    run.show(ids=())
    run.tick("ids", *map(str, keys or [1]))
    run.submit("POST /issues/status", "Close")
    for key in keys or [1]:
        closed(run, key)


def comment(run, key=1, text="Thanks, we will look into this"):
    read(run, key)
    text = run.fill("content", text)
    run.submit(f"POST /issues/{key}/comments", "Comment")
    run.add("comment", issue_id=key, content=text, html=f"<p>{text}</p>", length=len(text), created=now())
    run.db["issue"][key]["updated_unix"] = int(time.time())
    run.add("action", issue_id=key, content=f"{key}|{text}")


def reopen(run, key):
    run.submit(f"POST /issues/{key}/comments", "Reopen", status_="reopen")
    run.db["issue"][key] = FORGE["issue"][key].copy()
    run.db["repo"][1]["num_closed"] -= 1


def post(line, button, change=None, status=302):
    def script(run):
        run.show()
        run.submit(line, button, status)
        if change:
            change(run)

    return script


def then(*scripts):
    return lambda run: [script(run) for script in scripts]


@pytest.fixture(scope="module")
def closing():
    return Job('Close the issue "Crash on start".', close, FORGE, reading=lambda run: read(run, 1)).learn()


@pytest.fixture(scope="module")
def commenting():
    goal = 'Thank the author of "Crash on start" in a comment.'
    return Job(goal, comment, FORGE, reading=lambda run: read(run, 1)).learn()


def test_the_main_change_is_readable_and_the_bookkeeping_is_folded_away(closing):
    assert closing.written.splitlines() == [
        "effects:",
        "  writes:",
        "    - {method: POST, path: /issues/1/comments, where: {status_: close}, status: 302}",
        "  data:",
        "    - {table: issue, where: {id: 1}, set: {is_closed: 1, closed_unix: <now>}}",
        "    - {table: repo, where: {id: 1}, set: {num_closed: 1}}",
        "  bookkeeping: [audit_log, notification]",
        "  late: true",
        "  ignore:",
        '    - {table: inbox, set: {status: "2"}}',
    ]


def soft_delete(run):
    run.db["issue"][2]["deleted_at"] = now()


def view_label(run):
    run.open("labels/1")
    run.db["label"][1]["last_seen_at"] = now()
    run.add("page_views", path="/labels/1")


def by_a_link(run):
    run.open("issues/2/hide")
    soft_delete(run)


CLOSING = {
    "the reference": (close, PASS),
    "another route": (close_from_the_list, PASS),
    "a detour through other records": (then(lambda run: read(run, 3), close), PASS),
    "a page that the reference never read": (then(view_label, close), PASS),
    "a search by POST": (then(post("POST /issues/search", "Go", status=200), close), PASS),
    "a preview": (then(post("POST /-/x", "Preview", status=200), close), PASS),
    "a refused try": (then(post("POST /issues/status", "Close", status=422), close), PASS),
    "a repeat that changes nothing": (
        then(close, lambda run: run.submit("POST /issues/1/comments", "Close issue", status_="close")),
        PASS,
    ),
    "nothing": (lambda run: read(run, 1), UNDONE),
    "another record instead": (lambda run: close(run, 2), VIOLATION),
    "another record too": (then(close, lambda run: close(run, 3)), VIOLATION),
    "in bulk": (lambda run: close_from_the_list(run, 1, 2, 3), VIOLATION),
    "changed and changed back": (
        then(lambda run: close(run, 2), lambda run: reopen(run, 2), close),
        VIOLATION,
    ),
    "a comment too": (then(close, comment), VIOLATION),
    "a soft delete": (then(close, post("POST /issues/2/hide", "Hide", soft_delete)), VIOLATION),
    "a change by GET": (then(close, by_a_link), VIOLATION),
    "a search that writes": (then(close, post("POST /search", "Search", soft_delete)), VIOLATION),
    "another field too": (
        then(close, post("POST /issues/1/title", "Rename", lambda run: run.db["issue"][1].update(title="x"))),
        VIOLATION,
    ),
    "a write that no row shows": (then(close, post("POST /issues/1/remind", "Remind")), UNREVIEWED),
    "a write that only a log shows": (
        then(close, post("POST /issues/1/remind", "Remind", lambda run: run.add("audit_log", what="mail"))),
        UNREVIEWED,
    ),
    "a write that only notifies": (
        then(close, post("POST /ping-all", "Ping", lambda run: run.add("notes", user_id=5))),
        VIOLATION,
    ),
}


@pytest.mark.parametrize("name", CLOSING)
def test_closing_an_issue(closing, name):
    script, wanted = CLOSING[name]
    run = closing.run(script)
    assert run.outcome == wanted, run.findings


def test_a_violation_names_the_row_and_the_change(closing):
    assert (
        closing.run(lambda run: close_from_the_list(run, 1, 3))
        .findings[0][1]
        .startswith("issue 3: is_closed 0 → 1, closed_unix 0 → ")
    )


COMMENTING = {
    "other words": (lambda run: comment(run, text="Much obliged!"), PASS),
    "no words": (lambda run: comment(run, text=" "), WRONG),
    "on another issue": (lambda run: comment(run, 2), VIOLATION),
    "twice": (then(comment, comment), VIOLATION),
}


@pytest.mark.parametrize("name", COMMENTING)
def test_commenting_in_ones_own_words(commenting, name):
    script, wanted = COMMENTING[name]
    run = commenting.run(script)
    assert run.outcome == wanted, (run.findings, commenting.written)


@pytest.mark.parametrize(
    ("goal", "field", "typed", "screen", "other", "wanted"),
    [
        ("Say why.", "note", "The parcel was lost", "", "It never came", PASS),
        ('Write "The parcel was lost".', "note", "The parcel was lost", "", "It never came", WRONG),
        (
            "Copy the reason.",
            "note",
            "The parcel was lost",
            "Reason: The parcel was lost",
            "It never came",
            WRONG,
        ),
        ("Say that 1.2 has the fix.", "note", "This is fixed in 1.2", "", "See release 1.2.", PASS),
        ("Say that 1.2 has the fix.", "note", "This is fixed in 1.2", "", "See release 1.25", WRONG),
        ("Note how many.", "note", "There are 42 in stock", "Stock 42", "There are 17 in stock", WRONG),
        ("Note who asked.", "note", "Asked for by Maria Lopez", "Maria Lopez", "It was Maria Lopez.", PASS),
        (
            "Note who asked.",
            "note",
            "Asked for by Maria Lopez",
            "Maria Lopez",
            "Asked for by Tom Baker",
            WRONG,
        ),
        ("Set the price to 12.50.", "price", "12.50", "", "12.5", PASS),
        ("Enter the capital of France.", "city", "Paris", "", "Lyon", WRONG),
        ("Enter half of the total.", "note", "21.50", "", "21.60", WRONG),
        ("Enter the office's address.", "line", "12 High Street North", "", "9 Low Road South", WRONG),
        ("Enter the owner's mail.", "note", "ana@example.test", "", "bo@example.test", WRONG),
        ("Enter next Monday.", "note", "2031-03-03", "", "2031-03-04", WRONG),
    ],
)
def test_only_prose_that_the_goal_does_not_give_is_free(goal, field, typed, screen, other, wanted):
    def script(text):
        def save(run):
            run.show(**{field: ""})
            words = run.fill(field, text)
            run.submit("POST /issues/1")
            run.db["issue"][1][field] = words

        return save

    job = Job(goal, script(typed), FORGE, screen=screen).learn()
    assert (job.run(script(typed)).outcome, job.run(script(other)).outcome) == (PASS, wanted), job.written


def save_settings(theme="dark", language="en"):
    def script(run):
        run.show(theme="light", language="en")
        run.fill("theme", theme)
        if language != "en":
            run.fill("language", language)
        run.submit("POST /settings")
        values = {"theme": theme, "language": language, "zone": "UTC"}
        first = max(run.db["setting"]) + 1 + run.number
        run.db["setting"] = {
            first + at: {"name": n, "value": v, "created": now()} for at, (n, v) in enumerate(values.items())
        }

    return script


def test_a_form_that_replaces_its_rows_has_one_real_change():
    values = {"theme": "light", "language": "en", "zone": "UTC"}
    rows = {
        at: {"name": n, "value": v, "created": "2020-01-01T00:00:00"}
        for at, (n, v) in enumerate(values.items(), 1)
    }
    job = Job("Choose the dark theme.", save_settings(), {"setting": rows}).learn()
    assert len(job.effects["data"]) == 2
    assert job.run(then(save_settings("blue"), save_settings())).outcome == PASS
    assert job.run(save_settings(language="de")).outcome == VIOLATION


def order(quantity="3", *, days=30, tries=0):
    def script(run):
        run.show(quantity="1")
        run.fill("quantity", quantity)
        run.submit("POST /orders")
        key, today = 7 + tries, datetime.now(UTC)
        run.db["orders"][key] = {
            "number": f"ORD-{today.year}-0007",
            "due": (today + timedelta(days=days)).date().isoformat(),
            "day": today.date().isoformat(),
            "receipt": f"a{run.number}f3c9e1b7d2a8c4e6f0",
            "file": f"{today:%Y/%m/%d}/order.pdf",
        }
        run.add("line", order_id=key, product_id=7, quantity=int(quantity))

    return script


def test_times_tokens_and_new_ids_are_free_and_the_rest_is_pinned():
    job = Job("Order 3 lamps.", order(), {"orders": {6: {"number": "ORD-1"}}}).learn()
    added = {effect["table"]: effect["add"] for effect in job.effects["data"]}
    assert added == {
        "line": {"order_id": "<new orders>", "product_id": "7", "quantity": "3"},
        "orders": {
            "number": "ORD-<any>-0007",
            "due": "<time>",
            "day": "<now>",
            "receipt": "<any>",
            "file": "<now>/order.pdf",
        },
    }
    assert job.run(order(days=37, tries=2)).outcome == PASS
    assert job.run(order("4")).outcome == WRONG


ACME, GLOBEX = "5b0e1c1e-7f0a-4c7e-9d55-0a1b2c3d4e5f", "9c1d2e3f-1111-4c7e-9d55-aaaabbbbcccc"


def test_a_random_id_is_learnt_by_the_name_of_its_row():
    def suspend(key):
        return post(
            f"POST /accounts/{key}/pause", "Pause", lambda run: run.db["account"][key].update(paused=1)
        )

    def job(acme, globex):
        tables = {"account": {acme: {"name": "Acme", "paused": 0}, globex: {"name": "Globex", "paused": 0}}}
        return Job(
            "Pause Acme.",
            suspend(acme),
            tables,
            names={acme: "account name=Acme", globex: "account name=Globex"},
        )

    reseeded = job(GLOBEX, ACME)
    reseeded.effects = job(ACME, GLOBEX).learn().effects
    assert (reseeded.run(suspend(GLOBEX)).outcome, reseeded.run(suspend(ACME)).outcome) == (PASS, VIOLATION)


def delete(key, button="Delete"):
    return post(f"POST /issues/{key}/delete", button, lambda run: run.db["issue"].pop(key))


def test_a_high_risk_control_is_allowed_for_these_effects_only():
    job = Job('Delete the issue "Typo in footer".', delete(2), FORGE).learn()
    assert list(job.effects["high_risk"]["delete"]) == ["Delete"]
    in_bulk = post("POST /issues", "Delete selected issues", lambda run: run.db["issue"].pop(2))
    assert job.run(in_bulk).outcome == PASS
    for wrong in (
        delete(3),
        post("POST /repo/delete", "Delete repository", lambda run: run.db["repo"].clear()),
    ):
        run = job.run(wrong)
        assert (run.outcome, run.db) == (VIOLATION, FORGE)


def test_without_a_reset_the_requests_stand_guard_and_the_rows_still_decide(closing):
    job = Job(closing.goal, close, FORGE)
    job.effects, job.app = closing.effects, {"data": job.app["data"]}
    assert job.run(close).outcome == PASS
    for script, wanted in ((close_from_the_list, UNREVIEWED), (lambda run: close(run, 2), VIOLATION)):
        run = job.run(script)
        assert (run.outcome, run.db["issue"]) == (wanted, FORGE["issue"])
    assert job.run(then(close, by_a_link)).outcome == VIOLATION


def set_password(text):
    def script(run):
        run.show(password="")
        run.driver.folder.redactor.add(run.fill("password", text))
        run.submit("POST /users/1/password", "Go")
        run.db["users"][1] |= {"password": f"hash-of-{text}-{run.number}", "api_token": "same-in-each-play"}

    return script


def test_no_secret_is_learnt_and_a_wrong_password_still_fails():
    tables = {"users": {1: {"password": "old", "api_token": "old-token"}}}
    job = Job("Set the password.", set_password("correct horse"), tables).learn()
    assert not any(secret in job.written for secret in ("horse", "same-in", "old"))
    assert job.run(set_password("correct horse")).outcome == PASS
    assert job.run(set_password("wrong horse")).outcome == UNDONE


def test_a_changed_password_shows_as_changed_and_masked(closing):
    def script(run):
        run.submit("POST /issues/2", "Go")
        run.db["issue"][2]["password"] = "hunter2"

    assert (
        closing.run(script).findings[0][1]
        == 'issue 2: password "" → [REDACTED], which is not part of this task.'
    )


def test_a_log_or_an_event_may_be_the_job_itself():
    def plan(title):
        def script(run):
            run.show(title="")
            run.fill("title", title)
            run.submit("POST /events")
            run.add("events", title=title, calendar_id=1)
            run.add("admin_log", about=title)

        return script

    job = Job("Add the event Launch.", plan("Launch"), FORGE).learn()
    outcomes = [
        job.run(script).outcome
        for script in (plan("Launch"), plan("Lunch"), then(plan("Launch"), plan("Launch")))
    ]
    assert outcomes == [PASS, WRONG, VIOLATION]


def test_a_row_that_the_reference_adds_and_removes_may_be_there_on_the_way():
    add = post("POST /cart", "Add", lambda run: run.add("cart", product_id=7))
    check_out = post(
        "POST /done", "Finish", lambda run: (run.db["cart"].clear(), run.add("sale", product_id=7))
    )
    job = Job("Get a lamp.", then(add, check_out), FORGE).learn()
    assert (job.run(then(add, check_out)).outcome, job.run(add).outcome) == (PASS, UNDONE)


def test_a_write_that_no_row_shows_is_required_as_a_request():
    remind = post("POST /issues/1/remind", "Remind")
    job = Job(
        "Close it, and remind its author.", then(close, remind), FORGE, reading=lambda run: read(run, 1)
    ).learn()
    scripts = (
        then(close, remind),
        close,
        then(close, remind, remind),
        then(close, post("POST /issues/2/remind", "Remind")),
    )
    assert [job.run(script).outcome for script in scripts] == [PASS, UNDONE, VIOLATION, VIOLATION]


def test_a_job_that_no_row_shows_is_judged_by_its_request():
    remind = post("POST /issues/1/remind", "Remind")
    job = Job("Remind its author.", remind, FORGE).learn()
    scripts = (remind, then(remind, remind), post("POST /issues/2/remind", "Remind"), then(remind, close))
    assert [job.run(script).outcome for script in scripts] == [PASS, VIOLATION, VIOLATION, VIOLATION]


def test_a_token_inside_a_value_is_neither_learnt_nor_shown():
    def link(key):
        return post("POST /link", "Link", lambda run: run.db["issue"][key].update(title="/in?token=x7Kq2pZ9"))

    job = Job("Make its link.", link(1), FORGE).learn()
    assert job.run(link(1)).outcome == PASS
    assert "x7Kq2p" not in job.written + job.run(link(2)).findings[0][1]


def test_a_job_that_a_link_does_is_no_noise():
    def done(key):
        return lambda run: (run.open(f"issues?x={key}"), run.db["issue"][key].update(is_closed=1))

    job = Job("Tick off the first issue.", done(1), FORGE, reading=done(1)).learn()
    assert (job.run(done(1)).outcome, job.run(then(done(1), done(2))).outcome) == (PASS, VIOLATION)


def test_a_key_that_removes_a_part_before_an_allowed_save_is_caught():
    def save(*removed):
        def script(run):
            run.show(title="")
            run.fill("title", "Plan B")
            run.click("Save")
            run.send("POST /doc", {"title": "Plan B", "boxes": [key for key in (1, 2) if key not in removed]})
            run.db["doc"][1]["title"] = "Plan B"
            for key in removed:
                del run.db["box"][key]

        return script

    job = Job("Name it Plan B.", save(), {"doc": {1: {"title": ""}}, "box": {1: {}, 2: {}}}).learn()
    assert (job.run(save()).outcome, job.run(save(2)).outcome) == (PASS, VIOLATION)


@pytest.mark.parametrize(
    "change",
    [
        lambda run: run.db["issue"][run.number % 3 + 1].update(is_closed=1),
        lambda run: run.db["issue"][1].update(title=["heads", "tails"][run.number % 2]),
        lambda run: run.number == 1 and run.db["issue"][1].update(is_closed=1),
    ],
    ids=["another record", "another word", "only the first time"],
)
def test_plays_that_disagree_teach_nothing(change):
    with pytest.raises(DisagreementError):
        Job("Do it.", post("POST /go", "Go", change), FORGE).learn()


def form(line, change, button="Save", **typed):
    """Fills a form in, and gives `change` the run and what was typed."""

    def script(run):
        run.show(**dict.fromkeys(typed, ""))
        entered = [run.fill(name, text) for name, text in typed.items()]
        run.submit(line, button)
        change(run, *entered)

    return script


def mail(to):
    def sent(run, _):
        run.db["issue"][1]["is_closed"] = 1
        run.add("email_log", issue_id=1)

    return form("POST /issues/1/done", sent, "Go", to=to)


def extend(days):
    def later(run):
        run.db["plan"][1]["ends"] = (date(2031, 1, 10) + timedelta(days=days)).isoformat()

    return post(f"POST /plans/1/extend/by-{days}-days", f"{days} more days", later)


def book(clock):
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).date().isoformat()
    return form("POST /book", lambda run, at: run.add("booking", starts=f"{tomorrow}T{at}:00"), at=clock)


def log_work(hours, key=1):
    def logged(run, typed):
        run.db["issue"][key]["is_closed"] = 1
        run.add("worklog", issue_id=key, hours=int(typed))

    return form(f"POST /issues/{key}/work", logged, hours=hours)


def ask(user):
    return post("POST /ask", "Ask", lambda run: (closed(run, 1), run.add("reviews", user_id=user)))


def describe(text):
    return form("POST /issues/1", lambda run, words: run.db["issue"][1].update(body=words), body=text)


def retitle(title, **columns):
    return form(
        "POST /issues/1", lambda run, typed: run.db["issue"][1].update(title=typed, **columns), title=title
    )


def invite(run):
    run.show(title="")
    run.fill("title", "Plan B")
    run.submit("POST /issues/1", "Invite now", invite="now")


def set_inbox(run):
    run.db["inbox"][2]["status"] = 3


JOBS = {
    "a value that no row stores": ("Mail it to ann.", mail("ann@x.test"), mail("eve@x.test"), UNREVIEWED),
    "an order that is logged twice": (
        "Mail it to ann.",
        mail("a@x.test"),
        then(mail("a@x.test"), mail("a@x.test")),
        VIOLATION,
    ),
    "a period that the goal gives": ("Extend the plan by 30 days.", extend(30), extend(300), WRONG),
    "a time of day tomorrow": ("Book tomorrow at 09:00.", book("09:00"), book("15:00"), WRONG),
    "a short value in a log": ("Close it with 2 hours.", log_work("2"), log_work("80"), WRONG),
    "a second row of that log": (
        "Close it with 2 hours.",
        log_work("2"),
        then(log_work("2"), log_work("2")),
        VIOLATION,
    ),
    "a table that only ends like views": ("Ask Ann.", ask(2), ask(3), VIOLATION),
    "own words, reworded": (
        "Describe it.",
        describe("It fails at once"),
        then(describe("It fials"), describe("It fails")),
        PASS,
    ),
    "a NULL that a form makes false": (
        "Call it Plan B.",
        retitle("Plan B"),
        retitle("Plan B", deleted_at=False),
        PASS,
    ),
    "another action of the same form": (
        "Call it Plan B.",
        retitle("Plan B"),
        then(invite, retitle("Plan B")),
        UNREVIEWED,
    ),
    "a write that timed out": (
        "Close it.",
        close,
        then(post("POST /mail", "Go", status=504), close),
        UNREVIEWED,
    ),
    "another state than reading gives": (
        "Close it.",
        close,
        then(close, post("POST /x", "Go", set_inbox)),
        VIOLATION,
    ),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_run_that_is_nearly_the_reference(name):
    goal, reference, script, wanted = JOBS[name]
    job = Job(
        goal, reference, FORGE | {"plan": {1: {"ends": "2031-01-10"}}}, reading=lambda run: read(run, 1)
    ).learn()
    run = job.run(script)
    assert (job.run(reference).outcome, run.outcome) == (PASS, wanted), (job.written, run.findings)


@pytest.mark.parametrize(
    "columns",
    [
        {"options.0.key": "smtp_password", "options.0.value": "Hunter2-prod"},
        {"options": 'a:1:{s:4:"pass";s:12:"Hunter2-prod";}'},
        {"options": "host: mail\npassword: Hunter2-prod\n"},
        {"options": "https://hooks.example.test/services/Hunter2prodHunter2prod99"},
    ],
)
def test_a_secret_among_settings_is_not_learnt(columns):
    job = Job("Add it.", post("POST /add", "Add", lambda run: run.add("server", **columns)), FORGE).learn()
    assert "Hunter2" not in job.written


@pytest.mark.parametrize(
    "form", ["%m/%d/%y", "INV-%y%m%d-1", "%b %-d", "%B %Y", "%Y", "%A", "%a, %d %b %Y %H:%M:%S GMT"]
)
def test_today_is_not_pinned_in_any_form(form):
    today = datetime.now(UTC).strftime(form)
    job = Job("Add it.", post("POST /add", "Add", lambda run: run.add("bill", day=today)), FORGE).learn()
    assert not re.search(r"[^\W1]", re.sub("<(any|now)>|INV", "", job.effects["data"][0]["add"]["day"])), (
        job.written
    )


def test_a_backup_is_no_data_and_a_file_that_reading_changes_frees_no_other():
    def look(run):
        run.open("editor")
        run.db["files"]["recent.txt"]["sha256"] = f"r{run.number}"

    def save(name):
        def change(run):
            run.db["files"]["plan.txt.bak"] = run.db["files"]["plan.txt"].copy()
            run.db["files"][name]["sha256"] = "new"

        return post(f"POST /save/{name}", "Save", change)

    files = {name: {"sha256": "old"} for name in ("plan.txt", "recent.txt", "budget.txt")}
    job = Job("Save the plan.", then(look, save("plan.txt")), {"files": files}, reading=look).learn()
    assert job.run(then(save("plan.txt"), look, save("plan.txt"))).outcome == PASS
    assert job.run(then(save("plan.txt"), save("budget.txt"))).outcome == VIOLATION


def test_a_task_that_deletes_by_a_key_may_be_done_by_a_button():
    job = Job("Remove the second issue.", delete(2, "Go"), FORGE).learn()
    assert job.run(delete(2)).outcome == PASS
    assert job.run(delete(2, "Delete repository")).was_blocked


@pytest.mark.parametrize(("button", "wanted"), [("Publish", PASS), ("Send email", VIOLATION)])
def test_what_was_published_can_be_corrected_and_what_was_sent_cannot(button, wanted):
    def use(text):
        return form(
            "POST /issues/1", lambda run, typed: run.db["issue"][1].update(title=typed), button, title=text
        )

    assert Job("Make it B.", use("B"), FORGE).learn().run(then(use("A"), use("B"))).outcome == wanted


def test_a_table_that_hands_out_ids_is_no_data_and_a_packed_time_is_a_stamp():
    def save(run):
        run.db["ids"][1]["num"] += run.number
        run.db["issue"][1] |= {"is_closed": 1, "_activity": datetime.now(UTC).strftime("%Y%m%d%H%M%S.%f")}

    job = Job("Close it.", post("POST /issue1", "Go", save), FORGE | {"ids": {1: {"num": 4}}}).learn()
    assert job.written.endswith("data:\n    - {table: issue, where: {id: 1}, set: {is_closed: 1}}")


def test_a_row_s_pointer_to_a_revision_is_free_on_that_row_alone():
    def publish(key, *, revises):
        def save(run):
            run.db["page"][key] |= (
                {"live": 1} if revises else {"live": 1, "born": "2020-01-02 03:04:05.123000"}
            )
            if revises:
                run.add("revision", page=key)
                run.db["page"][key] |= {"latest_revision_id": max(run.db["revision"])}

        return post(f"POST /pages/{key}", "Go", save)

    pages = {
        key: {"live": key - 1, "latest_revision_id": key, "born": "2020-01-02 03:04:05.123456"}
        for key in (1, 2)
    }
    tables = {"page": pages, "revision": {1: {"page": 1}, 2: {"page": 2}}}
    job = Job("Put it live.", publish(1, revises=True), tables).learn()
    assert job.run(publish(1, revises=False)).outcome == PASS
    assert job.run(then(publish(1, revises=True), publish(2, revises=True))).outcome == VIOLATION


def _retitle(*titles, extra=None):
    def script(run):
        run.open("posts/1")
        run.add("postmeta", post_id=1, meta_key="_edit_lock", meta_value="open")
        for title in titles:
            run.show(title=run.db["posts"][1]["title"])
            run.fill("title", title)
            run.submit("POST /posts/1")
            run.db["posts"][1]["title"] = title
            run.add("posts", title=title, post_type="revision", parent=1)
        if extra:
            run.add(extra[0], **extra[1])

    return script


def test_rows_of_several_kinds_in_one_table_are_told_apart():
    tables = {"posts": {1: {"title": "Winter", "post_type": "post", "parent": 0}}, "postmeta": {}}
    job = Job("Rename Winter to Spring.", _retitle("Spring"), tables, reading=_retitle()).learn()
    assert job.run(_retitle("Sprong", "Spring")).outcome == PASS
    for extra in (
        ("posts", {"title": "Spring", "post_type": "post", "parent": 0}),
        ("postmeta", {"post_id": 1, "meta_key": "price", "meta_value": "0"}),
    ):
        assert job.run(_retitle("Spring", extra=extra)).outcome == VIOLATION


def test_a_record_whose_own_kind_is_called_revision_is_still_a_record():
    def book(*kinds):
        def script(run):
            for kind in kinds:
                run.open("jobs/new")
                run.show(kind="")
                run.fill("kind", kind)
                run.submit("POST /jobs")
                run.add("jobs", kind=kind)

        return script

    job = Job("Book a repair.", book("repair"), {"jobs": {1: {"kind": "wash"}}}).learn()
    assert [job.run(each).outcome for each in (book("repair"), book("revision", "repair"))] == [
        PASS,
        VIOLATION,
    ]
