"""What a session that the agent drives needs of its guard, beyond what every surface does."""

from typing import Protocol

from deskcert.model.decision import Decision
from deskcert.surfaces.protocol import Guard


class RemoteGuard(Guard, Protocol):
    def script_acted(self, page: str) -> None:
        """The agent's own script set something off there, so what follows is not the page's own."""

    def evaded(self, attempted: str, *, blocked: bool = True) -> Decision: ...
