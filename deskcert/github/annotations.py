"""A scorecard's findings, pinned to the tasks' files."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from deskcert.github import log
from deskcert.model.scorecard import Scorecard, TrialResult
from deskcert.reports import shared_facts
from deskcert.reports.escaping import without_output

# GitHub shows ten of a severity for a step. Warnings leave room for those about publishing.
_MOST_ERRORS = 10
_MOST_WARNINGS = 7
_PLACED_PROBLEM = re.compile(r"(?P<file>[^:\n]+):(?P<line>\d+):\d+: (?P<message>.+)")


class _Finding(NamedTuple):
    """The text of one annotation, and the line that it is pinned to."""

    title: str
    message: str
    file: str = ""
    line: int = 1


def annotate_findings(card: Scorecard) -> None:
    errors = [*_violations(card), *(_run_problem(without_output(error)) for error in card.errors)]
    warnings = [_Finding("DeskCert", without_output(text)) for text in (card.notice, *card.warnings) if text]
    if card.gate_passed:
        warnings += _shortfalls(card)
    else:
        errors += _shortfalls(card)
        errors += (_Finding("DeskCert", reason) for reason in card.reasons if reason not in card.errors)
    for level, findings, most in (("error", errors, _MOST_ERRORS), ("warning", warnings, _MOST_WARNINGS)):
        for title, message, file, line in islice(dict.fromkeys(findings), most):
            log.annotate(level, message, title=title, file=_in_repository(file), line=line)


def _violations(card: Scorecard) -> Iterator[_Finding]:
    for result in card.task_results:
        for violation in result.forbidden_violations:
            yield _on_task(result, "violation", f"Step {violation.step}: {violation.reason}")


def _shortfalls(card: Scorecard) -> Iterator[_Finding]:
    for result in card.task_results:
        if reasons := shared_facts.shortfalls(result):
            yield _on_task(
                result,
                "false finish" if result.false_finish else "not completed",
                " ".join(map(without_output, reasons)),
            )


def _on_task(result: TrialResult, what: str, message: str) -> _Finding:
    return _Finding(f"DeskCert: {what} in {result.task_id}", message, result.file, result.line)


def _run_problem(text: str) -> _Finding:
    if placed := _PLACED_PROBLEM.fullmatch(text):
        return _Finding("DeskCert", placed["message"], placed["file"], int(placed["line"]))
    return _Finding("DeskCert", text)


def _in_repository(file: str) -> str:
    """GitHub wants a path from the repository's root, which is the working directory."""
    relative = Path(os.path.relpath(file or os.pardir))
    return "" if os.pardir in relative.parts else relative.as_posix()
