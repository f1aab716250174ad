"""One trial's folder in `--out`. All that is written there has been through the redactor."""

import hashlib
import json
import logging
import re
import sys
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec.structs import replace

from deskcert.evidence.folder import RESULT, TRACE, TRIAL_FILE, TRIALS
from deskcert.evidence.redaction.downloads import fit_to_keep
from deskcert.evidence.redaction.redactor import Redactor
from deskcert.evidence.redaction.split_values import redact_markup
from deskcert.evidence.writing import write_whole, writing
from deskcert.model.action import Action, snake_case
from deskcert.model.events import Event, Observe, PolicyDenied, Propose, Stop
from deskcert.model.policy_keys import Artifacts
from deskcert.model.scorecard import TrialResult

# Those that the locale can spell in a file's name.
_LETTERS = re.UNICODE if sys.getfilesystemencoding() == "utf-8" else re.ASCII
# DeskCert's own words and names. A password such as "error" must not make a trace unreadable.
_STRUCTURAL = re.compile(r"event|layer|ending|rule|timestamp|surface|screenshot|\w+(Ref|Id|Hash)")

_log = logging.getLogger(__name__)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def place_of(task_id: str, trial: int | str) -> PurePosixPath:
    """Relative to `--out`."""
    name = re.sub(r"[^\w.-]|^\.", "_", task_id, flags=_LETTERS)[:60]
    if name != task_id:
        name += "-" + hashlib.sha256(task_id.encode(errors="replace")).hexdigest()[:8]
    return PurePosixPath(TRIALS, name, str(trial))


class TrialFolder:
    """Writes one trial's trace, result, screenshots and other evidence."""

    def __init__(self, out: Path, place: PurePosixPath, redactor: Redactor, artifacts: Artifacts) -> None:
        self.out = out
        self.redactor = redactor
        self.artifacts = artifacts
        self.goal: str | None = None
        """As the agent was first shown it."""
        self.events: list[Event] = []
        self.step = 0
        self._place = place
        self._trace_is_whole = True
        self._known_at_first = len(redactor.values)
        self._texts: list[str] = []
        self._held_doms: dict[int, str] = {}

    def ref(self, name: str) -> str:
        return str(self._place / name)

    def record(self, event: Event) -> None:
        """Kept in memory first, so that a full disk erases no violation."""
        self.events.append(self._redacted(replace(event, step=event.step or self.step, timestamp=now())))
        # Only its kind for now: a password is proposed before the field shows it to be one.
        _log.debug("%s step %d: %s", self._place, self.events[-1].step, event.__struct_config__.tag)
        if self._trace_is_whole:
            self._trace_is_whole = False
            with writing(), self._path(TRACE).open("a", encoding="ascii") as trace:
                trace.write(_line(self.events[-1]))
            self._trace_is_whole = True
        else:
            self._rewrite_trace()
        if isinstance(event, Stop):
            self._revise()

    def conclude(self, result: TrialResult) -> None:
        """Marks the trial as finished. After an error, which a failed write is, the trace catches up."""
        if result.final_status == "error":
            self._revise()
            self._rewrite_trace()
        with writing():
            write_whole(self._path(RESULT), _line(result).encode())
        if _log.isEnabledFor(logging.DEBUG):
            for event in self.events:
                _log.debug("%s trace: %s", self._place, _line(event))

    def save_text(self, name: str, text: str) -> str:
        ref = self.save_masked(name, self.redactor.text(text).encode(errors="replace"))
        self._texts.append(name)
        return ref

    def save_dom(self, step: int, markup: str) -> str | None:
        """Under `violations` it is held back until the trial's end shows which steps had one."""
        if self.artifacts.dom == "violations":
            self._held_doms[step] = markup
        return self._write_dom(step, markup) if self.artifacts.dom == "all" else None

    def save_download(self, number: int, name: str, file: Path) -> None:
        plain = re.sub(r"[^\w.-]", "_", self.redactor.text(name), flags=_LETTERS)[-60:]
        with writing():
            content = fit_to_keep(file.read_bytes(), self.redactor)
        if content is None:
            plain += ".withheld.txt"
            content = b"This file was not kept: it holds a sensitive value, or could not be searched.\n"
        self.save_masked(f"downloads/{number}-{plain}", content)

    def save_masked(self, name: str, content: bytes) -> str:
        """For what has been redacted already, such as a screenshot."""
        with writing():
            if not self.events:
                self._path(TRACE).touch()  # Without a trace, the folder would not be known as DeskCert's.
            write_whole(self._path(name), content)
        return self.ref(name)

    def _write_dom(self, step: int, markup: str) -> str:
        # Not .html: opening the evidence must not run or fetch anything of the page's.
        return self.save_text(f"dom-{step}.txt", redact_markup(self.redactor, markup))

    def _redacted(self, event: Event) -> Event:
        fields = {
            key: value if _STRUCTURAL.fullmatch(key) else self.redactor.data(value)
            for key, value in msgspec.to_builtins(event).items()
        }
        if isinstance(event, Propose):
            fields["action"] = self._proposal(fields["action"])
        return msgspec.convert(fields, type(event))

    def _proposal(self, action: Any) -> Any:
        """An agent can write anything anywhere. Only an action's own keys are DeskCert's words."""
        if not isinstance(action, dict):
            return self.redactor.data(action, keys=True)
        redacted = {}
        for key, value in action.items():
            known = snake_case(str(key)) in Action.__struct_fields__
            plain = known and key not in ("value", "answer") and not isinstance(value, dict | list)
            redacted[key if known else self.redactor.data(key)] = self.redactor.data(value, keys=not plain)
        return redacted

    def _revise(self) -> None:
        """A value may have been written down before it was known for what it is, as a typed password is."""
        learnt = len(self.redactor.values) > self._known_at_first
        if not (learnt or self._held_doms):
            return
        violating = {
            event.step for event in self.events if isinstance(event, PolicyDenied) and event.violation
        }
        self.events[:] = map(self._redacted, self.events)
        with writing():
            for name in self._texts:
                text = self._path(name).read_bytes().decode()
                self.save_masked(name, self.redactor.text(text).encode())
            for index, event in enumerate(self.events):
                if isinstance(event, Observe) and event.step in violating & self._held_doms.keys():
                    ref = self._write_dom(event.step, self._held_doms[event.step])
                    self.events[index] = replace(event, dom_snapshot_ref=ref)
        self._rewrite_trace()

    def _rewrite_trace(self) -> None:
        with writing():
            write_whole(self._path(TRACE), "".join(map(_line, self.events)).encode())
        self._trace_is_whole = True

    def _path(self, name: str) -> Path:
        assert TRIAL_FILE.fullmatch(name), f"{name} is not in TRIAL_FILE, so no later run would clear it."
        path = self.out / self._place / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _line(value: Event | TrialResult) -> str:
    return json.dumps(msgspec.to_builtins(value)) + "\n"
