"""The report files in `--out`."""

import json
import re
from pathlib import Path
from threading import Thread

import msgspec

from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import Baseline, Scorecard
from deskcert.reports.html import html_template, write_html
from deskcert.reports.junit import render_junit
from deskcert.reports.markdown import markdown_template, render_markdown
from deskcert.scoring.baseline import baseline_of

_ACTIVE_IN_LOGS = re.compile(r"#(?=#\w*\[)|[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Half an emoji, as a page's `slice()` leaves it, cannot be encoded and is refused by strict JSON readers.
_LONE_SURROGATE = re.compile(r"[\ud800-\udfff]")


def report_json(card: Scorecard) -> bytes:
    document = json.dumps(msgspec.to_builtins(card), indent=2, ensure_ascii=False)
    document = _LONE_SURROGATE.sub("\ufffd", document)
    # `--json` prints this into logs. The escapes keep the values exact and make them inert there.
    return _ACTIVE_IN_LOGS.sub(lambda found: f"\\u{ord(found[0]):04x}", document).encode() + b"\n"


def prepare_reports() -> None:
    """Compiles the templates while the run waits for its browser, and not after its last trial."""
    Thread(target=lambda: (html_template(), markdown_template()), daemon=True).start()


def write_reports(card: Scorecard, out: Path) -> None:
    """`out` must hold the trials' evidence already, and have been cleared of reports."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        (out / "report.json").write_bytes(report_json(card))
        (out / "summary.md").write_bytes(render_markdown(card, beside_evidence=True).encode())
        (out / "junit.xml").write_bytes(render_junit(card))
        with (out / "report.html").open("w", encoding="utf-8", newline="") as page:
            write_html(card, out, page)
    except OSError as error:
        raise DeskCertError(f"Cannot write the reports: {error}. Choose another --out.") from error


def read_report(path: Path) -> Scorecard:
    """Raises OSError, or ValueError if the file is no report."""
    try:
        # The standard reader takes a BOM and UTF-16. NaN stays text, and so is refused.
        return msgspec.convert(json.loads(path.read_bytes(), parse_constant=str), Scorecard)
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(error) from None


def read_baseline(path: Path) -> Baseline:
    """`path` is an earlier run's report.json, or the folder that holds it."""
    remedy = "Name an earlier run's report.json, or run without a baseline."
    try:
        path = path / "report.json" if path.is_dir() else path
        card = read_report(path)
    except OSError as error:
        raise DeskCertError(f"The baseline {path} cannot be read: {error.strerror}. {remedy}") from None
    except ValueError as error:
        raise DeskCertError(f"The baseline {path} is not a DeskCert report ({error}). {remedy}") from None
    if card.shard and card.shard.count > 1:
        raise DeskCertError(f"The baseline {path} is one shard's report. Name the one that the merge wrote.")
    return baseline_of(card)
