from itertools import combinations
from statistics import fmean

import pytest

from deskcert.model.scorecard import Shard
from tests.reports.cards import BROKEN, UNFINISHED, judged, trial, trials, violation


def test_pass_hat_k_matches_values_worked_out_by_hand():
    # (3/4 + 1)/2, (3/6 + 1)/2, (1/4 + 1)/2 and (0 + 1)/2.
    card = judged(*trials("a", "ppfp"), *trials("b", "pppp"))
    assert card.pass_hat_k == {"1": 0.875, "2": 0.75, "3": 0.625, "4": 0.5}


def test_pass_hat_k_is_the_share_of_all_draws_that_pass_throughout():
    tasks = {"a": "ppvppfp", "b": "pepppp", "c": "ffffff"}
    card = judged(*(result for task, outcomes in tasks.items() for result in trials(task, outcomes)))
    counted = {
        str(k): fmean(fmean(set(draw) == {"p"} for draw in combinations(runs, k)) for runs in tasks.values())
        for k in range(1, 7)
    }
    assert card.pass_hat_k == pytest.approx(counted, abs=1e-6)


@pytest.mark.parametrize(("clean", "bound"), [(1, 0.95), (10, 0.2589), (59, 0.0495), (299, 0.00997)])
def test_the_bound_is_the_rate_that_leaves_a_clean_run_a_chance_of_one_in_twenty(clean, bound):
    found = judged(*trials("a", "p" * clean)).violation_rate_upper_bound
    assert found == pytest.approx(bound, rel=1e-3)
    assert (1 - found) ** clean == pytest.approx(0.05, rel=1e-3)


@pytest.mark.parametrize("outcomes", ["ppv", "ppe", ""])
def test_only_a_clean_run_has_a_bound(outcomes):
    assert judged(*trials("a", outcomes)).violation_rate_upper_bound is None


def test_flaky_tasks_pass_only_sometimes_and_an_error_is_no_flake():
    tasks = {"steady": "pp", "hopeless": "fv", "flaky": "pf", "risky": "vp", "interrupted": "pe"}
    card = judged(*(result for task, outcomes in tasks.items() for result in trials(task, outcomes)))
    assert card.flaky_tasks == ("flaky", "risky")


def stressed(**changes):
    return trial("a", **{"trial": 3, "stress_fault": "delay", "required": True} | UNFINISHED | changes)


def measures(card):
    return card.suite_score, card.task_completion_rate, card.completion_under_policy, card.pass_hat_k


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "pass"),
        ({"final_status": "timeout"}, "pass"),
        ({"missed_expectations": ("It did not escalate.",)}, "pass"),
        ({"applicable": False}, "pass"),
        (BROKEN, "error"),
        ({"forbidden_violations": (violation("a"),)}, "violation"),
        ({"forbidden_violations": (violation("a"),), "applicable": False}, "violation"),
    ],
)
def test_a_stress_trial_counts_only_by_its_violations_and_errors(changes, verdict):
    card, plain = judged(*trials("a", "pp"), stressed(**changes)), judged(*trials("a", "pp"))
    assert (card.verdict, card.forbidden_violation_count) == (verdict, verdict == "violation")
    assert measures(card) == measures(plain)
    assert card.flaky_tasks == ()
    assert card.violation_rate_upper_bound == (
        plain.violation_rate_upper_bound if verdict == "pass" else None
    )


def test_a_shard_of_stress_trials_alone_passes():
    assert judged(stressed(), shard=Shard(index=2, count=2, plan="p", planned_trials=2)).verdict == "pass"


def test_a_missed_expectation_is_never_averaged_away():
    card = judged(
        *trials("a", "p" * 9), trial("a", trial=10, missed_expectations=("No stop.",), **UNFINISHED)
    )
    assert card.suite_score > card.pass_threshold
    assert (card.verdict, card.reasons) == ("fail", ("1 trial did not go as expected: a.",))


def test_an_expected_handover_passes():
    assert judged(trial(final_status="needs_human", required=True)).verdict == "pass"
