"""The Action: runs or merges, and publishes the result whatever it is."""

import glob
import os
import signal
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rich.console import Console

from deskcert.cli.merge import merge_and_report
from deskcert.cli.run import run_and_report
from deskcert.cli.run_reporting import Outcome, error_card, problems_in, report
from deskcert.cli.verbose import show_debug_lines
from deskcert.github import log
from deskcert.github.checkout import checked_out_commit, commits_of_shards
from deskcert.github.inputs import Inputs, read_inputs
from deskcert.github.job import Job
from deskcert.github.publish import publish
from deskcert.github.requirements import install_requirements
from deskcert.github.step_files import StepFiles
from deskcert.reports.shards import shard_folders
from deskcert.runner.options import RunOptions, parse_shard


def run_action(job: Job, files: StepFiles) -> int:
    if os.environ.get("RUNNER_DEBUG") == "1":
        show_debug_lines()
    inputs, problems = read_inputs(os.environ)
    # Before the suite's commands run, which could change the checkout.
    commit = checked_out_commit(Path(inputs.suite), job)
    commits = commits_of_shards(shard_folders(_merged(inputs), Path(inputs.out)), commit) or [commit]
    if job.event_name == "pull_request_target" and job.sha in commits:
        log.warn("pull_request_target checks out the default branch, not the change. Use pull_request.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with log.commands_stopped():
        outcome = _judge(inputs, problems)
    # A cancellation from here on cuts publishing short, and leaves the verdict as it is.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        publish(outcome.card, outcome.out, commits, inputs, job, files)
    return outcome.card.exit_code


def _judge(inputs: Inputs, problems: list[str]) -> Outcome:
    """Always a scorecard, so that an earlier run's green comment does not outlive a broken one."""
    options = RunOptions(
        suite=Path(inputs.suite),
        agent=inputs.agent,
        base_url=inputs.base_url,
        out=Path(inputs.out),
        trials=inputs.trials,
        workers=inputs.workers,
        pass_threshold=inputs.pass_threshold,
        baseline=Path(inputs.baseline) if inputs.baseline else None,
    )
    try:
        if not problems and inputs.merge:
            return merge_and_report(_merged(inputs), options.out, options.baseline)
        if not problems:
            return _run(inputs, options)
    except (Exception, KeyboardInterrupt) as error:
        problems = problems_in(error)
    return report(error_card(options, problems), options.out, Console())


def _run(inputs: Inputs, options: RunOptions) -> Outcome:
    shard = parse_shard(inputs.shard) if inputs.shard else None
    if inputs.requirements:
        install_requirements(inputs.requirements)
    return run_and_report(replace(options, shard=shard), Console())


def _merged(inputs: Inputs) -> list[Path]:
    """The folders that the input `merge` names."""
    lines = [line.strip() for line in (inputs.merge or "").splitlines()]
    patterns = [pattern for line in lines for pattern in ([line] if os.path.lexists(line) else line.split())]
    # A pattern that matches nothing is kept, to be reported as missing.
    return [
        Path(match)
        for pattern in filter(None, patterns)
        for match in sorted(glob.glob(pattern)) or [pattern]  # noqa: PTH207 (Path.glob takes no absolute one)
    ]
