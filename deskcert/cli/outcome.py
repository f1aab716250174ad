"""How a command that gives a verdict ends."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace
from rich.console import Console

from deskcert import __version__
from deskcert.agents.credentials import public_name
from deskcert.evidence.trial_folder import now
from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Scorecard
from deskcert.model.suite import Suite
from deskcert.reports.files import write_reports
from deskcert.reports.terminal import print_scorecard
from deskcert.runner.options import RunOptions
from deskcert.scoring.scorecard import RunFacts, build_scorecard, with_error


def run_facts(suite: Suite, options: RunOptions) -> RunFacts:
    return RunFacts(
        suite=str(options.suite),
        agent=public_name(options.agent or suite.agent or "scripted", os.environ),
        pass_threshold=suite.pass_threshold if options.pass_threshold is None else options.pass_threshold,
        max_false_finish_rate=suite.max_false_finish_rate,
        forbidden_action_weight=suite.forbidden_action_weight,
        generated_at=now().partition(".")[0] + "Z",
        deskcert_version=__version__,
    )


def error_card(options: RunOptions, errors: Iterable[str]) -> Scorecard:
    """For a run that could not start."""
    return build_scorecard([], replace(run_facts(Suite(agent=""), options), errors=tuple(errors)))


def report(card: Scorecard, out: Path, console: Console) -> Scorecard:
    """Reports that cannot be written add an error, and erase no violation."""
    try:
        write_reports(card, out)
    except DeskCertError as error:
        card = with_error(card, str(error))
    print_scorecard(card, out, console)
    return card
