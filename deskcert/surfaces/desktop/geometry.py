"""Rectangles of pixels, and the connected parts of a mask."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from deskcert.model.screen_state import Box

Point = tuple[int, int]


class Rect(NamedTuple):
    """A rectangle of pixels, by its edges."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def centre(self) -> Point:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.width, self.height)

    def grown(self, x: int, y: int) -> "Rect":
        return Rect(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def joined(self, other: "Rect") -> "Rect":
        return Rect(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def holds(self, other: "Rect") -> bool:
        return self.joined(other) == self

    def gaps(self, other: "Rect") -> Point:
        """Across and down. Negative where the two overlap."""
        return (
            max(self.left - other.right, other.left - self.right),
            max(self.top - other.bottom, other.top - self.bottom),
        )

    def touches(self, other: "Rect") -> bool:
        return max(self.gaps(other)) < 0


def spot(point: Point) -> Rect:
    return Rect(*point, point[0] + 1, point[1] + 1)


def bounds(rects: Sequence[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


def patches(mask: Image.Image, run: re.Pattern[bytes]) -> list[list[Rect]]:
    """Each group of runs that touch from row to row."""
    data, width = mask.tobytes(), mask.width
    groups: dict[Rect, list[Rect]] = {}
    above: list[Rect] = []
    for y in range(mask.height):
        found = run.finditer(data[y * width : (y + 1) * width])
        row, first = [Rect(each.start(), y, each.end(), y + 1) for each in found], 0
        for own in row:
            groups[own] = [own]
            while first < len(above) and above[first].right <= own.left:
                first += 1
            for neighbour in above[first:]:
                if neighbour.left >= own.right:
                    break
                small, large = sorted((groups[own], groups[neighbour]), key=len)
                if small is not large:
                    large += small
                    groups.update(dict.fromkeys(small, large))
        above = row
    return list({id(group): group for group in groups.values()}.values())
