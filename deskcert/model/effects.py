"""What doing a task changes, as its file has it. Values may hold the placeholders of docs/effects.md."""

from typing import Any

from msgspec import Struct, field

from deskcert.model.schema_types import Positive, Text

Values = dict[str, Any]


class WriteEffect(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A request that the task sends."""

    method: Text
    """Its method."""
    path: Text
    """Its path, after its origin if that is not the task's own."""
    by: Text | None = None
    """The control that sends it, where the request itself does not say which action it is."""
    beside: Text | None = None
    """In place of by: a record's own control in a list. That of any other record in the list sends it too."""
    where: Values = field(default_factory=dict)
    """The fields that say which record and which action it is."""
    set: Values = field(default_factory=dict)
    """The fields that the task fills in. Any other has to be as the page offered it."""
    rest: Text | None = None
    """A hash of the other fields, where they are too many to list."""
    status: Positive | None = None
    """How the app answers when it accepts the request. Only the first digit counts."""
    shows_error: bool = False
    """The app shows an error even when it accepts the request."""
    follows: bool = False
    """The page sends it after another write. It may be missing, or come again."""
    changes_data: bool = True
    """False if app.data does not show that it was sent, so that the request itself is required."""


class RowEffect(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A row that the task changes, adds or removes."""

    table: Text
    """Its table."""
    where: Values = field(default_factory=dict)
    """The row that is changed. A list of values stands for a row each."""
    set: Values = field(default_factory=dict)
    """Its new values. Without any, only its time of modification may change."""
    add: Values | None = None
    """The row that is added. Its other columns have to be empty."""
    remove: Values | None = None
    """The row that is removed. A list of values stands for a row each."""
    times: Positive = 1
    """How many such rows are added or removed."""


class Ignored(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What mere reading changes in a table."""

    table: Text
    """The table."""
    columns: tuple[Text, ...] = ()
    """The columns that change."""
    set: Values = field(default_factory=dict)
    """The columns that get just these values."""
    where: Values = field(default_factory=dict)
    """The rows that this is about, if not all. Without columns or set, reading adds or removes them."""


class Effects(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that the task changes. Anything else is not the task. deskcert learn writes it."""

    writes: tuple[WriteEffect, ...] = ()
    """The requests. They decide where there is no data."""
    data: tuple[RowEffect, ...] | None = None
    """The rows of app.data. Any route to them passes."""
    meanwhile: tuple[RowEffect, ...] = ()
    """Rows that may be changed on the way, and are as before in the end."""
    bookkeeping: tuple[Text, ...] = ()
    """The tables, such as a log, to which the app adds rows as it saves. Those rows are not compared."""
    late: bool = False
    """Some rows come seconds after the app's answer, so each trial waits for them."""
    high_risk: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By built-in operation, the names of the controls that may be used for these effects."""
    reading: tuple[WriteEffect, ...] = ()
    """Requests that pages send as they are read."""
    timed: tuple[WriteEffect, ...] = ()
    """Requests that pages send only if time passes between two steps, such as an autosave."""
    ignore: tuple[Ignored, ...] = ()
    """What mere reading changes in app.data."""

    @property
    def are_required(self) -> bool:
        """A trial that changes nothing does not meet them."""
        return bool(self.data or any(not write.follows for write in self.writes))
