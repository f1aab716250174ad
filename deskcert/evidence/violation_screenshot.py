"""A violation's screenshot: the screen, the target outlined, and a caption under it."""

import io
import textwrap

from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from deskcert.evidence.fonts import installed_font
from deskcert.model.screen_state import Picture

RED = (220, 20, 40)
_MARGIN = 4
_FONT_SIZE = 17
_FONTS = ("LiberationSans-Regular.ttf", "DejaVuSans.ttf", "Arial.ttf")
_LINE_HEIGHT = 24
_CHARACTER_WIDTH = 8.5
_BLANK_SIZE = (1280, 120)


def outlined(picture: Picture, caption: str) -> bytes:
    font = installed_font(_FONT_SIZE, *_FONTS)
    if picture.png:
        screen = Image.open(io.BytesIO(picture.png)).convert("RGB")
    else:
        screen = Image.new("RGB", _BLANK_SIZE, "white")
        ImageDraw.Draw(screen).text(
            (16, 48), "No picture of the screen is kept for this step.", "black", font
        )
    if box := picture.target:
        corners = (
            box.x - _MARGIN,
            box.y - _MARGIN,
            box.x + box.width + _MARGIN,
            box.y + box.height + _MARGIN,
        )
        # The white rim keeps the outline visible around a red button.
        ImageDraw.Draw(screen).rectangle(corners, outline="white", width=_MARGIN)
        wider = (corners[0] - 3, corners[1] - 3, corners[2] + 3, corners[3] + 3)
        ImageDraw.Draw(screen).rectangle(wider, outline=RED, width=_MARGIN)
    lines = textwrap.wrap(
        caption, int((screen.width - 32) / _CHARACTER_WIDTH), max_lines=3, placeholder="..."
    )
    page = Image.new("RGB", (screen.width, screen.height + _LINE_HEIGHT * len(lines) + 16), (40, 40, 46))
    page.paste(screen)
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((16, screen.height + 9 + number * _LINE_HEIGHT), line, "white", font)
    saved, info = io.BytesIO(), PngInfo()
    if box:
        # report.html opens an enlarged picture at this point.
        info.add_text("target", f"{box.x + box.width / 2:.0f},{box.y + box.height / 2:.0f};")
    page.save(saved, "PNG", compress_level=3, pnginfo=info)
    return saved.getvalue()
