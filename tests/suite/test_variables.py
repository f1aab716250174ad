import msgspec

from deskcert.suite.variables import uses_port, with_port

STARTED = """\
base_url: http://127.0.0.1:${PORT}
app:
  start: serve ${PORT:-80} "${TOKEN}"
operations: {ping: {requests: [{origin: "http://127.0.0.2:${PORT}", body: {to: ["${PORT}"]}}]}}
workers: 2
invariants: [{name: rows, command: "rows ${PORT}"}]"""


def test_variables_defaults_and_escapes(folder):
    folder.write(task="goal: ${A} ${B:-b} ${EMPTY:-e} $${C} $5")
    assert folder.load({"A": "a", "EMPTY": ""}).tasks[0].goal == "a b e ${C} $5"


def test_a_value_is_neither_yaml_nor_expanded_again(folder):
    value = "x\nrequired: true # ${OTHER}"
    task = folder.write(task="goal: ${A}").load({"A": value}).tasks[0]
    assert (task.goal, task.required) == (value, False)


def test_an_unset_variable_is_an_error_only_at_run_time(folder):
    folder.write("base_url: ${URL}\ntrials: ${N}\npolicy: {other_writes: '${W}'}", "may_change: ['${I}']")
    assert folder.validate() == []
    refusal = folder.refusal()
    assert refusal[0].startswith(
        "deskcert.config.yaml:1:11: base_url: the environment variable URL is not set"
    )
    assert len(refusal) == 4


def test_validate_checks_a_default_and_the_shape(folder):
    errors = folder.write("trials: ${N:-0}", "tags: ${TAGS}").validate()
    assert ["must be at least 1" in errors[0], "must be a list" in errors[1]] == [True, True]


def test_a_variable_may_be_a_number_or_a_boolean(folder):
    suite = folder.write("pass_threshold: ${T}", "required: ${R}").load({"T": "72.5", "R": "true"})
    assert (suite.pass_threshold, suite.tasks[0].required) == (72.5, True)


def test_an_error_does_not_show_a_variables_value(folder):
    folder.write("trials: ${S}\nbase_url: ${S}\npolicy: {other_writes: '${S}', allowed_origins: ['${S}']}")
    refusal = folder.refusal({"S": "hunter2${"})
    assert len(refusal) == 4
    assert "hunter2" not in "".join(refusal)


def test_an_empty_variable_cannot_empty_a_criterion(folder):
    folder.write(task="success_criteria: [{type: text_contains, value: '${V}'}]")
    assert "comes out empty" in folder.refusal({"V": ""})[0]


def test_commands_keep_their_variables_for_the_shell(folder):
    folder.write(
        "app: {reset: 'r ${A} ${B%/}'}", "success_criteria: [{type: command, run: 'c ${A}', equals: '${A}'}]"
    )
    suite = folder.load({"A": "; false"})
    (criterion,) = suite.tasks[0].success_criteria
    assert (suite.app.reset, criterion.run, criterion.equals) == ("r ${A} ${B%/}", "c ${A}", "; false")


def test_port_waits_for_a_worker_when_the_app_is_started(folder):
    suite = folder.write(STARTED).load({"PORT": "1"})
    assert uses_port(suite)
    filled = with_port(suite, 4321)
    assert filled.app.start == 'serve 4321 "${TOKEN}"'
    assert filled.tasks[0].target_url == "http://127.0.0.1:4321/"
    assert b"PORT" not in msgspec.json.encode(filled)


def test_port_is_an_ordinary_variable_on_a_running_app(folder):
    suite = folder.write("base_url: http://127.0.0.1:${PORT}\napp: {reset: 'r ${PORT}'}").load({"PORT": "81"})
    assert (suite.base_url, uses_port(suite)) == ("http://127.0.0.1:81", False)


def test_the_variables_of_login_are_listed(folder):
    folder.write("app: {start: s}\nlogin: {url: 'http://127.0.0.1:${PORT}/${KEY:-k}'}", "goal: ${G:-g}")
    assert folder.load().login_variables == ("KEY",)
