"""Makes a step of each thing that scripts/held.js has held."""

from pathlib import Path

from deskcert.model.results import Done, StepResult
from deskcert.surfaces.browser.dropdowns import CHOICE, CHOOSING
from deskcert.surfaces.browser.fields import TYPING
from deskcert.surfaces.browser.hands import Hands
from deskcert.surfaces.browser.remote import deeds
from deskcert.surfaces.browser.remote.moves import Fields, Moves, Step
from deskcert.surfaces.browser.resolve import Gesture
from deskcert.surfaces.browser.tab import API, Tab
from deskcert.surfaces.protocol import Guard
from deskcert.surfaces.sandbox import file_in

_CLICK = Gesture("activate", "script's click on")


class Held:
    """Something that the agent's script did in a page, which waits there to be judged."""

    def __init__(
        self, tab: Tab, context: int, number: int, hands: Hands, guard: Guard, sandbox: Path
    ) -> None:
        self._tab = tab
        self._context = context
        self._number = number
        self._hands = hands
        self._guard = guard
        self._sandbox = sandbox
        self._action: Fields = {}

    async def step(self, moves: Moves) -> Step | StepResult:
        described = (await self._call("describeDeed", returnByValue=True)).get("value")
        if not described:
            return Done()
        self._action = described["action"]
        if self._action["type"] == "click" and described["underPointer"] and (result := moves.blocked_click):
            # Frameworks follow a click that had no effect with a script's. The agent made one attempt.
            moves.blocked_click = None
            await self._drop()
            return result
        return Step(self._action, self._perform, self._drop)

    async def judge_only(self) -> None:
        """For what fires once the steps are over."""
        if described := (await self._call("describeDeed", returnByValue=True)).get("value"):
            self._action = described["action"]
            if self._action["type"] == "navigate":
                deeds.permit_address(self._hands, self._guard, self._action["url"])
            else:
                self._hands.permit(await self._hands.examine(await self._node(), self._gesture()))

    async def _perform(self) -> None:
        hands, kind = self._hands, self._action["type"]
        if kind == "navigate":
            deeds.permit_address(hands, self._guard, self._action["url"])
            return await self._replay()
        node = await self._node()
        if kind == "upload":
            # The script made its file up. What is uploaded is the sandbox's file of that name.
            await self._drop()
            return await deeds.give_file(hands, node, file_in(self._sandbox, self._action["sandbox_path"]))
        gesture = self._gesture()
        place = 0
        while kind == "select" and "objectId" in (option := await self._call("deedOption", place)):
            hands.permit(await hands.examine(node, gesture))
            node, gesture, place = option["objectId"], CHOICE, place + 1
        return await deeds.act_on(hands, node, gesture, self._replay)

    def _gesture(self) -> Gesture:
        if key := self._action.get("key"):
            return Gesture("key", f"script's {key} on", key)
        return {"click": _CLICK, "select": CHOOSING}.get(self._action["type"], TYPING)

    async def _node(self) -> str:
        return str((await self._call("deedElement"))["objectId"])

    async def _replay(self) -> None:
        await self._call("endDeed", 1, userGesture=True)

    async def _drop(self) -> None:
        if not self._hands.tabs.dialog:
            await self._call("endDeed", 0)

    async def _call(self, method: str, value: int = 0, **options: object) -> Fields:
        call = f"{API}.{method}({self._number}, {value})"
        return await self._tab.evaluate(call, contextId=self._context, **options)
