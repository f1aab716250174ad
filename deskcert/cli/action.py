"""The Action: runs or merges, and publishes the result whatever it is."""

import glob
import os
import signal
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import click
from rich.console import Console

from deskcert import __version__
from deskcert.agents.credentials import public_name
from deskcert.cli.merge import merge_and_report
from deskcert.cli.run import run_and_report
from deskcert.github import log
from deskcert.github.inputs import Inputs, read_inputs
from deskcert.github.job import Job
from deskcert.github.publish import publish
from deskcert.github.requirements import install_requirements
from deskcert.github.step_files import StepFiles
from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Scorecard
from deskcert.model.suite import Suite
from deskcert.reports.files import write_reports
from deskcert.reports.terminal import print_scorecard
from deskcert.runner.options import RunOptions, parse_shard
from deskcert.scoring.scorecard import RunFacts, build_scorecard


def run_action(job: Job, files: StepFiles) -> int:
    inputs, problems = read_inputs(os.environ)
    if job.event_name == "pull_request_target":
        log.warn("pull_request_target checks out the default branch, not the change. Use pull_request.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with log.commands_stopped():
        card = _error_card(inputs, problems) if problems else _judge(inputs)
    # A cancellation from here on cuts publishing short, and leaves the verdict as it is.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        publish(card, inputs, job, files)
    return card.exit_code


def _judge(inputs: Inputs) -> Scorecard:
    """Always a scorecard, so that an earlier run's green comment does not outlive a broken one."""
    try:
        return _merge(inputs) if inputs.merge else _run(inputs)
    except (DeskCertError, click.ClickException) as error:
        return _error_card(inputs, str(error).splitlines())
    except KeyboardInterrupt:
        return _error_card(inputs, ["The run was interrupted."])
    except Exception:
        traceback.print_exc()
        return _error_card(inputs, ["This is a bug in DeskCert. Please report it with the job's log."])


def _run(inputs: Inputs) -> Scorecard:
    options = RunOptions(
        suite=Path(inputs.suite),
        agent=inputs.agent,
        base_url=inputs.base_url,
        out=Path(inputs.out),
        trials=inputs.trials,
        workers=inputs.workers,
        shard=parse_shard(inputs.shard) if inputs.shard else None,
        pass_threshold=inputs.pass_threshold,
    )
    if inputs.requirements:
        install_requirements(inputs.requirements)
    return run_and_report(options)


def _merge(inputs: Inputs) -> Scorecard:
    lines = [line.strip() for line in (inputs.merge or "").splitlines()]
    patterns = [pattern for line in lines for pattern in ([line] if Path(line).exists() else line.split())]
    # A pattern that matches nothing is kept, to be reported as missing.
    folders = [
        Path(match)
        for pattern in filter(None, patterns)
        for match in sorted(glob.glob(pattern)) or [pattern]  # noqa: PTH207 (Path.glob takes no absolute one)
    ]
    return merge_and_report(folders, Path(inputs.out))


def _error_card(inputs: Inputs, errors: list[str]) -> Scorecard:
    facts = RunFacts(
        suite=inputs.suite,
        agent=public_name(inputs.agent or "", os.environ),
        pass_threshold=Suite().pass_threshold if inputs.pass_threshold is None else inputs.pass_threshold,
        forbidden_action_weight=Suite().forbidden_action_weight,
        generated_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        deskcert_version=__version__,
        errors=tuple(errors),
    )
    card = build_scorecard([], facts)
    try:
        write_reports(card, Path(inputs.out))
    except DeskCertError as error:
        log.say(str(error))
    print_scorecard(card, Path(inputs.out), Console())
    return card
