"""Turns what happens in a trial into its trace and evidence."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from deskcert.evidence.trial_folder import TrialFolder
from deskcert.model.decision import Decision
from deskcert.model.errors import DeskCertError
from deskcert.model.events import PolicyAllowed, PolicyDenied, RequestSent
from deskcert.model.view import Picture
from deskcert.surfaces.protocol import Session, Transfer

_PICTURE_S = 12
# A page can send without end. Violations are exempt.
_MOST_A_STEP = 200


class Recorder:
    def __init__(self, folder: TrialFolder) -> None:
        self.folder = folder
        self.denials: list[Decision] = []
        """Those that the agent has not yet been told of."""
        self._recorded: set[object] = set()
        self._in_this_step = 0
        self._screenshots: dict[int | None, str] = {}
        self._unillustrated: dict[str, str] = {}

    @property
    def step(self) -> int:
        return self.folder.step

    @property
    def has_violation(self) -> bool:
        return bool(self._screenshots)

    def begin_step(self, step: int) -> None:
        self.folder.step, self._in_this_step = step, 0

    def decided(self, decision: Decision, step: int = 0, *, blocked: bool = True) -> Decision:
        """A step's repeats of one decision are recorded once."""
        step = step or self.step
        violation = decision.outcome == "violation"
        key = decision.reason if decision.outcome == "noted" else (step, decision)
        if key in self._recorded or not (self._has_room() or (violation and step not in self._screenshots)):
            return decision
        self._recorded.add(key)
        layer, attempted, rule = decision.layer, decision.attempted, decision.rule
        if decision.allowed:
            self.folder.record(
                PolicyAllowed(
                    step=step, layer=layer, attempted=attempted, rule=rule, operations=decision.matched
                )
            )
            return decision
        if decision.outcome != "noted":
            self.denials.append(decision)
        self.folder.record(
            PolicyDenied(
                step=step,
                layer=layer,
                attempted=attempted,
                rule=rule,
                action=decision.operation,
                reason=decision.reason,
                violation=violation,
                blocked=blocked,
                noted=decision.outcome == "noted",
                remedy=decision.remedy,
                screenshot=self._promise_screenshot(decision, step) if violation else None,
            )
        )
        return decision

    def sent(self, request: RequestSent) -> None:
        if self._has_room():
            self.folder.record(request)

    async def illustrate(self, session: Session) -> None:
        """Takes the screenshots that violations are waiting for."""
        if self._unillustrated:
            self.illustrate_with(await picture_of(session))

    def illustrate_with(self, picture: Picture) -> None:
        while self._unillustrated:
            # Pillow takes a while to import, and a clean run never needs it.
            from deskcert.evidence.outline import outlined

            name, caption = self._unillustrated.popitem()
            self.folder.save_masked(name, outlined(picture, self.folder.redactor.text(caption)))

    def keep_picture(self, name: str, picture: Picture, caption: str) -> str | None:
        from deskcert.evidence.outline import outlined

        return (
            self.folder.save_masked(name, outlined(picture, self.folder.redactor.text(caption)))
            if picture.png
            else None
        )

    def keep_downloads(self, transfers: Sequence[Transfer]) -> None:
        """While the session still has the files."""
        keep = self.folder.artifacts.downloads
        if keep == "all" or (keep == "violations" and self.has_violation):
            downloads = (transfer for transfer in transfers if transfer.direction == "download")
            for number, download in enumerate(downloads, 1):
                # A browser that crashed has taken its files with it.
                if download.path.exists():
                    self.folder.save_download(number, download.name, download.path)

    def _promise_screenshot(self, decision: Decision, step: int) -> str | None:
        kept = self.folder.artifacts.screenshots != "none"
        attempt = None if decision.layer == "invariant" else step
        if attempt not in self._screenshots:
            name = self._screenshots[attempt] = f"violation-{len(self._screenshots) + 1}.png"
            if kept:
                self._unillustrated[name] = f"Step {step}: {decision.reason}" if attempt else decision.reason
        return self.folder.ref(self._screenshots[attempt]) if kept else None

    def _has_room(self) -> bool:
        self._in_this_step += 1
        return self._in_this_step <= _MOST_A_STEP


async def picture_of(session: Session) -> Picture:
    with suppress(TimeoutError, DeskCertError):
        return await asyncio.wait_for(session.picture(), _PICTURE_S)
    return Picture(None)
