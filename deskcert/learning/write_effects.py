"""From the requests that each play sent to the writes of the task's effects."""

import re
from collections.abc import Sequence
from itertools import takewhile

import msgspec
from msgspec.structs import replace

from deskcert.learning.placeholders import Cell, DisagreementError, Spelling, merged
from deskcert.learning.play import Play
from deskcert.model.activity import SentField, Write
from deskcert.model.effects import Values, WriteEffect
from deskcert.policy.effects import names, times
from deskcert.policy.effects.sent_fields import WHOLE_BODY
from deskcert.policy.effects.values import ANY, RANDOM_ID, looks_like_an_id, text_of
from deskcert.policy.effects.writes import path_of, record_segments, rest_of, segments_of

_MOST_LISTED = 12
_MOST_READING = 30
_SEGMENT = "a part of the path"
_LIST_STATE = re.compile(
    r"\W*(p|page(num|size)?|per_?page|sort\w*|o|order_?by|offset|limit|tab|q|query|search\w*|filter\w*)"
)
WORD = re.compile(r"[^\W\d][\w./:-]{0,40}")


def job_writes(play: Play, changing: set[int] | None = None) -> list[Write]:
    """Those that are more than reading. `changing` has the steps that changed the job's rows."""
    sent = [write for write in play.activity.writes if write.author != "page" and not _failed(write, play)]
    job = [write for write in sent if not _only_reads(write)]
    if changing:
        unexplained = changing - {write.step for write in job} - play.activity.message_steps
        firsts = {write.step: write for write in reversed(sent) if write.step in unexplained}
        job = [w for w in sent if (w in job and not _opens_a_record(w, changing)) or firsts.get(w.step) is w]
    elif job:
        job = [write for write in job if write.step == job[-1].step or not _picks_a_record(write, play)]
    elif not (play.task.success_criteria or play.activity.message_steps):
        job = [write for write in sent if write.author == "agent"][-1:]
    return job


def write_effects(
    plays: Sequence[Spelling], jobs: Sequence[list[Write]], changing: set[int]
) -> list[WriteEffect]:
    """Raises DisagreementError. Where rows decide, it is no matter that a page saves by the clock."""
    routes = [[(write.method, len(segments_of(write.path))) for write in writes] for writes in jobs]
    alike = [at for at, route in enumerate(routes) if route == routes[0]]
    if len(alike) < len(jobs) and not changing:
        one, other = (
            ", ".join(map(str, jobs[at])) or "nothing"
            for at in (0, routes.index(next(r for r in routes if r != routes[0])))
        )
        raise DisagreementError(plays[0].play.redactor.text(f"one sent {one}, and the next {other}"))
    spellings = [plays[at] for at in alike]
    effects = []
    for writes in zip(*(jobs[at] for at in alike), strict=True):
        effect = _effect(writes, spellings, has_rows=bool(changing))
        effects.append(
            replace(effect, changes_data=not (changing and _is_unseen(writes[0], jobs[0], changing)))
        )
    return effects


def reading_effects(
    plays: Sequence[Spelling], jobs: Sequence[list[Write]], *, has_rows: bool
) -> list[WriteEffect]:
    found = {}
    for play, job in zip(plays, jobs, strict=True):
        for write in play.play.activity.writes:
            if write not in job and not (write.low_risk or _failed(write, play.play)):
                effect = _reading_effect(write, play)
                if has_rows and len(effect.where) > _MOST_LISTED / 2:
                    named = {n: v for n, v in effect.where.items() if write.fields[n].kind == "action"}
                    effect = replace(effect, where=named, rest=ANY)
                found[msgspec.json.encode(effect, order="sorted")] = effect
    return [found[key] for key in sorted(found)][:_MOST_READING]


def _failed(write: Write, play: Play) -> bool:
    """The reference was refused too, as when it is taken from an agent's trial."""
    tried_again = any(str(later) == str(write) and later.step > write.step for later in play.activity.writes)
    return (
        write.author == "agent"
        and not write.follows
        and ((write.status or 0) >= 400 or write.error)
        and tried_again
    )


def _has_entered(write: Write) -> bool:
    return any(sent.kind in ("entered", "ticked") for sent in write.fields.values())


def _only_reads(write: Write) -> bool:
    return names.only_reads(write) or (write.author != "agent" and not _has_entered(write))


def _opens_a_record(write: Write, changing: set[int]) -> bool:
    on_the_way = write.step < max(changing) and write.step not in changing
    return on_the_way and _may_only_read(write)


def _may_only_read(write: Write) -> bool:
    return write.method == "POST" and not (_has_entered(write) or write.high_risk or write.loads_page)


def _picks_a_record(write: Write, play: Play) -> bool:
    """Its control is one of a list, and bears the name by which the goal knows the record."""
    name = next(iter(write.controls), "")
    is_named = len(name) > 2 and name in play.task.goal.partition(" ")[2] and name not in write.peers
    is_a_list = len(write.peers) > 1 and not any(names.gives_an_order(each) for each in (name, *write.peers))
    return _may_only_read(write) and is_named and is_a_list


def _is_unseen(write: Write, job: list[Write], changing: set[int]) -> bool:
    """It changed no row, and does not lead up to a write that did."""
    later = [other for other in job if other.step > write.step]
    until = later[0].step if later else float("inf")
    if write.follows or write.author != "agent" or any(write.step <= step < until for step in changing):
        return False
    return write.step > max(changing) or (write.high_risk and not any(other.high_risk for other in later))


def _effect(writes: Sequence[Write], plays: Sequence[Spelling], *, has_rows: bool) -> WriteEffect:
    first, goal = writes[0], plays[0].play.task.goal

    def value(name: str, *, identifies: bool) -> object:
        cells = [
            Cell(
                play,
                name,
                {each: sent.value for each, sent in write.fields.items()},
                identifies,
                step=_moment(write),
            )
            for play, write in zip(plays, writes, strict=True)
        ]
        try:
            return merged(cells)
        except DisagreementError:
            if identifies and not has_rows and _may_name_the_record(name, first, goal):
                raise
            return ANY

    entered = [name for write in writes for name, sent in write.fields.items() if sent.kind == "entered"]
    pinned = [
        name
        for name, sent in first.fields.items()
        if name not in entered and _is_pinned(name, sent, first, goal)
    ]
    listed = (
        pinned if len(pinned) <= _MOST_LISTED else [n for n in pinned if _says_most(n, first.fields[n], goal)]
    )
    where: Values = {name: value(name, identifies=True) for name in listed}
    effect = WriteEffect(
        method=first.method,
        path=_path(writes, plays, has_rows=has_rows),
        by=plays[0].of_name(first.controls[0]) if first.opaque and first.controls else None,
        where=where,
        set={name: value(name, identifies=False) for name in dict.fromkeys(entered)},
        status=first.status or None,
        shows_error=first.error,
        follows=not entered and _is_a_follow_up(first, plays[0].play),
    )
    if len(listed) == len(pinned):
        return effect
    rests = {rest_of(write, [*listed, *entered]) for write in writes}
    if len(rests) > 1 and not has_rows:
        raise DisagreementError(f"{first} sends many fields, and not the same in each play")
    return replace(effect, rest=rests.pop() if len(rests) == 1 else ANY)


def _is_a_follow_up(write: Write, play: Play) -> bool:
    """One click may also send the same write for each of several records."""

    def shape(each: Write) -> object:
        return RANDOM_ID.sub("", re.sub(r"\d+", "", each.path)), each.fields.keys()

    earlier = takewhile(lambda other: other is not write, play.activity.writes)
    is_one_of_several = any(other.step == write.step and shape(other) == shape(write) for other in earlier)
    return write.follows and write.method == "POST" and not (write.high_risk or is_one_of_several)


def _path(writes: Sequence[Write], plays: Sequence[Spelling], *, has_rows: bool) -> str:
    parts = []
    for segments in zip(*(segments_of(write.path) for write in writes), strict=True):
        cells = [
            Cell(play, _SEGMENT, {_SEGMENT: segment}, identifies=True, step=_moment(write))
            for play, segment, write in zip(plays, segments, writes, strict=True)
        ]
        try:
            parts.append(text_of(merged(cells)))
        except DisagreementError:
            if not has_rows:
                raise
            parts.append(ANY)
    return path_of(parts) + "/" * writes[0].path.endswith("/")


def _moment(write: Write) -> float:
    """One that follows another may use the id that its step has made."""
    return write.step + 0.5 * write.follows


def _is_pinned(name: str, sent: SentField, write: Write, goal: str) -> bool:
    """A field that is as the page offered it is free, unless it may name the record or the action."""
    if not sent.value:
        return False
    if not sent.is_as_offered:
        return True
    if names.is_part_of_now(name):
        return False
    if names.stamp_kind(name) or (times.is_time(sent.value) and re.search("time|last|stamp|_at$", name)):
        return False
    has_record = bool(record_segments(write.path, goal))
    if sent.kind == "offered" or re.search(r"\.\d+\.", name):
        return not has_record and len(sent.value) > 2 and sent.value in goal
    # Beside a record's own address, a hash is more likely the build's than the record's.
    is_opaque = RANDOM_ID.search(sent.value) or len(sent.value) > 100
    return names.is_reference(name) or not (_LIST_STATE.fullmatch(name) or (has_record and is_opaque))


def _says_most(name: str, sent: SentField, goal: str) -> bool:
    at_the_top = name.count(".") < 2 and not re.search(r"\d", name)
    is_named = names.is_reference(name) or (len(sent.value) > 2 and sent.value in goal)
    return sent.kind in ("action", "ticked", "fixed") or (at_the_top and is_named)


def _may_name_the_record(name: str, write: Write, goal: str) -> bool:
    """What a script makes up anew is a token, or the id of a new record."""
    sent = write.fields[name]
    is_hidden = name == WHOLE_BODY or sent.kind in ("ticked", "action") or write.opaque
    is_id = names.is_reference(name) and (sent.kind == "fixed" or sent.value.isdecimal())
    return is_id or (is_hidden and not (name != WHOLE_BODY and record_segments(write.path, goal)))


def _reading_effect(write: Write, play: Spelling) -> WriteEffect:
    # An action on a list has the list's name in its path.
    on_a_list = any(sent.kind == "ticked" for sent in write.fields.values())
    records = record_segments(write.path, "" if on_a_list else play.play.task.goal)
    redactor = play.play.redactor
    parts = [
        ANY if at in records or redactor.find(part) else part for at, part in enumerate(write.path.split("/"))
    ]
    where = {}
    for name, sent in write.fields.items():
        if sent.kind == "action" or not (names.only_reads(write) or sent.is_as_offered or not sent.value):
            is_word = WORD.fullmatch(sent.value) and not (
                looks_like_an_id(sent.value) or names.is_reference(name)
            )
            is_fixed = sent.kind == "action" or (
                is_word and sent.kind == "script" and sent.value not in play.play.task.goal
            )
            where[name] = Cell(play, name, {name: sent.value}).pattern if is_fixed else ANY
    by_hand = write.opaque and write.author == "agent" and not write.follows
    by = play.of_name(write.controls[0]) if by_hand and write.controls else None
    effect = WriteEffect(method=write.method, path="/".join(parts), where=dict(sorted(where.items())))
    return replace(effect, beside=by) if _picks_a_record(write, play.play) else replace(effect, by=by)
