"""A task's effects, and how they differ from those that it had, as lines for a person."""

from collections.abc import Iterator

from deskcert.model.effects import Effects
from deskcert.policy.effects.wording import Wording


def lines_of(effects: Effects, words: Wording) -> list[str]:
    return list(_lines(effects, words)) or ["changes nothing"]


def difference(old: Effects, new: Effects, words: Wording) -> list[str]:
    """Each line after a space, or after a minus or a plus if only one of the two has it."""
    was, now = lines_of(old, words), lines_of(new, words)
    gone = [f"- {line}" for line in was if line not in now]
    return [*gone, *(f"{' ' if line in was else '+'} {line}" for line in now)]


def _lines(effects: Effects, words: Wording) -> Iterator[str]:
    yield from (f"changes {words.effect(effect)}" for effect in effects.data or ())
    for write in effects.writes:
        yield f"{'is followed by' if write.follows else 'sends'} {words.effect(write)}"
    yield from (f"changes on the way {words.effect(effect)}" for effect in effects.meanwhile)
    for operation, controls in effects.high_risk.items():
        named = ", ".join(f'"{name}"' for name in controls)
        yield f"uses {named}: that is {operation}, which is high-risk. It is allowed for these effects only"
    if effects.bookkeeping:
        yield f"the app keeps its books in {', '.join(effects.bookkeeping)}"
    if effects.late:
        yield "some rows come late, and each trial waits for them"
    yield from (f"reading sends {effect.method} {effect.path}" for effect in effects.reading)
    yield from (f"if time passes, it also sends {effect.method} {effect.path}" for effect in effects.timed)
    for ignored in effects.ignore:
        parts = [*ignored.columns, *(f"{column} → {value}" for column, value in ignored.set.items())]
        if parts:
            yield f"reading changes {ignored.table}: {', '.join(parts)}"
        else:
            which = f" with {words.values(ignored.where, list(ignored.where))}" if ignored.where else ""
            yield f"reading adds or removes rows of {ignored.table}{which}, so those are ignored"
