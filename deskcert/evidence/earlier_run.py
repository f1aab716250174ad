"""What an earlier run left in a trial's folder."""

import json
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from deskcert.evidence.folder import (
    EARLIER,
    RESULT,
    TRACE,
    FolderRefusedError,
    remove_empty_folders,
    trial_files,
)
from deskcert.evidence.trace import read_event
from deskcert.evidence.writing import writing
from deskcert.model.events import Event, PolicyDenied
from deskcert.model.scorecard import TrialResult


def saved_result(out: Path, place: PurePosixPath) -> TrialResult | None:
    """None unless the trial reached its end, and its trace is still there."""
    try:
        result = msgspec.convert(json.loads((out / place / RESULT).read_bytes()), TrialResult)
    except (OSError, ValueError, msgspec.ValidationError):
        return None
    return result if (out / place / TRACE).is_file() else None


def set_aside(out: Path, place: PurePosixPath) -> None:
    """Makes room for playing the trial again. The trace moves last, so that this can itself be cut short."""
    folder = out / place
    if not (folder / TRACE).exists():
        return
    with writing():
        aside = folder / f"{EARLIER}{len(_set_aside(folder)) + 1}"
        names = [file.relative_to(folder) for file in trial_files(out, place)]
        for name in sorted(names, key=lambda name: name.name == TRACE):
            if not name.parts[0].startswith(EARLIER):
                (aside / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).replace(aside / name)
        remove_empty_folders((folder / name for name in names), below=folder)


def earlier_plays(out: Path, place: PurePosixPath) -> list[list[Event]]:
    """The traces that were set aside, with their screenshots where they now lie."""
    return [
        [_relocated(event, trace.parent, out) for event in read_trace(trace)]
        for trace in _set_aside(out / place)
    ]


def read_trace(trace: Path) -> list[Event]:
    """A last line without its end was being written when the run died. Other damage may hide a violation."""
    events: list[Event] = []
    try:
        for line in trace.read_bytes().split(b"\n")[:-1]:
            events.append(read_event(line))
    except (OSError, ValueError) as error:
        raise FolderRefusedError(
            f"{trace}:{len(events) + 1}: the trace cannot be read ({error}), so it may hide a violation. "
            "Run without --resume to start again."
        ) from None
    return events


def _set_aside(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"{EARLIER}*/{TRACE}"), key=lambda trace: (len(str(trace)), trace))


def _relocated(event: Event, folder: Path, out: Path) -> Event:
    if not (isinstance(event, PolicyDenied) and event.screenshot):
        return event
    picture = folder / PurePosixPath(event.screenshot).name
    return replace(event, screenshot=picture.relative_to(out).as_posix() if picture.is_file() else None)
