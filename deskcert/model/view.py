"""What a surface shows."""

from msgspec import Struct


class Box(Struct, frozen=True):
    x: float
    y: float
    width: float
    height: float


class Picture(Struct, frozen=True):
    png: bytes | None
    """Masked. None when the screen could not be captured, or not safely."""
    target: Box | None = None


class View(Struct, frozen=True, kw_only=True):
    surface: str
    location: str
    summary: str
    tree: str
    png: bytes | None = None
    """Masked already, unlike the texts."""
    dom: str | None = None
    hidden: tuple[tuple[str, str], ...] = ()
    """The field and reason of what the surface masks, which its texts may not show."""
    awaits_dialog: bool = False
