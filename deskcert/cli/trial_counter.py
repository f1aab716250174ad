"""The progress line of a command that plays trials for an end of its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.text import Text

from deskcert.model.scorecard import TrialResult
from deskcert.reports.escaping import plain


@contextmanager
def progress_line(console: Console, first: str = "Starting the app") -> Iterator[Callable[[Text], None]]:
    """A log has no line to redraw. It gets a line each, since minutes of silence look like a hang."""
    if not console.is_interactive:
        yield lambda text: click.echo(text.plain, err=True)
        return
    with console.status(first) as status:
        yield status.update


class TrialCounter:
    """Counts trials. Their own outcomes would mislead, as a violation may be what is hoped for."""

    def __init__(self, total: int, show: Callable[[Text], None]) -> None:
        self._total = total
        self._show = show
        self._started = 0

    def started(self, task_id: str, trial: int) -> None:
        self._started += 1
        self._show(Text(f"{self._started}/{self._total} {plain(task_id)}"))

    def finished(self, result: TrialResult) -> None:
        pass
