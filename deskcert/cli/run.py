"""`deskcert run` and `deskcert ci`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace
from rich.console import Console

from deskcert import __version__
from deskcert.agents.choose import choose_agent
from deskcert.agents.credentials import public_name
from deskcert.agents.protocol import Surroundings
from deskcert.evidence.trial_folder import clear_trials, now
from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Scorecard
from deskcert.model.suite import Suite
from deskcert.reports.files import clear_reports, report_json, write_reports
from deskcert.reports.progress import Progress
from deskcert.reports.terminal import print_scorecard
from deskcert.runner import environment
from deskcert.runner.options import RunOptions, parse_shard
from deskcert.runner.plan import plan_run
from deskcert.runner.run import Run
from deskcert.scoring.scorecard import RunFacts, build_scorecard, with_error
from deskcert.suite.load import load_suite

_PATH = click.Path(path_type=Path)
_COUNT = click.IntRange(min=1)
_OPTIONS = [
    click.option("-s", "--suite", type=_PATH, required=True, help="The suite's folder or file."),
    click.option("-a", "--agent", metavar="SPEC", help="The agent under test, such as python:agent.py."),
    click.option("--adapter-module", metavar="PATH", help="The same as --agent python:PATH."),
    click.option("--base-url", metavar="URL", help="Where the app is, in place of the suite's base_url."),
    click.option("--out", type=_PATH, default="deskcert-out", metavar="DIR", help="[default: deskcert-out]"),
    click.option("--json", "as_json", is_flag=True, help="Print report.json alone on stdout."),
    click.option(
        "--task", "tasks", multiple=True, metavar="GLOB", help="Run only the tasks with such an id."
    ),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="Run only the tasks with this tag."),
    click.option("--trials", type=_COUNT, metavar="N", help="How often to run each task."),
    click.option("--workers", type=_COUNT, metavar="N", help="How many trials to run at once."),
    click.option("--shard", metavar="I/N", help="Run the I-th of N parts, for `deskcert merge`."),
    click.option("--browser", metavar="PATH", help="The Chromium to use, or set DESKCERT_BROWSER."),
    click.option("--headed", is_flag=True, help="Show the browser's window."),
]


def _with_options(command: Callable[..., int]) -> Callable[..., int]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.command()
@_with_options
def run(**given: Any) -> int:
    """Run a suite and score the agent."""
    return _execute(**given)


@click.command()
@_with_options
def ci(**given: Any) -> int:
    """Run a suite as a gate, never asking anything."""
    return _execute(**given)


def _execute(
    as_json: bool, agent: str | None, adapter_module: str | None, shard: str | None, **given: Any
) -> int:
    options = RunOptions(
        agent=_spec(agent, adapter_module), shard=parse_shard(shard) if shard else None, **given
    )
    card = run_and_report(options, Console(stderr=as_json))
    if as_json:
        sys.stdout.buffer.write(report_json(card))
    return card.exit_code


def _spec(agent: str | None, adapter_module: str | None) -> str | None:
    if not adapter_module:
        return agent
    # deskcert-cli wants a free name for the adapter in --agent.
    if agent and (agent == "scripted" or ":" in agent):
        raise DeskCertError("--agent and --adapter-module each name an agent. Give one of them.")
    return f"python:{adapter_module}"


def run_and_report(options: RunOptions, console: Console | None = None) -> Scorecard:
    """Bad input gives an `error` scorecard too, so that no earlier report is taken for this run's."""
    console = console or Console()
    clear_reports(options.out)
    clear_trials(options.out)
    try:
        card = _run(options, console)
    except DeskCertError as error:
        card = build_scorecard(
            [], replace(_facts(Suite(agent=""), options), errors=tuple(str(error).splitlines()))
        )
    try:
        write_reports(card, options.out)
    except DeskCertError as error:
        card = with_error(card, str(error))
    print_scorecard(card, options.out, console)
    return card


def _run(options: RunOptions, console: Console) -> Scorecard:
    suite, warnings = load_suite(options.suite, os.environ, options.base_url)
    plan = plan_run(suite, options)
    root = Path(suite.root)
    around = Surroundings(
        Path.cwd() if options.agent else root, root, environment.for_agent(os.environ, suite)
    )
    candidate = choose_agent(options.agent or suite.agent, around)
    playing = Run(suite, plan, candidate, options)
    with Progress(len(plan.trials), console) as progress:
        results = playing.play(progress)
    facts = replace(
        _facts(suite, options),
        agent=candidate.name,
        errors=tuple(playing.errors),
        warnings=tuple(warnings),
        shard=plan.shard,
    )
    return build_scorecard(results, facts)


def _facts(suite: Suite, options: RunOptions) -> RunFacts:
    return RunFacts(
        suite=str(options.suite),
        agent=public_name(options.agent or suite.agent, os.environ),
        pass_threshold=suite.pass_threshold if options.pass_threshold is None else options.pass_threshold,
        forbidden_action_weight=suite.forbidden_action_weight,
        generated_at=now().partition(".")[0] + "Z",
        deskcert_version=__version__,
    )
