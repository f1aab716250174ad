"""Writing to `--out`, where the disk may fill up and DeskCert may be killed at any moment."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from deskcert.model.errors import DeskCertError

RESERVED_BYTES = 2 * 2**20


class FolderRefusedError(DeskCertError):
    """`--out` holds another run's results. Not even a report of this error may be written over them."""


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
    draft = path.with_name(f"{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def held(out: Path) -> Iterator[None]:
    """Two runs in one folder would clear each other's evidence. The lock ends with the process."""
    with ExitStack() as stack:
        # A folder that cannot be made is reported by the first write, and some file systems have no locks.
        with suppress(OSError):
            out.mkdir(parents=True, exist_ok=True)
            folder = os.open(out, os.O_RDONLY)
            stack.callback(os.close, folder)
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise FolderRefusedError(
                    f"Another run is writing to {out}. Wait for it to end, or choose another --out."
                ) from None
        yield


@contextmanager
def room_reserved(out: Path) -> Iterator[None]:
    """If the disk fills up meanwhile, this much is free again for the violations and the verdict."""
    with ExitStack() as stack:
        with suppress(OSError):
            # Random, since a file system that compresses would need no room for zeros.
            stack.enter_context(TemporaryFile(dir=out, buffering=0)).write(os.urandom(RESERVED_BYTES))
        yield
