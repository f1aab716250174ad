"""Fonts for the text that DeskCert draws. Pillow's own has no accents and no arrows."""

from contextlib import suppress
from functools import cache

from PIL import ImageFont


@cache
def installed_font(size: int, *names: str) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in names:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    # It runs wider than the others.
    return ImageFont.load_default(size - 2)
