"""What each key sends, as on the Linux console, which is the terminal that pyte emulates."""

from deskcert.policy.matching.keys import split_key

_FUNCTION_CODES = dict(
    zip(range(6, 21), (17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34), strict=True)
)
# The first is what is sent. Programs take the others for the same key.
_SEQUENCES = {
    "enter": ("\r", "\n", "\x1bOM"),
    "tab": ("\t",),
    "space": (" ",),
    "escape": ("\x1b",),
    "backspace": ("\x7f", "\b"),
    **{
        name: (f"\x1b[{code}", f"\x1bO{code}")
        for name, code in (("up", "A"), ("down", "B"), ("right", "C"), ("left", "D"))
    },
    "home": ("\x1b[1~", "\x1b[H", "\x1bOH"),
    "end": ("\x1b[4~", "\x1b[F", "\x1bOF"),
    "insert": ("\x1b[2~",),
    "delete": ("\x1b[3~",),
    "pageup": ("\x1b[5~",),
    "pagedown": ("\x1b[6~",),
    **{f"f{n + 1}": (f"\x1b[[{'ABCDE'[n]}", f"\x1b[{11 + n}~", f"\x1bO{'PQRST'[n]}") for n in range(5)},
    **{f"f{number}": (f"\x1b[{code}~",) for number, code in _FUNCTION_CODES.items()},
}


def sequences_of(written: str) -> tuple[str, ...]:
    """Empty for a key that a terminal does not have."""
    modifiers, key = split_key(written)
    if "shift" in modifiers and key == "tab":
        sent: tuple[str, ...] = ("\x1b\t", "\x1b[Z")
    elif "ctrl" in modifiers and (key == "space" or (len(key) == 1 and "@" <= key.upper()[0] <= "_")):
        sent = ("\0" if key == "space" else chr(ord(key.upper()[0]) & 0x1F),)
    elif len(key) == 1 and "ctrl" not in modifiers:
        sent = (key.upper() if "shift" in modifiers else key,)
    else:
        sent = () if modifiers & {"ctrl", "shift"} and key != "enter" else _SEQUENCES.get(key, ())
    if "meta" in modifiers or "alt" in modifiers:
        return tuple(f"\x1b{sequence}" for sequence in sent)
    return sent
