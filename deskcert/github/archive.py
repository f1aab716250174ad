"""The zip of a run's reports and evidence."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from deskcert.evidence.folder import report_files, trial_files
from deskcert.model.scorecard import Scorecard
from deskcert.reports.evidence import trial_folder

# GitHub refuses these, since Windows cannot unpack them. A page chooses the names of its downloads.
_UNPORTABLE = re.compile(r'[":<>|*?\\\r\n]')


def write_archive(card: Scorecard, out: Path, target: IO[bytes], more: Mapping[str, str]) -> None:
    """Of `out`, only what this run wrote. `more` has further files' texts, by name."""
    paths = report_files(out)
    for place in filter(None, map(trial_folder, card.task_results)):
        paths += trial_files(out, place)
    with ZipFile(target, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in paths:
            name = path.relative_to(out).as_posix()
            archive.write(path, _UNPORTABLE.sub(lambda found: f"%{ord(found[0]):02X}", name))
        for name, text in more.items():
            archive.writestr(name, text)
