import copy

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deskcert.model.errors import DeskCertError

OPERATIONS = "operations: {delete_user: {elements: [{name: Delete}]}}"


def request(matcher):
    return f"operations: {{a: {{requests: [{matcher}]}}}}"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("pass_treshold: 1", 'pass_treshold: unknown key. Did you mean "pass_threshold"?'),
        ("pass_threshold: 101", "must be at most 100"),
        ("pass_threshold: nan", "must be a number"),
        ("trials: 1.5", "must be a whole number"),
        ("version: 2", "Use one of: 1."),
        ("base_url: localhost:8000", "is not an http(s) URL"),
        ("base_url: htp://qa:pass/word@a.test", '"htp://[REDACTED]@a.test" is not an http(s) URL'),
        ("base_url: qa:password@a.test", '"[REDACTED]@a.test" is not an http(s) URL'),
        ("base_url: http://a.test:port", "is not an http(s) URL"),
        ("operations: {a: {risk: high}}", "has no matcher"),
        ("operations: {a: {elements: []}}", "has no matcher"),
        ("operations: {a: {elements: [{}]}}", "this matcher is empty"),
        ("operations: {a: {elements: [{role: buton}]}}", 'Did you mean "button"?'),
        ("operations: {a: {elements: [{name: ' '}]}}", "must not be blank"),
        ("operations: {a: {elements: [{name: null}]}}", "null is no value"),
        ("operations: {a: {messages: [{contains: ''}]}}", "must not be empty"),
        (request("{}"), "this matcher is empty"),
        (request("{body: {}}"), "this matcher is empty"),
        (request("{method: PSOT}"), 'Did you mean "POST"?'),
        (request("{path: users}"), "Start it with a slash"),
        (request("{path: 'https://a.test/users'}"), "holds a host"),
        (request("{path: '/users?a=1'}"), "holds a query"),
        (request("{path: '/#/users'}"), "holds a #fragment"),
        (request("{path: '/users/{id}/delete'}"), "holds a placeholder"),
        (request("{path: /users\u200b}"), "invisible character"),
        ('app: {reset: "r\\0"}', "NUL character"),
        (request("{origin: a.test}"), "is not an origin"),
        (request("{origin: 'https://a.test/x'}"), "is not an origin"),
        ("policy: {allowed_origins: ['https://a*.test']}", "is not an origin"),
        ("policy: {resource_origins: ['https://a.test:99999']}", "is not an origin"),
        (f"{OPERATIONS}\nforbidden_actions: [delete_usr]", 'Did you mean "delete_user"?'),
        ("invariants: [{name: a}]", "exactly one of: command, http"),
        ("invariants: [{name: a, http: /a}, {name: a, http: /b}]", "is already used at"),
        ("login: {steps: []}", "exactly one of: url, storage_state"),
        ("login: {storage_state: a.json, steps: []}", "steps are not played"),
        ("login: {url: /, steps: [{type: click}]}", "click needs a target"),
        ("workers: 2\napp: {reset: r}", "one shared app"),
        ("workers: 2\napp: {start: s}\ninvariants: [{name: a, http: /a}]", "one shared app"),
        ("tasks_dir: elsewhere", "the suite has no tasks"),
    ],
)
def test_a_mistake_in_the_config(folder, config, message):
    (problem,) = folder.write(config).validate()
    assert problem.startswith("deskcert.config.yaml:")
    assert message in problem
    assert folder.refusal() == [problem]


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (
            "forbidden_actions: [delete_usr]",
            '1:21: forbidden_actions: no operation is named "delete_usr". Did',
        ),
        ("allowed_operations: [edit]", "no operation is named"),
        ("allowed_actions: [clik]", 'is no action type. Did you mean "click"?'),
        ("allowed_actions: [delete_user]", "goes under allowed_operations"),
        ("may_change: [users]", "no invariant is named"),
        ("id: ../up", "not safe as a folder's name"),
        ("id: ..", "not safe as a folder's name"),
        ("id: NUL", "not safe as a folder's name"),
        (f"id: {'é' * 150}", "not safe as a folder's name"),
        ("case_id: u", "exactly one of: id, case_id"),
        ("target_url: file:///etc/hosts", "neither an http(s) URL nor a path"),
        ("tags: smoke", "must be a list"),
        ("goal: ${a b}", "write a variable as"),
        ("success_criteria: []", "must not be empty"),
        ("success_criteria: [{type: request_made}]", "this matcher is empty"),
        ("success_criteria: [{type: request_made, path: a}]", "Start it with a slash"),
        ("success_criteria: [{type: text_contain, value: a}]", 'Did you mean "text_contains"?'),
        ("success_criteria: [{type: text_contains, valeu: a}]", 'Did you mean "value"?'),
        ("success_criteria: [{type: element_exists}]", "selector: this key is required"),
        ("success_criteria: [{type: file_downloaded, sha256: abc}]", "64 hexadecimal digits"),
        ("reference_actions:\n- type: click\n  selector: #save", 'use quotes: "#save"'),
        ("reference_actions:\n- type: click\n  selector: form #save", 'use quotes: "form #save"'),
        ("reference_actions:\n- type: click\n  selector: [name=a]", "must be text, not a list"),
        ("reference_actions: [{type: click}]", "click needs a target"),
        ("reference_actions: [{type: read, timeoutMs: 1, timeout_ms: 2}]", "are the same key"),
        ('"a\\nb": 1', "a\\nb: unknown key"),
    ],
)
def test_a_mistake_in_a_task(folder, task, message):
    (problem,) = folder.write(OPERATIONS, task).validate()
    assert problem.startswith("tasks/t.yaml:")
    assert message in problem
    assert folder.refusal() == [problem]


def test_every_problem_is_reported_at_once_in_order(folder):
    folder.write(f"{OPERATIONS}\ntrials: 0", "max_steps: x\nforbidden_actions: [nothing]")
    folder.add_task("u.yaml", "id: T")
    folder.file("tasks/v.yaml", "a: [")
    folder.file("tasks/w.yaml.txt", "")
    assert [problem.split(": ")[:2] for problem in folder.refusal()] == [
        ["deskcert.config.yaml:2:9", "trials"],
        ["tasks/t.yaml:1:12", "max_steps"],
        ["tasks/t.yaml:2:21", "forbidden_actions"],
        ["tasks/u.yaml:1:5", "id"],
        ["tasks/v.yaml:2:1", "invalid YAML"],
        ["tasks/w.yaml.txt:1:1", "this would not be run"],
    ]


FULL = yaml.safe_load("""
base_url: http://127.0.0.1:${PORT}
workers: 2
app: {start: s, reset: r, ready: /}
login: {url: /, steps: [{type: fill, selector: a, value: b}]}
operations: {a: {elements: [{role: link}], requests: [{path: /a, body: {b: c}}], read: true}}
invariants: [{name: i, http: /i}]
forbidden_actions: [a]
policy: {allowed_origins: ["https://a.test"], other_writes: allow}
tasks_dir: tasks
tasks:
  - {id: x, goal: g, target_url: /, may_change: [i], allowed_actions: [click], policy: {on_violation: stop},
     success_criteria: [{type: http, url: /, status: 200}],
     reference_actions: [{type: wait, until: {type: url_contains, value: v}}, {type: click, x: 1, y: 2}]}
""")
ODD = [None, "", " ", "x", "${X}", "${", "http://[", "//", "\0", -1, 1e300, True, [], [[]], {}, {"type": []}]


def _slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from _slots(value[key])


@settings(
    max_examples=200,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(slot=st.integers(0, len(list(_slots(FULL))) - 1), odd=st.sampled_from(ODD))
def test_any_odd_value_loads_or_is_refused_with_its_place(folder, slot, odd):
    config = copy.deepcopy(FULL)
    parent, key = list(_slots(config))[slot]
    parent[key] = odd
    folder.file("deskcert.config.yaml", yaml.dump(config, Dumper=yaml.CSafeDumper))
    try:
        assert folder.load().tasks
    except DeskCertError as error:
        assert str(error).startswith(("deskcert.config.yaml:", "tasks/t.yaml:"))
