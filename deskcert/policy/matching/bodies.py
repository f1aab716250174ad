"""A request's body, read in each way that a server may read it."""

import binascii
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.parser import HeaderParser
from email.utils import collapse_rfc2231_value
from functools import cached_property
from itertools import islice
from urllib.parse import unquote_to_bytes

from deskcert.model.facts import Request
from deskcert.policy.matching.escapes import contains
from deskcert.policy.matching.fields import MAX_DEPTH, Fields, TooDeepError, parse_json

MAX_BYTES = 64 * 2**20
"""The proxy holds no more of a body than this."""
MAX_INFLATED_BYTES = 16 * 2**20
MAX_ENCODINGS = 4
# Each of these takes a hundred times its size in memory once it is parsed.
MAX_SEPARATORS = 2_000_000
MAX_PERCENT_ESCAPES = 4_000_000
MAX_PARTS = 10_000
_LONGEST_PART_HEAD = 2**14

_FORM = "application/x-www-form-urlencoded"
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a]")
_JSON_START = re.compile(r'\s*(\[\s*)*\{\s*["\'}]')
_BLANK_LINE = re.compile(rb"(?:\A|\r?\n)\r?\n")
# Whatever can begin a field, also in a document that is escaped inside another.
_SEPARATOR = re.compile(r"[&,;.\n{\[]|(?:%|\\u00)(?:2[cCeE]|[57][bB])")
_UNPARSED_TYPE = re.compile(r"proto|grpc|msgpack|cbor|bson|thrift|avro|amf|xml|yaml")


class Body:
    """The text and the fields of one request's body, as far as they can be had."""

    def __init__(self, request: Request) -> None:
        self.obstacle: str | None = None
        """Why some of its fields could not be read, as a clause."""
        self.whole = True
        """All of it can be searched for a text."""
        self._header = Message()
        self._header["content-type"] = request.headers.get("content-type", "")
        self._type = self._header.get_content_type()
        self._charset = self._header.get_content_charset() or "utf-8"
        if request.truncated:
            too_long = f"it is longer than the limit of {MAX_BYTES // 2**20} MB"
            self._miss_text(too_long if len(request.body) >= MAX_BYTES else "it was not sent to its end")
        self._data, obstacle = inflate(request.body, request.headers.get("content-encoding", ""))
        if obstacle:
            self._miss_text(obstacle)
        if self._data.count(b"%") > MAX_PERCENT_ESCAPES:
            self._data = b""
            self._miss_text(f"it has more than the limit of {MAX_PERCENT_ESCAPES:,} percent escapes")
        if not _is_known(self._charset):
            self._miss_text("its charset is unknown")
        self._room = MAX_SEPARATORS
        self._parts: list[tuple[bytes, str]] = []
        self.items = self._read() if self._data else []
        """The fields of each member of a batch, or of the one document; as many as could be read."""

    @property
    def has_all_fields(self) -> bool:
        return self.obstacle is None

    def contains(self, needle: str) -> bool:
        return any(
            contains(data, needle, charset) for data, charset in [(self._data, self._charset), *self._parts]
        )

    def _miss_fields(self, obstacle: str) -> None:
        self.obstacle = self.obstacle or obstacle

    def _miss_text(self, obstacle: str) -> None:
        self._miss_fields(obstacle)
        self.whole = False

    def _read(self) -> list[Fields]:
        try:
            if self._type.startswith("multipart/") and (items := self._read_multipart()):
                return items
            if not self._texts or _UNPARSED_TYPE.search(self._type):
                self._miss_fields("it is neither a form nor JSON")
            texts = filter(self._has_room_for, self._texts)
            return [item for text in texts for item in self._read_text(text) if item.values]
        except TooDeepError:
            self._miss_fields(f"it is nested deeper than the limit of {MAX_DEPTH} levels")
            return []

    def _has_room_for(self, text: str) -> bool:
        separators = sum(1 for _ in islice(_SEPARATOR.finditer(text), self._room + 1))
        fits = separators <= self._room
        self._room = max(0, self._room - separators)
        if not fits:
            self._miss_fields(f"it has more than the limit of {MAX_SEPARATORS:,} separators, such as commas")
        return fits

    @cached_property
    def _texts(self) -> list[str]:
        # Some servers honour the declared charset and some ignore it.
        texts: list[str] = []
        for charset in (json.detect_encoding(self._data), self._charset):
            with suppress(LookupError, ValueError):
                text = self._data.decode(charset).removeprefix("\ufeff")
                if text not in texts and (self._type == _FORM or not _CONTROL_CHARACTER.search(text)):
                    texts.append(text)
        return texts

    def _read_text(self, text: str) -> list[Fields]:
        if self._type == "application/graphql" and not _JSON_START.match(text):
            return [Fields([("query", text)])]
        declared_json = "json" in self._type
        if declared_json or text.lstrip().startswith(("{", "[")):
            try:
                items = parse_json(text)
            except json.JSONDecodeError:
                if declared_json or _JSON_START.match(text):
                    self._miss_fields("it is not valid JSON")
            else:
                if self._type != _FORM:
                    return items
                # It is a form as well, and its strings may smuggle fields.
                pairs = form_pairs(text, self._charset)
                smuggled = Fields(pair for pair in pairs if not re.search(r'["{}]|^\[', pair[0]))
                return [item.merged(smuggled) for item in items]
        if self._type != _FORM:
            text = re.sub(r"\r?\n", "&", text)  # a form with enctype="text/plain"
        return [Fields(form_pairs(text, self._charset))]

    def _read_multipart(self) -> list[Fields]:
        boundary = (self._header.get_boundary() or "").encode(errors="replace")
        delimiter = rb"\n--" + re.escape(boundary) + rb"(--|[ \t]*\r?\n)"
        _, *pieces = re.split(delimiter, b"\n" + self._data, maxsplit=MAX_PARTS + 1)
        if not boundary or b"--" not in pieces[::2]:
            too_many = f"it has more than the limit of {MAX_PARTS:,} parts"
            self._miss_text(too_many if len(pieces) > 2 * MAX_PARTS else "it lacks its closing boundary")
        fields = Fields()
        for marker, part in zip(pieces[::2], pieces[1::2], strict=True):
            if marker != b"--":
                self._read_part(part.removesuffix(b"\r"), fields)
        return [fields] if pieces else []

    def _read_part(self, part: bytes, fields: Fields) -> None:
        head, *rest = _BLANK_LINE.split(part, maxsplit=1)
        if len(head) > _LONGEST_PART_HEAD or not self._has_room_for(head.decode(errors="replace")):
            self._miss_text(f"a part's headers are longer than the limit of {_LONGEST_PART_HEAD // 2**10} KB")
            return
        headers = HeaderParser().parsestr(head.decode(errors="replace"))
        content = b"".join(rest)
        charset = headers.get_content_charset() or self._charset
        try:
            match headers.get("content-transfer-encoding", "").strip().lower():
                case "base64":
                    content = binascii.a2b_base64(content)
                    self._parts.append((content, charset))
                case "quoted-printable":
                    content = binascii.a2b_qp(content)
                    self._parts.append((content, charset))
                case _ if charset != self._charset:
                    self._parts.append((content, charset))
            names = [
                collapse_rfc2231_value(value)
                for key, value in headers.get_params([], "content-disposition")
                if key == "name"
            ]
            filename = headers.get_filename()
            is_file = filename and "json" not in headers.get_content_type()
            values = (
                {str(filename)}
                if is_file
                else {content.decode(each, "replace") for each in (charset, "utf-8")}
            )
        except (LookupError, ValueError, TypeError):
            self._miss_text("one of its parts cannot be decoded")
            return
        if not names:
            self._miss_fields("one of its parts has no name")
        for name in names:
            for value in filter(self._has_room_for, values):
                fields.add(name, value)


def form_pairs(text: str, charset: str = "utf-8") -> Iterator[tuple[str, str]]:
    for pair in filter(None, text.split("&")):
        # Older servers also end a field at a semicolon, which browsers always escape.
        for piece in [pair, *(each for each in pair.split(";") if "=" in each)] if _joins(pair) else [pair]:
            name, _, value = piece.partition("=")
            yield _unescape(name, charset), _unescape(value, charset)


def _joins(pair: str) -> bool:
    return "=" in pair.partition(";")[2]


def _unescape(text: str, charset: str) -> str:
    text = text.replace("+", " ")
    if "%" not in text:
        return text
    data = unquote_to_bytes(text.encode(errors="replace"))
    try:
        return data.decode()
    except UnicodeDecodeError:
        # A form does not say that its page was in a legacy charset.
        return data.decode(charset if charset != "utf-8" and _is_known(charset) else "cp1252", "replace")


def _is_known(charset: str) -> bool:
    try:
        b"\xff".decode(charset, "replace")
    except (LookupError, ValueError):
        return False
    return True


def inflate(data: bytes, content_encoding: str) -> tuple[bytes, str | None]:
    """As much of the content as can be had, and why that is not all of it."""
    encodings = [name for name in re.findall(r"[^,\s]+", content_encoding.lower()) if name != "identity"]
    if not data:
        return data, None
    if len(encodings) > MAX_ENCODINGS:
        return data, f"it has more than the limit of {MAX_ENCODINGS} content encodings"
    for encoding in reversed(encodings):
        if encoding not in ("gzip", "x-gzip", "deflate"):
            return data, "its content encoding is neither gzip nor deflate"
        data, obstacle = _inflate_once(data)
        if obstacle:
            return data, obstacle
    # Some clients compress and tell the server in another way.
    return _inflate_once(data) if data.startswith(b"\x1f\x8b\x08") else (data, None)


def _inflate_once(data: bytes) -> tuple[bytes, str | None]:
    damaged = "it is not one whole compressed stream"
    for window in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):  # with a gzip or zlib header, then bare
        stream = zlib.decompressobj(window)
        with suppress(zlib.error):
            content = stream.decompress(data, MAX_INFLATED_BYTES)
            if not stream.eof and len(content) == MAX_INFLATED_BYTES:
                return content, f"it inflates to more than the limit of {MAX_INFLATED_BYTES // 2**20} MB"
            # A second gzip member counts as unread: servers disagree on whether it is part of the body.
            return content, None if stream.eof and not stream.unused_data else damaged
    return data, damaged
