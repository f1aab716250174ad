"""Reads a server's reply as leniently as Chromium does, and rewrites it as HTTP that any parser takes."""

import re
from collections.abc import Callable

MAX_HEAD_BYTES = 256 * 2**10
"""Chromium's own limit."""
EMPTY_STATUSES = (204, 205, 304)

_STRAY_BYTES = 4
"""Chromium skips this many in front of a status line."""
_STATUS_LINE = re.compile(rb"http(?:/(\d\.\d))?[^ \r\n]*(?: +(\d*) *([^\r\n]*))?", re.IGNORECASE)
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"(?<![\r\n])[\r\n]++[ \t]+")
_NAME = rb"[\w!#$%&'*+.^`|~-]++"
_HEADER = re.compile(rb"(%s)[ \t]*:(.*)" % _NAME)
_TIDY_HEADERS = re.compile(rb"(?:\r\n%s:[^\r\n]*+)*" % _NAME)
_FRAMING_HEADER = re.compile(rb"\r\n(content-length|transfer-encoding):([^\r]*)", re.IGNORECASE)
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]+)[ \t]*(?:;.*)?")


class InvalidReplyError(Exception):
    """A reply that Chromium would refuse too. The text is a clause that says why."""


class NoStatusLineError(InvalidReplyError):
    """Bytes that are not the start of a reply."""


class Framer:
    """Finds one reply in the bytes of a connection, and gives it to `emit` piece by piece."""

    def __init__(self, emit: Callable[[bytes], None], *, head_only: bool) -> None:
        self.reusable = True
        """Nothing suggests that the server will send more than this reply."""
        self._emit = emit
        self._head_only = head_only
        self._read: Callable[[], bool] = self._read_head
        """Takes the next part of the reply from the buffer, or gives False if that has not yet come."""
        self._buffer = b""
        self._at = 0
        self._left = 0
        """Bytes of the body, or of the chunk, that are still to come."""

    @property
    def ends_with_connection(self) -> bool:
        return self._read == self._read_to_close

    def feed(self, data: bytes) -> None:
        self._buffer, self._at = self._buffer[self._at :] + data, 0
        while self._at < len(self._buffer) and self._read():
            pass

    def feed_eof(self) -> None:
        """The close of the connection may stand for the blank line after the last header."""
        if self._read == self._read_head and self._buffer.endswith(b"\n", self._at):
            self.feed(b"\n")

    def _read_head(self) -> bool:
        opening = self._buffer[self._at : self._at + _STRAY_BYTES + len(b"http")]
        stray = opening.lower().find(b"http")
        if stray < 0 and len(opening) == _STRAY_BYTES + len(b"http"):
            raise NoStatusLineError("it does not begin with a status line")
        end = _END_OF_HEAD.search(self._buffer, self._at + stray) if stray >= 0 else None
        if (end.end() if end else len(self._buffer)) - self._at > MAX_HEAD_BYTES:
            raise InvalidReplyError(f"its headers are longer than {MAX_HEAD_BYTES // 2**10} KB")
        if end:
            head, self._at = self._buffer[self._at + stray : end.start()], end.end()
            self._begin(*_parse_head(head))
        return bool(end)

    def _begin(self, version: bytes, status: int, reason: bytes, headers: bytes) -> None:
        if status < 200 and status != 101:
            return
        members: dict[bytes, set[bytes]] = {b"content-length": set(), b"transfer-encoding": set()}
        pieces = _FRAMING_HEADER.split(headers)
        for name, value in zip(pieces[1::3], pieces[2::3], strict=True):
            members[name.lower()].update(map(bytes.strip, value.lower().split(b",")))
        chunked = version == b"1.1" and b"chunked" in members[b"transfer-encoding"]
        length = None if chunked else _length(members[b"content-length"])
        if status == 101:
            self._read = self._read_to_close
        elif self._head_only or status in EMPTY_STATUSES:
            # The body may yet follow, in a packet of its own.
            self.reusable = not (self._head_only or chunked or length)
            self._read, chunked = self._drop_surplus, False
            length = 0 if status == 205 else length
        elif chunked:
            self._read = self._read_chunk_size
        elif length is None:
            self._read = self._read_to_close
        else:
            self._read, self._left = self._read_body if length else self._drop_surplus, length
        lines = [b"HTTP/%s %d %s%s" % (version, status, reason, b"".join(pieces[::3]))]
        if chunked or length is not None:
            lines.append(b"Transfer-Encoding: chunked" if length is None else b"Content-Length: %d" % length)
        self._emit(b"\r\n".join([*lines, b"", b""]))

    def _read_body(self) -> bool:
        piece = self._take()
        if not self._left:
            self._read = self._drop_surplus
        self._emit(piece)
        return True

    def _read_to_close(self) -> bool:
        piece, self._at = self._buffer[self._at :], len(self._buffer)
        self._emit(piece)
        return True

    def _read_chunk_size(self) -> bool:
        if (line := self._line()) is None:
            return False
        if not (size := _CHUNK_SIZE.fullmatch(line)):
            raise InvalidReplyError("a chunk of its body does not begin with its size")
        self._left = int(size[1], 16)
        self._read = self._read_chunk if self._left else self._read_trailer
        return True

    def _read_chunk(self) -> bool:
        piece = self._take()
        if not self._left:
            self._read = self._read_chunk_end
        self._emit(b"%x\r\n%s\r\n" % (len(piece), piece))
        return True

    def _read_chunk_end(self) -> bool:
        if (line := self._line()) is None:
            return False
        if line:
            raise InvalidReplyError("a chunk of its body is longer than its size says")
        self._read = self._read_chunk_size
        return True

    def _read_trailer(self) -> bool:
        if (line := self._line()) == b"":
            self._read = self._drop_surplus
            self._emit(b"0\r\n\r\n")
        return line is not None

    def _drop_surplus(self) -> bool:
        self.reusable, self._at = False, len(self._buffer)
        return True

    def _take(self) -> bytes:
        piece = self._buffer[self._at : self._at + self._left]
        self._at += len(piece)
        self._left -= len(piece)
        return piece

    def _line(self) -> bytes | None:
        end = self._buffer.find(b"\n", self._at)
        if end < 0:
            if len(self._buffer) - self._at > MAX_HEAD_BYTES:
                raise InvalidReplyError("a line between the chunks of its body has no end")
            return None
        line, self._at = self._buffer[self._at : end], end + 1
        return line.removesuffix(b"\r")


def _parse_head(head: bytes) -> tuple[bytes, int, bytes, bytes]:
    """The version, status, reason and headers, each after a CRLF. A line that is no header is left out."""
    if b"\0" in head:
        raise InvalidReplyError("its headers hold a NUL byte")
    parts = _STATUS_LINE.match(head)
    assert parts
    status, reason = (parts[2].lstrip(b"0"), parts[3]) if parts[2] else (b"200", b"OK")
    if len(status) != 3:
        raise InvalidReplyError("its status is not a number from 100 to 999")
    headers = head[parts.end() :].removesuffix(b"\r")
    if not _TIDY_HEADERS.fullmatch(headers):
        lines = map(_HEADER.match, _FOLD.sub(b" ", headers).splitlines())
        headers = b"".join(b"\r\n%s:%s" % line.groups() for line in lines if line)
    return b"1.1" if (parts[1] or b"") >= b"1.1" else b"1.0", int(status), reason, headers


def _length(lengths: set[bytes]) -> int | None:
    """None if the body ends with the connection, as it also does when its length is no number."""
    if len(lengths) > 1:
        raise InvalidReplyError("it has Content-Length headers that disagree")
    written = lengths.pop() if lengths else b""
    return int(written) if written.isdigit() and len(written) < 19 else None
