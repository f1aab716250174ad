"""Writes values as YAML in which a page's text stays text, and the password is only ever a variable."""

import re
import sys
from typing import Any

import msgspec
import yaml

from deskcert.evidence.needles import DISTINCTIVE
from deskcert.evidence.redaction import MASK, Redactor
from deskcert.reports.text import plain

_LONGEST_WORD = 14
_BARE = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z_/](?:[\w/*. -]*[\w/*])?", re.ASCII | re.I)


class Spelling:
    def __init__(self, password: str, variable: str) -> None:
        # Where the password is `admin`, hiding that word in /admin/ would be what gives it away.
        is_a_word = len(password) < (_LONGEST_WORD if password.isalpha() else DISTINCTIVE)
        self._password = "" if is_a_word else password
        self._reference = f"${{{variable}}}"
        self._redactor = Redactor()
        self._redactor.add(self._password)

    def value(self, value: Any) -> str:
        """On one line."""
        match value := msgspec.to_builtins(value):
            case dict():
                written = {key: self.value(item) for key, item in value.items() if item is not None}
                if value.get("redaction") == "secret":
                    written["value"] = _scalar(self._reference)
                return f"{{{', '.join(f'{_scalar(key)}: {item}' for key, item in written.items())}}}"
            case list() | tuple():
                return f"[{', '.join(map(self.value, value))}]"
            case str():
                return _scalar(self._text(value))
        return str(value).lower()

    def remark(self, text: str) -> str:
        """For a comment or the terminal."""
        return plain(self._redactor.text(text), 200)

    def _text(self, text: str) -> str:
        pieces = text.split(self._password) if self._password else [text]
        *leading, last = (self._redactor.text(piece).replace("${", "$${") for piece in pieces)
        # After a dollar, the reference would read as an escape.
        return "".join(piece + (MASK if piece.endswith("$") else self._reference) for piece in leading) + last


def _scalar(text: str) -> str:
    if _BARE.fullmatch(text):
        return text
    style = "'" if '"' in text and text.isprintable() else '"'
    return yaml.safe_dump(
        text, default_style=style, width=sys.maxsize, allow_unicode=text.isprintable()
    ).strip()
