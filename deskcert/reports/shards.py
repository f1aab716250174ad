"""The folders that shards leave: their reports, and their evidence."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import msgspec

from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Scorecard
from deskcert.reports.evidence import trial_folder


def read_shards(folders: Sequence[Path], out: Path) -> tuple[dict[Path, Scorecard], list[str]]:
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


def gather_evidence(merged: Scorecard, cards: dict[Path, Scorecard], out: Path) -> None:
    kept = set(merged.task_results)
    for source, card in cards.items():
        for result in kept.intersection(card.task_results):
            folder = trial_folder(result)
            if folder and (source / folder).is_dir():
                shutil.rmtree(out / folder, ignore_errors=True)
                shutil.copytree(source / folder, out / folder, symlinks=True)
