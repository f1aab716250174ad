"""`deskcert run` and `deskcert ci`."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace
from rich.console import Console
from rich.text import Text

from deskcert.agents.choose import check_fit, choose_agent
from deskcert.agents.protocol import Surroundings
from deskcert.cli.approver import TerminalApprover
from deskcert.cli.console import SturdyConsole, unless_broken
from deskcert.cli.outcome import error_card, report, run_facts
from deskcert.evidence.files import FolderRefusedError, held
from deskcert.evidence.trial_folder import clear_trials, traces_in
from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Baseline, Scorecard
from deskcert.policy.fingerprint import policy_hash
from deskcert.reports.files import clear_reports, prepare_reports, read_baseline, report_json
from deskcert.reports.progress import Progress
from deskcert.reports.text import plain
from deskcert.runner import environment
from deskcert.runner.options import RunOptions, parse_shard
from deskcert.runner.plan import plan_run
from deskcert.runner.resume import Earlier, identity_of, mark, take_over
from deskcert.runner.run import Run
from deskcert.scoring.scorecard import build_scorecard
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
    click.option("--stress", is_flag=True, help="Run every task again under each built-in fault."),
    click.option("--resume", is_flag=True, help="Finish the interrupted run that is in --out."),
    click.option("--baseline", type=_PATH, metavar="REPORT", help="An earlier report.json to compare with."),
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
    """Run a suite and score the agent. On a terminal, it asks you for approvals."""
    return _execute(may_ask=sys.stdin.isatty(), **given)


@click.command()
@_with_options
def ci(**given: Any) -> int:
    """Run a suite as a gate, never asking anything."""
    return _execute(may_ask=False, **given)


def _execute(
    may_ask: bool,
    as_json: bool,
    agent: str | None,
    adapter_module: str | None,
    shard: str | None,
    **given: Any,
) -> int:
    options = RunOptions(
        agent=_spec(agent, adapter_module), shard=parse_shard(shard) if shard else None, **given
    )
    card = run_and_report(options, SturdyConsole(stderr=as_json), may_ask=may_ask)
    if as_json:
        with unless_broken(sys.stdout):
            sys.stdout.buffer.write(report_json(card))
    return card.exit_code


def _spec(agent: str | None, adapter_module: str | None) -> str | None:
    if not adapter_module:
        return agent
    # deskcert-cli wants a free name for the adapter in --agent.
    if agent and (agent == "scripted" or ":" in agent):
        raise DeskCertError("--agent and --adapter-module each name an agent. Give one of them.")
    return f"python:{adapter_module}"


def run_and_report(
    options: RunOptions, console: Console | None = None, *, may_ask: bool = False
) -> Scorecard:
    """Bad input gives an `error` scorecard too, so that no earlier report is taken for this run's."""
    console = console or SturdyConsole()
    try:
        with held(options.out):
            return report(_card(options, console, may_ask), options.out, console)
    except FolderRefusedError as refusal:
        for line in str(refusal).splitlines():
            console.print(Text(plain(line)), soft_wrap=True)
        return error_card(options, str(refusal).splitlines())


def _card(options: RunOptions, console: Console, may_ask: bool) -> Scorecard:
    try:
        return _run(options, console, _start_afresh(options), may_ask)
    except DeskCertError as error:
        # A slip in the command that resumes a run must not replace the report of its violations.
        if options.resume and traces_in(options.out):
            raise FolderRefusedError(str(error)) from None
        return error_card(options, str(error).splitlines())


def _start_afresh(options: RunOptions) -> Baseline | None:
    """Reads the baseline before it clears `--out`, where the last run's report may be the baseline."""
    try:
        return read_baseline(options.baseline) if options.baseline else None
    finally:
        if not options.resume:
            clear_reports(options.out)
            clear_trials(options.out)


def _run(options: RunOptions, console: Console, baseline: Baseline | None, may_ask: bool) -> Scorecard:
    suite, warnings = load_suite(options.suite, os.environ, options.base_url)
    plan = plan_run(suite, options)
    root = Path(suite.root)
    around = Surroundings(
        Path.cwd() if options.agent else root, root, environment.for_agent(os.environ, suite)
    )
    redact = environment.redactor_for(os.environ, suite).text
    try:
        candidate = choose_agent(options.agent or suite.agent or "scripted", around)
        check_fit(candidate, suite, (planned.task for planned in plan.trials))
    except DeskCertError as error:
        raise DeskCertError(redact(str(error))) from None
    identity = identity_of(suite, plan, candidate)
    earlier = take_over(options.out, identity, suite, plan) if options.resume else Earlier()
    mark(options.out, identity, earlier.browser_version)
    clear_reports(options.out)
    prepare_reports()
    with Progress(len(plan.trials) - len(earlier.finished), console) as progress:
        playing = Run(suite, plan, candidate, options, TerminalApprover(progress) if may_ask else None)
        results = playing.play(progress, earlier)
    browser_version = playing.browser_version or earlier.browser_version
    with suppress(DeskCertError):
        mark(options.out, identity, browser_version)
    facts = replace(
        run_facts(suite, options),
        agent=redact(candidate.name),
        browser_version=browser_version,
        policy_hash=policy_hash(suite),
        baseline=baseline,
        errors=tuple(playing.errors),
        warnings=(*map(redact, warnings), *earlier.account(len(plan.trials))),
        shard=plan.shard,
    )
    return build_scorecard(results, facts)
