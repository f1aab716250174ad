"""The screen that a program's output makes, with its secrets found even where a row's end splits them."""

from collections import deque
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import pyte

from deskcert.evidence.redaction.redactor import Redactor

COLUMNS, ROWS = 100, 30
_ALTERNATE_SCREEN = {47, 1047, 1049}
_REMEMBERED_ROWS = 100


class Screen(pyte.Screen):
    """An emulated terminal screen that knows which of its cells show a secret."""

    def __init__(self, reply: Callable[[str], None]) -> None:
        self._reply = reply
        self._above: deque[list[str]] = deque(maxlen=_REMEMBERED_ROWS)
        """Scrolled away, maybe with the start of a secret that is still on show."""
        super().__init__(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self)

    def feed(self, output: bytes) -> None:
        # Pyte trips over some of xterm's sequences, which must not cost the output that follows them.
        first, *others = output.split(b"\x1b")
        for piece in (first, *(b"\x1b" + other for other in others)):
            try:
                self._stream.feed(piece)
            except (TypeError, ValueError, IndexError):
                continue

    def text(self, redactor: Redactor) -> str:
        """Row by row, except that rows which share a secret are joined, so that it can be recognised."""
        rows, spans = self._secrets(redactor)
        texts = ["".join(row) for row in rows]
        ends = accumulate(map(len, texts))
        lines, line = [], ""
        for number, (text, end) in enumerate(zip(texts, ends, strict=True)):
            line += text
            if not any(start < end < stop for start, stop in spans):
                lines += [line.rstrip()] if number >= len(self._above) else []
                line = ""
        return "\n".join(lines).rstrip()

    def searchable(self) -> str:
        """Twice if a row is full, since its end may or may not be the end of a word."""
        rows = ["".join(self._cells(y)) for y in range(ROWS)]
        return "\n".join([*rows, "\0", "".join(rows)] if any(row[-1:] != " " for row in rows) else rows)

    def secret_cells(self, redactor: Redactor) -> set[tuple[int, int]]:
        rows, spans = self._secrets(redactor)
        places = [
            (x, y)
            for y, row in enumerate(rows, -len(self._above))
            for x, cell in enumerate(row)
            for _ in cell
        ]
        return {place for start, end in spans for place in places[start:end]}

    def index(self) -> None:
        if self.cursor.y == ROWS - 1:
            self._above.append(self._cells(0))
        super().index()

    def write_process_input(self, data: str) -> None:
        self._reply(data)

    def set_mode(self, *modes: int, **kwargs: Any) -> None:
        self._clear_for(modes)
        super().set_mode(*modes, **kwargs)

    def reset_mode(self, *modes: int, **kwargs: Any) -> None:
        self._clear_for(modes)
        super().reset_mode(*modes, **kwargs)

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        """A program may ask for 132 columns, and does not get them."""

    def _clear_for(self, modes: tuple[int, ...]) -> None:
        if _ALTERNATE_SCREEN.intersection(modes):
            self.erase_in_display(2)
            self.cursor_position()

    def _cells(self, y: int) -> list[str]:
        return [self.buffer[y][x].data for x in range(COLUMNS)]

    def _secrets(self, redactor: Redactor) -> tuple[list[list[str]], list[tuple[int, int]]]:
        """The rows, and where the secrets are in their text when each full one runs on into the next."""
        rows = [*self._above, *map(self._cells, range(ROWS))]
        rows = [row if row[-1] != " " else [*row[:-1], "\n"] for row in rows]
        run_on = [(start, end) for start, end, _, _ in redactor.spans("".join(map("".join, rows)))]
        apart = []
        for row, end in zip(rows, accumulate(len("".join(row)) for row in rows), strict=True):
            text = "".join(row)
            # Running on can also hide a secret, by spoiling the boundary of a word.
            spans = redactor.spans(text) if text.strip() else []
            apart += [(end - len(text) + start, end - len(text) + stop) for start, stop, _, _ in spans]
        return rows, [*run_on, *apart]
