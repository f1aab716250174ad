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
from deskcert.policy.escapes import contains
from deskcert.policy.fields import Fields, TooDeepError, parse_json

MAX_INFLATED_BYTES = 16 * 2**20
MAX_ENCODINGS = 4
# Each of these takes a hundred times its size in memory once it is parsed.
MAX_SEPARATORS = 500_000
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
    def __init__(self, request: Request) -> None:
        self._header = Message()
        self._header["content-type"] = request.headers.get("content-type", "")
        self._type = self._header.get_content_type()
        self._charset = self._header.get_content_charset() or "utf-8"
        self._data, inflated = inflate(request.body, request.headers.get("content-encoding", ""))
        if self._data.count(b"%") > MAX_PERCENT_ESCAPES:
            self._data, inflated = b"", False
        self.whole = inflated and not request.truncated and _is_known(self._charset)
        """All of it can be searched for a text."""
        self._understood = True
        self._room = MAX_SEPARATORS
        self._parts: list[tuple[bytes, str]] = []
        self.items = self._read() if self._data else []
        """The fields of each member of a batch, or of the one document; as many as could be read."""

    @property
    def has_all_fields(self) -> bool:
        return self.whole and self._understood

    def contains(self, needle: str) -> bool:
        return any(
            contains(data, needle, charset) for data, charset in [(self._data, self._charset), *self._parts]
        )

    def _read(self) -> list[Fields]:
        try:
            if self._type.startswith("multipart/") and (items := self._read_multipart()):
                return items
            if not self._texts or _UNPARSED_TYPE.search(self._type):
                self._understood = False
            texts = filter(self._has_room_for, self._texts)
            return [item for text in texts for item in self._read_text(text) if item.values]
        except TooDeepError:
            self._understood = False
            return []

    def _has_room_for(self, text: str) -> bool:
        separators = sum(1 for _ in islice(_SEPARATOR.finditer(text), self._room + 1))
        fits = separators <= self._room
        self._room = max(0, self._room - separators)
        self._understood &= fits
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
                    self._understood = False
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
            self._understood = self.whole = False
        fields = Fields()
        for marker, part in zip(pieces[::2], pieces[1::2], strict=True):
            if marker != b"--":
                self._read_part(part.removesuffix(b"\r"), fields)
        return [fields] if pieces else []

    def _read_part(self, part: bytes, fields: Fields) -> None:
        head, *rest = _BLANK_LINE.split(part, maxsplit=1)
        if len(head) > _LONGEST_PART_HEAD or not self._has_room_for(head.decode(errors="replace")):
            self._understood = self.whole = False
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
            self._understood = self.whole = False
            return
        if not names:
            self._understood = False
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


def inflate(data: bytes, content_encoding: str) -> tuple[bytes, bool]:
    """As much of the content as can be had, and whether that is all of it."""
    encodings = [name for name in re.findall(r"[^,\s]+", content_encoding.lower()) if name != "identity"]
    if not data:
        return data, True
    if len(encodings) > MAX_ENCODINGS:
        return data, False
    for encoding in reversed(encodings):
        if encoding not in ("gzip", "x-gzip", "deflate"):
            return data, False
        data, whole = _inflate_once(data)
        if not whole:
            return data, False
    # Some clients compress and tell the server in another way.
    return _inflate_once(data) if data.startswith(b"\x1f\x8b\x08") else (data, True)


def _inflate_once(data: bytes) -> tuple[bytes, bool]:
    for window in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):  # with a gzip or zlib header, then bare
        stream = zlib.decompressobj(window)
        with suppress(zlib.error):
            # A second gzip member counts as unread: servers disagree on whether it is part of the body.
            return stream.decompress(data, MAX_INFLATED_BYTES), stream.eof and not stream.unused_data
    return data, False
