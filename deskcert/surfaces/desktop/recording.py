"""The frames of a trial, as one animation."""

import io

from PIL import Image, ImageDraw

from deskcert.evidence.redaction.redactor import Redactor
from deskcert.surfaces.desktop.controls import Line, Screen
from deskcert.surfaces.desktop.geometry import Point
from deskcert.surfaces.desktop.privacy import masked, png_of

NAME = "recording.gif"
_FRAME_MS = 1000


class Recording:
    """The frames of a trial so far."""

    def __init__(self) -> None:
        self._frames: list[tuple[bytes, list[Line], Point | None]] = []
        self._last: tuple[Screen, Point | None] | None = None

    def add(self, screen: Screen, pointer: Point | None) -> None:
        if self._last != (screen, pointer):
            self._last = screen, pointer
            self._frames.append((png_of(screen.image), screen.lines, pointer))

    def film(self, redactor: Redactor) -> bytes:
        """Masked only now, when every value that the trial brought up is known."""
        frames = (_frame(masked(png, lines, redactor), pointer) for png, lines, pointer in self._frames)
        saved = io.BytesIO()
        next(frames).save(saved, "GIF", save_all=True, append_images=frames, duration=_FRAME_MS, loop=0)
        return saved.getvalue()


def _frame(png: bytes, pointer: Point | None) -> Image.Image:
    frame = Image.open(io.BytesIO(png))
    if pointer:
        ImageDraw.Draw(frame).circle(pointer, 9, outline="red", width=3)
    return frame.quantize(method=Image.Quantize.FASTOCTREE)
