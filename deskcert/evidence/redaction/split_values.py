"""Values that a page spreads over several elements, with markup between the parts."""

import re
from collections.abc import Iterable, Iterator

from deskcert.evidence.redaction.redactor import Redactor, Span, joined, masked

# A node's name and its text; or any line that is no node, as a terminal's are.
_TREE_TEXT = re.compile(
    r"""^[ ]*-[ ]'?\w+(?:[ ]"((?:[^"\\\n]|\\.)*)")?(?:[ ]\[[^\]\n]*\])*"""
    r"""'?(?::[ ]"?(.*?)"?$)?|^(?![ ]*-[ ])(.+)""",
    re.MULTILINE,
)
_MARKUP_TEXT = re.compile(r'>([^<]+)|<input [^>]*?value="([^"]*)"')


def spans_across(redactor: Redactor, text: str, pieces: Iterable[tuple[int, int]]) -> list[Span]:
    """What `spans` finds, and each part of a value that the pieces spell out when read one after another."""
    return joined(hit[:4] for hit in redactor.hits(text, pieces))


def redact_tree(redactor: Redactor, tree: str) -> tuple[str, list[Span]]:
    spans = spans_across(redactor, tree, _groups(_TREE_TEXT, tree))
    return redactor.text(masked(tree, spans)), spans


def redact_markup(redactor: Redactor, markup: str) -> str:
    return redactor.text(masked(markup, spans_across(redactor, markup, _groups(_MARKUP_TEXT, markup))))


def _groups(regex: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    for match in regex.finditer(text):
        yield from (match.span(group) for group in range(1, regex.groups + 1) if match[group])
