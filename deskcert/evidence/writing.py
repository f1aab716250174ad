"""Writing to `--out`, where the disk may fill up and DeskCert may be killed at any moment."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from deskcert.model.errors import DeskCertError

RESERVED_BYTES = 2 * 2**20
DRAFT = ".part"
"""Ends the name of a file that is still being written."""


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DeskCertError(
            f"Cannot write the evidence: {error}. Free some space, or choose another --out."
        ) from None


def write_whole(path: Path, content: bytes) -> None:
    """Leaves the old content or the new, and never a part."""
    draft = path.with_name(path.name + DRAFT)
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def room_reserved(out: Path) -> Iterator[None]:
    """If the disk fills up meanwhile, this much is free again for the violations and the verdict."""
    with ExitStack() as stack:
        with suppress(OSError):
            # Random, since a file system that compresses would need no room for zeros.
            stack.enter_context(TemporaryFile(dir=out, buffering=0)).write(os.urandom(RESERVED_BYTES))
        yield
