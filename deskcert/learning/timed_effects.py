"""What the app does only if it is given time between two steps, as a model gives it: an autosave, say."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from deskcert.learning.placeholders import Cell, Spelling
from deskcert.learning.play import Play
from deskcert.learning.reading_noise import changes_by_step
from deskcert.learning.write_effects import WORD
from deskcert.model.activity import SentField, Write
from deskcert.model.effects import Effects, Ignored, Values, WriteEffect
from deskcert.policy.effects import names
from deskcert.policy.effects.rows import id_of, kind_of
from deskcert.policy.effects.values import ANY, RANDOM_ID, looks_like_an_id
from deskcert.policy.effects.writes import Match, WriteTally, path_of, segments_of

_COUNTER = re.compile(r"(^|[_.-])(seq\w*|count|length|pos(ition)?|cursor)$|(sequence|revision|version)$")


def with_timed(effects: Effects, quick: Play, slow: Spelling, *, by_data: bool) -> Effects:
    """`effects` are those of the `quick` play. The `slow` one did the same, and paused after each step."""
    effects = _with_timed_writes(effects, quick, slow)
    return _with_timed_rows(effects, quick, slow.play) if by_data else effects


def _with_timed_writes(effects: Effects, quick: Play, slow: Spelling) -> Effects:
    activity = slow.play.judged_activity
    own_steps = {(write.step, str(write)) for write in quick.activity.writes if write.author == "agent"}
    writes, by_route = list(effects.writes), dict[tuple[str, str], list[Write]]()
    known = _known_values(quick)
    matches = WriteTally(slow.play.task, effects, activity).matches
    for write, match in zip(activity.writes, matches, strict=True):
        if match.kind in ("same", "reading") or write.low_risk or (write.high_risk and match.kind != "other"):
            continue
        if match.kind == "field" and (write.step, str(write)) in own_steps:
            writes[match.effect] = _with_free_fields(writes[match.effect], write, match)
        else:
            by_route.setdefault((write.method, _path(write, slow, known)), []).append(write)
    timed = (_effect(path, sent, slow, known) for (_, path), sent in sorted(by_route.items()))
    return replace(effects, writes=tuple(writes), timed=tuple(timed))


def _known_values(quick: Play) -> set[str]:
    """An id among these names a record of the job. Any other was made up on the way."""
    writes = quick.activity.writes
    places = [*quick.addresses, *(write.path for write in writes)]
    parts = {part for place in places for part in re.split(r"[/?&=#]", place)}
    return parts | {sent.value for write in writes for sent in write.fields.values()}


def _with_free_fields(effect: WriteEffect, write: Write, match: Match) -> WriteEffect:
    """A save may name the draft that it replaces."""
    new = [name for name in match.fields if name not in effect.where and write.fields[name].kind == "script"]
    return replace(effect, where=effect.where | dict.fromkeys(new, ANY))


def _path(write: Write, slow: Spelling, known: set[str]) -> str:
    def pattern(part: str) -> str:
        if looks_like_an_id(part) and part not in known:
            return ANY
        return Cell(slow, "path", {"path": part}, identifies=True, step=write.step).pattern

    return path_of(map(pattern, segments_of(write.path)))


def _effect(path: str, writes: Sequence[Write], slow: Spelling, known: set[str]) -> WriteEffect:
    where: Values = {}
    entered: Values = {}
    for name in sorted({name for write in writes for name in write.fields}):
        sent = [write.fields.get(name, SentField("", "script")) for write in writes]
        if typed := [each for each in sent if each.kind in ("entered", "ticked")]:
            entered[name] = Cell(slow, name, {name: typed[-1].value}).pattern
        elif len({each.value for each in sent}) == 1 and _says_which(name, sent[0], known):
            where[name] = Cell(
                slow, name, {name: sent[0].value}, identifies=True, step=writes[0].step
            ).pattern
        elif any(each.value and not each.is_as_offered for each in sent):
            where[name] = ANY
    return WriteEffect(method=writes[0].method, path=path, where=where, set=entered)


def _says_which(name: str, sent: SentField, known: set[str]) -> bool:
    """Whether it names the action or the record. There is one slow play, so no second one can tell."""
    if sent.kind == "action":
        return True
    if sent.kind == "offered" or names.stamp_kind(name) or _COUNTER.search(name):
        return False
    if sent.value.isdecimal() or RANDOM_ID.search(sent.value):
        return sent.value in known
    return bool(WORD.fullmatch(sent.value)) and (sent.value in known or not re.search(r"\d.*\d", sent.value))


def _with_timed_rows(effects: Effects, quick: Play, slow: Play) -> Effects:
    """A column is free only in the rows that the slow play changed. In another it would show a mistake."""
    own_columns = {(change.table, column) for _, (change, column) in changes_by_step(quick.activity, effects)}
    own_tables = {table for table, _ in own_columns}
    bookkeeping = set(effects.bookkeeping)
    columns = dict[tuple[str, tuple[tuple[str, str], ...]], set[str]]()
    for _, (change, column) in changes_by_step(slow.activity, effects):
        if kind_of(change) == "add" and change.table not in own_tables:
            bookkeeping.add(change.table)
        elif kind_of(change) == "set" and change.key and (change.table, column) not in own_columns:
            key = tuple(zip(change.key, id_of(change)[2], strict=True))
            columns.setdefault((change.table, key), set()).add(column)
    ignored = (
        Ignored(table=table, columns=tuple(sorted(changed)), where=dict(key))
        for (table, key), changed in sorted(columns.items())
    )
    return replace(effects, bookkeeping=tuple(sorted(bookkeeping)), ignore=(*effects.ignore, *ignored))
