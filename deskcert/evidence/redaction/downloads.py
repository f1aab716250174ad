"""What may be kept of a downloaded file."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

from deskcert.evidence.redaction.redactor import Redactor

_MOST_SEARCHED = 32 * 2**20
_DEEPEST = 3
_PDF_STREAM = re.compile(rb"stream\r?\n(.*?)endstream", re.DOTALL)
_CONTROL_BYTE = re.compile(rb"[\x00-\x08]")


def fit_to_keep(content: bytes, redactor: Redactor) -> bytes | None:
    """Text is redacted. Any other file is kept whole or not at all, as a mask would break it."""
    if redactor.is_empty:
        return content
    if len(content) > _MOST_SEARCHED:
        return None
    if not (_CONTROL_BYTE.search(content) or content.startswith(b"%PDF")):
        encoding = "utf-8" if content.decode(errors="ignore").encode() == content else "latin-1"
        return redactor.text(content.decode(encoding)).encode(encoding)
    room = _MOST_SEARCHED
    try:
        for layer in _layers(content, _DEEPEST):
            room -= len(layer)
            if room < 0 or redactor.find(layer):
                return None
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return None
    return content


def _layers(content: bytes, depth: int) -> Iterator[bytes]:
    yield content
    for inner in _unpacked(content):
        if not depth:
            raise RecursionError
        yield from _layers(inner, depth - 1)


def _unpacked(content: bytes) -> Iterator[bytes]:
    if content.startswith(b"PK\3\4"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        yield from (archive.open(member).read(_MOST_SEARCHED) for member in archive.infolist())
    elif content.startswith(b"\x1f\x8b"):
        yield gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_SEARCHED)
    elif content.startswith(b"%PDF"):
        for stream in _PDF_STREAM.finditer(content):
            with suppress(zlib.error):
                yield zlib.decompressobj().decompress(stream[1], _MOST_SEARCHED)
