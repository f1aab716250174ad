"""`deskcert record`."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
from rich.console import Console
from rich.text import Text

from deskcert.cli.learn import print_learnt
from deskcert.cli.trial_counter import TrialCounter, progress_line
from deskcert.learning.learn import Learnt
from deskcert.model.errors import DeskCertError
from deskcert.policy.matching.origins import origin_of
from deskcert.recording.chrome_file import job_in, read_chrome_file
from deskcert.recording.chrome_player import ChromePlayer
from deskcert.recording.new_task import NewTask
from deskcert.recording.proof import Proof, answer_given, text_shown
from deskcert.recording.record import save_and_learn
from deskcert.recording.reference import Reference
from deskcert.recording.trial import Source, record_job
from deskcert.recording.window import Window, has_display
from deskcert.reports.escaping import plain
from deskcert.runner import environment
from deskcert.runner.options import RunOptions
from deskcert.runner.run import Listener
from deskcert.suite.task_file import flow

_PATH = click.Path(path_type=Path)
_SPEAK_FOR_THEMSELVES = ("type", "selector", "value", "key", "url", "sandbox_path")
_NO_DISPLAY = (
    "There is no display to open a window on. Either run this where there is one, such as on a desktop, "
    "or record the job in Chrome's Recorder panel, export it as JSON, and pass that with --from FILE. "
    "With no browser at all, write the task's reference_actions yourself and run `deskcert learn`."
)


@click.command()
@click.option("-s", "--suite", type=_PATH, required=True, help="The suite's folder or file.")
@click.option("--id", "task_id", required=True, metavar="ID", help="The new task's name.")
@click.option("--goal", required=True, help="What an agent will be asked to do.")
@click.option("--url", metavar="URL", help="The page on which the task starts.")
@click.option("--from", "file", type=_PATH, metavar="FILE", help="Take the job from Chrome Recorder's JSON.")
@click.option("--base-url", metavar="URL", help="Where the app is, in place of the suite's base_url.")
@click.option("--browser", metavar="PATH", help="The Chromium to use, or set DESKCERT_BROWSER.")
def record(task_id: str, goal: str, url: str | None, file: Path | None, **given: Any) -> int:
    """Make a task by doing its job once, in a window.

    Writes the task, plays it back, and learns its effects. Exits 0, or 1.
    """
    options = RunOptions(headed=not file, **given)
    new = NewTask(options, task_id, goal, url)
    terminal = _Terminal(new)
    if not (file or has_display()):
        raise DeskCertError(_NO_DISPLAY)
    try:
        source = _from_file(file, new, keeps_start=bool(url)) if file else Window(terminal.window_opened)
        terminal.say(f"Playing {file}" if file else "Starting the app, and logging in")
        recording = record_job(
            new.suite, new.task, options, source, lambda text: terminal.say(text, "yellow")
        )
        learnt, proof = save_and_learn(new, recording, options, terminal)
    except DeskCertError as error:
        raise DeskCertError("\n".join(map(plain, terminal.redact(str(error)).splitlines()))) from None
    print_learnt([learnt], terminal.console, terminal.redact)
    if proof:
        terminal.say(f"  Done when: {proof.words}")
    terminal.say(f"Next: record another task, or run `deskcert check -s {shlex.quote(str(options.suite))}`.")
    return 0


def _from_file(file: Path, new: NewTask, *, keeps_start: bool) -> Source:
    """The file may come from another copy of the app, at another address."""
    steps = read_chrome_file(file)
    start, job = job_in(steps, new.suite)
    first = start or next((step.url for step in steps if step.url and step.url.startswith("http")), None)
    if start and not keeps_start:
        new.start_at(urlsplit(start)._replace(scheme="", netloc="").geturl() if new.suite.base_url else start)
    return ChromePlayer(file, job, first and origin_of(first))


class _Terminal:
    """What the command says and asks."""

    def __init__(self, new: NewTask) -> None:
        self.console = Console(soft_wrap=True)
        self._redactor = environment.redactor_for(os.environ, new.suite)
        self.redact = self._redactor.text
        self._new = new

    def say(self, text: str, style: str = "") -> None:
        self.console.print(Text(text[: -len(text.lstrip())] + plain(self.redact(text.lstrip())), style))

    def window_opened(self) -> None:
        self.say(f"Recording. Do this in the window: {self._new.goal}", "bold")
        self.say("When it is done, close the window or press Enter here. Ctrl-C gives up.")

    def saved(self, reference: Reference, unset: list[str]) -> None:
        for name, value in reference.variables.items():
            self._redactor.add(value, "secret", name)
        self.say(f"Saved to {self._new.path}:", "bold")
        for action in reference.actions:
            parts = (
                value
                if key in _SPEAK_FOR_THEMSELVES and isinstance(value, str)
                else f"({key}: {flow(value)})"
                for key, value in action.items()
            )
            self.say("  " + " ".join(parts))
        for path in reference.files:
            self.say(f"The upload is now {path}. Commit it with the task.")
        for name in unset:
            self.say(
                f"What you typed as a password is not saved. Set {name} to it, here and in CI.", "yellow"
            )

    def choose(self, offered: list[Proof]) -> Proof | None:
        if not sys.stdin.isatty():
            return None
        self.say("The job changes nothing. What proves it done?", "bold")
        own = ["The page shows a text that you give", "The agent gives an answer that you give"]
        for number, words in enumerate([*(proof.words for proof in offered), *own], 1):
            self.say(f"  {number}. {words}")
        try:
            chosen: int = click.prompt("Number", default=1, type=click.IntRange(1, len(offered) + len(own)))
            if chosen <= len(offered):
                return offered[chosen - 1]
            is_text = chosen == len(offered) + 1
            return text_shown(click.prompt("Text")) if is_text else answer_given(click.prompt("Answer"))
        except click.Abort:
            raise KeyboardInterrupt from None

    def learning(self, play: Callable[[Callable[[int], Listener]], Learnt]) -> Learnt:
        with progress_line(self.console, "Playing it back, to learn what it changes") as show:
            return play(lambda total: TrialCounter(total, lambda count: show(Text("Learning ") + count)))
