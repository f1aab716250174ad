"""buttons.png has 8 looks in 7 fonts, drawn by Chromium. buttons.tsv has each caption and its true box."""

import asyncio
import os
from pathlib import Path

from PIL import Image

from deskcert.surfaces.desktop.controls import Line, Screen
from deskcert.surfaces.desktop.ocr import Ocr
from deskcert.surfaces.desktop.shapes import shapes_in

HERE = Path(__file__).parent


def test_each_button_is_known_at_its_middle_and_at_its_edge():
    image = Image.open(HERE / "buttons.png").convert("RGB")
    rects, faces = shapes_in(image)
    screen = Screen(image, list(map(Line, rects, asyncio.run(Ocr(os.environ).read(image, rects)))), faces)
    missed = []
    for row in (HERE / "buttons.tsv").read_text().splitlines():
        caption, *box = row.split("\t")
        left, top, width, height = map(int, box)
        for x in (left + 1, left + width // 2):
            control = screen.at((x, top + height // 2))
            if not control or caption not in [element.name for element in control.elements]:
                missed.append((row, x, control))
    assert missed == []
