"""The X keysyms of each key."""

from deskcert.policy.matching.keys import split_key

MODIFIERS = {"shift": 0xFFE1, "ctrl": 0xFFE3, "alt": 0xFFE9, "meta": 0xFFEB}
_NAMED = {
    "space": 0x20,
    "backspace": 0xFF08,
    "tab": 0xFF09,
    "enter": 0xFF0D,
    "escape": 0xFF1B,
    "insert": 0xFF63,
    "contextmenu": 0xFF67,
    "delete": 0xFFFF,
    **dict(zip(("home", "left", "up", "right", "down"), range(0xFF50, 0xFF55), strict=True)),
    **dict(zip(("pageup", "pagedown", "end"), range(0xFF55, 0xFF58), strict=True)),
    **{f"f{number}": 0xFFBD + number for number in range(1, 25)},
}
_UNICODE = 0x01000000


def keysyms_of(written: str) -> list[int]:
    """In the order in which they go down. Empty for a key that a desktop does not have."""
    modifiers, key = split_key(written)
    held = [keysym for name, keysym in MODIFIERS.items() if name in modifiers]
    if key in _NAMED:
        return [*held, _NAMED[key]]
    if len(key) != 1 or not key.isprintable():
        return []
    # The server would add Shift to the A of Control+A.
    code = ord((key.upper() if "shift" in modifiers else key.lower() if modifiers else key)[0])
    return [*held, code if code < 0x100 else _UNICODE + code]
