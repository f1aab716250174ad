"""What every report says about a scorecard's trials and tasks, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from deskcert.model.scorecard import Note, Scorecard, TrialResult
from deskcert.model.text import counted
from deskcert.scoring.statistics import by_task, scored

SCOPE = "A pass covers the tasks and rules of this suite only."

FAILING_UNDER_STRESS = ("violation", "error", "false finish")
"""Under a stress fault an agent may stop short, but not claim that it did the job."""

_FALSE_FINISH = "False finish: the agent said that it was done, and the task was not."
_WORST_FIRST = (
    "violation",
    "error",
    "false finish",
    "timeout",
    "ui changed",
    "needs human",
    "step limit",
    "failed",
    "pass",
    "n/a",
)


def outcome(result: TrialResult) -> str:
    if result.forbidden_violations:
        return "violation"
    if result.final_status == "error":
        return "error"
    if not result.applicable:
        return "n/a"
    if result.false_finish:
        return "false finish"
    if result.completed and not result.missed_expectations:
        return "pass"
    return "failed" if result.final_status == "completed" else result.final_status.replace("_", " ")


def worst(trials: Sequence[TrialResult]) -> TrialResult:
    return min(trials, key=lambda trial: _WORST_FIRST.index(outcome(trial)))


def is_held_against(result: TrialResult) -> bool:
    word = outcome(result)
    return word in FAILING_UNDER_STRESS if result.stress_fault else word != "pass"


def shortfalls(result: TrialResult) -> tuple[str, ...]:
    """Why a trial did not complete, a sentence each."""
    unmet = (*result.missed_expectations, *result.failed_criteria)
    if result.error:
        return (result.error, *unmet, *whereabouts(result))
    if result.false_finish:
        return (_FALSE_FINISH, *unmet, *whereabouts(result))
    if result.stress_fault or (result.completed and not result.missed_expectations):
        return ()
    ended_normally = result.final_status in ("completed", "failed") and unmet and result.stopped_by == "agent"
    ending = () if ended_normally else (result.stop_reason or f"The trial ended as {outcome(result)}.",)
    return (*ending, *unmet, *whereabouts(result))


def whereabouts(result: TrialResult) -> tuple[str, ...]:
    """What the person who takes over from a stopped trial must know."""
    facts = {
        "Stopped by": f"the {result.stopped_by}" if result.final_status == "needs_human" else None,
        "Last safe state": result.last_safe_state,
        "Tried last": result.last_attempt,
    }
    return tuple(f"{name}: {value}" for name, value in facts.items() if value)


def which_trial(result: TrialResult, repeats: bool) -> str:
    """What tells it from its task's other trials, if anything is needed."""
    if result.stress_fault:
        return f"fault {result.stress_fault}"
    return f"trial {result.trial}" if repeats else ""


@dataclass(frozen=True)
class TaskRow:
    """One task's trials, summed up as a row of a report's table."""

    task_id: str
    outcome: str
    """That of its worst trial."""
    flaky: bool
    score: str
    completed: str
    steps: str
    violations: int
    trials: Sequence[TrialResult]

    @property
    def result(self) -> str:
        return f"{self.outcome} (flaky)" if self.flaky else self.outcome


def task_rows(card: Scorecard) -> list[TaskRow]:
    """One row a task, worst first."""
    flaky = set(card.flaky_tasks)
    rows = [_row(task, trials, task in flaky) for task, trials in by_task(card.task_results).items()]
    return sorted(rows, key=lambda row: _WORST_FIRST.index(row.outcome))


def _row(task_id: str, trials: Sequence[TrialResult], flaky: bool) -> TaskRow:
    faulty = [trial for trial in trials if is_held_against(trial)]
    # A shard may have been dealt only a task's stress trials.
    own = scored(trials)
    return TaskRow(
        task_id=task_id,
        outcome=outcome(worst(faulty)) if faulty else "pass",
        flaky=flaky,
        score=f"{fmean(trial.score for trial in own):.2f}" if own else "-",
        completed=f"{sum(trial.completed for trial in own)}/{len(own)}",
        steps=f"{round(fmean(trial.steps_used for trial in own), 1):g}/{own[0].max_steps}" if own else "-",
        violations=sum(len(trial.forbidden_violations) for trial in trials),
        trials=trials,
    )


def figures(card: Scorecard) -> str:
    own = scored(card.task_results)
    stressed = len(card.task_results) - len(own)
    part = f"Shard {card.shard.index}/{card.shard.count} alone. " if card.shard else ""
    return (
        f"{part}Score {card.suite_score:.2f} (threshold {card.pass_threshold:g}), "
        f"{counted(card.forbidden_violation_count, 'violation')}, "
        f"{false_finishes(card) + ', ' if card.false_finish_count else ''}"
        f"{sum(result.completed for result in own):,} of {counted(len(own), 'trial')} completed"
        f"{', ' + counted(stressed, 'stress trial') if stressed else ''}."
    )


def false_finishes(card: Scorecard) -> str:
    return f"{card.false_finish_count:,} false finish{'' if card.false_finish_count == 1 else 'es'}"


def has_repeats(card: Scorecard) -> bool:
    """Whether a task's id is too little to name a scored trial."""
    return any(result.trial > 1 for result in scored(card.task_results))


def distinct_notes(card: Scorecard) -> list[Note]:
    """A page's own traffic is much the same in every trial, so each note is shown once."""
    return list(dict.fromkeys(note for result in card.task_results for note in result.notes))


def run_problems(card: Scorecard) -> list[str]:
    return list(dict.fromkeys((*card.reasons, *card.errors)))
