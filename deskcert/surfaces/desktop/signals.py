"""Dialogs and login forms, as far as text and boxes give them away."""

import re
from typing import NamedTuple

from deskcert.model.facts import Input
from deskcert.model.screen_state import CredentialForm, Modal, Signals
from deskcert.policy.builtins.stop_condition_words import DECLINE
from deskcert.surfaces.desktop.controls import Control, Screen
from deskcert.surfaces.desktop.geometry import Rect, bounds

_QUESTION_REACH = (200, 140)
_BUTTON_GAP = 160
_PASSWORD = re.compile(r"\W*(password|passphrase|contrase.a|senha|mot de passe|passwort|kennwort)\W*", re.I)


class _Dialog(NamedTuple):
    """A part of the screen that looks like a dialog."""

    text: str
    buttons: list[Control]
    has_fields: bool


def signs_on(screen: Screen) -> Signals:
    modals = tuple(
        Modal(text=text, buttons=tuple(b.elements[0] for b in buttons), has_fields=has_fields, blocks=False)
        for text, buttons, has_fields in _dialogs(screen)
    )
    fields = sum(control.role == "box" for control in screen.controls)
    passwords = sum(bool(_PASSWORD.fullmatch(line.text)) for line in screen.lines)
    form = CredentialForm(words=screen.text, passwords=passwords, text_fields=max(fields - passwords, 0))
    return Signals(modals=modals, forms=(form,) if fields else ())


def input_to(screen: Screen, control: Control, gesture: str) -> Input:
    """With the question that the control would answer."""
    dialog = next((dialog for dialog in _dialogs(screen) if control in dialog.buttons), None)
    nearby = "\n".join(other.text for other in _above(screen, control.rect) if "?" in other.text)
    return Input(
        gesture=gesture,
        effect="activate",
        receivers=control.elements,
        question=dialog.text if dialog else nearby or None,
        in_dialog=bool(dialog),
        untraceable=True,
    )


def _dialogs(screen: Screen) -> list[_Dialog]:
    """A row of buttons of which one says no, under some text."""
    found = []
    for refusal in (button for button in screen.buttons if DECLINE.match(button.text)):
        row = [
            button
            for button in screen.buttons
            if button.rect.touches(refusal.rect.grown(_BUTTON_GAP, 0))
            and screen.face_of(button.rect) == screen.face_of(refusal.rect)
        ]
        above = _above(screen, bounds([button.rect for button in row]))
        text = "\n".join(control.text for control in above if control.role == "text" or "?" in control.text)
        has_fields = any(control.role == "box" and "?" not in control.text for control in above)
        if text and ("?" in text or not has_fields):
            found.append(_Dialog(text, row, has_fields))
    return found


def _above(screen: Screen, rect: Rect) -> list[Control]:
    """Within the nearest face that has any text there, since buttons may stand on a strip of their own."""
    reach = rect.grown(*_QUESTION_REACH)._replace(bottom=rect.bottom)
    found = [c for c in screen.controls if c.rect.touches(reach) and not rect.holds(c.rect)]
    face = screen.face_of(rect)
    inside = [control for control in found if face.holds(control.rect)]
    if any(control.role == "text" for control in inside):
        return inside
    return [control for control in found if face.left <= control.rect.left <= face.right]
