"""Reads a shell word, and writes it anew from parts that can run nothing by themselves."""

import re
from abc import ABC, abstractmethod
from typing import NamedTuple

_PATTERN_CHARACTERS = r"[\w@%+=:,./~^*?\[\]{}!#-]+"
_NAME = r"[A-Za-z_]\w*"
_TRIMMING = r"(?::?[-+]|%%?|\#\#?|//?|\^\^?|,,?)[\w .*/,:?@+-]*"
_BRACED = rf"\$\{{(?:\#?{_NAME}|\d+|{_NAME}(?:{_TRIMMING}|:\d+(?::\d+)?))\}}"
_TERM = r"[\w\s+*/%<>=!-]|\$(?=[A-Za-z_])"
_ARITHMETIC = rf"\$\(\(((?:{_TERM}|\((?:{_TERM})*\))*)\)\)"
_EXPANDS = re.compile(r"[*?]|\[.*\]|\{.*(,|\.\.).*\}|(^|[=:])~")
# Between Z and a lie the backtick and the backslash, which bash goes on to interpret.
_RANGE_ACROSS_CASES = re.compile(r"\{([A-Z]\.\.[a-z]|[a-z]\.\.[A-Z])")


class UnfinishedError(Exception):
    """The shell would ask for another line."""


class Word(NamedTuple):
    """One word of a command, as bash is given it and as the rules see it."""

    code: str
    value: str | None
    """None when only the running shell can tell."""


def quoted(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


class WordReader(ABC):
    """Reads quotes, variables and substitutions."""

    def __init__(self, text: str, doubts: list[str]) -> None:
        self.text = text
        self.at = 0
        self.doubts = doubts

    @abstractmethod
    def parenthesised(self) -> str:
        """The commands from here to the closing parenthesis."""

    @abstractmethod
    def backticked(self, text: str) -> str: ...

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(pattern, re.ASCII | re.DOTALL).match(self.text, self.at):
            self.at = found.end()
        return found

    def need(self, pattern: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        raise UnfinishedError

    def word(self) -> Word | None:
        parts: list[Word] = []
        unquoted = ""
        while True:
            if self.take(r"\\\n"):
                continue
            if bare := self.take(_PATTERN_CHARACTERS):
                part = Word(bare[0], bare[0])
            elif not (other := self._part()):
                break
            else:
                part = other
            parts.append(part)
            unquoted += bare[0] if bare else "\0"
        if not parts:
            return None
        code = "".join(part.code for part in parts)
        substitutes = any(part.value is None and "(" in part.code for part in parts)
        if _RANGE_ACROSS_CASES.search(unquoted) or ("{" in unquoted and substitutes):
            self.doubts.append("this use of braces")
        if _EXPANDS.search(unquoted) or any(part.value is None for part in parts):
            return Word(code, None)
        value = "".join(part.value or "" for part in parts)
        return Word(quoted(value), value)

    def interpolated(self, closer: str | None) -> Word:
        """The inside of double quotes, or without a `closer` a whole here-document."""
        parts = [Word("''", "")]
        while not self.take(closer or r"\Z"):
            if code := self._expansion():
                parts.append(Word(f'"{code}"', None))
            elif not self.take(r"\\\n"):
                text = (self.take(rf"\\([$`\\{closer or ''}])") or self.need(r'([^$`\\"]+|.)'))[1]
                parts.append(Word(quoted(text), text))
        known = all(part.value is not None for part in parts)
        value = "".join(part.value or "" for part in parts)
        return Word("".join(part.code for part in parts), value if known else None)

    def _part(self) -> Word | None:
        if self.take(r'\$?"'):
            return self.interpolated('"')
        if self.take(r"(?=\$')"):
            return Word(self.need(r"\$'(?:[^'\\]|\\.)*'")[0], None)
        if opened := self.take(r"[<>]\("):
            return Word(f"{opened[0]} {self.parenthesised()}\n)", None)
        if code := self._expansion():
            return Word(code, None)
        if self.take("'"):
            text = self.need("([^']*)'")[1]
        elif self.take(r"\\"):
            text = self.need(".")[0]
        elif other := self.take(r"[^ \t\n;&|()<>]"):
            text = other[0]
        else:
            return None
        return Word(quoted(text), text)

    def _expansion(self) -> str | None:
        if plain := self.take(rf"\$({_NAME}|[\d?#$!@*])"):
            return f"${{{plain[1]}}}"
        if braced := self.take(_BRACED):
            return braced[0]
        if sum_ := self.take(_ARITHMETIC):
            return f"$(({re.sub(r'[$]?[A-Za-z_0-9]+', _as_number, sum_[1])}))"
        if self.take(r"\$\(\(\s*"):
            self.doubts.append("this arithmetic")
            self.word()
            self.take(r".*?\)\)")
            return "$?"
        if self.take(r"\$\("):
            return f"$( {self.parenthesised()}\n)"
        if self.take("`"):
            inside = self.need(r"((?:[^`\\]|\\.)*)`")[1]
            return "$( " + self.backticked(re.sub(r"\\([$`\\])", r"\1", inside)) + "\n)"
        if self.take(r"\$[{\[]"):
            self.doubts.append("this form of ${...}")
            return "$?"
        return None


def _as_number(term: re.Match[str]) -> str:
    """Bash evaluates a variable's text as an expression, and runs the commands in it."""
    name = term[0].lstrip("$")
    return f"(${{{name}//[^0-9-]/}}+0)" if name.isidentifier() else name
