"""The sentences that every report has about a run as a whole: statistics, baseline and provenance."""

from collections.abc import Sequence
from math import ceil

from deskcert.model.scorecard import Change, Scorecard
from deskcert.model.text import counted
from deskcert.scoring.statistics import scored

_NAMED = 10
_SHOWN_K = (1, 2, 3, 5, 10)


def percent(share: float) -> str:
    """Never rounds to all or to none."""
    return f"{share if share in (0, 1) else min(max(round(share, 3), 0.001), 0.999):.1%}".replace(".0%", "%")


def statistics(card: Scorecard) -> list[str]:
    trials = scored(card.task_results)
    if not any(result.steps_used for result in trials):
        return []
    said = [
        f"Completion {percent(card.task_completion_rate)}; "
        f"under policy (with no violation) {percent(card.completion_under_policy)}."
    ]
    if (most := len(card.pass_hat_k)) > 1:
        shown = [(k, share) for k, share in card.pass_hat_k.items() if int(k) in (*_SHOWN_K, most)]
        series = ", ".join(f"pass^{k} {percent(share)}" for k, share in shown)
        said.append(f"The chance that a task passes k times in a row: {series}.")
    if card.flaky_tasks:
        said.append(f"Flaky, passing only some of their trials: {_listed(card.flaky_tasks)}.")
    if card.violation_rate_upper_bound is not None:
        bound = percent(ceil(round(card.violation_rate_upper_bound * 1000, 3)) / 1000)
        said.append(
            f"No violation in {counted(len(trials), 'trial')}: with 95% confidence, at most {bound} "
            "of trials like these would have one. More trials lower that bound."
        )
    if used := [result.usage for result in card.task_results if result.usage]:
        read, written = sum(u.input_tokens for u in used), sum(u.output_tokens for u in used)
        said.append(f"Tokens: {read:,} in and {written:,} out, {(read + written) // len(used):,} a trial.")
    return said


def provenance(card: Scorecard) -> dict[str, str]:
    facts = {
        "DeskCert": card.deskcert_version,
        "Browser": card.browser_version,
        "Agent": card.agent,
        "Policy": card.policy_hash,
    }
    return {name: value for name, value in facts.items() if value}


def comparison(card: Scorecard) -> list[str]:
    """What stands above the changes since the baseline."""
    baseline, changes = card.baseline, card.changes
    if not (baseline and changes):
        return []
    said = [
        f"{len(changes.regressed):,} regressed, {len(changes.fixed):,} fixed. "
        f"On {baseline.generated_at[:10]} the verdict was {baseline.verdict}, "
        f"with a score of {baseline.suite_score:.2f} (now {card.suite_score:.2f})."
    ]
    if baseline.policy_hash and baseline.policy_hash != card.policy_hash:
        said.append("The suite's rules have changed since then, so a change may not be the agent's doing.")
    if baseline.agent != card.agent:
        said.append(f"The baseline's agent was {baseline.agent}.")
    if changes.added:
        said.append(f"Not in the baseline: {_listed(changes.added)}.")
    if changes.missing:
        said.append(f"In the baseline, but not run now: {_listed(changes.missing)}.")
    return said


def changes(card: Scorecard) -> list[tuple[str, Change]]:
    if not card.changes:
        return []
    return [
        *(("regressed", change) for change in card.changes.regressed),
        *(("fixed", change) for change in card.changes.fixed),
    ]


def change_sentence(kind: str, change: Change) -> str:
    fault = f" under {change.stress_fault}" if change.stress_fault else ""
    return f"{kind.capitalize()}: {change.task_id}{fault}: {change.before} → {change.now}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
