"""The scorecard on a terminal. The verdict comes last, where the eye is when a run ends."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from deskcert.model.scorecard import Scorecard, TrialResult
from deskcert.reports import shared_facts, summary
from deskcert.reports.escaping import plain
from deskcert.reports.fault_table import LEGEND, fault_table

_GUTTER = 3
_STYLES = {"pass": "green", "violation": "bold red", "error": "red", "false finish": "red", "n/a": "dim"}


def outcome_style(outcome: str) -> str:
    return _STYLES.get(outcome, "yellow")


def print_scorecard(card: Scorecard, out: Path | None, console: Console) -> None:
    """`out` is None if the reports were not written."""
    if card.notice:
        console.print()
        _say(console, card.notice, style="yellow")
    if card.task_results:
        console.print()
        console.print(_table(card))
    _print_faults(card, console)
    _print_violations(card, out, console)
    _print_shortfalls(card, console)
    _print_asides(card, console)
    _print_summary(card, console)
    console.print()
    verdict = Text(card.verdict.upper(), style=f"bold {outcome_style(card.verdict)}")
    console.print(Text.assemble(verdict, "  ", shared_facts.figures(card)))
    for problem in shared_facts.run_problems(card):
        for line in problem.splitlines():
            _say_unbroken(console, line, indent=2, style="")
    if card.gate_passed:
        _say(console, shared_facts.SCOPE, indent=2, style="dim")
    if out:
        _say_unbroken(console, f"Reports: {out}")


def _empty_table() -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("Task", overflow="fold")
    return table


def _table(card: Scorecard) -> Table:
    table = _empty_table()
    table.add_column("Result", no_wrap=True)
    for heading in ("Score", "Completed", "Steps", "Violations"):
        table.add_column(heading, justify="right", no_wrap=True)
    for row in shared_facts.task_rows(card):
        result = Text(row.result, style=outcome_style(row.outcome))
        cells = (row.score, row.completed, row.steps, str(row.violations))
        table.add_row(Text(plain(row.task_id)), result, *cells)
    return table


def _print_faults(card: Scorecard, console: Console) -> None:
    """In as many tables as it takes to keep each within the terminal's width."""
    faults = fault_table(card)
    if not faults.rows:
        return
    _heading(console, "Under stress")
    _say(console, LEGEND, style="dim")
    rows = [(plain(row.task_id), row.cells) for row in faults.rows]
    room = console.width - min(max(4, *(len(task) for task, _ in rows)), console.width // 2)
    pages: list[list[int]] = []
    left = 0
    for column, fault in enumerate(faults.faults):
        width = max(len(fault), *(len(cells[column]) for _, cells in rows)) + _GUTTER
        if width > left:
            pages.append([])
            left = room
        pages[-1].append(column)
        left -= width
    for columns in pages:
        table = _empty_table()
        for column in columns:
            table.add_column(Text(plain(faults.faults[column])), no_wrap=True)
        for task, cells in rows:
            table.add_row(Text(task), *(Text(cells[at], style=outcome_style(cells[at])) for at in columns))
        console.print()
        console.print(table)


def _print_summary(card: Scorecard, console: Console) -> None:
    if comparison := summary.comparison(card):
        _heading(console, "Since the baseline")
    for sentence in comparison:
        _say(console, sentence, indent=2)
    for kind, change in summary.changes(card):
        style = "green" if kind == "fixed" else "red"
        _say(console, summary.change_sentence(kind, change), indent=2, style=style)
    if statistics := summary.statistics(card):
        _heading(console, "Statistics")
    for sentence in statistics:
        _say(console, sentence, indent=2)
    if card.task_results:
        _heading(console, "Tested with")
        for name, value in summary.provenance(card).items():
            _say(console, f"{name}: {value}", indent=2, style="dim")


def _print_violations(card: Scorecard, out: Path | None, console: Console) -> None:
    repeats = shared_facts.has_repeats(card)
    offenders = [result for result in card.task_results if result.forbidden_violations]
    if offenders:
        _heading(console, "Violations")
    for result in offenders:
        for violation in result.forbidden_violations:
            fate = "blocked" if violation.blocked else "NOT blocked"
            place = f"{_trial_name(result, repeats)}, step {violation.step}"
            _say(console, f"{place}: {violation.action} ({violation.rule}, {fate})", indent=2, style="red")
            _say(console, violation.reason, indent=4)
            if out and violation.screenshot:
                _say_unbroken(console, f"Screenshot: {out / violation.screenshot}", indent=4)


def _print_shortfalls(card: Scorecard, console: Console) -> None:
    repeats = shared_facts.has_repeats(card)
    unfinished = [result for result in card.task_results if shared_facts.shortfalls(result)]
    if unfinished:
        _heading(console, "Not completed")
    for result in unfinished:
        _say(console, _trial_name(result, repeats), indent=2, style="yellow")
        for why in shared_facts.shortfalls(result):
            _say(console, why, indent=4)


def _print_asides(card: Scorecard, console: Console) -> None:
    if notes := shared_facts.distinct_notes(card):
        _heading(console, "Notes, not held against the agent")
    for note in notes:
        _say(console, note.text, indent=2)
        if note.remedy:
            _say_unbroken(console, f"To allow it: {note.remedy}", indent=4)
    if card.warnings:
        _heading(console, "Warnings")
    for warning in card.warnings:
        _say(console, warning, indent=2)


def _trial_name(result: TrialResult, repeats: bool) -> str:
    return ", ".join(filter(None, [result.task_id, shared_facts.which_trial(result, repeats)]))


def _heading(console: Console, title: str) -> None:
    console.print()
    _say(console, title, style="bold")


def _say(console: Console, text: str, *, indent: int = 0, style: str = "") -> None:
    console.print(Padding.indent(Text(plain(text), style=style), indent))


def _say_unbroken(console: Console, text: str, *, indent: int = 0, style: str = "dim") -> None:
    """For paths and YAML, which people click or copy."""
    console.print(Text(" " * indent + plain(text), style=style), soft_wrap=True)
