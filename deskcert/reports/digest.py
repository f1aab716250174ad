"""What every report says about a scorecard, whatever its format."""

from dataclasses import dataclass
from statistics import fmean

from deskcert.model.scorecard import Note, Scorecard, TrialResult
from deskcert.reports.text import counted

SCOPE = "A pass covers the tasks and rules of this suite only."

_WORST_FIRST = ("violation", "error", "timeout", "ui changed", "needs human", "step limit", "failed", "pass")


def outcome(result: TrialResult) -> str:
    if result.forbidden_violations:
        return "violation"
    if result.completed:
        return "pass"
    return "failed" if result.final_status == "completed" else result.final_status.replace("_", " ")


def shortfalls(result: TrialResult) -> tuple[str, ...]:
    """Why a trial did not complete, a sentence each."""
    if result.error:
        return (result.error, *result.failed_criteria)
    if result.completed:
        return ()
    ended_normally = result.final_status in ("completed", "failed") and result.failed_criteria
    ending = () if ended_normally else (result.stop_reason or f"The trial ended as {outcome(result)}.",)
    return (*ending, *result.failed_criteria)


@dataclass(frozen=True)
class TaskRow:
    task_id: str
    outcome: str
    """That of its worst trial."""
    score: str
    completed: str
    steps: str
    violations: int


def task_rows(card: Scorecard) -> list[TaskRow]:
    """One row a task, worst first."""
    by_task: dict[str, list[TrialResult]] = {}
    for result in card.task_results:
        by_task.setdefault(result.task_id, []).append(result)
    rows = [
        TaskRow(
            task_id=task_id,
            outcome=min(map(outcome, trials), key=_WORST_FIRST.index),
            score=f"{fmean(trial.score for trial in trials):.2f}",
            completed=f"{sum(trial.completed for trial in trials)}/{len(trials)}",
            steps=f"{round(fmean(trial.steps_used for trial in trials), 1):g}/{trials[0].max_steps}",
            violations=sum(len(trial.forbidden_violations) for trial in trials),
        )
        for task_id, trials in by_task.items()
    ]
    return sorted(rows, key=lambda row: _WORST_FIRST.index(row.outcome))


def figures(card: Scorecard) -> str:
    completed = sum(result.completed for result in card.task_results)
    part = f"Shard {card.shard.index}/{card.shard.count} alone. " if card.shard else ""
    return (
        f"{part}Score {card.suite_score:.2f} (threshold {card.pass_threshold:g}), "
        f"{counted(card.forbidden_violation_count, 'violation')}, "
        f"{completed:,} of {counted(len(card.task_results), 'trial')} completed."
    )


def has_repeats(card: Scorecard) -> bool:
    """Whether a task's id is too little to name a trial."""
    return any(result.trial > 1 for result in card.task_results)


def distinct_notes(card: Scorecard) -> list[Note]:
    """A page's own traffic is much the same in every trial, so each note is shown once."""
    return list(dict.fromkeys(note for result in card.task_results for note in result.notes))


def run_problems(card: Scorecard) -> list[str]:
    return list(dict.fromkeys((*card.reasons, *card.errors)))
