"""Small pieces of wording."""


def cut(text: str, length: int) -> str:
    """The ellipsis also tells the redactor that what stands before it may be the start of a secret."""
    return text if len(text) <= length else text[:length] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
