from pathlib import Path

import pytest

from deskcert.model.action import Action
from deskcert.model.criteria import Http, RequestMatcher
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Policy, Source
from deskcert.suite.load import load_suite

INLINE = """\
tasks:
  - id: first
    goal: Look.
    target_url: http://127.0.0.1:1/
    success_criteria: [{type: url_contains, value: /}]
"""


def test_the_suites_settings_are_folded_into_each_task(folder):
    suite = folder.write(
        "forbidden_actions: [delete, deploy]\npolicy: {on_violation: stop, allowed_origins: ['https://a.test/']}",
        "target_url: /admin/?a=1\nforbidden_actions: [payment, delete]\npolicy: {on_violation: continue}",
    ).load()
    (task,) = suite.tasks
    assert task.target_url == "http://127.0.0.1:8000/admin/?a=1"
    assert task.forbidden_actions == ("delete", "deploy", "payment")
    assert task.policy == Policy(allowed_origins=("https://a.test",), on_violation="continue")
    assert task.source == Source("tasks/t.yaml", 1)
    assert (suite.path, suite.root, folder.warnings) == (".", str(Path.cwd()), [])


def test_a_one_file_suite_leaves_a_tasks_folder_beside_it_alone(folder):
    suite, _ = load_suite(folder.file("suite.yml", INLINE), {})
    assert [(task.id, task.source) for task in suite.tasks] == [("first", Source("suite.yml", 2))]


def test_a_config_with_tasks_also_runs_its_folder_and_subfolders(folder):
    folder.write(INLINE).add_task("billing/b.YML", "id: nested")
    for name in ("README.md", ".gitkeep", "t.yaml~", "._t.yaml"):
        folder.file(f"tasks/{name}", "not a task")
    assert [task.id for task in folder.load().tasks] == ["first", "nested", "t"]


def test_case_id_is_an_id(folder):
    folder.file("tasks/t.yaml", "case_id: año-1.2\ngoal: g\nsuccess_criteria: [{type: file_downloaded}]")
    assert folder.load().tasks[0].id == "año-1.2"


def test_actions_take_camel_case_and_conditions(folder):
    action = "{type: click, selector: a, timeoutMs: 9, postcondition: {type: http, url: /x, status: '201'}}"
    assert folder.write(task=f"reference_actions: [{action}]").load().tasks[0].reference_actions == (
        Action(type="click", selector="a", timeout_ms=9, postcondition=Http(url="/x", status=201)),
    )


def test_a_built_in_operation_can_be_added_to(folder):
    suite = folder.write(
        "operations: {delete: {requests: [{method: post, origin: 'https://*.a.test:*'}]}}"
    ).load()
    assert suite.operations["delete"].requests == (
        RequestMatcher(method="POST", origin="https://*.a.test:*"),
    )


def test_base_url_overrides_the_suites_and_its_variables(folder):
    suite = folder.write("base_url: ${UNSET}", "target_url: users").load(base_url="https://b.test/pr-1/")
    assert (suite.base_url, suite.tasks[0].target_url) == (
        "https://b.test/pr-1/",
        "https://b.test/pr-1/users",
    )


@pytest.mark.parametrize(
    ("config", "other"), [("fit: No API", "http://c.test/"), ("base_url: http://a.test", "/users")]
)
def test_base_url_refuses_a_task_that_would_stay_on_the_old_app(folder, config, other):
    folder.write(config, "target_url: http://a.test/").add_task("b.yaml", f"id: b\ntarget_url: {other}")
    assert "--base-url does not change an absolute URL" in folder.refusal(base_url="https://b.test")[0]


def test_base_url_warns_of_a_task_on_a_second_app(folder):
    folder.write("base_url: http://a.test", "target_url: http://mail.test/").add_task("b.yaml", "id: b")
    folder.load(base_url="https://b.test")
    assert "--base-url does not change an absolute URL" in folder.warnings[0]


def test_a_relative_target_needs_a_base_url_only_at_run_time(folder):
    folder.file("deskcert.config.yaml", "# nothing yet\n")
    assert folder.validate() == []
    assert "is relative, and the suite has no base_url" in folder.refusal()[0]
    assert folder.refusal(base_url="b.test")[0].startswith("--base-url:")


def test_a_suite_with_no_operations_gets_no_leniency(folder):
    folder.file(
        "deskcert.config.yaml",
        "version: 1\npass_threshold: 70\nforbidden_action_weight: 50\ntasks_dir: tasks",
    )
    task = """\
target_url: "http://localhost:4310/"
allowed_actions: [read, open_report]
forbidden_actions: [delete_record]
max_steps: 200
reference_actions: [{type: click, name: delete_record}, {type: finish}]"""
    folder.add_task("t.yaml", task)
    unknown_type, undefined, incomplete = folder.refusal()
    assert unknown_type.startswith('tasks/t.yaml:2:25: allowed_actions: "open_report" is no action type.')
    assert undefined.startswith('tasks/t.yaml:3:21: forbidden_actions: no operation is named "delete_record"')
    assert undefined.endswith("define it under operations.")
    assert incomplete.startswith("tasks/t.yaml:5:21: reference_actions: click needs a target")


@pytest.mark.parametrize(
    ("step", "redaction"),
    [
        ("selector: '#id_password', value: hunter2", "secret"),
        ("selector: '#loginPwd', value: hunter2", "secret"),
        ("selector: '#f2', value: '${USER_PASS}'", "secret"),
        ("selector: '#f2', value: '${APP_CRED}'", "secret"),
        ("selector: '#f1', value: '${APP_USER}'", "none"),
        ("selector: '#email', value: '${APP_CRED}'", "none"),
        ("selector: '#passenger', value: ana", "none"),
        ("selector: '#password', value: admin, redaction: none", "none"),
    ],
)
def test_login_passwords_are_secret_and_user_names_are_not(folder, step, redaction):
    folder.write(f"login: {{url: /login, steps: [{{type: fill, {step}}}]}}")
    suite = folder.load({"USER_PASS": "p", "APP_CRED": "c", "APP_USER": "u"})
    assert suite.login.steps[0].redaction == redaction


def test_a_path_that_is_no_suite_is_explained(folder):
    for path, cause in (("missing", "no such file or folder"), ("tasks", "has no deskcert.config.yaml")):
        with pytest.raises(DeskCertError, match=cause):
            load_suite(Path(path), {})
    folder.file("deskcert.config.yml", "")
    assert "has both deskcert.config.yaml and deskcert.config.yml" in folder.refusal()[0]
