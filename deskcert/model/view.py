"""What a surface shows."""

from msgspec import Struct


class Box(Struct, frozen=True):
    """A rectangle on the screen, in pixels."""

    x: float
    y: float
    width: float
    height: float


class Picture(Struct, frozen=True):
    """A screenshot for the evidence, with the place of the action's target."""

    png: bytes | None
    """Masked. None when the screen could not be captured, or not safely."""
    target: Box | None = None


class View(Struct, frozen=True, kw_only=True):
    """What a surface shows at one moment, from which an observation is made."""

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
