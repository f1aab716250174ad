"""Gives each scalar the type that the schema wants, so that `no` and `007` can be text."""

import json
import math
import re
from dataclasses import dataclass

from deskcert.suite.checks.matchers import check_matcher
from deskcert.suite.checks.typography import check_key, check_unquoted
from deskcert.suite.checks.values import VALUE_CHECKS
from deskcert.suite.located_value import Entry
from deskcert.suite.problems import Problems, quote
from deskcert.suite.schema import FileKind, Schema, check_schema, schema_of, types_of
from deskcert.suite.variables import Variables

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULLS = ("", "~", "null")
_JSON_LITERAL = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_PROSE = ("goal", "fit", "reason", "by", "text")
"""Keys whose text is only read, never compared."""
_JSON = {"definition": "json"}
"""For the inside of a suite's own JSON Schema, where a scalar has the type that JSON would give it."""


def interpret(parsed: Entry, kind: FileKind, variables: Variables, problems: Problems) -> Entry:
    """A typed copy of a parsed file, with every problem reported that the file shows by itself."""
    typed = _Interpreter(variables, problems).entry(parsed, schema_of(kind), "", "")
    check_schema(typed, kind, problems)
    return typed


@dataclass
class _Interpreter:
    """Walks a parsed file beside its schema, to type and check each value."""

    variables: Variables
    problems: Problems

    def entry(self, parsed: Entry, schema: Schema, key: str, owner: str) -> Entry:
        """`owner` is the nearest of the schema's definitions above the value."""
        entry = Entry(
            parsed.value, parsed.place, key, parsed.key_place, parsed.written, escaped=parsed.escaped
        )
        definition = schema.get("definition", "")
        types = types_of(schema)
        inner = _JSON if definition in ("jsonSchema", "json") else {}
        if isinstance(parsed.value, dict):
            properties = _properties(schema, parsed)
            other: Schema = schema.get("additionalProperties") or inner
            entry.value = {
                name: self.entry(child, properties.get(name, other), name, definition or owner)
                for name, child in parsed.value.items()
            }
            if not properties:
                self._check_keys(entry)
        elif isinstance(parsed.value, list):
            entry.value = [
                self.entry(child, schema.get("items", inner), key, owner) for child in parsed.value
            ]
        elif types in (["array"], ["object"]):
            if parsed.bare and parsed.written in _NULLS:
                entry.value = [] if types == ["array"] else {}
        else:
            self._scalar(entry, parsed, schema)
        if not entry.unknown:
            check = VALUE_CHECKS.get(definition)
            for message in [*(check(entry) if check else ())] or check_matcher(entry, definition, owner):
                self.problems.error(entry, message)
        return entry

    def _check_keys(self, mapping: Entry) -> None:
        for key, child in mapping.fields.items():
            for message in check_key(key):
                self.problems.error_at(child.key_place or child.place, key, message)

    def _scalar(self, entry: Entry, parsed: Entry, schema: Schema) -> None:
        wanted = next(iter(types_of(schema)), None)
        if parsed.bare and not parsed.written:
            self._refuse(
                entry, _cut_message(parsed) if parsed.cut else 'has no value. For empty text, write "".'
            )
            return
        if parsed.bare and parsed.written in _NULLS and wanted == "string":
            # As text, it would make a matcher that never matches. As nothing, a criterion that checks less.
            self._refuse(entry, f"{parsed.written} is no value. Remove the key, or put the text in quotes.")
            return
        is_prose = entry.key in _PROSE and wanted == "string"
        if parsed.bare and not is_prose and (message := next(check_unquoted(parsed.written), None)):
            self._refuse(entry, message)
            return
        if parsed.cut and (wanted == "string" or schema.get("definition") in ("selector", "condition")):
            self._refuse(entry, _cut_message(parsed))
        if schema.get("definition") == "command":
            entry.value = self.variables.for_shell(entry.written)
        elif "${" in entry.written:
            self.variables.substitute(entry, self.problems)
        if (text := entry.text) is None:
            return
        if schema is _JSON:
            if (parsed.bare or "${" in parsed.written) and _JSON_LITERAL.fullmatch(text.lower()):
                entry.value = json.loads(text.lower())
        elif wanted == "boolean":
            entry.value = _BOOLEANS.get(text.strip().lower(), text)
        elif wanted in ("integer", "number"):
            entry.value = _number(text)
        elif "enum" in schema:
            entry.value = next((each for each in schema["enum"] if each.lower() == text.lower()), text)
        elif schema.get("definition") == "origin":
            entry.value = text.removesuffix("/")
        if wanted in ("boolean", "integer", "number") and isinstance(entry.value, str):
            # Not text, so that what is left of a variable cannot pass the schema.
            entry.value = None

    def _refuse(self, entry: Entry, message: str) -> None:
        self.problems.error(entry, message)
        entry.unknown = True


def _cut_message(parsed: Entry) -> str:
    whole = quote(f"{parsed.written} {parsed.cut}".strip())
    return (
        f"YAML takes {parsed.cut} for a comment. If it is part of the value, use quotes: {whole}. "
        "If it is a comment, put a space after the #."
    )


def _properties(schema: Schema, mapping: Entry) -> Schema:
    """The keys that apply, including those of the branch that the mapping's `type` selects."""
    properties: Schema = schema.get("properties", {})
    for part in schema.get("allOf", ()):
        if "if" not in part:
            properties = _properties(part, mapping) | properties
        elif part["if"]["properties"]["type"]["const"] == mapping["type"].written.lower():
            properties = part["then"]["properties"] | properties
    return properties


def _number(text: str) -> float | str:
    try:
        number = float(text)
    except ValueError:
        return text
    if not math.isfinite(number):
        return text
    return int(number) if number.is_integer() else number
