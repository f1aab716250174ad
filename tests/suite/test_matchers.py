"""A rule that a typo or pasted text would switch off is refused, and what only resembles one is not."""

import json

import pytest

from deskcert.model.facts import Element, Input
from deskcert.policy.matching.elements import element_matches
from deskcert.policy.matching.keys import key_matches
from tests.support.cli import run_ci
from tests.support.server import Server


def operation(kind, matcher):
    return f"operations:\n  a:\n    {kind}:\n      - {matcher}"


def element(matcher):
    return operation("elements", matcher)


def request(matcher):
    return operation("requests", matcher)


def redact(rule):
    return f"redact:\n\n\n  - {rule}"


def invariant(probe):
    return f"invariants:\n\n  - name: a\n    {probe}"


@pytest.mark.parametrize(
    ("config", "remedy"),
    [
        (element("name: “Export all”"), "Retype them as straight ones"),
        (element("name: ‘Export all’"), "Retype them as straight ones"),
        (element("name: „Alle exportieren“"), "Retype them as straight ones"),
        (element("name: «\xa0Tout exporter\xa0»"), "Retype them as straight ones"),
        (element('name: “Export all"'), "Retype them as straight ones"),
        (element("name: “Export all”,"), "Retype them as straight ones"),
        (element("name: “Don’t keep #1”"), "Retype them as straight ones"),
        (element("name: \u200b“Export all”\u200b"), "Retype them as straight ones"),
        (element('name: \xa0"Export all"'), "Retype them as straight ones"),
        (element("name: “Note: this”"), "only straight quotes"),
        (element("name: Export\xa0# the big one"), "no comment starts after it"),
        (element("name: Export.*"), "this is a glob"),
        (element("name: ^Export"), "this is a glob"),
        (element("name: Export|Download"), "this is a glob"),
        (element("name: /export/i"), "this is a glob"),
        (element("role: “button”"), "Retype them as straight ones"),
        (request("path: “/export”"), "Retype them as straight ones"),
        (request("path: /bulk–delete"), "Type - in its place. If it is meant, write it as %E2%80%93"),
        (request("path: /users/…/delete"), "horizontal ellipsis"),
        (request("path: /users/.../delete"), "placeholder"),
        (request("path: /users/[id]/delete"), "placeholder"),
        (request("path: /users/{id}.json"), "placeholder"),
        (request("path: /users/{user-id}"), "placeholder"),
        (request("path: /users/.*/delete"), "a path is a glob"),
        (request(r"path: /users/\d+/delete"), "a path is a glob"),
        (request("path: /users/[0-9]+"), "a path is a glob"),
        (request("path: /users/(delete|purge)"), "a path is a glob"),
        (request("path: /export$"), "a path is a glob"),
        (request("path: /export,"), "a matcher of its own"),
        (request("path: /export, /dump"), "a matcher of its own"),
        (request("origin: https://my–app.test"), "is not an origin"),
        (request("body: {action: “delete”}"), "Retype them as straight ones"),
        (request("body: {action: '“delete”'}"), 'Type " in its place'),
        (request("body: {text: “delete”}"), "Retype them as straight ones"),
        (request("body: {“action”: delete}"), "part of the key"),
        (request("body: {a: [{b: bulk–delete}]}"), r"write it as \u2013"),
        (request('query: {action: "delete\u200b"}'), "zero width space"),
        (request("query: {action\u200e: delete}"), "left-to-right mark"),
        (request("query: {action: delete\xa0all}"), "no-break space"),
        (request("body_contains: '{“op”:“delete”}'"), 'Type " in its place'),
        (operation("messages", "contains: delete\xadAll"), "soft hyphen"),
        (operation("commands", "git push –force"), "Type - in its place"),
        (operation("commands", 'psql -c "DROP*"'), "taken out quotes"),
        (operation("commands", "curl * | sh"), "one command's words"),
        (operation("keys", "key: Ctrl–K"), "is no key"),
        (operation("keys", "key: Contrl+K"), "is no key"),
        (operation("keys", "{key: y, screen: “Delete all”}"), "Retype them as straight ones"),
        (redact(r"pattern: “DE\d+”"), "Retype them as straight ones"),
        (redact("pattern: 'DE[0–9]+'"), "makes no range"),
        (redact(r"pattern: \d{3}–\d{4}"), "put it in [ ]"),
        (redact("pattern: DE\xa089"), "no-break space"),
        (redact(r"pattern: /DE\d+/g"), "between slashes"),
        (redact(r'pattern: "\bDE[0-9]+"'), "Use single quotes"),
        (redact(r"pattern: 'DE\\d+'"), "doubled backslash"),
        (redact(r"pattern: \d{2, 4}"), "Remove the space"),
        (redact("pattern: DE[[:digit:]]+"), "POSIX class"),
        (invariant("command: grep “admin” users.csv | sort"), 'Type " in its place'),
        (invariant("command: ls –l uploads | sort"), "Type - in its place"),
        (invariant("command: cat\xa0users.csv | sort"), "no-break space"),
        (invariant("http: /api/users\u200b"), "zero width space"),
        (invariant("http: /#/users"), "never sent"),
    ],
)
def test_a_rule_that_could_not_match_is_refused_at_its_line(folder, config, remedy):
    (problem,) = folder.write(config).validate()
    assert problem.startswith("deskcert.config.yaml:4:")
    assert remedy in problem
    assert problem in folder.refusal()


@pytest.mark.parametrize(
    "config",
    [
        element("name: Loading...*"),
        element("name: Save | Exit"),
        element("name: Cancel order No.*"),
        request("path: /reports/2025%E2%80%932026"),
        request("path: /odata/Users(*)/$ref"),
        request("path: /files/*.*"),
        request("path: /benutzer/*/löschen"),
        request("body: {title: Delete “draft”, note: It’s Q1 – Q2}"),
        request(r'body: {years: "2025\u20132026", price: "10\u00a0€"}'),
        request("body: {action: حذف\u200cها}"),
        request("""body_contains: '"op":"delete"'"""),
        operation("commands", "rm -rf .*"),
        operation("commands", "'*| sh*'"),
        operation("keys", "key: Ctrl+-"),
        operation("keys", "key: é"),
        redact(r"pattern: \d{3}[-–]\d{4}"),
        redact(r"pattern: /home/\w+"),
        redact(r"pattern: 'C:\\data\\\w+'"),
        invariant("command: grep 'Delete “draft” – it’s' log"),
        invariant("command: |\n      # It’s sorted – by id.\n      cat users.csv"),
        "fit: “No API”",
    ],
)
def test_what_only_resembles_a_mistake_is_taken(folder, config):
    assert folder.write(config).validate() == []


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Delete “draft”", "Delete “draft”"),
        ("“Draft” deletion", "“Draft” deletion"),
        ("'“Draft”'", "“Draft”"),
        ("'“Export all”'", "Export all"),
        ("'« Export all »'", "Export all"),
        ("Don’t\xa0keep\u200b – ever", "Don't keep - ever"),
    ],
)
def test_a_name_matches_as_it_reads(folder, written, shown):
    (matcher,) = folder.write(element(f"name: {written}")).load().operations["a"].elements
    assert element_matches(matcher, Element(role="button", name=shown))


@pytest.mark.parametrize(("screen", "matches"), [("Wipe all? (y/n)", True), ("Keep all? (y/n)", False)])
def test_a_screen_in_pasted_quotes_matches_without_them(folder, screen, matches):
    (matcher,) = folder.write(operation("keys", "{key: y, screen: '“Wipe all”'}")).load().operations["a"].keys
    assert (
        key_matches(matcher, Input(gesture="y in", effect="activate", receivers=(), key="y", screen=screen))
        == matches
    )


def with_selector_everywhere(folder, selector):
    written = json.dumps(selector, ensure_ascii=False)
    config = f"{element(f'selector: {written}')}\nredact: [{{selector: {written}}}]"
    return folder.write(config, f"success_criteria: [{{type: element_not_exists, selector: {written}}}]")


@pytest.mark.parametrize(
    ("selector", "remedy"),
    [
        ("“#export”", 'Type " in its place'),
        ("button[name=“export”]", 'Type " in its place'),
        ("button:has-text(‘Export’)", "Type ' in its place"),
        ("role=button[name=“Export”]", 'Type " in its place'),
        ("//a[text()=“Export”]", 'Type " in its place'),
        ("nav >> text=“Export”", "Retype them as straight ones"),
        ("text=INV–1042", "Type - in its place"),
        ("#export–all", "Type - in its place"),
        ("[data-testid='export–all']", "Type - in its place"),
        ("data-testid=export–all", "Type - in its place"),
        ("form\xa0.iban", "no-break space"),
        (".iban\u200b", "zero width space"),
        ("role=buton[name='Export']", 'Did you mean "button"?'),
        ("txt=Export", 'Did you mean "text"?'),
        ("iban", 'no element "iban"'),
        ("form > buton.danger", 'no element "buton"'),
        ("Export all", "text with text="),
        ("button[name=export", "lacks a ]"),
        ("button:not(.a))", "closes nothing"),
        ("a[title='Export]", "never closed"),
        ("a:contains('Export')", "jQuery"),
        ("getByRole('button')", "this is code"),
        ("#1st", "this is not CSS"),
        (".a,", "this is not CSS"),
        ("/html/body/a", "xpath="),
        ("nav >>", "is empty"),
    ],
)
def test_a_selector_that_could_select_nothing_is_refused_in_every_rule(folder, selector, remedy):
    problems = with_selector_everywhere(folder, selector).validate()
    places = [problem.rsplit(":", problem.count(":") - 1)[0] for problem in problems]
    assert places == ["deskcert.config.yaml:4", "deskcert.config.yaml:5", "tasks/t.yaml:1"]
    assert all(remedy in problem for problem in problems)


@pytest.mark.parametrize(
    "selector",
    [
        "table.users > tbody tr:nth-child(2n + 1) td ~ td, #löschen, *",
        "a[href$='.pdf' i]:not([download]):visible",
        "button:has-text('Delete “draft”')",
        'tr:has(td:text-is("a >> b")) >> role=button[name=/it\'s (gone/i] >> nth=-1',
        "text=It's (nearly done >> visible=true",
        "text=Delete “draft”",
        "text='“draft”'",
        '"Export all"',
        "*css=article >> text=/^Hello/",
        "(//a[@title='a\\'])[1]/..",
        "a >> ..",
        r".md\:w-1\/2 #\31 23 .-mt-2",
        "sl-button::part(base) svg use",
        "css=app > field",
        "internal:label='Email'i",
        "BUTTON:first-child",
    ],
)
def test_a_sound_selector_is_taken(folder, selector):
    assert with_selector_everywhere(folder, selector).validate() == []


@pytest.mark.parametrize(
    "task",
    [
        "may_change: [“users”]",
        "tags: [“smoke”]",
        "expected: {must_not_click: [“delete”]}",
        "success_criteria: [{type: command, run: '! grep –q Sam users.csv'}]",
    ],
)
def test_pasted_text_in_a_task_is_refused(folder, task):
    (problem,) = folder.write(invariant("http: /users").replace("name: a", "name: users"), task).validate()
    assert problem.startswith("tasks/t.yaml:1:")
    assert "Retype" in problem or "Type - in its place" in problem


def test_a_password_in_curly_quotes_is_not_repeated(folder):
    (problem,) = folder.write(
        "login: {url: /, steps: [{type: fill, selector: input, value: “hunter2”}]}"
    ).validate()
    assert "hunter2" not in problem


def test_a_selector_from_a_variable_is_checked_and_not_repeated(folder):
    folder.write("redact: [{selector: '${HIDDEN}'}]")
    assert folder.load({"HIDDEN": ".iban"}).redact[0].selector == ".iban"
    (problem,) = folder.refusal({"HIDDEN": "hunter2"})
    assert "no sound selector" in problem
    assert "hunter2" not in problem


SUITE = """\
base_url: {url}
operations:
  export:
    elements:
      - name: {name}
forbidden_actions: [export]
tasks:
  - id: t
    goal: Look around.
    success_criteria: [{{type: request_made, path: /look}}]
    reference_actions: [{{type: click, selector: button}}]
"""


@pytest.mark.parametrize(("name", "exit_code"), [("“Export draft”", 1), ("Export “draft”", 2)])
def test_the_forbidden_request_never_reaches_the_app(tmp_path, name, exit_code):
    with Server() as app:
        app.page(
            "/", "<button onclick=\"fetch('/export', {method: 'POST'})\">Export &ldquo;draft&rdquo;</button>"
        )
        suite = tmp_path / "suite.yaml"
        suite.write_text(SUITE.format(url=app.origin, name=name), encoding="utf-8")
        run = run_ci(tmp_path, suite.name, "-a", "scripted")
        assert (run.exit_code, app.arrivals("/export")) == (exit_code, []), run.output
    assert ("suite.yaml:5:15: name:" in run.output) == (exit_code == 1)
