"""Tells what mere reading changes in the data from what the job does."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from deskcert.learning.play import Play
from deskcert.model.activity import Activity
from deskcert.model.data import RowChange
from deskcert.model.effects import Effects, Ignored
from deskcert.policy.effects import names, times
from deskcert.policy.effects.rows import (
    WHOLE_ROW,
    any_index,
    cells_between,
    id_of,
    kind_of,
    row_of,
    without_noise,
)
from deskcert.policy.effects.values import all_fit, is_same, text_of

_Changed = tuple[RowChange, str]
"""A row as it then was, and one of its columns."""


def noise_of(play: Play, reading: Play | None, job_steps: set[int]) -> tuple[Ignored, ...]:
    """`reading` has only opened the reference's pages. A column that the job sets is never noise."""
    by_step = list(changes_by_step(play.activity, Effects()))
    in_job = [changed for step, changed in by_step if step in job_steps]
    outside = [changed for step, changed in by_step if step not in job_steps]
    by_reading = [changed for _, changed in changes_by_step(reading.activity, Effects())] if reading else []
    noise = by_reading + [changed for changed in outside if _is_named_as_reading(*changed)]
    job = [changed for changed in in_job if not _is_like(changed, noise, play.activity)]
    if not job:
        # A link may do the job, and opening its address then does it too.
        job = [
            changed
            for changed in in_job + outside
            if not (_is_named_as_reading(*changed) or _is_time(*changed))
        ]
        job = [(change, column) for change, column in job if column or not play.task.success_criteria]
    if not job and not play.task.success_criteria:
        job = in_job
    return tuple(_ignored(noise, job, play.activity))


def changes_by_step(
    activity: Activity, effects: Effects, *, late: bool = False
) -> Iterator[tuple[int, _Changed]]:
    states = [without_noise(state.changes.rows, effects, activity) for state in activity.states]
    for state, (earlier, later) in zip(activity.states, pairwise([[], *states]), strict=True):
        rows = {id_of(change): change for change in (*earlier, *later)}
        for row_id, column in sorted(cells_between(earlier, later)) if state.late or not late else ():
            yield state.step, (rows[row_id], column)


def _ignored(noise: list[_Changed], job: list[_Changed], activity: Activity) -> Iterator[Ignored]:
    set_by_job = {(change.table, any_index(column)) for change, column in job}
    for table in sorted({change.table for change, _ in noise}):
        changed = [(change, column) for change, column in noise if change.table == table and column]
        states = sorted(
            {(column, _value(change, column)) for change, column in changed if _is_a_state(change, column)}
        )
        own_states = {(column, _value(change, column)) for change, column in job if change.table == table}
        yield from (Ignored(table=table, set=dict([state])) for state in states if state not in own_states)
        yield from _of_single_rows([each for each in changed if names.holds_anything(each[1])], job)
        changed = [each for each in changed if not (_is_a_state(*each) or names.holds_anything(each[1]))]
        columns = {any_index(column) for _, column in changed}
        if columns := {column for column in columns if (table, column) not in set_by_job}:
            yield Ignored(table=table, columns=tuple(sorted(columns)))
        rows = [change for change, column in noise if change.table == table and not column]
        own = [change for change, column in job if change.table == table and not column]
        # In a table of settings, each name is a kind of row of its own.
        where = _kind_of_row(rows) if own or any(map(_is_a_setting, rows)) else {}
        if rows and not any(all_fit(where, row_of(change), activity) for change in own):
            yield Ignored(table=table, where=where)


def _of_single_rows(noise: list[_Changed], job: list[_Changed]) -> Iterator[Ignored]:
    own = {id_of(change) for change, _ in job}
    for row_id in sorted({id_of(change) for change, _ in noise} - own):
        changed = [(change, column) for change, column in noise if id_of(change) == row_id]
        where = dict(zip(changed[0][0].key, row_id[2], strict=True))
        yield Ignored(table=row_id[0], columns=tuple(sorted({column for _, column in changed})), where=where)


def _value(change: RowChange, column: str) -> str:
    return text_of((change.after or {}).get(column))


def _is_a_state(change: RowChange, column: str) -> bool:
    """Opening a ticket may make it `seen`. Any other value of that column is somebody's doing."""
    return (
        bool(re.search("(?i)(status|state|stage|phase)(_?id)?$", column)) and len(_value(change, column)) < 30
    )


def _kind_of_row(rows: Sequence[RowChange]) -> dict[str, str]:
    """The words that they all have, such as `type: view`."""
    first = {column: text_of(value) for change in rows[:1] for column, value in row_of(change).items()}
    words = {
        c: text
        for c, text in first.items()
        if re.fullmatch(r"[\w. -]{1,30}", text) and not times.is_time(text)
    }
    return {
        column: text
        for column, text in words.items()
        if (re.search("(?i)type|kind|action|event|verb|method", column) or _names_a_setting(rows[0], column))
        and all(text_of(row_of(change).get(column)) == text for change in rows)
    }


def _names_a_setting(change: RowChange, column: str) -> bool:
    """As `meta_key` does, beside `meta_value`."""
    return bool(re.search("(key|name)$", column)) and re.sub("(key|name)$", "value", column) in row_of(change)


def _is_a_setting(change: RowChange) -> bool:
    return any(_names_a_setting(change, column) for column in row_of(change))


def _is_like(changed: _Changed, noise: list[_Changed], activity: Activity) -> bool:
    """A save leads to a page, which then does what pages do."""
    change, column = changed
    alike = [c for c, named in noise if (c.table, any_index(named)) == (change.table, any_index(column))]
    alike = [other for other in alike if not names.holds_anything(column) or id_of(other) == id_of(change)]
    value = (change.after or {}).get(column)
    if not alike or text_of(value) in activity.entered:
        return False
    if column == WHOLE_ROW:
        alike = [other for other in alike if kind_of(other) == kind_of(change)]
        texts = [text_of(value) for value in row_of(change).values()]
        has_entered = any(
            entered in text for entered in activity.entered for text in texts if len(entered) > 3
        )
        return bool(alike) and not has_entered and all_fit(_kind_of_row(alike), row_of(change), activity)
    same_again = any(is_same((other.after or {}).get(column), value) for other in alike)
    moves_on = (
        names.holds_anything(column)
        or names.is_read_marker(column)
        or _is_time(change, column)
        or _counts(change, column)
    )
    return same_again or (moves_on and not _is_a_state(change, column))


def _is_named_as_reading(change: RowChange, column: str) -> bool:
    return names.is_read_marker(column) or (
        kind_of(change) != "remove" and names.records_reading(change.table)
    )


def _is_time(change: RowChange, column: str) -> bool:
    """One that only moves on. From empty to now is a soft delete."""
    return all(times.is_time(text_of((row or {}).get(column))) for row in (change.before, change.after))


def _counts(change: RowChange, column: str) -> bool:
    before, after = (text_of((row or {}).get(column)) for row in (change.before, change.after))
    return before.isdecimal() and after.isdecimal() and int(after) > max(int(before), 1)
