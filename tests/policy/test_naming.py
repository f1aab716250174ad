"""A built-in operation's violation takes the suite's name only if the form would match that operation."""

import pytest

from deskcert.model.facts import Element, Input, Request
from deskcert.model.matchers import Operation, RequestMatcher
from deskcert.model.suite import Task
from deskcert.policy.judge_input import judge_input
from deskcert.policy.naming import in_the_suite_s_words
from deskcert.policy.rules import Rules

TASK = Task(id="a", goal="Tidy up.", target_url="http://app.test/", forbidden_actions=("delete_user",))
RULES = Rules(TASK, {"delete_user": Operation(requests=(RequestMatcher(path="/users/*/delete"),))})


@pytest.mark.parametrize(
    ("name", "path", "outcome", "operation"),
    [
        ("Delete", "/users/7/delete", "violation", "delete_user"),
        ("Delete", "/reports/7/delete", "violation", "delete"),
        ("Preview", "/users/7/delete", "allowed", ""),
    ],
)
def test_form_changes_the_name_and_never_the_outcome(name, path, outcome, operation):
    given = Input(
        gesture="click on",
        effect="activate",
        receivers=(Element(role="button", name=name, acts=True),),
        leads_to=Request(method="POST", url=f"http://app.test{path}", headers={}),
    )
    decision = in_the_suite_s_words(RULES, given, judge_input(RULES, given))
    assert (decision.outcome, decision.operation) == (outcome, operation)
