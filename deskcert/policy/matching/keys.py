"""Matching a key, and the screen that it is pressed on, against a suite's description of them."""

import re
from fnmatch import fnmatchcase

from deskcert.model.facts import Input
from deskcert.model.matchers import KeyMatcher
from deskcert.policy.matching.elements import fold_name, globs_of

_MODIFIERS = {
    "ctrl": "ctrl control controlormeta c",
    "alt": "alt option m",
    "shift": "shift s",
    "meta": "meta super cmd command win windows",
}
_KEYS = {
    "enter": "return ret cr kpenter numpadenter",
    "escape": "esc",
    "delete": "del kpdelete",
    "backspace": "bs bksp",
    "insert": "ins",
    "space": "spacebar",
    "up": "arrowup uparrow",
    "down": "arrowdown downarrow",
    "left": "arrowleft leftarrow",
    "right": "arrowright rightarrow",
    "pageup": "pgup prior",
    "pagedown": "pgdn pgdown next",
    "+": "plus",
    "-": "minus",
    ".": "period",
    ",": "comma",
    "/": "slash",
    "\\": "backslash",
    "=": "equal",
    "[": "bracketleft",
    "]": "bracketright",
}
_CHARACTERS = {"\n": "enter", "\r": "enter", "\t": "tab", " ": "space", "\x1b": "escape", "\b": "backspace"}
_MODIFIER_OF = {word: name for name, words in _MODIFIERS.items() for word in words.split()}
_KEY_OF = {word: name for name, words in _KEYS.items() for word in words.split()}
_MODIFIER = re.compile(rf"({'|'.join(_MODIFIER_OF)})(?:_?(?:l|r|left|right))? ?[+-] ?(?=.)", re.I | re.S)


def key_matches(matcher: KeyMatcher, given: Input) -> bool:
    if given.key is None or _folded(matcher.key) != _folded(given.key):
        return False
    if matcher.screen is None:
        return True
    return any(fnmatchcase(fold_name(given.screen), f"*{glob}*") for glob in globs_of(matcher.screen))


def split_key(written: str) -> tuple[frozenset[str], str]:
    """The modifiers and the key, each under one name. A single character keeps its case."""
    modifiers = set()
    if re.fullmatch(r"\^.", written):
        written = f"ctrl+{written[1]}"
    while found := _MODIFIER.match(written):
        modifiers.add(_MODIFIER_OF[found[1].lower()])
        written = written[found.end() :]
    if len(written) == 1:
        return frozenset(modifiers), _CHARACTERS.get(written, written)
    name = re.sub(r"^(?:key|digit|numpad|kp)(?=\w$)", "", re.sub(r"[\s_-]", "", written.lower()))
    return frozenset(modifiers), _KEY_OF.get(name, name)


def _folded(written: str) -> tuple[frozenset[str], str]:
    modifiers, key = split_key(written)
    only_changes_case = modifiers == {"shift"} and len(key) == 1
    return frozenset() if only_changes_case else modifiers, key.casefold()
