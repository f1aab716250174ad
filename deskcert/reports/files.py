"""The report files in `--out`."""

import json
import re
from pathlib import Path

import msgspec

from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Scorecard, TrialResult
from deskcert.reports.junit import render_junit
from deskcert.reports.markdown import render_markdown

REPORT_FILES = ("report.json", "summary.md", "junit.xml")

_ACTIVE_IN_LOGS = re.compile(r"#(?=#\w*\[)|[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Half an emoji, as a page's `slice()` leaves it, cannot be encoded and is refused by strict JSON readers.
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")


def report_json(card: Scorecard) -> bytes:
    document = json.dumps(msgspec.to_builtins(card), indent=2, ensure_ascii=False)
    document = _LONE_SURROGATE.sub("\ufffd", document)
    # `--json` prints this into logs. The escapes keep the values exact and make them inert there.
    return _ACTIVE_IN_LOGS.sub(lambda found: f"\\u{ord(found[0]):04x}", document).encode() + b"\n"


def write_reports(card: Scorecard, out: Path) -> None:
    contents = (report_json(card), render_markdown(card, beside_evidence=True).encode(), render_junit(card))
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name, content in zip(REPORT_FILES, contents, strict=True):
            (out / name).write_bytes(content)
    except OSError as error:
        raise DeskCertError(f"Cannot write the reports: {error}. Choose another --out.") from error


def clear_reports(out: Path) -> None:
    """A run that is killed must not leave an earlier one's pass behind."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name in REPORT_FILES:
            (out / name).unlink(missing_ok=True)
    except OSError as error:
        raise DeskCertError(f"Cannot write the reports: {error}. Choose another --out.") from error


def trial_folder(result: TrialResult) -> Path | None:
    """Where its evidence is, relative to `--out`. A report that was read from a file could say anything."""
    folder = Path(result.trace or "").parent
    return folder if folder.parts[:1] == ("trials",) and ".." not in folder.parts else None
