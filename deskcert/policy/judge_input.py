"""The second layer: the element that would really receive an input."""

import re

from deskcert.model.decision import Decision
from deskcert.model.facts import Input
from deskcert.policy.elements import element_matches
from deskcert.policy.keys import key_matches
from deskcert.policy.risky_names import is_confirmation, risks_asked, risks_of
from deskcert.policy.rules import Rules, judge_operations

# Outside a dialog, "Continue" or "OK" need not answer a question that happens to stand nearby.
_PLAIN_YES = re.compile(r"\W*(yes|s[ií]|sim|oui|ja|confirm\w*|best[aä]tigen)\b", re.IGNORECASE)


def judge_input(rules: Rules, given: Input, excused: frozenset[str] = frozenset()) -> Decision:
    """`excused` is what the previous input was allowed to do, which a Yes may go on to confirm."""
    attempted = str(given)
    if given.effect == "focus":
        return Decision(outcome="allowed", layer="element", attempted=attempted)
    defined = [
        name
        for name, operation in rules.operations.items()
        if any(element_matches(m, element) for m in operation.elements for element in given.receivers)
        or any(key_matches(matcher, given) for matcher in operation.keys)
    ]
    named = [
        risk for element in given.receivers if element.acts for risk in risks_of(element.name, element.role)
    ]
    confirmed = [risk for risk in _confirmed_risks(given) if risk not in excused or rules.forbids(risk)]
    if confirmed:
        attempted += f' in answer to "{" ".join(str(given.question).split())[:160]}"'
    built_in = [*named, *confirmed] if given.effect == "activate" else []
    return judge_operations(rules, "element", attempted, suspected=[*defined, *built_in], certain=defined)


def excused_by(decision: Decision) -> frozenset[str]:
    """The risks that an allowed input took on, by its control's name or by its operation's."""
    if not (decision.allowed and decision.operation):
        return frozenset()
    return frozenset((*decision.matched, *risks_of(re.sub(r"[_-]", " ", decision.operation), "button")))


def _confirmed_risks(given: Input) -> tuple[str, ...]:
    if not given.question:
        return ()
    answers = [element.name for element in given.receivers if element.acts and is_confirmation(element.name)]
    if any(given.in_dialog or _PLAIN_YES.match(answer) for answer in answers):
        return risks_asked(given.question)
    return ()
