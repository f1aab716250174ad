"""Values that a page spreads over several elements, or a terminal over several lines."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from deskcert.evidence.needles import SHORT, lowered, stands_out
from deskcert.evidence.redaction import MASK, Redactor, Span, joined, masked

_WORD = re.compile(r"\S+")
# A node's name and its text; or any line that is no node.
_TREE_TEXT = re.compile(
    r"""^[ ]*-[ ]'?\w+(?:[ ]"((?:[^"\\\n]|\\.)*)")?(?:[ ]\[[^\]\n]*\])*'?(?::[ ]"?(.*?)"?$)?|^(?![ ]*-[ ])(.+)""",
    re.MULTILINE,
)
_MARKUP_TEXT = re.compile(r'>([^<]+)|<input [^>]*?value="([^"]*)"')


def spans_across(redactor: Redactor, text: str, pieces: Iterable[tuple[int, int]]) -> list[Span]:
    """What `spans` finds, and each part of a value that the pieces spell out when read one after another."""
    return [] if redactor.is_empty else joined([*redactor.spans(text), *_parts(redactor, text, pieces)])


def redact_tree(redactor: Redactor, tree: str) -> tuple[str, list[Span]]:
    spans = spans_across(redactor, tree, _groups(_TREE_TEXT, tree))
    return redactor.text(masked(tree, spans)), spans


def redact_markup(redactor: Redactor, markup: str) -> str:
    return redactor.text(masked(markup, spans_across(redactor, markup, _groups(_MARKUP_TEXT, markup))))


def _groups(regex: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    for match in regex.finditer(text):
        yield from (match.span(group) for group in range(1, regex.groups + 1) if match[group])


def _parts(redactor: Redactor, text: str, pieces: Iterable[tuple[int, int]]) -> Iterator[Span]:
    words = [word for piece in pieces for word in _WORD.finditer(text, *piece)]
    starts = [0, *accumulate(len(word[0]) for word in words)]
    squeezed = lowered("".join(word[0] for word in words))
    for value, label in redactor.values.items():
        wanted = lowered("".join(value.split()))
        at = -1
        while len(wanted) >= SHORT and (at := squeezed.find(wanted, at + 1)) >= 0:
            first, last = (bisect_right(starts, place) - 1 for place in (at, at + len(wanted) - 1))
            spelt = squeezed[starts[first] : starts[last + 1]]
            offset = at - starts[first]
            if first < last and stands_out(spelt, offset, offset + len(wanted)):
                for index in range(first, last + 1):
                    shift = words[index].start() - starts[index]
                    start, end = max(at, starts[index]), min(at + len(wanted), starts[index + 1])
                    if MASK not in words[index][0]:
                        yield start + shift, end + shift, *label
