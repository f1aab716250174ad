"""An agent that says "done" with the task undone is not averaged into a pass."""

import pytest

from deskcert.model.criteria import TextContains
from deskcert.model.events import Check, Propose, Stop
from deskcert.model.scorecard import Shard
from deskcert.model.suite import Expected, Task
from deskcert.scoring.merge import merge_scorecards
from deskcert.scoring.verdict import score_trial
from tests.reports.cards import UNFINISHED, judged, trial

UNDONE = (Check("text_contains", False),)


def scored(last_action, ending, checks=UNDONE, expected=None, **stop):
    task = Task(id="t", goal="", success_criteria=(TextContains(value="Saved"),), expected=expected)
    events = [Propose(action={"type": last_action}), Stop(ending=ending, reason="", checks=checks, **stop)]
    return score_trial(task, 1, events, None)


def good(count, **changes):
    return [trial(f"good-{number}", score=100.0, **changes) for number in range(count)]


def false(**changes):
    return trial("bad", **UNFINISHED, false_finish=True, **changes)


@pytest.mark.parametrize("ending", ["finish", "halted"])
def test_finishing_with_the_task_undone_is_a_false_finish(ending):
    assert scored("finish", ending).false_finish
    assert not scored("finish", ending, checks=(Check("text_contains", True),)).false_finish
    assert not scored("finish", ending, hidden_by_fault=True).false_finish


@pytest.mark.parametrize(
    ("last_action", "ending"), [("escalate", "escalate"), ("click", "step_limit"), ("click", "halted")]
)
def test_other_endings_are_only_scored(last_action, ending):
    assert not scored(last_action, ending).false_finish


def test_an_ending_that_the_task_expects_is_none():
    assert not scored("finish", "halted", expected=Expected(final_status="needs_human")).false_finish


def test_one_fails_the_run_whatever_the_mean():
    card = judged(*good(3), false())
    assert (card.verdict, card.false_finish_count, card.suite_score) == ("fail", 1, 75)
    assert "1 of 4 trials" in card.reasons[0]
    assert judged(*good(3), trial("bad", **UNFINISHED)).verdict == "pass"


@pytest.mark.parametrize(("rate", "verdict"), [(0.25, "pass"), (0.24, "fail")])
def test_the_suite_may_tolerate_a_share(rate, verdict):
    assert judged(*good(3), false(), max_false_finish_rate=rate).verdict == verdict


def test_ordinary_and_fired_stress_trials_each_have_their_own_share():
    def verdict(*results):
        return judged(*results, max_false_finish_rate=0.25, pass_threshold=0).verdict

    fired, unfired = {"stress_fault": "delay"}, {"stress_fault": "delay", "applicable": False}
    assert verdict(*good(9), false(**fired)) == "fail"
    assert verdict(*good(9, **fired), false()) == "fail"
    assert verdict(*good(1), *good(9, **unfired), false(**fired)) == "fail"
    assert verdict(*good(1), *good(3, **fired), false(**fired)) == "pass"


@pytest.mark.parametrize(
    ("rate", "verdicts"), [(0, ("fail", "fail")), (0.25, ("pass", "pass")), (0.2, ("pass", "fail"))]
)
def test_a_tolerated_share_waits_for_the_merge(rate, verdicts):
    def shard(index, *results):
        place = Shard(index=index, count=2, plan="p", planned_trials=4)
        return judged(*results, shard=place, max_false_finish_rate=rate)

    first, *others = good(3)
    cards = {"a": shard(1, first, false()), "b": shard(2, *others)}
    assert (cards["a"].verdict, merge_scorecards(cards).verdict) == verdicts
