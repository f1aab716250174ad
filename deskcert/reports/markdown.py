"""summary.md, which is also the job summary and the pull request comment."""

import shlex
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from deskcert.model.scorecard import Scorecard
from deskcert.model.text import counted
from deskcert.reports import shared_facts, summary
from deskcert.reports.escaping import markdown_code, markdown_text, without_output
from deskcert.reports.fault_table import LEGEND, fault_table

SUMMARY_LIMIT = 1_000_000
"""GitHub discards a job summary over 1 MiB whole."""

_FIRST_SHARE = 5


@dataclass(frozen=True)
class _Section:
    """The items of a list that fit in the summary, and how many there are in all."""

    shown: Sequence[object]
    total: int

    @property
    def omitted(self) -> int:
        return self.total - len(self.shown)


def render_markdown(
    card: Scorecard,
    *,
    limit: int = SUMMARY_LIMIT,
    options: Sequence[str] = (),
    artifact_url: str | None = None,
    beside_evidence: bool = False,
) -> str:
    """The report in at most `limit` bytes. Violations are the last thing to be left out.

    `options` are added to the command that reproduces the run.
    Screenshots link to `artifact_url`, or by relative path if the text is saved `beside_evidence`.
    """
    rows = shared_facts.task_rows(card)
    results = card.task_results
    faults = fault_table(card)
    by_priority: dict[str, Sequence[object]] = {
        "violations": [(result, found) for result in results for found in result.forbidden_violations],
        "problems": list(map(without_output, shared_facts.run_problems(card))),
        "changes": summary.changes(card),
        "failing": [row for row in rows if row.outcome != "pass"],
        "shortfalls": [
            (result, without_output(why)) for result in results for why in shared_facts.shortfalls(result)
        ],
        "stressed": faults.rows,
        "warnings": list(map(without_output, card.warnings)),
        "notes": shared_facts.distinct_notes(card),
        "passing": [row for row in rows if row.outcome == "pass"],
    }
    agent = ["-a", card.agent] if card.agent else []
    context = {
        "card": card,
        "figures": shared_facts.figures(card),
        "statistics": summary.statistics(card),
        "comparison": summary.comparison(card),
        "provenance": summary.provenance(card),
        "faults": faults.faults,
        "legend": LEGEND,
        "failing_under_stress": shared_facts.FAILING_UNDER_STRESS,
        "which_trial": shared_facts.which_trial,
        "scope": shared_facts.SCOPE,
        "repeats": shared_facts.has_repeats(card),
        "command": shlex.join(["deskcert", "ci", "-s", card.suite, *agent, *options]),
        "artifact_url": artifact_url,
        "beside_evidence": beside_evidence,
    }

    def render(entries: int) -> str:
        return markdown_template().render(context, **_share_out(by_priority, entries))

    total = sum(map(len, by_priority.values()))
    whole = render(total)
    if len(whole.encode()) <= limit:
        return whole
    fitting = bisect_right(range(total), limit, key=lambda entries: len(render(entries).encode()))
    return render(max(fitting - 1, 0))


def _share_out(sections: dict[str, Sequence[object]], entries: int) -> dict[str, _Section]:
    """Gives each section a few of the entries, and then the rest in order of priority."""
    kept = dict.fromkeys(sections, 0)
    for most in (_FIRST_SHARE, entries):
        for name, items in sections.items():
            more = max(0, min(min(most, len(items)) - kept[name], entries))
            kept[name] += more
            entries -= more
    return {name: _Section(items[: kept[name]], len(items)) for name, items in sections.items()}


@cache
def markdown_template() -> Template:
    # HTML autoescaping does not make Markdown safe: the template passes every value through a filter.
    environment = Environment(
        loader=PackageLoader("deskcert.reports"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(text=markdown_text, code=markdown_code, counted=counted)
    environment.filters["href"] = lambda path: quote(path, errors="replace")
    return environment.get_template("summary.md.j2")
