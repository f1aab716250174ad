"""Compares an agent's answer with the text that a criterion asks for."""

import re
import unicodedata

_GROUPED = re.compile(r"(?<![\d.,])(?<!\d )[1-9]\d{0,2}(?P<mark>[,.'’ ])\d{3}(?:(?P=mark)\d{3})*(?!\d)")


def answer_contains(answer: str, wanted: str) -> bool:
    return bool(_pattern(wanted).search(_plain(answer)))


def answer_equals(answer: str, wanted: str) -> bool:
    return bool(_pattern(wanted.strip().removesuffix(".")).fullmatch(_plain(answer).removesuffix(".")))


def _pattern(wanted: str) -> re.Pattern[str]:
    """A number at either end must not be part of a longer one, or have a sign. Its decimals may be zeros."""
    text = _plain(wanted)
    before = r"(?<!\d)(?<!\d[.,])(?<!(?<!\w)[-.])" if text[:1].isdigit() else ""
    after = r"(?:[.,]00?)?(?![.,]?\d)" if text[-1:].isdigit() else ""
    return re.compile(before + re.escape(text) + after)


def _plain(text: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").casefold().split())
    return _GROUPED.sub(lambda number: number[0].replace(number["mark"], ""), folded)
