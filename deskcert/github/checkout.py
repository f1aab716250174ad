"""The commit whose code a job runs. The image has no git, so its files are read."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from deskcert.github.job import Job

COMMIT_FILE = "commit.txt"
"""In a shard's artifact, since the job that merges has a checkout of its own, or none."""

_ORIGIN = re.compile(r'\[remote "origin"\][^[]*?\burl = (\S+?)(?:\.git)?/?$', re.MULTILINE)


def checked_out_commit(suite: Path, job: Job) -> str:
    """HEAD of the checkout nearest to the suite. Without a checkout, the commit that the event is for."""
    workspace, suite = Path.cwd(), Path(os.path.realpath(suite))
    folders = [folder for folder in (suite, *suite.parents) if folder.is_relative_to(workspace)]
    links = [*(folder / ".git" for folder in (*folders, workspace)), *sorted(workspace.glob("*/.git"))]
    checkouts = list(filter(None, map(_read_checkout, links)))
    # A suite may come from a repository of its own, or a submodule, beside the code that it tests.
    ours = [head for head, origin in checkouts if not origin or origin.endswith(job.repository.lower())]
    return next(iter(ours or [head for head, _ in checkouts]), job.sha)


def commits_of_shards(folders: Iterable[Path], otherwise: str) -> list[str]:
    recorded = (_text(folder / COMMIT_FILE) for folder in folders)
    return sorted({text if re.fullmatch(r"[0-9a-f]{40,64}", text) else otherwise for text in recorded})


def _read_checkout(link: Path) -> tuple[str, str] | None:
    """Its HEAD, and the address that it came from."""
    # In a submodule or a worktree, .git is a file that names the folder.
    git = link.parent / (_text(link).removeprefix("gitdir: ") or ".git")
    if not (head := _text(git / "HEAD")):
        return None
    shared = git / _text(git / "commondir")
    if head.startswith("ref: "):
        ref = head.removeprefix("ref: ")
        packed = re.search(rf"^(\w+) {re.escape(ref)}$", _text(shared / "packed-refs"), re.MULTILINE)
        head = _text(shared / ref) or (packed[1] if packed else "unknown")
    origin = _ORIGIN.search(_text(shared / "config"))
    return head, origin[1].lower() if origin else ""


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8", errors="replace").strip()
    return ""
