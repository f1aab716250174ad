"""Compares the rows that differ at one moment with those of a task's effects."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from msgspec.structs import replace

from deskcert.model.activity import Activity
from deskcert.model.data import Row, RowChange
from deskcert.model.effects import Effects, Ignored, RowEffect, Values
from deskcert.policy.effects import names, times
from deskcert.policy.effects.values import (
    RANDOM_ID,
    all_fit,
    fits,
    is_empty,
    is_same,
    looks_like_an_id,
    text_of,
)

RowId = tuple[str, str, tuple[str, ...]]
"""Its table, `add`, `remove` or `set`, and its key. A row without a key is known by all of its values."""
WHOLE_ROW = ""
"""In place of a column, for a row that was added or removed."""
Cell = tuple[RowId, str]

_FRACTION = re.compile(r"(?<=:\d\d)\.\d+")
_GENERATED_KEY = re.compile(r"_?(id|pk|oid|rowid|uuid|guid)", re.IGNORECASE)


def row_of(change: RowChange) -> Row:
    """As it was, or else as it was added."""
    return (change.after or {}) if change.before is None else change.before


def kind_of(change: RowChange) -> str:
    return "add" if change.before is None else "remove" if change.after is None else "set"


def id_of(change: RowChange) -> RowId:
    row = row_of(change)
    return change.table, kind_of(change), tuple(text_of(row.get(c)) for c in change.key or sorted(row))


def changed_columns(change: RowChange) -> list[str]:
    before, after = change.before, change.after
    if before is None or after is None:
        return [WHOLE_ROW]
    # A list that gets its first item loses the part that stood for it as empty.
    was, now = ({c: v for c, v in row.items() if v not in ("[]", "{}")} for row in (before, after))
    return [column for column in was | now if not is_same(was.get(column), now.get(column))]


def generated_key(change: RowChange) -> str | None:
    """The column of an id that the app or the database made up."""
    if len(change.key) != 1 or (column := change.key[0]) in change.references:
        return None
    stem = re.sub(r"(?i)_?id$", "", column)
    own = stem != column and names.is_table_of(stem, change.table)
    is_random = RANDOM_ID.fullmatch(text_of(row_of(change).get(column)))
    return column if _GENERATED_KEY.fullmatch(column) or own or is_random else None


def created_by(rows: Iterable[RowChange]) -> set[tuple[str, str]]:
    return {(c.table, id_of(c)[2][0]) for c in rows if c.before is None and len(c.key) == 1}


def may_be_bookkeeping(change: RowChange) -> bool:
    """A log only grows, so a change to one of its rows is none."""
    return names.may_be_bookkeeping(change.table) and (
        change.before is None or names.is_derived(change.table)
    )


def is_stamp(change: RowChange, column: str, activity: Activity) -> bool:
    """Any save of the row changes it: when, by whom, or how many times."""
    before, after = (text_of((row or {}).get(column)) for row in (change.before, change.after))
    if after in activity.entered:
        return False
    if change.before and change.before.get(column) is None and after in ("0", "false"):
        # A form has no way to send NULL for a box.
        return True
    if times.is_time(after) and _FRACTION.sub("", before) == _FRACTION.sub("", after):
        # A form or a JSON copy keeps less of a second than the database does.
        return True
    match names.stamp_kind(column):
        case "time":
            return times.is_time(after)
        case "version":
            counts = after.isdecimal() and (before or "0").isdecimal() and int(after) > int(before or 0)
            return counts or bool(RANDOM_ID.search(after))
    return names.stamp_kind(column) == "author"


def without_noise(rows: Iterable[RowChange], effects: Effects, activity: Activity) -> list[RowChange]:
    """Without sessions, what mere reading changes, and rows that were only written again.

    Revisions that share their record's table are given one of their own, to be judged like any others.
    """
    own = {(e.table, text_of((e.add or e.where).get("path"))) for e in effects.data or ()}
    kept = []
    for change in rows:
        if names.is_no_data(change) and (change.table, text_of(row_of(change).get("path"))) not in own:
            continue
        if (
            kind_of(change) == "add"
            and names.is_revision(row_of(change))
            and not names.is_history(change.table)
        ):
            change = replace(change, table=f"{change.table}.revisions")
        in_table = (each for each in effects.ignore if each.table == change.table)
        ignored = [each for each in in_table if all_fit(each.where, row_of(change), activity)]
        if kind_of(change) == "set":
            change = without_columns(
                change, [c for c in changed_columns(change) if _is_ignored(change, c, ignored, activity)]
            )
        elif any(not (each.columns or each.set) for each in ignored):
            continue
        if changed_columns(change):
            kept.append(change)
    return _without_replaced(kept)


def without_columns(change: RowChange, columns: Sequence[str]) -> RowChange:
    as_before = {column: row_of(change).get(column) for column in columns}
    return replace(change, after=(change.after or {}) | as_before) if columns else change


def any_index(column: str) -> str:
    """The same for each item of a list in a JSON document."""
    return re.sub(r"(?<=\.)\d+(?=\.|$)", "*", column)


def cells_of(rows: Iterable[RowChange]) -> Counter[tuple[RowId, str, str]]:
    """Each changed cell with its value, so that two moments can be compared."""
    cells: Counter[tuple[RowId, str, str]] = Counter()
    for change in rows:
        row_id, after = id_of(change), change.after or {}
        for column in changed_columns(change):
            cells[row_id, column, text_of(after.get(column)) if column else repr(after)] += 1
    return cells


def cells_between(earlier: Iterable[RowChange], later: Iterable[RowChange]) -> set[Cell]:
    old, new = cells_of(earlier), cells_of(later)
    return {(row_id, column) for row_id, column, _ in (old - new) + (new - old)}


@dataclass
class RowReview:
    """Each row that differs, by what it is to the task."""

    own: list[RowChange] = field(default_factory=list)
    """The task's rows, with only the columns that it sets."""
    foreign: list[RowChange] = field(default_factory=list)
    """Those of other records."""
    repeated: list[RowChange] = field(default_factory=list)
    """Added once more than the task adds them."""
    other_fields: list[tuple[RowChange, list[str]]] = field(default_factory=list)
    """The task's rows, with the columns that are no part of it."""
    wrong: list[tuple[RowEffect, RowChange, list[str]]] = field(default_factory=list)
    missing: list[RowEffect] = field(default_factory=list)
    met: list[RowEffect] = field(default_factory=list)


def review_rows(rows: Sequence[RowChange], effects: Sequence[RowEffect], activity: Activity) -> RowReview:
    """`rows` are in the order in which they came about."""
    review = RowReview()
    waiting = [single for effect in effects for single in one_by_one(effect)]
    for change in (change for change in rows if kind_of(change) != "add"):
        effect = next((each for each in waiting if is_about(each, change, activity)), None)
        if effect is None:
            review.foreign.append(change)
            continue
        waiting.remove(effect)
        if effect.remove is None:
            _review_update(effect, change, activity, review, _pointers(effect, effects))
        else:
            review.own.append(change)
            review.met.append(effect)
    _review_added([change for change in rows if kind_of(change) == "add"], waiting, activity, review)
    review.missing += [effect for effect in waiting if effect.set or not effect.where]
    return review


def table_rank(change: RowChange, effects: Effects) -> int:
    """A record of the kind that the task is about says more than what came with it, and so comes first."""
    return [*(effect.table for effect in effects.data or ()), change.table].index(change.table)


def one_by_one(effect: RowEffect) -> Iterator[RowEffect]:
    key = "where" if effect.remove is None else "remove"
    listed: Values = getattr(effect, key)
    choices = product(*(value if isinstance(value, list) else [value] for value in listed.values()))
    for values in choices:
        yield from [replace(effect, times=1, **{key: dict(zip(listed, values, strict=True))})] * effect.times


def _is_ignored(change: RowChange, column: str, ignored: Sequence[Ignored], activity: Activity) -> bool:
    value = (change.after or {}).get(column)
    return any(
        column in each.columns
        or any_index(column) in each.columns
        or (column in each.set and fits(each.set[column], value, activity))
        for each in ignored
    )


def _without_replaced(rows: list[RowChange]) -> list[RowChange]:
    """Some forms save by deleting their rows and inserting them again, with new ids and times."""

    def content(change: RowChange) -> tuple[object, ...]:
        row, key = row_of(change), generated_key(change)
        dated = (c for c in row if names.stamp_kind(c) or re.search("(?i)creat|insert|added", c))
        skipped = {key, *(column for column in dated if times.is_time(text_of(row[column])))}
        return change.table, *((c, text_of(v)) for c, v in sorted(row.items()) if c not in skipped)

    removed = Counter(content(change) for change in rows if change.after is None)
    if not removed:
        return rows
    pairs = removed & Counter(content(change) for change in rows if change.before is None)
    left = {"add": pairs.copy(), "remove": pairs.copy(), "set": Counter[tuple[object, ...]]()}
    kept = []
    for change in rows:
        if (unpaired := left[kind_of(change)]) and unpaired[content(change)] > 0:
            unpaired[content(change)] -= 1
        else:
            kept.append(change)
    return kept


def is_about(effect: RowEffect, change: RowChange, activity: Activity) -> bool:
    if effect.table != change.table or effect.add is not None:
        return False
    if (effect.remove is not None) != (change.after is None):
        return False
    return all_fit(effect.remove or effect.where, row_of(change), activity)


def _pointers(effect: RowEffect, effects: Sequence[RowEffect]) -> list[str]:
    """Columns such as `latest_revision_id`, with their times. Another route may make no new revision."""
    own = {each.table for each in effects if each.add is not None}
    targets = {column: re.fullmatch(r"<new (.+)>", text_of(value)) for column, value in effect.set.items()}
    stems = tuple(column.removesuffix("id") for column, new in targets.items() if new and new[1] not in own)
    found = [column for column in effect.set if column.startswith(stems)]
    return found if len(found) < len(effect.set) else []


def _review_update(
    effect: RowEffect, change: RowChange, activity: Activity, review: RowReview, optional: Sequence[str]
) -> None:
    changed, after = changed_columns(change), change.after or {}
    unlisted = [column for column in changed if column not in effect.set]
    if others := [column for column in unlisted if not is_stamp(change, column, activity)]:
        review.other_fields.append((change, others))
    if len(unlisted) < len(changed):
        review.own.append(without_columns(change, unlisted))
    wanted = {column: value for column, value in effect.set.items() if column not in optional}
    unfit = [
        c for c, value in wanted.items() if not fits(value, after.get(c), activity, row_of(change).get(c))
    ]
    # A placeholder may fit the old value too. A time that is set again within its second is no change.
    free = [
        c for c, value in wanted.items() if "<" in text_of(value) and c not in changed and value != "<now>"
    ]
    if wrong := [column for column in unfit if column in changed]:
        review.wrong.append((effect, change, wrong))
    elif unfit or free or (effect.set and len(unlisted) == len(changed)):
        review.missing.append(effect)
    elif effect.set:
        review.met.append(effect)


def _review_added(
    rows: list[RowChange], waiting: list[RowEffect], activity: Activity, review: RowReview
) -> None:
    wanted = [effect for effect in waiting if effect.add is not None]
    tables = {effect.table for effect in wanted}
    review.foreign += [change for change in rows if change.table not in tables]
    rows = [change for change in rows if change.table in tables]
    pairs = [
        (_unfitting(effect, change, activity), which, at)
        for which, effect in enumerate(wanted)
        for at, change in enumerate(rows)
        if change.table == effect.table
    ]
    paired_effects, paired_rows = set(), set()
    for columns, which, at in sorted(pairs, key=lambda pair: len(pair[0])):
        if which in paired_effects or at in paired_rows:
            continue
        paired_effects.add(which)
        paired_rows.add(at)
        effect, change = wanted[which], rows[at]
        waiting.remove(effect)
        review.own.append(change)
        if others := [
            column
            for column in columns
            if _is_another_s(column, effect, change, activity, alone=not columns[1:])
        ]:
            review.other_fields.append((change, others))
        if wrong := [column for column in columns if column not in others]:
            review.wrong.append((effect, change, wrong))
        else:
            (review.missing if others else review.met).append(effect)
    exact = {at for columns, _, at in pairs if not columns}
    for at, change in enumerate(rows):
        if at not in paired_rows:
            (review.repeated if at in exact else review.foreign).append(change)


def _unfitting(effect: RowEffect, change: RowChange, activity: Activity) -> list[str]:
    listed, row = effect.add or {}, row_of(change)
    filled = (c for c, v in row.items() if c not in listed and c != generated_key(change) and not is_empty(v))
    unfit = [column for column, value in listed.items() if not fits(value, row.get(column), activity)]
    return unfit + [column for column in filled if not is_stamp(change, column, activity)]


def _is_another_s(
    column: str, effect: RowEffect, change: RowChange, activity: Activity, *, alone: bool
) -> bool:
    """A field that the task leaves empty, or a record that the agent went to and did not choose."""
    if column not in (effect.add or {}):
        return True
    value = text_of(row_of(change).get(column))
    chosen = (
        sent.value for write in activity.writes for sent in write.fields.values() if sent.kind == "entered"
    )
    # A file declares no references. A number that is all that differs, and that nobody types, is one.
    is_untyped = not {value, text_of((effect.add or {})[column])} & {*activity.entered, *activity.typed}
    refers = (
        column in change.references
        or names.is_reference(column)
        or (alone and is_untyped and looks_like_an_id(value))
    )
    return refers and bool(value) and not any(value in each.split(", ") for each in chosen)
