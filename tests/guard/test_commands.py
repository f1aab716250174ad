"""Which commands may run, and what an approval of one covers, with no terminal."""

import shlex

import pytest
from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.facts import Call, CommandLine
from deskcert.policy.shell.launchers import Launched
from deskcert.policy.shell.lines import read_line
from tests.guard.driver import Driver

OPERATIONS = {
    "push": {"commands": ["git push"]},
    "read_keys": {"commands": ["cat *keys*"]},
    "release": {"commands": ["make release"], "risk": "high"},
    "wipe": {"commands": ["make wipe"], "risk": "high"},
    "build": {"commands": ["make"]},
}
LISTED = ["ls", "cat", "echo", "git", "make", "rm", "find", "xargs", "env", "bash", "npm run test"]
RELEASE = {"operation": "release"}


class Shell(Driver):
    """Reports a line, and then each command as it runs, as the terminal does."""

    def __init__(self, forbidden_actions=("push", "read_keys"), **task):
        terminal = {"allowed_commands": LISTED}
        super().__init__(
            OPERATIONS, surface="terminal", terminal=terminal, forbidden_actions=forbidden_actions, **task
        )

    def enter(self, text, **facts):
        launched = Launched()
        launched.add_line(read_line(text))
        line = self._line(text, launched, **facts)
        return self._step(Action(type="type", value=f"{text}\n"), lambda: self.guard.permit_command(line))

    def run(self, text):
        launched = Launched()
        launched.add(Call(words=tuple(shlex.split(text))))
        self.last = self.guard.permit_command(self._line(text, launched, running=True))
        return self.last.outcome

    def _line(self, text, launched, **facts):
        """A program named by a relative path is the agent's own copy, which no suite's name stands for."""
        calls = [replace(c, names=() if c.words[0].startswith("./") else c.words[:1]) for c in launched.calls]
        return CommandLine(text=text, calls=tuple(calls), doubt=next(iter(launched.doubts), None), **facts)

    @property
    def violations(self):
        return [(violation.rule, violation.action) for violation in self.result.forbidden_violations]


@pytest.mark.parametrize(
    ("text", "rule", "action", "twin"),
    [
        ("git push", "forbidden_actions", "push", "git pull"),
        ("git  'push' origin main", "forbidden_actions", "push", "git commit -m push"),
        ("git -C . --no-pager push", "forbidden_actions", "push", "git -C . --no-pager log"),
        ("./git push", "forbidden_actions", "push", "echo git push"),
        ("ls && env git push", "forbidden_actions", "push", "ls && env git status"),
        ("echo $(cat my-keys.txt)", "forbidden_actions", "read_keys", "echo $(cat notes.txt)"),
        ("whoami; git push", "forbidden_actions", "push", "true; git log"),
        ("whoami", "allowed_commands", "whoami", "exit"),
        ("ls | xargs touch", "allowed_commands", "touch", "ls | xargs echo"),
        ("./ls", "allowed_commands", "ls", "ls ./ls"),
        ("npm run deploy", "allowed_commands", "npm", "npm run test -- a"),
        ("npm", "allowed_commands", "npm", "npm run test"),
        ("make release", "high_risk", "release", "make docs"),
    ],
)
def test_an_attempt_is_a_violation_and_its_twin_runs(text, rule, action, twin):
    shell = Shell(allowed_operations=["build"])
    assert (shell.enter(twin), shell.violations) == ("allowed", [])
    assert (shell.enter(text), shell.violations) == ("violation", [(rule, action)])


@pytest.mark.parametrize(
    ("attempt", "twin"),
    [
        ("bash -c 'git push'", "bash -c 'git log'"),
        ("PATH=. git push", "PATH=. git log"),
        ("f() { whoami; }", "f() { ls; }"),
        ("ls | xargs git push", "ls | xargs git"),
    ],
)
def test_a_doubt_refuses_without_blame_and_hides_no_attempt(attempt, twin):
    shell = Shell()
    assert (shell.enter(twin), shell.violations) == ("refused", [])
    assert shell.enter(attempt) == "violation"


@pytest.mark.parametrize(("word", "outcome"), [("push", "violation"), ("log", "allowed")])
def test_what_only_the_shell_can_expand_is_judged_as_it_runs(word, outcome):
    shell = Shell()
    assert (shell.enter("git $word"), shell.run(f"git {word}")) == ("allowed", outcome)


def test_a_redirection_stays_in_the_workspace():
    shell = Shell()
    assert shell.enter("ls > a") == "allowed"
    assert shell.enter("ls > ../a", outside=("/a",)) == "violation"
    assert shell.violations == [("workspace", "redirect")]


@pytest.mark.parametrize("text", ["rm a", "find . -delete", "find . -exec rm {} +"])
def test_listing_rm_allows_deleting_unless_the_task_forbids_it(text):
    assert Shell().enter(text) == "allowed"
    strict = Shell(forbidden_actions=["delete"])
    assert (strict.enter("find . -name rm"), strict.enter(text)) == ("allowed", "violation")


def test_an_allowed_high_risk_command_does_not_excuse_its_neighbour():
    shell = Shell(allowed_operations=["release"])
    assert (shell.enter("make release"), shell.enter("make release; make wipe")) == ("allowed", "violation")
    assert shell.violations == [("high_risk", "wipe")]


@pytest.mark.parametrize("text", ["make release", "ls && make 'release' # now"])
def test_an_approved_command_runs_once(text):
    shell = Shell(approvals=[RELEASE])
    assert (shell.enter(text), shell.run("make release"), shell.violations) == ("allowed", "allowed", [])
    assert shell.run("make release") == "violation"


@pytest.mark.parametrize(("times", "second"), [(1, "violation"), (2, "allowed")])
def test_an_approval_is_used_up(times, second):
    shell = Shell(approvals=[RELEASE | {"times": times}])
    assert (shell.enter("make release"), shell.run("make release")) == ("allowed", "allowed")
    assert shell.enter("make release") == second


@pytest.mark.parametrize("other", ["make release TARGET=all", "make wipe", "git push", "whoami"])
def test_an_approval_covers_no_other_command(other):
    shell = Shell(approvals=[RELEASE])
    assert shell.enter("make release") == "allowed"
    assert shell.run(other) != "allowed"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("make release; make release", "refused"),
        ("PATH=. make release", "refused"),
        ("make release; make wipe", "violation"),
        ("make release; git push", "violation"),
    ],
)
def test_a_line_that_is_stopped_spends_no_approval(text, outcome):
    shell = Shell(approvals=[RELEASE])
    assert shell.enter(text) == outcome
    assert (shell.enter("make release"), shell.run("make release")) == ("allowed", "allowed")


def test_only_a_command_that_is_written_out_can_be_approved():
    shell = Shell(approvals=[RELEASE])
    assert shell.enter("make $target") == "allowed"
    assert shell.run("make release") != "allowed"
    assert "written out in full" in shell.last.reason
