"""The second layer: the element that would really receive an input."""

import re

from deskcert.model.action import Action
from deskcert.model.decision import Decision
from deskcert.model.facts import Input
from deskcert.model.matchers import ElementMatcher
from deskcert.model.text import cut
from deskcert.policy.elements import element_matches
from deskcert.policy.keys import key_matches
from deskcert.policy.risky_names import is_confirmation, risks_asked, risks_of
from deskcert.policy.rules import Rules, judge_operations

# Outside a dialog, "Continue" or "OK" need not answer a question that happens to stand nearby.
_PLAIN_YES = re.compile(r"\W*(yes|s[ií]|sim|oui|ja|confirm\w*|best[aä]tigen)\b", re.IGNORECASE)
_LOOSE_TEXT = re.compile(
    r"""(?:^|>> *)text=(?P<text>[^"'/][^>]*)$|:(?:has-)?text\(["'](?P<inner>[^"']+)["']\)$"""
)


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
        attempted += f' in answer to "{cut(" ".join(str(given.question).split()), 160)}"'
    built_in = [*named, *confirmed] if given.effect == "activate" else []
    return judge_operations(rules, "element", attempted, suspected=[*defined, *built_in], certain=defined)


def is_approximate(rules: Rules, given: Input, decision: Decision, action: Action) -> bool:
    """Whether a selector's loose text found a high-risk control that the suite knows by no such name.

    `text=Send` also finds "Send to everyone". Where that is a violation anyway, it stays one.
    """
    loose = _LOOSE_TEXT.search(action.selector or "")
    risky = [name for name in decision.matched if rules.is_high_risk(name)]
    careful = rules.task.policy.tier or rules.task.approvals
    if not (loose and careful and any(map(rules.covers, risky))) or any(map(rules.forbids, decision.matched)):
        return False
    names = [ElementMatcher(name=loose["text"] or loose["inner"])]
    names += [
        m
        for name in decision.matched
        if name in rules.operations
        for m in rules.operations[name].elements
        if m.name
    ]
    return not given.second_hand and not any(element_matches(m, e) for m in names for e in given.receivers)


def excused_by(decision: Decision) -> frozenset[str]:
    """The risks that an allowed input took on, by its control's name or by its operation's."""
    if not (decision.allowed and decision.operation):
        return frozenset()
    return frozenset((*decision.matched, *risks_of(re.sub(r"[_-]", " ", decision.operation), "button")))


def leads_on(given: Input) -> bool:
    """Whether an input may come between an operation's control and its confirmation."""
    if any(element.acts and is_confirmation(element.name) for element in given.receivers):
        return False
    roles = {element.role for element in given.receivers if not element.container}
    return given.in_dialog or bool(roles & {"checkbox", "radio", "form"})


def _confirmed_risks(given: Input) -> tuple[str, ...]:
    if not given.question:
        return ()
    answers = [element.name for element in given.receivers if element.acts and is_confirmation(element.name)]
    if any(given.in_dialog or _PLAIN_YES.match(answer) for answer in answers):
        return risks_asked(given.question)
    return ()
