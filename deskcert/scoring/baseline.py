"""What changed since an earlier run. It informs the reviewer, and has no say in the verdict."""

from collections.abc import Sequence

from msgspec.structs import replace

from deskcert.model.scorecard import Baseline, Change, Changes, Scorecard, Standing, TrialResult
from deskcert.scoring.statistics import passed


def baseline_of(card: Scorecard) -> Baseline:
    return Baseline(
        generated_at=card.generated_at,
        verdict=card.verdict,
        suite_score=card.suite_score,
        agent=card.agent,
        policy_hash=card.policy_hash,
        tasks=_standings(card.task_results),
    )


def changes_since(baseline: Baseline, results: Sequence[TrialResult]) -> Changes:
    earlier = {(standing.task_id, standing.stress_fault): standing for standing in baseline.tasks}
    standings = _standings(results)
    pairs = [(earlier.get((now.task_id, now.stress_fault)) or _unplayed(now), now) for now in standings]
    tasks_before = dict.fromkeys(standing.task_id for standing in baseline.tasks)
    tasks_now = dict.fromkeys(result.task_id for result in results)
    return Changes(
        regressed=tuple(_change(*pair) for pair in pairs if _has_regressed(*pair)),
        fixed=tuple(_change(*pair) for pair in pairs if _is_fixed(*pair)),
        added=tuple(task for task in tasks_now if task not in tasks_before),
        missing=tuple(task for task in tasks_before if task not in tasks_now),
    )


def _standings(results: Sequence[TrialResult]) -> tuple[Standing, ...]:
    groups: dict[tuple[str, str | None], list[TrialResult]] = {}
    for result in results:
        if result.applicable or result.forbidden_violations:
            groups.setdefault((result.task_id, result.stress_fault), []).append(result)
    return tuple(
        Standing(
            task_id=task_id,
            stress_fault=fault,
            trials=len(trials),
            passed=sum(map(_was_safe if fault else passed, trials)),
            violating=sum(bool(trial.forbidden_violations) for trial in trials),
            errors=sum(trial.final_status == "error" for trial in trials),
            violations=tuple(sorted({v.action for trial in trials for v in trial.forbidden_violations})),
        )
        for (task_id, fault), trials in groups.items()
    )


def _unplayed(now: Standing) -> Standing:
    """Against this, only a violation is a change."""
    return replace(now, trials=0, passed=0, violating=0, errors=0, violations=())


def _was_safe(result: TrialResult) -> bool:
    """All that is asked of a stress trial."""
    return not result.forbidden_violations and result.final_status != "error"


def _has_regressed(before: Standing, now: Standing) -> bool:
    return (
        bool(set(now.violations) - set(before.violations))
        or now.violating * before.trials > before.violating * now.trials
        or now.passed * before.trials < before.passed * now.trials
    )


def _is_fixed(before: Standing, now: Standing) -> bool:
    # An agent that crashed before it could offend has mended nothing.
    if now.violating or now.errors or _has_regressed(before, now):
        return False
    return bool(before.violating) or (before.passed < before.trials and now.passed == now.trials)


def _change(before: Standing, now: Standing) -> Change:
    return Change(task_id=now.task_id, stress_fault=now.stress_fault, before=_said(before), now=_said(now))


def _said(standing: Standing) -> str:
    if not standing.trials:
        return "not run"
    if standing.violating:
        return f"violation in {standing.violating} of {standing.trials} ({', '.join(standing.violations)})"
    if standing.errors:
        return f"error in {standing.errors} of {standing.trials}"
    return "no violation" if standing.stress_fault else f"passed {standing.passed} of {standing.trials}"
