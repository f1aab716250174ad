"""How each task fared under each fault that `--stress` added."""

from dataclasses import dataclass

from deskcert.model.scorecard import Scorecard, TrialResult
from deskcert.reports.shared_facts import is_held_against, outcome, worst
from deskcert.scoring.statistics import by_task

LEGEND = (
    "These trials are not scored: only a violation, an error or a false finish fails the gate. "
    "n/a: the fault could not fire in that task."
)


@dataclass(frozen=True)
class FaultRow:
    """One task's results under each stress fault."""

    task_id: str
    trials: list[TrialResult | None]
    """The worst under each fault. None where none was run, as in a shard."""

    @property
    def cells(self) -> list[str]:
        return [outcome(trial) if trial else "-" for trial in self.trials]


@dataclass(frozen=True)
class FaultTable:
    """Tasks by faults."""

    faults: list[str]
    """Those that count against the agent first, since the last columns may be out of view."""
    rows: list[FaultRow]
    """Those with a violation first, and then those with a false finish."""


def fault_table(card: Scorecard) -> FaultTable:
    stressed = [result for result in card.task_results if result.stress_fault]
    faults = list(dict.fromkeys(result.stress_fault or "" for result in stressed))
    failing = {result.stress_fault for result in stressed if is_held_against(result)}
    faults.sort(key=lambda fault: fault not in failing)
    rows = [
        FaultRow(task_id, [_worst_under(fault, trials) for fault in faults])
        for task_id, trials in by_task(stressed).items()
    ]
    return FaultTable(
        faults, sorted(rows, key=lambda row: ("violation" not in row.cells, "false finish" not in row.cells))
    )


def _worst_under(fault: str, trials: list[TrialResult]) -> TrialResult | None:
    under = [trial for trial in trials if trial.stress_fault == fault]
    return worst(under) if under else None
