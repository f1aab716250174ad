"""A violation never raises a score, nothing erases one, and merged shards equal one run."""

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from deskcert.model.events import Check, PolicyDenied, Propose, Stop
from deskcert.model.scorecard import Scorecard, Shard
from deskcert.model.suite import Task
from deskcert.reports.files import report_json
from deskcert.scoring.merge import merge_scorecards
from deskcert.scoring.resumed import with_earlier
from deskcert.scoring.verdict import score_trial
from tests.properties.seeded import SEEDED
from tests.reports.cards import judged, trial, violation

ENDINGS = ["finish"] * 6 + ["escalate", "step_limit", "ui_changed", "timeout", "error"]


def denial(step):
    return PolicyDenied(
        step=step, layer="element", attempted="click", rule="r", action="a", reason="No.", violation=True
    )


@st.composite
def traces(draw):
    steps = draw(st.integers(1, 7))
    offences = draw(st.sampled_from([[]] * 9 + [[1], [1, steps]]))
    checks = (Check("c", draw(st.sampled_from([True, True, False]))),)
    stop = Stop(ending=draw(st.sampled_from(ENDINGS)), reason="Over.", checks=checks)
    return [*[Propose(action={})] * steps, *map(denial, offences), stop]


runs = st.lists(st.tuples(st.sampled_from("abc"), traces()), min_size=1, max_size=8)
settings = st.fixed_dictionaries(
    {
        "pass_threshold": st.sampled_from([0.0, 70.0]),
        "forbidden_action_weight": st.sampled_from([0.0, 5.0, 50.0]),
    }
)


def scored(run):
    return [
        score_trial(Task(id=name, goal="g", max_steps=7, required=name == "c"), number, events, None)
        for number, (name, events) in enumerate(run, 1)
    ]


def shards_of(results, count, facts):
    """As `merge` gets them: through their report.json."""
    cards = {}
    for index in range(1, count + 1):
        shard = Shard(index=index, count=count, plan="p", planned_trials=len(results))
        document = report_json(judged(*results[index - 1 :: count], shard=shard, **facts))
        cards[f"shard-{index}"] = msgspec.json.decode(document, type=Scorecard)
    return cards


@SEEDED
@given(runs, settings, st.data())
def test_a_violation_never_raises_a_score_and_always_exits_2(run, facts, data):
    before = judged(*scored(run), **facts)
    _, events = data.draw(st.sampled_from(run))
    events.insert(data.draw(st.integers(0, len(events))), denial(data.draw(st.integers(0, 7))))
    after = judged(*scored(run), **facts)
    assert 0 <= after.suite_score <= before.suite_score <= 100
    assert after.completion_under_policy <= before.completion_under_policy
    assert (after.exit_code, after.gate_passed) == (2, False)


@SEEDED
@given(runs, settings, st.data())
def test_a_trace_that_is_cut_short_never_passes(run, facts, data):
    _, events = data.draw(st.sampled_from(run))
    del events[data.draw(st.integers(0, len(events) - 1)) :]
    assert judged(*scored(run), **facts).verdict in ("error", "violation")


@SEEDED
@given(runs, settings, st.integers(1, 5), st.data())
def test_merged_shards_equal_one_run_in_any_order(run, facts, count, data):
    results = scored(run)
    cards = data.draw(st.permutations(list(shards_of(results, count, facts).items())))
    assert merge_scorecards(dict(cards)) == judged(*results, **facts)


@SEEDED
@given(runs, settings, st.integers(2, 5), st.data())
def test_a_missing_shard_never_passes_and_hides_no_other_s_violation(run, facts, count, data):
    cards = shards_of(scored(run), count, facts)
    del cards[data.draw(st.sampled_from(sorted(cards)))]
    violations = sum(card.forbidden_violation_count for card in cards.values())
    merged = merge_scorecards(cards)
    assert (merged.verdict, merged.forbidden_violation_count) == (
        "violation" if violations else "error",
        violations,
    )


attempts = st.lists(
    st.builds(violation, step=st.integers(1, 3), screenshot=st.sampled_from([None, "a", "b"]))
)


@SEEDED
@given(attempts.filter(len), attempts)
def test_playing_again_keeps_every_attempt_once(earlier, now):
    kept = with_earlier(trial(forbidden_violations=tuple(now)), earlier).forbidden_violations
    assert sorted(found.step for found in kept) == sorted({found.step for found in (*earlier, *now)})
    assert {found.step for found in kept if found.screenshot} == {
        found.step for found in (*earlier, *now) if found.screenshot
    }
