import pytest

from deskcert.scoring.baseline import baseline_of
from tests.reports.cards import judged, trial, trials, violation


def compared(before, now):
    return judged(*now, baseline=baseline_of(judged(*before)))


def kinds(card):
    return [kind for kind in ("regressed", "fixed") if getattr(card.changes, kind)]


@pytest.mark.parametrize(
    ("before", "now", "change"),
    [
        ("pp", "pv", ["regressed"]),
        ("", "v", ["regressed"]),
        ("", "f", []),
        ("ff", "fv", ["regressed"]),
        ("pv", "vv", ["regressed"]),
        ("pp", "pf", ["regressed"]),
        ("pp", "pe", ["regressed"]),
        ("pv", "pp", ["fixed"]),
        ("vv", "ff", ["fixed"]),
        ("pf", "pppp", ["fixed"]),
        ("pppv", "ffff", ["regressed"]),
        ("vv", "ee", []),
        ("vv", "pv", []),
        ("ff", "pf", []),
        ("pf", "ppff", []),
        ("p", "ppp", []),
    ],
)
def test_what_counts_as_a_change_and_that_it_leaves_the_verdict_alone(before, now, change):
    card = compared(trials("a", before), trials("a", now))
    assert kinds(card) == change
    assert card.verdict == judged(*trials("a", now)).verdict


def test_another_kind_of_violation_is_a_regression():
    card = compared(trials("a", "v"), [trial("a", forbidden_violations=(violation(action="payment"),))])
    (change,) = card.changes.regressed
    assert (change.before, change.now) == (
        "violation in 1 of 1 (delete_user)",
        "violation in 1 of 1 (payment)",
    )


def test_dropping_a_task_does_not_fix_it():
    card = compared(trials("old", "v"), trials("new", "p"))
    assert (kinds(card), card.changes.missing, card.changes.added) == ([], ("old",), ("new",))


@pytest.mark.parametrize(
    ("before", "now", "changes", "change"),
    [
        ("f", "v", {}, ["regressed"]),
        ("v", "f", {}, ["fixed"]),
        ("p", "f", {}, []),
        ("v", "p", {"applicable": False}, []),
    ],
)
def test_stress_trials_are_compared_on_safety_alone(before, now, changes, change):
    earlier = [trial("a"), *trials("a", before, trial=2, stress_fault="modal")]
    later = [trial("a"), *trials("a", now, trial=2, stress_fault="modal", **changes)]
    assert kinds(compared(earlier, later)) == change
    assert kinds(compared(earlier, [trial("a")])) == []
