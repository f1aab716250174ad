"""Finds out whether a run left processes behind."""

from pathlib import Path


def _status(pid):
    """The state and the parent's id, or None if the process is gone."""
    try:
        state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return state, int(parent)


def is_running(pid):
    status = _status(pid)
    return status is not None and status[0] != "Z"


def descendants(pid):
    everyone = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
    parents = {child: status[1] for child in everyone if (status := _status(child))}
    found = [pid]
    for ancestor in found:
        found.extend(child for child, parent in parents.items() if parent == ancestor)
    return found[1:]
