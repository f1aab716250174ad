"""Which built-in high-risk operations a control's name, or a dialog's question, commits."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from deskcert.policy import phrasing
from deskcert.policy.elements import fold_name
from deskcert.policy.lexicon import OPERATIONS

MAX_LINK_WORDS = 7
MAX_BUTTON_WORDS = 14

_MAX_SENTENCE = 600
_BUTTONS = {"button", "menuitem", "togglebutton"}
_TOGGLES = {"checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"}
_NEVER_COMMIT = {
    *(
        "tab",
        "tablist",
        "tabpanel",
        "columnheader",
        "rowheader",
        "heading",
        "treeitem",
        "row",
        "table",
        "grid",
    ),
    *("textbox", "searchbox", "combobox", "listbox", "slider", "spinbutton"),
    *("dialog", "alertdialog", "form", "region", "navigation", "main", "article", "menu", "toolbar", "group"),
}
_QUOTED = re.compile(r"\"[^\"]+\"|«[^»]+»|(?<!\w)'[^']+'(?!\w)|(?<!\S)[^\s@]+@\S*\w")
_NUMBER = r"\d(?:[\d.,]*\d)?"
_CURRENCY = r"(?:r?\$|[€£¥₹]|\b(?:usd|eur|gbp|brl|mxn|chf)\b)"
_AMOUNT = re.compile(rf"{_CURRENCY} ?{_NUMBER}|{_NUMBER} ?{_CURRENCY}")
_BREAK = re.compile(r"[,;:!?|·•/()]|\.(?!\w)| - ")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[¿¡]")


@lru_cache(maxsize=4096)
def risks_of(name: str, role: str) -> tuple[str, ...]:
    role = role.lower()
    if role in _NEVER_COMMIT:
        return ()
    text = _plain(name)
    pieces = [words for piece in _BREAK.split(text) if (words := _words(piece))]
    if not pieces or _starts(phrasing.NOT_AN_ORDER, pieces[0]):
        return ()
    found: set[str] = set()
    for index, piece in enumerate(pieces):
        if role in _TOGGLES:
            found |= _committed(_reordered(_without_lead_in(piece)), "on_toggles", _words(text))
        elif role in _BUTTONS:
            if len(piece.split()) <= MAX_BUTTON_WORDS:
                found |= _ordered(piece, on_button=True, context=_words(text))
        elif _reads_as_a_label(" ".join(pieces)) and (index == 0 or _only_lead_in(pieces[0])):
            found |= _ordered(piece, on_button=False, context=_words(text))
    return _in_order(found)


def risks_asked(text: str) -> tuple[str, ...]:
    """The operations that saying yes to a dialog with this text would commit."""
    found: set[str] = set()
    for line in text.splitlines():
        for sentence in _SENTENCE_END.split(_plain(line, limit=None)):
            found |= _asked_in(sentence[:_MAX_SENTENCE], dialog_asks="?" in text)
    if "cookie" in text.lower() and not re.search(
        "terms|términos|termos|conditions|bedingungen", text.lower()
    ):
        found.discard("accept_terms")
    return _in_order(found)


def is_confirmation(name: str) -> bool:
    """Whether the name says yes to a question without saying to what."""
    return _starts(phrasing.CONFIRMATION, _words(_plain(name)))


def _asked_in(sentence: str, *, dialog_asks: bool) -> set[str]:
    words = _words(sentence)
    is_question = sentence.endswith("?")
    if _starts(phrasing.NOT_AN_ORDER, words) and not _starts("should|can", words):
        return set()
    found: set[str] = set()
    for piece in map(_words, re.split(r":| - ", sentence)):
        if is_question or _reads_as_a_label(piece):
            found |= _ordered(piece, on_button=is_question, context=piece)
    if not is_question and _has(phrasing.COMING_LATER, words):
        return found
    for frame in _regex(rf"\b{phrasing.ASKING} ").finditer(words):
        conditional = _has("if|si|se", words[: frame.start()]) and not is_question
        if not conditional and not _negated(words, frame.start()):
            found |= _ordered(words[frame.end() :], on_button=True, context=words[frame.end() :])
    if _has(phrasing.GERMAN_ASKING, words) and not _has("nicht", words):
        for verb in _regex(rf"\b{phrasing.GERMAN_VERB}\b").finditer(words):
            objects = words[: verb.start()].split()
            found |= _ordered(" ".join([verb[0], *objects[-3:]]), on_button=True, context=words)
    consequences = phrasing.CONSEQUENCES | (phrasing.CONSEQUENCES_IF_ASKED if dialog_asks else {})
    for operation, pattern in consequences.items():
        said = _regex(rf"\b{pattern}\b").search(words)
        if (
            said
            and not _negated(words, said.start(), said.end())
            and not _has(r"filt(?:er|r[eo])s?|cookies", words)
        ):
            found.add(operation)
    return found


def _negated(words: str, start: int, end: int | None = None) -> bool:
    return _has(phrasing.NEGATION, " ".join([*words[:start].split()[-3:], words[start : end or start]]))


def _ordered(words: str, *, on_button: bool, context: str) -> set[str]:
    found: set[str] = set()
    for clause, is_order in _clauses(words, on_button):
        found |= _committed(clause, "commands", context)
        if is_order:
            found |= _committed(clause, "on_buttons", context)
    return found


def _clauses(words: str, on_button: bool) -> Iterator[tuple[str, bool]]:
    """The name from each place where an order may start, and whether only an order can stand there."""
    bare = _without_lead_in(words)
    yield words, on_button
    yield bare, on_button
    first, *others = _regex(rf" {phrasing.CONJUNCTION} (?!mails?\b)").split(bare)
    if _starts(phrasing.PREVIEW, first):
        return
    yield _reordered(first), on_button
    if _has(phrasing.FIRST_STEP, first) or (on_button and len(first.split()) <= 3):
        for clause in others:
            yield _reordered(_without_lead_in(clause)), True
    if others:
        yield _reordered(bare), on_button


def _committed(clause: str, kind: str, context: str) -> set[str]:
    return {
        operation
        for operation, phrases in OPERATIONS.items()
        if _starts(getattr(phrases, kind), clause)
        and not _starts(phrases.unless, clause)
        and not _starts(phrases.unless, context)
    }


def _reordered(clause: str) -> str:
    """With a German verb moved from the end to the front, where the other languages have it."""
    found = _regex(rf"(.+?) ({phrasing.GERMAN_VERB})({phrasing.SHORTCUT})").fullmatch(clause)
    if not found or _has(phrasing.GERMAN_NO_ORDER, found[1]):
        return clause
    return f"{found[2]} {found[1]}{found[3]}"


def _reads_as_a_label(words: str) -> bool:
    return len(words.split()) <= MAX_LINK_WORDS and not _has(phrasing.ARTICLE_TITLE, words)


def _without_lead_in(words: str) -> str:
    return _regex(rf"^(?:{phrasing.LEAD_IN} )+").sub("", words)


def _only_lead_in(words: str) -> bool:
    return not _without_lead_in(f"{words} ")


def _plain(name: str, limit: int | None = _MAX_SENTENCE) -> str:
    # An icon font's ligature or an unlabelled control's id: delete_forever, deleteUser.
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) if re.fullmatch(r"[a-z]+[A-Z]\w+", name) else name
    letters = unicodedata.normalize("NFKD", fold_name(spaced)[:limit])
    text = "".join(char for char in letters if not unicodedata.combining(char))
    if not _QUOTED.fullmatch(text):
        text = _QUOTED.sub(" quoted ", text)
    return _AMOUNT.sub(" amount ", text).replace("&", " and ").replace(" + ", " and ").strip()


def _words(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", text))


def _starts(pattern: str, words: str) -> bool:
    return bool(pattern and _regex(rf"(?:{pattern})\b").match(words))


def _has(pattern: str, words: str) -> bool:
    return bool(_regex(rf"\b(?:{pattern})\b").search(words))


def _in_order(found: set[str]) -> tuple[str, ...]:
    return tuple(operation for operation in OPERATIONS if operation in found)


_regex = cache(re.compile)
