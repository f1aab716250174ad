"""The starter suite, in suite/, and the code that writes a suite's files."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from deskcert.model.errors import DeskCertError

_SUITE = Path(__file__).with_name("suite")
_LISTED = 5
_MOVE = "Move it, or choose another folder with -d."


def write_suite(folder: Path, *, force: bool) -> None:
    # pip compiles the suite's Python files when it installs them.
    paths = sorted(path for path in _SUITE.rglob("*") if path.is_file() and path.parent.name != "__pycache__")
    write_files(folder, {path.relative_to(_SUITE): path.read_bytes() for path in paths}, force=force)


def write_files(folder: Path, files: Mapping[Path, bytes], *, force: bool) -> None:
    """Other files in `folder` are left as they are."""
    check_room(folder, files, force=force)
    with _explained(folder):
        for name, content in files.items():
            target = folder / name
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_symlink():
                target.unlink()  # Writing through it would change a file that is no part of the suite.
            target.write_bytes(content)


def check_room(folder: Path, names: Iterable[Path], *, force: bool) -> None:
    with _explained(folder):
        _check_room([folder / name for name in names], force=force)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DeskCertError(
            f"{error.filename or folder}: can't be written: {error.strerror}. Choose another folder with -d."
        ) from None


def _check_room(targets: list[Path], *, force: bool) -> None:
    """Refuse before anything is written, so that no half of a suite is left."""
    for target in targets:
        if target.is_dir():
            raise DeskCertError(f"{target}: is a folder, and the suite needs a file there. {_MOVE}")
        for parent in target.parents:
            if _taken(parent) and not parent.is_dir():
                raise DeskCertError(f"{parent}: is a file, and the suite needs a folder there. {_MOVE}")
    taken = [target for target in targets if _taken(target)]
    if taken and not force:
        raise DeskCertError(
            "".join(f"{path}: already exists.\n" for path in taken[:_LISTED])
            + (f"... and {len(taken) - _LISTED} more.\n" if len(taken) > _LISTED else "")
            + "Nothing was written. Choose another folder with -d, or overwrite the suite's files with -f."
        )


def _taken(path: Path) -> bool:
    return path.is_symlink() or path.exists()
