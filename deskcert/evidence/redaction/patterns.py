"""A suite's `redact` patterns, searched for within a limit of time."""

import re
import time

from deskcert.model.errors import DeskCertError

ALLOWANCE_S = 3.0
_LEAST_S = 0.02
_CHARACTER_S = 1e-6
# A brace that starts no repeat is plain text to `re`, and `regex` would read {d} as a fuzzy match.
_ESCAPE_OR_PLAIN_BRACE = re.compile(r"(\\N\{|\\.)|\{(?!\d*,?\d*\})", re.DOTALL)


class Pattern:
    """A regular expression in `re`'s syntax, with an allowance of CPU time beyond that of reading the text.

    It runs on `regex`, which can be given a timeout, and gets through most nested repeats that hang `re`.
    """

    def __init__(self, written: str, reason: str) -> None:
        # It takes a while to import, and most suites have no pattern.
        import regex

        try:
            re.compile(written)
            self._compiled = regex.compile(_ESCAPE_OR_PLAIN_BRACE.sub(lambda m: m[1] or r"\{", written))
        except (re.error, regex.error) as error:
            raise DeskCertError(f"redact: {written!r} is not a regular expression: {error}.") from None
        self.written = written
        self.reason = reason
        self._left_s = ALLOWANCE_S
        self._timed_out = False

    def spans(self, text: str) -> list[tuple[int, int]] | None:
        """None if the time ran out."""
        reading_s, started = len(text) * _CHARACTER_S, time.process_time()
        try:
            matches = self._compiled.finditer(text, timeout=max(self._left_s, _LEAST_S) + reading_s)
            return [match.span() for match in matches if match[0]]
        except (TimeoutError, MemoryError):
            self._timed_out = True
            return None
        finally:
            self._left_s -= max(time.process_time() - started - reading_s, 0)

    def renew(self) -> None:
        """Gives it a new allowance, or raises if it has run out of time."""
        if self._timed_out:
            raise DeskCertError(
                f"redact: the pattern {self.written} took more than {ALLOWANCE_S:g} s on this page, so the "
                "text that it could not search was hidden whole. Take out any repeat inside a repeat, as in "
                "(a+)+, bound long repeats, as in {1,64}, or use a selector."
            )
        self._left_s = ALLOWANCE_S
