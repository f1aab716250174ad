"""Tells the runner that a trial's time ran out while DeskCert was waiting for the page."""

_CAUSE = "for the page, which may be caught in a loop, too large or too slow."


def note_wait(cancellation: BaseException, waited_s: float) -> None:
    cancellation.add_note(f"DeskCert had been waiting {waited_s:.0f} s {_CAUSE}")


def blames_the_page(note: str) -> bool:
    return note.startswith("DeskCert had been waiting") and note.endswith(_CAUSE)
