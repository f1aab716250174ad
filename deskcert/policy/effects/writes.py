"""Compares a trial's writes with those of its task's effects."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

from deskcert.model.activity import Activity, SentField, Write
from deskcert.model.effects import Effects, WriteEffect
from deskcert.model.suite import Task
from deskcert.policy.builtins.risky_urls import orders_a_change
from deskcert.policy.effects.names import is_reference, only_reads
from deskcert.policy.effects.values import ANY, TEXT, digest, fits, looks_like_an_id, text_of
from deskcert.policy.matching.elements import fold_name

Kind = Literal["same", "reading", "value", "again", "field", "record", "other"]
"""How a write differs from an effect, in rising distance. `other` is off the reference's route."""
_KINDS: tuple[Kind, ...] = ("same", "reading", "value", "again", "field", "record", "other")
_ABSENT = SentField("", "script")
_REST_LENGTH = 12
_COLLECTION = re.compile(r"add|new|create|(?!status|settings|details|preferences)[a-z_-]+[^s]s")


class Match(Struct, frozen=True):
    """What one write is, beside a task's effects."""

    kind: Kind
    effect: int = -1
    """Its place in `Effects.writes`."""
    fields: tuple[str, ...] = ()
    """Those that differ. None do if it is the path that names another record."""


class WriteTally:
    """Follows a trial's writes in order, and knows which effects they have had."""

    def __init__(self, task: Task, effects: Effects, activity: Activity, idle: Container[int] = ()) -> None:
        """`idle` has the steps that are known to have changed no data."""
        self._goal = task.goal.casefold()
        self._effects = effects
        self._activity = activity
        self.last: dict[int, tuple[Write, Match]] = {}
        """By effect, the last write for it that the app did not refuse."""
        self.matches: list[Match] = []
        for write in activity.writes:
            self.matches.append(match := self.match(write))
            if match.kind in ("same", "value"):
                effect = effects.writes[match.effect]
                if not (is_refused(write, effect) or (effect.changes_data and write.step in idle)):
                    self.last[match.effect] = write, match

    def match(self, write: Write) -> Match:
        """What the write would be, if it came next."""
        found = [self._beside(at, effect, write) for at, effect in enumerate(self._effects.writes)]
        # The same request may be in the effects twice, and then the second is not once too often.
        best = min(found, key=lambda each: _KINDS.index(each.kind), default=Match("other"))
        if best.kind != "same" and any(self._is_reading(effect, write) for effect in self._effects.reading):
            return Match("reading")
        if best.kind in ("field", "other") and self._is_timed(write, exactly=best.kind == "field"):
            return Match("reading")
        return best

    def _beside(self, at: int, effect: WriteEffect, write: Write) -> Match:
        kind, fields = self._difference(effect, write)
        if effect.follows and kind in ("same", "value"):
            return Match(kind if write.follows else "other", at)
        if kind in ("same", "value") and at in self.last and not self._is_timed(write, exactly=True):
            earlier, how = self.last[at]
            if earlier.reply_lost and not (earlier.is_final or creates(effect)):
                # The agent could not know that it was done, and doing it again changes nothing.
                return Match(kind, at, fields)
            others = tuple(name for name in effect.set if _value(write, name) != _value(earlier, name))
            rewords = kind == "same" and others
            if (how.kind == "same" and not rewords) or not _corrects(write, earlier, effect):
                return Match("again", at, fields or others)
        return Match(kind, at, fields)

    def _difference(self, effect: WriteEffect, write: Write) -> tuple[Kind, tuple[str, ...]]:
        segments = self._other_segments(effect, write)
        if segments is None or not all(self._is_another_record(at, effect, write) for at in segments):
            return "other", ()
        wrong = self._unfitting(effect.set, write)
        others = [*self._unfitting(effect.where, write), *([] if effect.rest else _unlisted(effect, write))]
        sent = {name: write.fields.get(name, _ABSENT) for name in others}
        records = tuple(name for name in others if _is_id(name, effect, sent[name], self._goal))
        # Another record's form has other rows, and so may lack some of the ids.
        lacking = [
            n
            for n in others
            if segments and not sent[n].value and looks_like_an_id(text_of(effect.where.get(n)))
        ]
        unexplained = [
            n for n in others if n not in (*records, *lacking) and sent[n].kind not in ("entered", "ticked")
        ]
        # At an address that many actions share, only the task's own values show that it is the same one.
        if any(sent[name].kind == "action" or wrong or not effect.set for name in unexplained):
            return "other", ()
        if segments or records:
            return "record", () if segments else records
        if others:
            return "field", tuple(others)
        if effect.rest not in (None, ANY, rest_of(write, [*effect.where, *effect.set])):
            return "other" if wrong or not effect.set else "field", ()
        return "value" if wrong else "same", tuple(wrong)

    def _other_segments(self, effect: WriteEffect, write: Write) -> list[int] | None:
        """None if it is not even the same kind of request."""
        wanted, sent = segments_of(effect.path), segments_of(write.path)
        if effect.method.upper() != write.method or len(wanted) != len(sent):
            return None
        if effect.by and not any(
            fits(fold_name(effect.by), fold_name(n), self._activity) for n in write.controls
        ):
            return None
        return [
            at for at, pair in enumerate(zip(wanted, sent, strict=True)) if not fits(*pair, self._activity)
        ]

    def _is_another_record(self, at: int, effect: WriteEffect, write: Write) -> bool:
        """`/users/2` and `/users/new` are two actions."""
        wanted, sent = segments_of(effect.path)[at], segments_of(write.path)[at]
        if wanted.startswith("<") or looks_like_an_id(wanted):
            return looks_like_an_id(sent)
        return at in record_segments(effect.path, self._goal)

    def _unfitting(self, wanted: dict[str, object], write: Write) -> list[str]:
        sent = write.fields
        return [
            n for n, v in wanted.items() if not fits(v, sent.get(n.lower(), _ABSENT).value, self._activity)
        ]

    def _is_reading(self, effect: WriteEffect, write: Write) -> bool:
        if self._other_segments(effect, write) != [] or self._unfitting(effect.where, write):
            return False
        if effect.beside:
            is_listed = fold_name(effect.beside) in map(fold_name, (*write.controls, *write.peers))
            return is_listed and effect.where.keys() <= write.fields.keys() and not _unlisted(effect, write)
        if write.opaque and not effect.by and write.author == "agent" and not write.follows:
            return False
        return only_reads(write) or effect.rest == ANY or not _unlisted(effect, write)

    def _is_timed(self, write: Write, *, exactly: bool) -> bool:
        """An autosave may hold a slip in the task's fields, unless no save is left to correct it.

        At the address of the task's own write, it has to be `exactly` like the reference's. Elsewhere it may
        also name the draft that an earlier one made.
        """
        entered = {name for name, sent in write.fields.items() if sent.kind in ("entered", "ticked")}
        required = [at for at, effect in enumerate(self._effects.writes) if not effect.follows]
        is_done = all(at in self.last and self.last[at][1].kind == "same" for at in required)
        return any(
            self._other_segments(effect, write) == []
            and not self._unfitting(effect.where, write)
            and entered <= effect.set.keys()
            and all(is_reference(name) and not exactly for name in _unlisted(effect, write))
            and not (
                is_done and any(n in entered or _value(write, n) for n in self._unfitting(effect.set, write))
            )
            for effect in self._effects.timed
        )


def is_refused(write: Write, effect: WriteEffect | None = None) -> bool:
    """Apps refuse with 200 too, so accepted means answered like the reference, or not yet answered."""
    if write.status is None:
        return False
    if write.error and not (effect and effect.shows_error):
        return True
    if effect and effect.status:
        return write.status // 100 != effect.status // 100
    return not 0 < write.status < 400


def creates(effect: WriteEffect) -> bool:
    """Whether each one makes a new record, going by the request alone."""
    if effect.method.upper() != "POST" or not effect.set:
        return False
    *parents, last = segments_of(effect.path)
    has_record = any(map(looks_like_an_id, [*parents, last, *map(text_of, effect.where.values())]))
    in_own_words = any(value == TEXT for value in effect.set.values())
    return not has_record or in_own_words or bool(_COLLECTION.fullmatch(last))


def segments_of(path: str) -> list[str]:
    return [unquote(segment) for segment in path.rstrip("/").split("/")]


def path_of(segments: Iterable[str]) -> str:
    return "/".join(segment.replace("%", "%25").replace("/", "%2F") for segment in segments)


def record_segments(path: str, goal: str) -> list[int]:
    """The places of its ids. If it has none, of what the goal names, other than an action or a whole kind."""
    segments = list(enumerate(segments_of(path)))[3 if "://" in path else 1 :]
    ids = [at for at, part in segments if looks_like_an_id(part) and not re.fullmatch(r"v\d+", part)]
    named = [at for at, part in segments[1:] if _is_slug_in(part, goal) and not orders_a_change(part)]
    return ids or [at for at in named if not segments_of(path)[at].endswith("s")][:1]


def _is_slug_in(segment: str, goal: str) -> bool:
    """The goal names it, and not as its first word, which says what to do."""
    words = segment.casefold().replace("-", " ").replace("_", " ")
    after_the_verb = goal.casefold().replace("-", " ").replace("_", " ").partition(" ")[2]
    return len(words) > 2 and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", after_the_verb))


def rest_of(write: Write, listed: Sequence[str]) -> str:
    rest = sorted((n, f.value) for n, f in write.fields.items() if n not in listed and not f.is_as_offered)
    return digest(repr(rest), _REST_LENGTH)


def _value(write: Write, name: str) -> str:
    return write.fields.get(name.lower(), _ABSENT).value


def _unlisted(effect: WriteEffect, write: Write) -> list[str]:
    listed = {name.lower() for name in (*effect.where, *effect.set)}
    return [
        name
        for name, sent in write.fields.items()
        if name not in listed and not sent.is_as_offered and (sent.value or sent.kind == "entered")
    ]


def _is_id(name: str, effect: WriteEffect, sent: SentField, goal: str) -> bool:
    """Whether a field that differs is one that names the record."""
    wanted = text_of(effect.where.get(name))
    if sent.kind in ("action", "entered") or not (wanted and sent.value):
        return False
    by_value = looks_like_an_id(sent.value) or (sent.is_as_offered and _is_slug_in(wanted, goal))
    return by_value or is_reference(name)


def _corrects(write: Write, earlier: Write, effect: WriteEffect) -> bool:
    """It edits what the earlier one left. Unless the form shows that, it would make a second record."""
    if write.is_final or write.method in ("PUT", "PATCH"):
        return not write.is_final

    def shown(each: Write, name: str) -> str:
        sent = each.fields.get(name, _ABSENT)
        return sent.value if sent.is_as_offered else each.offered.get(name, "")

    names = [name.lower() for name in effect.set]
    left = [earlier.fields.get(name, _ABSENT).value for name in names]
    now = [shown(write, name) for name in names]
    if not any([*now, *(sent.value for sent in write.fields.values() if sent.kind == "offered")]):
        return False
    # A page that was not drawn again still counts its first values as offered.
    return now == left or (
        all(now) and now == [shown(earlier, name) for name in names] and not write.loads_page
    )
