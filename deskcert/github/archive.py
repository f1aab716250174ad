"""The zip of a run's reports and evidence."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from deskcert.model.scorecard import Scorecard
from deskcert.reports.evidence import trial_folder
from deskcert.reports.files import REPORT_FILES

# GitHub refuses these, since Windows cannot unpack them. A page chooses the names of its downloads.
_UNPORTABLE = re.compile(r'[":<>|*?\\\r\n]')


def write_archive(card: Scorecard, out: Path, target: IO[bytes]) -> None:
    with ZipFile(target, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in _own_files(card, out.resolve()):
            name = path.relative_to(out.resolve()).as_posix()
            archive.write(path, _UNPORTABLE.sub(lambda found: f"%{ord(found[0]):02X}", name))


def _own_files(card: Scorecard, out: Path) -> Iterator[Path]:
    """Only what this run wrote: `out` may hold other things, and a link may lead anywhere."""
    paths = [out / name for name in REPORT_FILES]
    for folder in filter(None, map(trial_folder, card.task_results)):
        paths += sorted((out / folder).rglob("*"))
    return (path for path in paths if path.is_file() and path.resolve() == path)
