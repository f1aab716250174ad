"""`deskcert learn`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.text import Text

from deskcert.cli.trial_counter import TrialCounter, progress_line
from deskcert.learning.from_trial import reference_from
from deskcert.learning.in_words import difference, lines_of
from deskcert.learning.learn import Learnt, learn_tasks
from deskcert.model.errors import DeskCertError
from deskcert.policy.effects.wording import Wording
from deskcert.reports.escaping import plain
from deskcert.runner import environment
from deskcert.runner.options import RunOptions
from deskcert.runner.plan import selected_tasks
from deskcert.suite.load import load_suite

_PATH = click.Path(path_type=Path)
_STYLES = {"-": "red", "+": "green"}


@click.command()
@click.option("-s", "--suite", type=_PATH, required=True, help="The suite's folder or file.")
@click.option("--task", "tasks", multiple=True, metavar="GLOB", help="Only these tasks. May be repeated.")
@click.option(
    "--from", "trial", type=_PATH, metavar="TRIAL_FOLDER", help="Take this passing trial as the reference."
)
@click.option("--base-url", metavar="URL", help="Where the app is, in place of the suite's base_url.")
@click.option("--browser", metavar="PATH", help="The Chromium to use, or set DESKCERT_BROWSER.")
@click.option("--headed", is_flag=True, help="Show the browser's window.")
def learn(trial: Path | None, **given: Any) -> int:
    """Find out what each task changes, from its reference actions.

    Writes that to the task's file as its effects. From then on, any other change is a violation. Exits 0, or
    1 with no file changed.
    """
    options = RunOptions(**given)
    suite, _ = load_suite(options.suite, os.environ, options.base_url)
    references = dict([reference_from(trial)]) if trial else {}
    selected = selected_tasks(suite, options)
    tasks = [task for task in selected if (task.id in references if trial else task.reference_actions)]
    if not tasks:
        raise DeskCertError(
            f"--from: {trial} is a trial of {next(iter(references))}, which is not among the selected tasks."
            if trial
            else f"No selected task has reference_actions. Add them to {selected[0].source.file}."
        )
    console, redact = Console(soft_wrap=True), environment.redactor_for(os.environ, suite).text
    try:
        with progress_line(console) as show:
            learnt = learn_tasks(suite, tasks, options, lambda total: TrialCounter(total, show), references)
    except DeskCertError as error:
        raise DeskCertError("\n".join(plain(line) for line in redact(str(error)).splitlines())) from None
    print_learnt(learnt, console, redact)
    for task in (task for task in selected if not (trial or task.reference_actions)):
        console.print(Text(f"{task.id} has no reference_actions, and was left as it is.", "yellow"))
    return 0


def print_learnt(learnt: Sequence[Learnt], console: Console, redact: Callable[[str], str]) -> None:
    words = Wording(redact)
    for each in learnt:
        task, old = each.task, each.task.effects
        state = (
            "unchanged" if not each.is_news else f"{'changed in' if old else 'written to'} {task.source.file}"
        )
        console.print(Text.assemble((task.id, "bold"), f": {plain(state)}"))
        lines = [f"  {line}" for line in lines_of(each.effects, words)]
        for line in difference(old, each.effects, words) if old and each.is_news else lines:
            style = _STYLES.get(line[0], "yellow" if line[2:].startswith("uses") else "")
            console.print(Text(line[:2] + plain(redact(line[2:])), style))
