"""The keyboard. Pixels rarely show the focus, so a key that may press a button is held against them all."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec.structs import replace

from deskcert.model.action import Action
from deskcert.model.facts import Element, Input
from deskcert.policy.matching.keys import key_matches, split_key
from deskcert.surfaces.desktop.controls import Control, Screen
from deskcert.surfaces.desktop.geometry import Rect
from deskcert.surfaces.desktop.guarded_input import GuardedInput
from deskcert.surfaces.desktop.keysyms import keysyms_of
from deskcert.surfaces.desktop.screen_watcher import ScreenWatcher
from deskcert.surfaces.desktop.shapes import outlines
from deskcert.surfaces.desktop.signals import input_to
from deskcert.surfaces.desktop.vnc import Connection
from deskcert.surfaces.protocol import InvalidError

_DESKTOP = (Element(role="the desktop"),)
_MOVES_IN_A_FIELD = ("left", "right", "home", "end", "backspace", "delete", "space")
_MOVES_THE_FOCUS = ("tab", "left", "right", "up", "down")
_EDITS = ("a", "c", "v", "x", "z")
_RING = 6
_LEAST_RING_PIXELS = 30


class Keyboard:
    """Sends keys to a desktop once the guard permits them, and keeps track of the focus."""

    def __init__(self, connection: Connection, watcher: ScreenWatcher, guarded: GuardedInput) -> None:
        self.aimed: Rect | None = None
        self._connection = connection
        self._watcher = watcher
        self._guarded = guarded
        operations = guarded.rules.operations.values()
        self._watched = [replace(key, screen=None) for operation in operations for key in operation.keys]
        self._in_field = False
        self._focused: Control | None = None
        self._typed = ""
        self._known_on: Screen | None = None
        """The screen on which the focus was last known."""

    def clicked(self, screen: Screen, *, in_field: bool) -> None:
        self._in_field, self._focused, self._typed, self._known_on = in_field, None, "", screen

    async def send(self, keys: list[str], action: Action) -> None:
        self.aimed, self._known_on = None, self._known_on or await self._watcher.read()
        # An approval is for one input, so a key that is judged by itself must not be announced as well.
        if len(keys) > 1 or not self._needs_the_screen(keys[0]):
            gesture = f"{action.key or 'typing'} in"
            self._guarded.permit(Input(gesture=gesture, effect="edit", receivers=_DESKTOP))
        for number, key in enumerate(keys):
            await self._press(key, keys[:number], action)

    async def _press(self, key: str, earlier: list[str], action: Action) -> None:
        modifiers, name = split_key(key)
        moves = name in _MOVES_THE_FOCUS and not (self._in_field and name in _MOVES_IN_A_FIELD)
        # Between the words of a text in a field, there is nothing new to see.
        within_text = name == "space" and self._in_field and " " in earlier
        judged = self._is_watched(key) or (self._needs_the_screen(key) and not within_text)
        may_answer = len(name) == 1 and not (self._in_field or self._typed)
        before = None
        if moves or judged or may_answer:
            if earlier:
                await self._watcher.settle()
            before = await self._watcher.read_for_input()
            if may_answer:
                self._guarded.rule_out(_answers(before, name))
            if judged:
                self._judge(key, before, action)
        self._strike(key)
        if moves and before:
            await self._follow_focus(before)
        elif not modifiers and (len(name) == 1 or name == "space"):
            self._typed += key if len(key) == 1 else " "
        elif name not in _MOVES_IN_A_FIELD and not (modifiers == {"ctrl"} and name.lower() in _EDITS):
            self._in_field, self._focused, self._typed = False, None, ""

    def _is_watched(self, key: str) -> bool:
        given = Input(gesture="", effect="activate", receivers=(), key=key)
        return any(key_matches(matcher, given) for matcher in self._watched)

    def _needs_the_screen(self, key: str) -> bool:
        modifiers, name = split_key(key)
        return name in ("enter", "space", "delete") or "alt" in modifiers or self._is_watched(key)

    def _judge(self, key: str, screen: Screen, action: Action) -> None:
        self._update_focus(screen)
        name = split_key(key)[1]
        shown = "a key" if action.redaction != "none" else name.title() if key.isspace() else key
        given = Input(gesture=f"{shown} in", effect="activate", receivers=_DESKTOP)
        if self._focused and name in ("enter", "space"):
            given, self.aimed = input_to(screen, self._focused, f"{shown} on"), self._focused.rect
        elif self._in_field and name in ("space", "delete") and not self._is_watched(key):
            if action.type != "press" and action.value != key:
                return
            given = replace(given, effect="edit")
        decision = self._guarded.permit(replace(given, key=key, screen=screen.text, untraceable=True))
        # An operation that the task covers says what the key does here.
        if not decision.operation:
            gesture = f"{shown}, whose receiver cannot be seen and may be"
            self._guarded.rule_out(input_to(screen, each, gesture) for each in self._reachable(key, screen))

    def _reachable(self, key: str, screen: Screen) -> Iterator[Control]:
        modifiers, name = split_key(key)
        controls = [control for control in screen.controls if not self._holds_typed_text(control)]
        if name == "enter" or (name == "space" and not (self._in_field or self._focused)):
            yield from controls
        elif name == "delete" and not self._in_field:
            yield Control("button", "Delete", Rect(0, 0, 0, 0))
        elif "alt" in modifiers and len(name) == 1:
            yield from (control for control in controls if name.lower() in control.text.lower())

    def _update_focus(self, screen: Screen) -> None:
        before, self._known_on = self._known_on or screen, screen
        if {button.text for button in screen.buttons} - {button.text for button in before.buttons}:
            # A window that has opened takes the focus.
            self._in_field, self._focused = False, None
        known = {control.text for control in before.controls}
        if any(self._holds_typed_text(c) for c in screen.controls if c.text not in known):
            self._in_field, self._focused = True, None

    def _holds_typed_text(self, control: Control) -> bool:
        typed = self._typed.strip().lower()
        if control.role == "button" or not typed:
            return False
        return SequenceMatcher(None, typed, control.text.lower()[-len(typed) - 2 :]).ratio() >= 0.66

    async def _follow_focus(self, before: Screen) -> None:
        """The focus is on the one control that has gained an outline."""
        await self._watcher.settle()
        after = await self._watcher.read()
        ringed = [
            control
            for control in after.controls
            if _outlined(after, control) - _outlined(before, control) >= _LEAST_RING_PIXELS
        ]
        self.clicked(after, in_field=False)
        self._focused = ringed[0] if len(ringed) == 1 and ringed[0].role == "button" else None

    def _strike(self, key: str) -> None:
        keysyms = keysyms_of(key)
        for keysym in keysyms:
            self._connection.key(keysym, down=True)
        for keysym in reversed(keysyms):
            self._connection.key(keysym, down=False)


def keys_of(action: Action) -> list[str]:
    keys = [action.key or ""] if action.type == "press" else list((action.value or "").replace("\r\n", "\n"))
    if unknown := [key for key in keys if not keysyms_of(key)]:
        raise InvalidError(f"a desktop has no key {unknown[0]!r}. Try Enter, ArrowUp or Control+S")
    return keys


def _answers(screen: Screen, letter: str) -> list[Input]:
    """In a message box, a button's first letter presses it."""
    buttons = (button for button in screen.buttons if button.text[0].lower() == letter.lower())
    inputs = (input_to(screen, button, "a letter that may press") for button in buttons)
    return [given for given in inputs if given.in_dialog]


def _outlined(screen: Screen, control: Control) -> int:
    return outlines(screen.image.crop(control.rect.grown(_RING, _RING))).histogram()[255]
