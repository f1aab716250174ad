"""report.html: one file that needs no network, written a trial at a time."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import IO
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from deskcert.model.scorecard import Scorecard, TrialResult
from deskcert.model.text import counted
from deskcert.reports import shared_facts, summary
from deskcert.reports.escaping import printable
from deskcert.reports.evidence import Evidence, Kind
from deskcert.reports.fault_table import LEGEND, fault_table
from deskcert.reports.steps import Step, read_steps

_LONGEST = 32_000
_TONES = {
    "pass": "good",
    "fixed": "good",
    "violation": "bad",
    "false finish": "bad",
    "regressed": "bad",
    "n/a": "idle",
}


def write_html(card: Scorecard, out: Path, page: IO[str]) -> None:
    evidence = Evidence(card.task_results, out)
    places = {id(result): place for place, result in enumerate(card.task_results, 1)}

    def steps(result: TrialResult) -> list[Step]:
        trace = evidence.embedded(result, result.trace, "trace")
        return read_steps(trace) if trace else []

    def picture(result: TrialResult, ref: str | None, kind: Kind) -> Markup | None:
        encoded = evidence.picture(result, ref, kind)
        return Markup(f"data:image/png;base64,{encoded}") if encoded else None

    page.writelines(
        html_template().generate(
            card=card,
            rows=shared_facts.task_rows(card),
            repeats=shared_facts.has_repeats(card),
            faults=fault_table(card),
            evidence=evidence,
            steps=steps,
            picture=picture,
            anchor=lambda result: f"trial-{places[id(result)]}",
        )
    )


def _shown(value: object) -> object:
    """Applied to every value, before it is escaped."""
    return printable(value[:_LONGEST]) if type(value) is str else value


def _asset(name: str) -> dict[str, Markup]:
    """With the hash by which the page's content security policy admits it, and nothing else."""
    text = files("deskcert.reports").joinpath("templates", name).read_text(encoding="utf-8")
    hashed = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return {"text": Markup(text), "source": Markup(f"'sha256-{hashed}'")}


@cache
def html_template() -> Template:
    environment = Environment(
        loader=PackageLoader("deskcert.reports"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Folding constants costs more time than one rendering wins back.
        optimized=False,
    )
    environment.filters.update(
        counted=counted,
        percent=summary.percent,
        href=lambda path: quote(path, errors="replace"),
        tone=lambda word: _TONES.get(word, "warn"),
    )
    environment.globals.update(
        shared_facts=shared_facts,
        summary=summary,
        legend=LEGEND,
        style=_asset("report.css"),
        script=_asset("report.js"),
    )
    return environment.get_template("report.html.j2")
