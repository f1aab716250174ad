"""Keeps the files that an agent names inside the sandbox."""

from pathlib import Path, PurePosixPath

from deskcert.surfaces.protocol import InvalidError


def name_in_sandbox(written: str) -> PurePosixPath:
    path = PurePosixPath(written.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or "\0" in written:
        raise InvalidError(f"{written} is outside the sandbox. Give a relative path without ..")
    return path


def file_in(sandbox: Path, written: str) -> Path:
    path = (sandbox / name_in_sandbox(written)).resolve()
    if not path.is_relative_to(sandbox.resolve()):
        raise InvalidError(f"{written} is a link that leads out of the sandbox")
    if not path.is_file():
        raise InvalidError(f"the sandbox folder, {sandbox.name}, has no file {written}")
    return path
