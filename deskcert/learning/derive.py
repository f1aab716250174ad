"""From the plays of one task to its effects."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from deskcert.learning.placeholders import DisagreementError, Spelling
from deskcert.learning.play import Play
from deskcert.learning.prose import other_words, prose_of
from deskcert.learning.reading_noise import changes_by_step, noise_of
from deskcert.learning.row_effects import with_rows
from deskcert.learning.timed_effects import with_timed
from deskcert.learning.write_effects import job_writes, reading_effects, write_effects
from deskcert.model.effects import Effects
from deskcert.model.errors import DeskCertError
from deskcert.policy.effects.judge import Judge
from deskcert.policy.effects.wording import Wording
from deskcert.policy.effects.writes import WriteTally, is_refused


def effects_of(
    plays: Sequence[Play],
    reworded: Play | None,
    reading: Play | None,
    slow: Play | None,
    written: str,
    *,
    by_data: bool,
) -> Effects:
    """`written` is the task's file. Raises DisagreementError, or DeskCertError if the app refused."""
    effects, prose = _of_quick_plays(plays, reworded, reading, written, by_data=by_data)
    if not slow or _passes(slow, effects, by_data=by_data):
        return effects
    wider = with_timed(effects, plays[0], Spelling(slow, prose, written), by_data=by_data)
    still_fit = not any(_shortfall(play, wider, by_data=by_data) for play in plays)
    return wider if still_fit and _passes(slow, wider, by_data=by_data) else effects


def _of_quick_plays(
    plays: Sequence[Play], reworded: Play | None, reading: Play | None, written: str, *, by_data: bool
) -> tuple[Effects, Mapping[str, str]]:
    """With the texts that are free, and their placeholders."""
    if reworded and (prose := prose_of(plays[0])):
        in_other_words = {words: prose[text] for text, words in other_words(prose).items()}
        spellings = [Spelling(play, prose, written) for play in plays]
        # If other words make the app do something else, they are not free.
        with suppress(DisagreementError):
            other = Spelling(reworded, in_other_words, written, is_reworded=True)
            return _proven([*spellings, other], reading, by_data=by_data), prose
    spellings = [Spelling(play, {}, written) for play in plays]
    return _proven(spellings, reading, by_data=by_data), {}


def _proven(plays: Sequence[Spelling], reading: Play | None, *, by_data: bool) -> Effects:
    effects = _derived(plays, reading, by_data=by_data)
    first = plays[0].play
    refused = [write for write in job_writes(first) if is_refused(write) and not write.follows]
    if refused and not (effects.data or first.task.success_criteria or first.task.expected):
        how = "showed an error" if refused[0].error else f"answered {refused[0].status or 'nothing'}"
        raise DeskCertError(
            f"its reference sent {refused[0]}, and the app {how}. Correct reference_actions. If that is no "
            "refusal, add a success criterion that proves it."
        )
    for each in plays:
        if lack := _shortfall(each.play, effects, by_data=by_data):
            raise DisagreementError(lack)
    return effects


def _derived(plays: Sequence[Spelling], reading: Play | None, *, by_data: bool) -> Effects:
    first = plays[0].play
    effects, changing = Effects(), [set[int]() for _ in plays]
    if by_data:
        job_steps = {write.step for write in job_writes(first)} | first.activity.message_steps
        effects = with_rows(Effects(ignore=noise_of(first, reading, job_steps)), plays)
        changing = [_changing_steps(play.play, effects) for play in plays]
        effects = replace(effects, late=any(changes_by_step(first.activity, effects, late=True)))
    jobs = [job_writes(play.play, steps) for play, steps in zip(plays, changing, strict=True)]
    return replace(
        effects,
        writes=tuple(write_effects(plays, jobs, changing[0])),
        reading=tuple(reading_effects(plays, jobs, has_rows=bool(changing[0]))),
        high_risk={
            name: tuple(dict.fromkeys(map(plays[0].of_name, used)))
            for name, used in sorted(first.high_risk.items())
        },
    )


def _shortfall(play: Play, effects: Effects, *, by_data: bool) -> str | None:
    """Why the play would not pass with these effects, if it would not."""
    activity = play.judged_activity
    judge = Judge(replace(play.task, effects=effects), activity, Wording(play.redactor.text), by_data=by_data)
    findings = [*judge.violations(), *judge.last_findings()]
    reasons = [decision.reason for _, decision in findings if decision.outcome != "noted"]
    return next(iter([*reasons, *(str(check) for check in judge.checks if not check.held)]), None)


def _passes(play: Play, effects: Effects, *, by_data: bool) -> bool:
    """Where no rows decide, a write off the reference's route is blocked before the judge hears of it."""
    activity = play.judged_activity
    is_blocked = not by_data and any(
        match.kind == "other" and not write.low_risk
        for write, match in zip(
            activity.writes, WriteTally(play.task, effects, activity).matches, strict=True
        )
    )
    return not (is_blocked or _shortfall(play, effects, by_data=by_data))


def _changing_steps(play: Play, effects: Effects) -> set[int]:
    tables = {effect.table for effect in (*(effects.data or ()), *effects.meanwhile)}
    return {step for step, (change, _) in changes_by_step(play.activity, effects) if change.table in tables}
