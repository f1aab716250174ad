"""Reads what was entered at a prompt, and writes the script that bash is given in its place.

Bash never sees the agent's text, so the two cannot disagree about what it means. In the script each
command goes through `__run` and each redirection through `__target`, which ask again once it is expanded.
"""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from deskcert.policy.shell.variables import doubt_about_setting
from deskcert.policy.shell.words import UnfinishedError, Word, WordReader, quoted

_END = r"(?=[ \t\n;&|()<>]|\Z)"
_BLANKS = r"(?:[ \t]|\\\n)*(?:#[^\n]*)?"
_REDIRECTION = r"(\d?)(<<<|<<-?|<>|[<>]&|>>|>\||[<>](?!\())|()(&>>?)"
_KEYWORD = rf"(if|then|elif|else|fi|while|until|do|done|esac|time(?: -p)?|[{{}}!]){_END}"
_NESTING = {"if": 1, "while": 1, "until": 1, "{": 1, "fi": -1, "done": -1, "}": -1, "esac": -1}
_CASE_PATTERN = r"\s*(?!esac)\(?[^()$`;]*\)"


@dataclass
class Line:
    """What was entered at a prompt, taken apart."""

    script: str = ""
    commands: list[tuple[tuple[str, ...], bool]] = field(default_factory=list)
    """Each command's words as far as they are spelt out, and whether that is all of them."""
    targets: list[str] = field(default_factory=list)
    """The files of its redirections that are spelt out."""
    doubts: list[str] = field(default_factory=list)
    """With any, the script must not run."""
    functions: set[str] = field(default_factory=set)
    unfinished: bool = False


def read_line(text: str) -> Line:
    line = Line()
    if re.search(r"[\0-\x08\x0b-\x1f\x7f]", text):
        line.doubts.append("control characters")
    try:
        line.script = _LineReader(text, line).commands(nested=False)
    except UnfinishedError:
        line.unfinished = True
    except RecursionError:
        line.doubts.append("such deep nesting")
    return line


class _LineReader(WordReader):
    """Reads the commands, pipes and redirections of a line."""

    def __init__(self, text: str, line: Line) -> None:
        super().__init__(text, line.doubts)
        self._line = line

    def parenthesised(self) -> str:
        return self.commands(nested=True)

    def backticked(self, text: str) -> str:
        return _LineReader(text, self._line).commands(nested=False)

    def commands(self, *, nested: bool) -> str:
        code: list[str] = []
        documents: list[tuple[int, str, bool, bool]] = []
        depth, joined = 0, False
        while self.take(_BLANKS) and not self.take(r"\)" if nested else r"\Z"):
            if self.take(r"\Z"):
                raise UnfinishedError
            if self.take("\n"):
                for place, delimiter, literal, indented in documents:
                    code[place] += self._document(delimiter, literal, indented)
                documents.clear()
                code.append("\n")
                continue
            joined = False
            if self.take(r";;&?|;&"):
                self.doubts.append("case")
                self.take(_CASE_PATTERN)
            elif operator := self.take(r"&&|\|[|&]?|;|&(?!>)"):
                code.append(operator[0])
                joined = operator[0] not in ";&"
            elif keyword := self.take(_KEYWORD):
                depth += _NESTING.get(keyword[0], 0)
                code.append("do __interrupted && break;" if keyword[0] == "do" else keyword[0])
            elif loop := self.take(r"for[ \t]+(\w+)\s+in(?=[ \t;\n])"):
                depth += 1
                self._sets(loop[1])
                code += [f"for {loop[1]} in", *(word.code for word in self._words())]
                if not self.take(r"(?=[;\n]|\Z)"):
                    self.doubts.append("this loop")
            elif (opened := self._unsupported()) is not None:
                depth += opened
            elif self.take(r"\("):
                code.append(f"( {self.parenthesised()}\n)")
            elif self.take(r"\)"):
                self.doubts.append("a stray parenthesis")
            else:
                self._simple_command(code, documents)
        if nested and (documents or depth):
            self.doubts.append("something left open inside parentheses")
        elif documents or depth > 0 or joined:
            raise UnfinishedError
        return " ".join(code)

    def _unsupported(self) -> int | None:
        """Steps over it, so that the commands inside are still found. Returns how many blocks it opens."""
        if function := self.take(r"function[ \t]+([\w.:-]+)(?:[ \t]*\(\))?|([\w.:-]+)[ \t]*\([ \t]*\)"):
            self._line.functions.add(function[1] or function[2])
            self.doubts.append("a function")
        elif counted := self.take(r"(for[ \t]*)?\(\(.*?\)\)"):
            self.doubts.append("((...))")
            return 1 if counted[1] else 0
        elif self.take(rf"\[\[{_END}"):
            self.doubts.append("[[...]]")
            while not self.take(r"\s*(\]\]|\Z)"):
                _ = self.word() or self.take(".")
        elif block := self.take(rf"(for|select|case){_END}"):
            self.doubts.append(f"this form of {block[0]}")
            while self.take(_BLANKS) and not self.take(rf"in{_END}{_CASE_PATTERN}") and self.word():
                pass
            return 1
        else:
            return None
        return 0

    def _simple_command(self, code: list[str], documents: list[tuple[int, str, bool, bool]]) -> None:
        words: list[Word] = []
        while self.take(_BLANKS):
            if redirection := self.take(_REDIRECTION):
                number, operator = redirection[1] or "", redirection[2] or redirection[4]
                self.take(_BLANKS)
                if operator in ("<", ">") and (opened := self.take(r"[<>]\(")):
                    code.append(f"{number}{operator} {opened[0]} {self.parenthesised()}\n)")
                    continue
                start, target = self.at, self.word()
                if not target:
                    self.doubts.append("a redirection without a file")
                elif operator in ("<<", "<<-"):
                    literal = bool(re.search(r"['\"\\]", self.text[start : self.at]))
                    documents.append((len(code), target.value or "", literal, operator == "<<-"))
                    code.append(number)
                else:
                    code.append(self._redirection(number, operator, target))
            elif not words and (assignment := self.take(r"([A-Za-z_]\w*(?:\[[^\]\s]*\])?)\+?=")):
                self._sets(assignment[1])
                if self.take(r"\("):
                    self.doubts.append("an array")
                    self._words()
                    self.take(r"\)")
                code.append(assignment[0] + (self.word() or Word("", "")).code)
            elif word := self.word():
                code.append(word.code if words else f"__run {word.code}")
                words.append(word)
            else:
                break
        if self.take(r"(?=\()"):
            self.doubts.append("a parenthesis among a command's words")
            self.take(r"\([^()$`]*\)")
        known = tuple(word.value or "" for word in takewhile(lambda word: word.value is not None, words))
        if known and known[0] not in self._line.functions:
            self._line.commands.append((known, len(known) == len(words)))

    def _redirection(self, number: str, operator: str, target: Word) -> str:
        if operator == "<<<":
            return f"{number}<<< {target.code}"
        if operator in ("<&", ">&"):
            if re.fullmatch(r"[\d-]", target.value or "", re.ASCII):
                return f"{number}{operator}{target.value}"
            if number or operator == "<&":
                self.doubts.append("this redirection")
            # After >& bash would expand the file's name a second time.
            operator = "&>"
        if target.value is not None:
            self._line.targets.append(target.value)
        return f'{number}{operator} "$(__target {target.code})"'

    def _document(self, delimiter: str, literal: bool, indented: bool) -> str:
        rows = []
        while True:
            row = self.need(r"(?!\Z)([^\n]*)\n?")[1]
            row = row.lstrip("\t") if indented else row
            if row == delimiter:
                break
            rows.append(row)
        if not rows:
            return "< /dev/null"
        body = "\n".join(rows)
        return "<<< " + (quoted(body) if literal else _LineReader(body, self._line).interpolated(None).code)

    def _words(self) -> list[Word]:
        words = []
        while self.take(_BLANKS) and (word := self.word()):
            words.append(word)
        return words

    def _sets(self, name: str) -> None:
        if doubt := doubt_about_setting(name):
            self.doubts.append(doubt)
