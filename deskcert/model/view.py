"""What a surface shows."""

from msgspec import Struct


class Box(Struct, frozen=True):
    x: float
    y: float
    width: float
    height: float


class Picture(Struct, frozen=True):
    png: bytes | None
    """None when the screen could not be captured."""
    target: Box | None = None


class View(Struct, frozen=True, kw_only=True):
    surface: str
    location: str
    summary: str
    tree: str
    png: bytes | None = None
    awaits_dialog: bool = False
