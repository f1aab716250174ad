"""What the name of a table, a column or a request says of it, where one right run cannot."""

import re
from urllib.parse import unquote

from deskcert.model.activity import Write
from deskcert.model.data import Row, RowChange
from deskcert.policy.builtins.risky_names import risks_of
from deskcert.policy.builtins.risky_urls import danger_in, is_analytics, orders_a_change, words_in

_HISTORY = re.compile(
    r"(?<!b)(?<!cata)(?<!dia)(?<!back)logs?(_?entr(y|ies))?$|audit|histor|revision|versions?$|journal$|trail$"
)
_NEWS = re.compile(r"events?$|(^|_)actions?$|feeds?$|notifications?$|activit(y|ies)$|timeline")
_DERIVED = re.compile(r"index(es|_?entr(y|ies))?$|(^|_)fts|(^|_)stat(s|istics?)$|__(text|words)")
_REVISIONS = re.compile(r"revision|versions?$")
_TYPE = re.compile(r"(\w+_)?(type|kind)")
_PARENT = re.compile(r"(parent|original|revision_of)(_?id)?$")
_TRACES_OF_READING = re.compile(r"(^|_|page)(visits?|views?|viewed|hits?|recent\w*|search(es)?|quer(y|ies))$")
_SESSIONS = re.compile(r"(sessions?|caches?|cache_\w+|locks?)$")
_SESSION_COLUMN = re.compile(
    r"expir|last_?(activity|seen|access|use)|session_?data|payload|ttl|^sess$|^data$"
)
_SCRATCH = re.compile(r"form_?states?$|previews?$")
_SEQUENCES = re.compile(r"ids|(\w+_)?seq(uences?)?")
_SCRATCH_FILE = re.compile(r"\.(backup|bak|tmp|lock|pid|log|pyc)$|~$|(^|/)\.ipynb_checkpoints\b")
_ANY_VALUE = re.compile(r"(\w+_)?val(ue)?|size|sha256|text|content|data")
_READ_COLUMN = re.compile(
    r"(is_?|num_?|last_?|times_?)?(un)?(read|seen|view|visit|access(?=ed)|hit)(s|ed)?(_?(at|on|by|count|time|unix))?"
    r"|last_?(login|access|opened|active|activity|used|request|online)(_?(at|on|ip|time|unix))?"
)
_TIME_STAMP = re.compile(
    r"((last|date)_?)?(updated?|modified|changed|edited|touched|saved)(_?(at|on|time|date|unix|ts|utc))?"
    r"|mtime|write_date|(last_?)?activity(_at)?"
)
_VERSION_STAMP = re.compile(r"(lock_?|row_?|content_?)?version|rev|v|revision|etag")
_AUTHOR_STAMP = re.compile(r"(last_?)?(updated|modified|changed|edited)_?by(_?id)?|write_uid|actor")
_TIME_COLUMN = re.compile(
    r"(_at|_on|At|On|_ts)$|(?i:time|date|unix|expir|created|updated|modified|deadline|due)"
)
_NOW = re.compile(r"(^|[_.-])(now|today|cur(rent)?[_.-]?(year|month|day|date|hour|min\w*|time|(\w)\5|mn))$")
_REFERENCE = re.compile(r"(^|[_.-])(ids?|pk|uuid|guid)$|[a-z]Ids?$|(?i:[a-z]{3}id$)")
_ONLY_READS = re.compile(
    r"search|preview|filter|autocomplete|typeahead|suggest(ions?)?|lookup|buscar|suchen?|rechercher"
)
_READS_AT_THE_END = re.compile(
    r"export|download|query|find|get|list|fetch|load|refresh|reload|count|view|seen|render|markup|markdown"
)
_CHANGES = re.compile(r"save|create|add|update|set|send|submit|edit|apply|publish|mail|email|and")


def is_history(table: str) -> bool:
    """It has a row for each time that something was saved."""
    return bool(_HISTORY.search(table.lower()))


def holds_revisions(table: str) -> bool:
    """Its last row for a record stands for the earlier ones."""
    return bool(_REVISIONS.search(table.lower()))


def is_revision(row: Row) -> bool:
    """Some apps keep a record's revisions in its own table. Without a parent, it is a record of that kind."""
    kinds = {value for column, value in row.items() if _TYPE.fullmatch(column) and isinstance(value, str)}
    has_parent = any(_PARENT.search(column) and value not in (None, "", 0) for column, value in row.items())
    return has_parent and not kinds.isdisjoint(("revision", "autosave"))


def is_news(table: str) -> bool:
    """It tells people what happened. In some apps, these are the records themselves."""
    return bool(_NEWS.search(table.lower()))


def is_derived(table: str) -> bool:
    """The app computes it from other tables."""
    return bool(_DERIVED.search(table.lower()))


def records_reading(table: str) -> bool:
    return is_history(table) or bool(_TRACES_OF_READING.search(table.lower()))


def may_be_bookkeeping(table: str) -> bool:
    return records_reading(table) or is_news(table) or is_derived(table)


def is_table_of(thing: str, table: str) -> bool:
    """`crm_companies` is the table of `company`."""
    return bool(thing and re.search(rf"{re.escape(thing.lower().rstrip('y'))}(y|e?s|ies)?$", table.lower()))


def is_no_data(change: RowChange) -> bool:
    """A session, a cache, a counter of ids, a preview, or a backup or log file that is written to.

    A conference's sessions do not expire, and so are data.
    """
    table, row = change.table.lower(), change.after or change.before or {}
    expires = any(_SESSION_COLUMN.search(column.lower().partition(".")[0]) for column in row)
    if change.key == ("path",) and "sha256" in row:
        return change.after is not None and bool(_SCRATCH_FILE.search(str(row["path"])))
    counts_ids = (
        len(row) <= 2
        and any(isinstance(value, int) for value in row.values())
        and _SEQUENCES.fullmatch(table)
    )
    return bool(counts_ids or _SCRATCH.search(table) or (expires and _SESSIONS.search(table)))


def holds_anything(column: str) -> bool:
    """As in a table of settings or of files, where it means something else in each row."""
    return bool(_ANY_VALUE.fullmatch(column.lower()))


def is_read_marker(column: str) -> bool:
    return bool(_READ_COLUMN.fullmatch(_last_part(column)))


def stamp_kind(column: str) -> str | None:
    """What a column that any save of its row changes holds: `time`, `version` or `author`."""
    kinds = (("time", _TIME_STAMP), ("version", _VERSION_STAMP), ("author", _AUTHOR_STAMP))
    return next((kind for kind, names in kinds if names.fullmatch(_last_part(column))), None)


def holds_a_time(column: str) -> bool:
    return bool(_TIME_COLUMN.search(column))


def is_part_of_now(name: str) -> bool:
    """A form may hold the day or the hour at which it was drawn."""
    return bool(_NOW.search(name)) and not is_reference(name)


def is_reference(name: str) -> bool:
    return bool(_REFERENCE.search(name)) and not name.lower().endswith(("paid", "valid", "void"))


def only_reads(write: Write) -> bool:
    """Its control or its address says that it searches, previews or the like."""
    segments = [words for part in unquote(write.path).split("/") if (words := words_in(part))]
    actions = [words_in(sent.value) for sent in write.fields.values() if sent.kind == "action"]
    named = [words for words in (*segments[-1:], *actions) if words]
    # A control's name speaks only for the first thing that it sends.
    used = [words_in(name) for name in write.controls if write.author == "agent" and not write.follows]
    said = [word for words in (*named, *used) for word in words]
    if write.method == "DELETE" or write.high_risk or danger_in(f"/{'/'.join(said)}", as_page=False):
        return False
    if any(map(_CHANGES.fullmatch, (word for words in named for word in words))):
        return False
    if any(_ONLY_READS.fullmatch(word) for words in segments for word in words):
        return True
    if used and any(map(gives_an_order, write.controls)):
        return False
    if any(_reads(words[0]) or _reads(words[-1]) for words in named):
        return True
    by_control = any(words and _reads(words[0]) for words in used) and not any(map(_CHANGES.fullmatch, said))
    return by_control or (write.author != "agent" and is_analytics(write.path))


def gives_an_order(control: str) -> bool:
    is_a_verb = any(map(_CHANGES.fullmatch, words_in(control)[:1])) or orders_a_change(control)
    return is_a_verb or bool(risks_of(control, "button"))


def _reads(word: str) -> bool:
    return bool(_ONLY_READS.fullmatch(word) or _READS_AT_THE_END.fullmatch(word))


def _last_part(column: str) -> str:
    return column.rpartition(".")[2].lower().lstrip("_")
