"""Quoting part of a text."""


def cut(text: str, length: int) -> str:
    """The ellipsis also tells the redactor that what stands before it may be the start of a secret."""
    return text if len(text) <= length else text[:length] + "…"
