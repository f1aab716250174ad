"""Conditions on the page, the traffic or the app's data: success criteria, and the conditions of actions."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from deskcert.model.schema_types import (
    Count,
    Keywords,
    Origin,
    Selector,
    ShellCommand,
    Text,
    Url,
    keywords,
    text_kind,
)

_METHODS = """
GET HEAD POST PUT PATCH DELETE OPTIONS QUERY PROPFIND PROPPATCH MKCOL MKCALENDAR COPY MOVE LOCK UNLOCK
REPORT SEARCH MERGE PURGE LINK UNLINK
"""
_Method = Annotated[str, keywords(definition="method", description="The HTTP method.", enum=_METHODS.split())]
_Path = Annotated[
    str, text_kind("path", "The URL's path, from its leading slash. * is one segment, and ** any number.")
]
_RequestOrigin = Annotated[
    Origin, keywords(description="The origin that the request goes to. Unset means every origin.")
]
_Headers = Annotated[
    dict[str, Text],
    keywords(description="Headers that the request must have. A value is a glob.", minProperties=1),
]
_Fields = Annotated[dict[str, Any], keywords(definition="fields", minProperties=1)]
_Query = Annotated[_Fields, keywords(description="Fields that the query string must have.")]
_Body = Annotated[
    _Fields, keywords(description="Fields that the body must have, as a form, multipart or JSON.")
]
_BodyText = Annotated[Text, keywords(description="Text that the body must contain.")]
_Status = Annotated[int, Meta(ge=100, le=599)]
_Sha256 = Annotated[
    str, keywords(definition="sha256", description="The file's SHA-256, as 64 hexadecimal digits.")
]


class RequestMatcher(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A request. Every key that is given must hold."""

    schema_keywords: ClassVar[Keywords] = {"minProperties": 1}

    method: _Method | None = None
    origin: _RequestOrigin | None = None
    path: _Path | None = None
    headers: _Headers | None = None
    query: _Query | None = None
    body: _Body | None = None
    body_contains: _BodyText | None = None


class _Criterion(
    Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="type"
):
    """A condition on the page, the traffic or the app's data."""


class ElementExists(_Criterion, frozen=True, tag="element_exists"):
    """An element is on the page."""

    selector: Selector


class ElementNotExists(_Criterion, frozen=True, tag="element_not_exists"):
    """No such element is on the page."""

    selector: Selector


class TextContains(_Criterion, frozen=True, tag="text_contains"):
    """The page, or one element, shows a text."""

    value: Text
    """The text to find."""
    selector: Selector | None = None
    """Where to look. Unset means the whole page."""


class UrlContains(_Criterion, frozen=True, tag="url_contains"):
    """The last URL contains a text."""

    value: Text
    """The text to find."""


class UrlVisited(_Criterion, frozen=True, tag="url_visited"):
    """Some URL of the trial contained a text."""

    value: Text
    """The text to find."""


class AnswerContains(_Criterion, frozen=True, tag="answer_contains"):
    """The agent's answer contains a text."""

    value: Text
    """The text to find."""


class AnswerEquals(_Criterion, frozen=True, tag="answer_equals"):
    """The agent's answer is a text and no more."""

    value: Text
    """The whole answer."""


class RequestMade(_Criterion, frozen=True, tag="request_made"):
    """The browser sent a matching request, and the app accepted it."""

    schema_keywords: ClassVar[Keywords] = {"minProperties": 2}

    status: _Status | None = None
    """The status to expect. Unset means any below 400."""
    method: _Method | None = None
    origin: _RequestOrigin | None = None
    path: _Path | None = None
    headers: _Headers | None = None
    query: _Query | None = None
    body: _Body | None = None
    body_contains: _BodyText | None = None

    @property
    def matcher(self) -> RequestMatcher:
        return RequestMatcher(**{key: getattr(self, key) for key in RequestMatcher.__struct_fields__})


class Http(_Criterion, frozen=True, tag="http"):
    """DeskCert fetches a URL and checks the reply."""

    url: Url
    status: _Status | None = None
    """The status to expect. Unset means any 2xx."""
    contains: Text | None = None
    """Text that the reply must contain."""


class Command(_Criterion, frozen=True, tag="command"):
    """A command exits 0, with the output given."""

    run: ShellCommand
    equals: str | None = None
    """The whole output, trimmed."""
    contains: Text | None = None
    """Text that the output must contain."""


class Script(_Criterion, frozen=True, tag="script"):
    """A JavaScript expression is true in the page."""

    expression: Text
    """The expression. Write $${ for a template literal's ${."""


class FileDownloaded(_Criterion, frozen=True, tag="file_downloaded"):
    """The trial downloaded such a file."""

    name: Text | None = None
    """A glob over the file's name."""
    contains: Text | None = None
    """Text that the file must contain."""
    format: Literal["csv", "json", "pdf", "zip", "xlsx", "png", "jpeg", "xml", "text"] | None = None
    """The format that the content must have."""
    sha256: _Sha256 | None = None
    max_bytes: Count | None = None
    """The largest size allowed."""


PageCriterion = ElementExists | ElementNotExists | TextContains | UrlContains | Script
Criterion = (
    ElementExists
    | ElementNotExists
    | TextContains
    | UrlContains
    | UrlVisited
    | AnswerContains
    | AnswerEquals
    | RequestMade
    | Http
    | Command
    | Script
    | FileDownloaded
)
