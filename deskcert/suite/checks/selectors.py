"""Finds the mistakes in a Playwright selector that show without a page.

The worst are those that Playwright takes: `[name=“go”]`, `role=buton` and `Delete user` are all well formed,
and select nothing.
"""

import re
from collections.abc import Iterator

from deskcert.suite.checks.typography import TYPOGRAPHIC, check_exact, is_in_false_quotes, retype
from deskcert.suite.located_value import Entry
from deskcert.suite.problems import quote, suggest
from deskcert.suite.schema import schema_of

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
# A regular expression stands where a string may, as in role=link[name=/it's/i].
_LITERAL = re.compile(rf"{_STRING}|(?<==)/(?:\\.|[^/\\])+/[a-z]*(?=\s*\])|\\.", re.DOTALL)
_XPATH_LITERAL = re.compile(r""""[^"]*"|'[^']*'""")
# In text=It's done, the quote opens nothing.
_PART = re.compile(rf"""\s*text\s*=(?!["'])(?:(?!>>).)+|(?:{_STRING}|\\.|(?!>>).)*""", re.DOTALL)
_ENGINE = re.compile(r"\*?([\w+:-]+)\s*=(.*)", re.DOTALL)
_ATTRIBUTE_ENGINES = ("id", "data-testid", "data-test-id", "data-test")
_ENGINES = ("css", "xpath", "text", "role", "nth", "visible", "aria-ref", *_ATTRIBUTE_ENGINES)
_CLOSERS = {"(": ")", "[": "]"}
_SCRIPT = re.compile(r"(await\s|page\.|cy\.|document\.|\$\$?\(|locator\(|get_?by)", re.IGNORECASE)
_JQUERY = re.compile(r":(contains|eq|gt|lt|first|last|even|odd|hidden|input|button|submit|selected)(?![\w-])")
_MALFORMED = re.compile(r"[#.](?![^\W\d]|-\D)|[>+~,]\s*(?:,|$)|^,|[{};!@$%=?/<]")
_TAG = re.compile(r"(?:^|(?<=[\s>+~,]))\w[\w-]*")
_TAGS = """
a abbr address area article aside audio b base bdi bdo big blockquote body br button canvas caption center
cite code col colgroup data datalist dd del details dfn dialog div dl dt em embed fieldset figcaption figure
font footer form frame frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd label
legend li link main map mark marquee menu meta meter nav nobr noscript object ol optgroup option output p
picture pre progress q rp rt ruby s samp script search section select selectedcontent slot small source span
strike strong style sub summary sup table tbody td template textarea tfoot th thead time title tr track tt u
ul var video wbr math svg circle defs desc ellipse foreignobject g image line path polygon polyline rect
symbol text textpath tspan use
"""
_KNOWN_TAGS = frozenset(_TAGS.split())


def check_selector(entry: Entry, selector: str | None = None) -> Iterator[str]:
    """Gives the first mistake only, since the rest often follow from it."""
    text = (entry.text or "") if selector is None else selector
    faults = (fault for part in _parts(text) for fault in _part(entry, part))
    if text.strip() and (fault := next(faults, None)):
        # The fault quotes a piece of the selector, and a variable may hold a secret.
        has_variable = selector is None and text != entry.written
        yield f"{quote(entry.written)} comes out as no sound selector. Correct it." if has_variable else fault


def _parts(selector: str) -> Iterator[str]:
    start = 0
    while start <= len(selector) and (part := _PART.match(selector, start)):
        yield part[0].strip(" \t\r\n")
        start = part.end() + len(">>")


def _part(entry: Entry, part: str) -> Iterator[str]:
    named = _ENGINE.fullmatch(part)
    engine, body = (named[1].removesuffix(":light"), named[2]) if named else ("", part)
    if not body.strip():
        yield "a part of this selector is empty. Complete it, or remove it."
    elif engine.startswith("internal:"):
        return
    elif engine and engine not in _ENGINES:
        hint = suggest(engine, _ENGINES)
        yield f"{quote(engine)} is no selector engine.{hint} An attribute goes in brackets: [name=value]."
    elif engine == "text" or engine in _ATTRIBUTE_ENGINES:
        if is_in_false_quotes(body) and body[0] not in "\"'":
            yield "curly quotes are taken for part of the text. Retype them as straight ones."
        # Playwright reads a text without minding these.
        yield from check_exact(entry, re.sub("[\xa0\xad\u200b]", " ", body) if engine == "text" else body)
    elif engine == "xpath" or (not engine and re.match(r"\(*//|\.\.", body)):
        yield from _syntax(entry, body, _XPATH_LITERAL)
    elif not engine and _SCRIPT.match(body):
        yield 'this is code. Write only the selector, such as #save or role=button[name="Save"].'
    else:
        yield from _syntax(entry, body, _LITERAL)
        if engine == "role":
            yield from _role(body.partition("[")[0].strip().lower())
        elif engine in ("", "css") and body[0] not in "\"'":
            yield from _css(_LITERAL.sub("_", re.sub(r"\\[0-9a-fA-F]{1,6} ?", "_", body)), engine)


def _syntax(entry: Entry, body: str, literal: re.Pattern[str]) -> Iterator[str]:
    code = literal.sub("_", body)
    if found := TYPOGRAPHIC.search(code):
        yield f"{retype(found[0])}. If it is meant, put straight quotes around the text that it is part of."
    if re.search("[\"']", code):
        yield "a quote in this selector is never closed. Close it."
    awaited: list[str] = []
    for char in re.findall(r"[()\[\]]", code):
        if char in _CLOSERS:
            awaited.append(_CLOSERS[char])
        elif not awaited or awaited.pop() != char:
            yield f"a {char} in this selector closes nothing. Remove it."
    if awaited:
        yield f"this selector lacks a {awaited[-1]}. Add it."
    for text in literal.findall(body):
        yield from check_exact(entry, text)


def _role(role: str) -> Iterator[str]:
    operation = schema_of("config")["properties"]["operations"]["additionalProperties"]
    roles = operation["properties"]["elements"]["items"]["properties"]["role"]["enum"]
    if role not in roles:
        yield f"{quote(role)} is no ARIA role.{suggest(role, roles) or ' Write one such as button or link.'}"


def _css(code: str, engine: str) -> Iterator[str]:
    """`code` has its strings blanked out, and its brackets in pairs."""
    code = re.sub(r"\[[^\[\]]*\]", "[]", code)
    if found := _JQUERY.search(code):
        yield f'{found[0]} is jQuery\'s, not CSS. Use :has-text("..."), :visible, >> nth=0 or an attribute.'
    outer = _outside_parentheses(code)
    if found := _MALFORMED.search(outer):
        yield (
            f"this is not CSS, at {quote(found[0].strip())}. Correct it. Write text=Save for a text, "
            'xpath=... for XPath, and [id="1a"] for a name that CSS cannot spell.'
        )
    for tag in () if engine else _TAG.findall(outer):
        if "-" not in tag and tag.lower() not in _KNOWN_TAGS:
            yield (
                f"HTML has no element {quote(tag)}. Start an id with #, a class with a dot, and a text with "
                "text=. If the app does have such an element, start the selector with css=."
            )


def _outside_parentheses(code: str) -> str:
    depth, kept = 0, []
    for char in code:
        depth += char == "("
        if not depth:
            kept.append(char)
        depth -= char == ")"
    return "".join(kept)
