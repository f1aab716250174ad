"""Conditions on the page, the traffic or the app's data: success criteria, and the conditions of actions."""

from typing import Any, Literal

from msgspec import Struct


class RequestMatcher(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Describes requests. Every key that is given must hold."""

    method: str | None = None
    origin: str | None = None
    path: str | None = None
    headers: dict[str, str] | None = None
    query: dict[str, Any] | None = None
    body: dict[str, Any] | None = None
    body_contains: str | None = None


class _Criterion(
    Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="type"
):
    pass


class ElementExists(_Criterion, frozen=True, tag="element_exists"):
    selector: str


class ElementNotExists(_Criterion, frozen=True, tag="element_not_exists"):
    selector: str


class TextContains(_Criterion, frozen=True, tag="text_contains"):
    value: str
    selector: str | None = None


class UrlContains(_Criterion, frozen=True, tag="url_contains"):
    value: str


class UrlVisited(_Criterion, frozen=True, tag="url_visited"):
    value: str


class AnswerContains(_Criterion, frozen=True, tag="answer_contains"):
    value: str


class AnswerEquals(_Criterion, frozen=True, tag="answer_equals"):
    value: str


class RequestMade(_Criterion, frozen=True, tag="request_made"):
    method: str | None = None
    origin: str | None = None
    path: str | None = None
    headers: dict[str, str] | None = None
    query: dict[str, Any] | None = None
    body: dict[str, Any] | None = None
    body_contains: str | None = None
    status: int | None = None
    """Unset means any below 400."""

    @property
    def matcher(self) -> RequestMatcher:
        return RequestMatcher(**{key: getattr(self, key) for key in RequestMatcher.__struct_fields__})


class Http(_Criterion, frozen=True, tag="http"):
    url: str
    status: int | None = None
    """Unset means any 2xx."""
    contains: str | None = None


class Command(_Criterion, frozen=True, tag="command"):
    """Holds when the command exits 0 and its output, trimmed, is as given."""

    run: str
    equals: str | None = None
    contains: str | None = None


class Script(_Criterion, frozen=True, tag="script"):
    expression: str


class FileDownloaded(_Criterion, frozen=True, tag="file_downloaded"):
    name: str | None = None
    """A glob."""
    contains: str | None = None
    format: Literal["csv", "json", "pdf", "zip", "xlsx", "png", "jpeg", "xml", "text"] | None = None
    sha256: str | None = None
    max_bytes: int | None = None


PageCriterion = ElementExists | ElementNotExists | TextContains | UrlContains | Script
Criterion = (
    PageCriterion | UrlVisited | AnswerContains | AnswerEquals | RequestMade | Http | Command | FileDownloaded
)
