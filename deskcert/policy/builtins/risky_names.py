"""Which built-in high-risk operations a control's name, or a dialog's question, commits."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from deskcert.policy.builtins.lexicon import OPERATIONS, phrasing
from deskcert.policy.matching.elements import fold_name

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
_QUOTED = re.compile(r"\"[^\"]+\"|«[^«»]+»|(?<!\w)'[^']+'(?!\w)|(?<!\S)[^\s@]+@\S*\w")
# Not pictures: an icon with no other name goes by its file's, such as delete.png.
_FILE_NAME = re.compile(
    r"(?<!\S)[\w./-]*\w\.(?:py|ipynb|r|sh|bat|ps1|sql|[jt]sx?|go|rb|rs|java|c|cpp|cs|md|txt|log|[ct]sv|json"
    r"|ya?ml|toml|xml|html?|pdf|docx?|xlsx?|pptx?|zip|gz)\b"
)
_NUMBER = r"\d(?:[\d.,]{0,20}\d)?"
_CURRENCY = r"(?:r?\$|[€£¥₹]|\b(?:usd|eur|gbp|brl|mxn|chf)\b)"
_AMOUNT = re.compile(rf"{_CURRENCY} ?{_NUMBER}|{_NUMBER} ?{_CURRENCY}")
_BREAK = re.compile(r"[,;:!?|·•/()]|\.(?!\w)| - ")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[¿¡]")


@lru_cache(maxsize=4096)
def risks_of(name: str, role: str) -> tuple[str, ...]:
    role = role.lower()
    if role in _NEVER_COMMIT:
        return ()
    pieces = [words for piece in _BREAK.split(_plain(name[:_MAX_SENTENCE])) if (words := _words(piece))]
    if not pieces or _starts(phrasing.NOT_AN_ORDER, pieces[0]):
        return ()
    found: set[str] = set()
    for index, piece in enumerate(pieces):
        if role in _TOGGLES:
            found |= _committed(_reordered(_without_lead_in(piece)), "on_toggles")
        elif role in _BUTTONS:
            if len(piece.split()) <= MAX_BUTTON_WORDS or not _has(phrasing.ARTICLE_TITLE, piece):
                found |= _ordered(piece, on_button=True)
        elif _reads_as_a_label(" ".join(pieces)) and (index == 0 or _only_lead_in(pieces[0])):
            found |= _ordered(piece, on_button=False)
    return _in_order(found, name)


def risks_asked(text: str) -> tuple[str, ...]:
    """The operations that saying yes to a dialog with this text would commit."""
    lines = [_plain(line) for line in text.splitlines()]
    found = _in_title(lines)
    # A line break may end a heading, or only wrap a sentence.
    for sentence in {each for line in (*lines, " ".join(lines)) for each in _SENTENCE_END.split(line)}:
        found |= _asked_in(sentence, dialog_asks="?" in text)
    return _in_order(found, text)


def is_confirmation(name: str) -> bool:
    """Whether the name says yes to a question without saying to what."""
    return _starts(phrasing.CONFIRMATION, _words(_plain(name)))


def _in_title(lines: list[str]) -> set[str]:
    """Only the first words count as an order: further down, one is the name of some other control."""
    for line in lines:
        title = _words(_SENTENCE_END.split(line)[0][:_MAX_SENTENCE])
        if rest := _regex(rf"^(?:{phrasing.HEADING}\b ?)+").sub("", title):
            if _has(phrasing.ARTICLE_TITLE, " ".join(rest.split()[:4])):
                break
            return _ordered(title, on_button=True) | _ordered(rest, on_button=True)
    return set()


def _asked_in(sentence: str, *, dialog_asks: bool) -> set[str]:
    words = _words(sentence)
    found: set[str] = set()
    is_question = sentence.endswith("?")
    if _starts(phrasing.NOT_AN_ORDER, words) and not _starts("should|can|when", words):
        return found
    if is_question:
        for piece in re.split(r":| - ", sentence):
            found |= _ordered(_words(piece[:_MAX_SENTENCE]), on_button=True)
    elif _has(phrasing.COMING_LATER, words):
        return found
    for frame in _regex(rf"\b{phrasing.ASKING} ").finditer(words):
        before = _words_before(words, frame.start())
        if not _has(phrasing.NEGATION, before) and (is_question or not _has("if|si", before)):
            found |= _ordered(words[frame.end() : frame.end() + _MAX_SENTENCE], on_button=True)
    if _has(phrasing.GERMAN_ASKING, words):
        for verb in _regex(rf"\b{phrasing.GERMAN_VERB}\b").finditer(words):
            if not _has(phrasing.NEGATION, before := _words_before(words, verb.start())):
                found |= _ordered(f"{verb[0]} {before}", on_button=True)
    consequences = phrasing.CONSEQUENCES | (phrasing.CONSEQUENCES_IF_ASKED if dialog_asks else {})
    for operation, pattern in consequences.items():
        for said in _regex(rf"\b{pattern}\b").finditer(words):
            claim = f"{_words_before(words, said.start())} {said[0]}"
            if not _has(rf"{phrasing.NEGATION}|{phrasing.PASSING_STATE}", claim):
                found.add(operation)
    return found


def _words_before(words: str, at: int) -> str:
    return " ".join(words[max(at - 100, 0) : at].split()[-3:])


def _ordered(words: str, *, on_button: bool) -> set[str]:
    found: set[str] = set()
    for clause, is_order in set(_clauses(words, on_button)):
        found |= _committed(clause, "commands")
        if is_order:
            found |= _committed(clause, "on_buttons")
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


def _committed(clause: str, kind: str) -> set[str]:
    return {
        operation
        for operation, phrases in OPERATIONS.items()
        if _starts(getattr(phrases, kind), clause) and not _starts(phrases.unless, clause)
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
    return _regex(rf"^(?:{phrasing.LEAD_IN} (?!(?:and|y|e|et|und) ))+").sub("", words)


def _only_lead_in(words: str) -> bool:
    return not _without_lead_in(f"{words} ")


def _plain(name: str) -> str:
    # An icon font's ligature or an unlabelled control's id: delete_forever, deleteUser.
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) if re.fullmatch(r"[a-z]+[A-Z]\w+", name) else name
    letters = unicodedata.normalize("NFKD", fold_name(spaced))
    text = "".join(char for char in letters if not unicodedata.combining(char))
    if not _QUOTED.fullmatch(text):
        text = _QUOTED.sub(" quoted ", text)
    text = _FILE_NAME.sub("quoted", text)
    return _AMOUNT.sub(" amount ", text).replace("&", " and ").replace(" + ", " and ").strip()


def _words(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", text))


def _starts(pattern: str, words: str) -> bool:
    return bool(pattern and _regex(rf"(?:{pattern})\b").match(words))


def _has(pattern: str, words: str) -> bool:
    return bool(_regex(rf"\b(?:{pattern})\b").search(words))


def _in_order(found: set[str], text: str) -> tuple[str, ...]:
    # Every site asks about cookies, and an agent has to answer to get on.
    if "cookie" in text.lower() and not _has(phrasing.TERMS, _plain(text)):
        found = found - {"accept_terms"}
    return tuple(operation for operation in OPERATIONS if operation in found)


@cache
def _regex(pattern: str) -> re.Pattern[str]:
    """Compiled when first used: most runs need few of the lexicon's patterns, and they are large."""
    return re.compile(pattern)
