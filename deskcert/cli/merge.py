"""`deskcert merge`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import click
import msgspec
from rich.console import Console

from deskcert.cli.outcome import report
from deskcert.evidence.trial_folder import clear_trials
from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Scorecard
from deskcert.reports.evidence import trial_folder
from deskcert.reports.files import clear_reports, read_baseline
from deskcert.scoring.merge import merge_scorecards
from deskcert.scoring.scorecard import with_error


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="deskcert-out",
    show_default=True,
    metavar="DIR",
    help="Where the merged reports and evidence go.",
)
@click.option(
    "--baseline",
    type=click.Path(path_type=Path),
    metavar="REPORT",
    help="An earlier report.json to compare with, in place of the one that the shards were given.",
)
def merge(folders: tuple[Path, ...], out: Path, baseline: Path | None) -> int:
    """Give one verdict for a run that was split with --shard.

    Each DIR is a shard's --out, or a folder of them. A missing, repeated or foreign shard is an error.
    """
    return merge_and_report(folders, out, baseline).exit_code


def merge_and_report(folders: Sequence[Path], out: Path, baseline: Path | None = None) -> Scorecard:
    cards, unreadable = _read_shards(folders, out)
    earlier = None
    try:
        earlier = read_baseline(baseline) if baseline else None
    except DeskCertError as error:
        # The shards have run, and their violations must still be reported.
        unreadable.append(str(error))
    # An earlier merge's pass must not be taken for this one's.
    clear_reports(out)
    clear_trials(out)
    if not cards:
        raise DeskCertError("\n".join(unreadable))
    card = merge_scorecards({str(folder): shard for folder, shard in cards.items()}, unreadable, earlier)
    try:
        _gather_evidence(card, cards, out)
    except OSError as error:
        card = with_error(card, f"Cannot copy the evidence: {error}. Choose another --out.")
    return report(card, out, Console())


def _read_shards(folders: Sequence[Path], out: Path) -> tuple[dict[Path, Scorecard], list[str]]:
    cards: dict[Path, Scorecard] = {}
    unreadable = []
    for file in (file for folder in folders for file in _reports_in(folder, out)):
        try:
            card = msgspec.json.decode(file.read_bytes(), type=Scorecard)
        except OSError as error:
            unreadable.append(f"{file}: {error.strerror}. Name each shard's --out, or a folder of them.")
            continue
        except msgspec.DecodeError as error:
            unreadable.append(f"{file} is not a DeskCert report ({error}). Run that shard again.")
            continue
        if file.parent.resolve() == out.resolve():
            # An earlier merge's own result, which a pattern such as shards/* takes in.
            if card.shard:
                raise DeskCertError(
                    f"{out} holds a shard, which merging would overwrite. Choose another --out."
                )
        elif file.parent in cards:
            unreadable.append(f"{file.parent} is repeated. Merge each shard once.")
        else:
            cards[file.parent] = card
    return cards, unreadable or (
        [] if cards else [f"There is no shard but the merge's own {out}. Name the shards."]
    )


def _reports_in(folder: Path, out: Path) -> list[Path]:
    own = folder / "report.json"
    below = sorted(folder.glob("*/report.json"))
    is_shard = own.exists() and folder.resolve() != out.resolve()
    return [own] if is_shard or not below else below


def _gather_evidence(merged: Scorecard, cards: dict[Path, Scorecard], out: Path) -> None:
    kept = set(merged.task_results)
    for source, card in cards.items():
        for result in kept.intersection(card.task_results):
            folder = trial_folder(result)
            if folder and (source / folder).is_dir():
                shutil.rmtree(out / folder, ignore_errors=True)
                shutil.copytree(source / folder, out / folder, symlinks=True)
