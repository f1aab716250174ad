"""Matching a control against a suite's description of it."""

import re
import unicodedata
from fnmatch import fnmatchcase

from deskcert.model.facts import Element
from deskcert.model.matchers import ElementMatcher

_PLAIN_PUNCTUATION = str.maketrans("‘’‛ʼ`´“”„‐‑–—", "''''''\"\"\"----")
_VARIATION_SELECTORS = dict.fromkeys([0x034F, *range(0xFE00, 0xFE10)])
_INVISIBLE_CATEGORIES = ("Cf", "Co")  # zero-width characters, and the glyphs of icon fonts
_QUOTED = re.compile(r"""["'«‹‚](.+)["'»›]""")
_ROLE_SYNONYMS = {
    "image": "img",
    "presentation": "none",
    "directory": "list",
    "togglebutton": "button",
    "popupbutton": "combobox",
    "comboboxselect": "combobox",
    "textfieldwithcombobox": "combobox",
    "menulistoption": "option",
    "listboxoption": "option",
    "radiobutton": "radio",
    "textfield": "textbox",
    "disclosuretriangle": "button",
    "disclosuretrianglegrouped": "button",
    "gridcell": "cell",
    "statictext": "text",
}


def element_matches(matcher: ElementMatcher, element: Element) -> bool:
    if matcher.selector is not None and matcher.selector not in element.selectors:
        return False
    if matcher.role is not None and _role(matcher.role) != _role(element.role):
        return False
    if matcher.name is None:
        return True
    if element.container and matcher.role is None and matcher.selector is None:
        return False
    return any(fnmatchcase(fold_name(element.name), glob) for glob in globs_of(matcher.name))


def globs_of(written: str) -> list[str]:
    """Quotes around it all may be the app's own, or may have come with pasted text."""
    glob = fold_name(written).replace("[", "[[]")
    quoted = _QUOTED.fullmatch(glob)
    return [glob, quoted[1].strip()] if quoted else [glob]


def fold_name(name: str) -> str:
    """The name as a person reads it, without what differs only to a computer."""
    visible = "".join(char for char in name if unicodedata.category(char) not in _INVISIBLE_CATEGORIES)
    plain = visible.translate(_PLAIN_PUNCTUATION).translate(_VARIATION_SELECTORS)
    return " ".join(unicodedata.normalize("NFKC", plain).casefold().split())


def _role(role: str) -> str:
    role = role.strip().lower()
    return _ROLE_SYNONYMS.get(role, role)
