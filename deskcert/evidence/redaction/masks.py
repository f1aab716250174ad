"""Blacks out parts of a picture, in memory."""

import io
from collections.abc import Collection

from deskcert.model.screen_state import Box

_BLEED = 2
"""Glyphs reach a little beyond their boxes."""


def blacked_out(png: bytes, boxes: Collection[Box]) -> bytes:
    if not boxes:
        return png
    # Pillow takes a while to import, and most runs never need it.
    from PIL import Image, ImageDraw

    screen = Image.open(io.BytesIO(png)).convert("RGB")
    pen = ImageDraw.Draw(screen)
    for box in boxes:
        right, bottom = box.x + box.width, box.y + box.height
        pen.rectangle((box.x - _BLEED, box.y - _BLEED, right + _BLEED, bottom + _BLEED), "black")
    saved = io.BytesIO()
    screen.save(saved, "PNG", compress_level=1)
    return saved.getvalue()
