"""One trial's folder in `--out`. All that is written there has been through the redactor."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import msgspec

from deskcert.evidence.redaction import Redactor
from deskcert.model.errors import DeskCertError
from deskcert.model.events import Event

TRACE = "trace.jsonl"
# DeskCert's own words and names. A password such as "error" must not make a trace unreadable.
_STRUCTURAL = re.compile(r"event|layer|ending|rule|timestamp|surface|screenshot|\w+(Ref|Id|Hash)")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def place_of(task_id: str, trial: int | str) -> PurePosixPath:
    """Relative to `--out`."""
    name = re.sub(r"[^\w.-]|^\.", "_", task_id)[:60]
    if name != task_id:
        name += "-" + hashlib.sha256(task_id.encode(errors="replace")).hexdigest()[:8]
    return PurePosixPath("trials", name, str(trial))


def clear_trials(out: Path) -> None:
    """Removes an earlier run's evidence, and nothing else that the folder may hold."""
    with _writing():
        for trace in list(out.glob(f"trials/*/*/{TRACE}")):
            shutil.rmtree(trace.parent)
            if not any(trace.parent.parent.iterdir()):
                trace.parent.parent.rmdir()


class TrialFolder:
    def __init__(self, out: Path, place: PurePosixPath, redactor: Redactor) -> None:
        self.out = out
        self.redactor = redactor
        self.events: list[Event] = []
        self.step = 0
        self._place = place

    def ref(self, name: str) -> str:
        return str(self._place / name)

    def record(self, event: Event) -> None:
        """Kept in memory first, so that a full disk erases no violation."""
        written = msgspec.to_builtins(event) | {"step": event.step or self.step, "timestamp": now()}
        fields = {
            key: value if _STRUCTURAL.fullmatch(key) else self.redactor.data(value)
            for key, value in written.items()
        }
        self.events.append(msgspec.convert(fields, type(event)))
        with _writing(), self._path(TRACE).open("a", encoding="ascii") as trace:
            trace.write(json.dumps(fields) + "\n")

    def save_text(self, name: str, text: str) -> str:
        return self.save_masked(name, self.redactor.text(text).encode(errors="replace"))

    def save_masked(self, name: str, content: bytes) -> str:
        """For what has been redacted already, such as a screenshot."""
        with _writing():
            self._path(name).write_bytes(content)
        return self.ref(name)

    def _path(self, name: str) -> Path:
        path = self.out / self._place / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DeskCertError(
            f"Cannot write the evidence: {error}. Free some space, or choose another --out."
        ) from None
