"""Checks entries against the JSON Schema, and words its errors for the author of a suite."""

import json
from collections.abc import Iterator
from functools import cache, reduce
from importlib.resources import files
from operator import getitem
from typing import Any, Literal

from jsonschema import Draft7Validator, ValidationError

from deskcert.suite.located_value import Entry
from deskcert.suite.problems import Problems, quote, suggest

Schema = dict[str, Any]
FileKind = Literal["config", "task"]

_TYPE_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping of keys to values",
}
_BOUNDS = {"minimum": "at least", "maximum": "at most", "exclusiveMinimum": "more than"}


@cache
def schema_of(kind: FileKind) -> Schema:
    """With references inlined, which is faster, and each marked with its `definition`'s name."""
    root = json.loads(files("deskcert.schema").joinpath("config.schema.json").read_bytes())

    def inline(node: Any) -> Any:
        if isinstance(node, list):
            return [inline(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            path = node["$ref"].split("/")[1:]
            return {"definition": path[-1]} | inline(reduce(getitem, path, root))
        return {key: inline(value) for key, value in node.items() if key != "definitions"}

    schema: Schema = inline(root if kind == "config" else {"$ref": "#/definitions/task"})
    return schema


def types_of(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else list(types)


def check_schema(root: Entry, kind: FileKind, problems: Problems) -> None:
    for error in Draft7Validator(schema_of(kind)).iter_errors(root.plain()):
        entry = root
        for step in error.absolute_path:
            entry = entry.value[step]  # type: ignore[index, assignment]
        if not entry.unknown:
            _report(error, entry, problems)


def _report(error: ValidationError, entry: Entry, problems: Problems) -> None:
    schema: Any = error.schema
    if error.validator in ("additionalProperties", "required"):
        known = [key for key in schema["properties"] if not key.startswith("$")]
        hints = {key: suggest(key, known) for key in entry.fields if key not in schema["properties"]}
        if error.validator == "additionalProperties":
            for key, hint in hints.items():
                problems.error_at(entry[key].key_place or entry.place, key, f"unknown key.{hint}")
            return
        for key in schema["required"]:
            # A misspelt key is one mistake, and is reported as unknown.
            misspelt = "additionalProperties" in schema and any(quote(key) in h for h in hints.values())
            if key not in entry and not misspelt:
                problems.error_at(entry.place, key, "this key is required. Add it.")
        return
    if error.validator == "anyOf":
        keys = [option["required"][0] for option in schema["anyOf"]]
        hints = {key: suggest(key, schema["properties"]) for key in entry.fields}
        if not any(quote(key) in hint for key in keys for hint in hints.values()):
            problems.error_at(entry.place, keys[0], f"this key is required. Add it, or {keys[1]}.")
        return
    for message in _messages(error, entry, schema):
        problems.error(entry, message)


def _messages(error: ValidationError, entry: Entry, schema: Schema) -> Iterator[str]:
    rule: Any = error.validator_value
    scalar = not isinstance(entry.value, dict | list)
    match error.validator:
        # The only patterns are those that let a variable stand for a number or a boolean.
        case "type" | "pattern":
            yield _wrong_type(entry, types_of(schema)[0])
        case "enum" if scalar:
            choices = [str(choice) for choice in rule]
            yield f"{quote(entry.written)} is not a known value.{suggest(entry.written, choices)}"
        case "enum":
            yield "must be a single value."
        case "minimum" | "maximum" | "exclusiveMinimum":
            yield f"must be {_BOUNDS[str(error.validator)]} {rule}, not {entry.written}."
        case "minLength" if entry.written:
            yield f"{quote(entry.written)} comes out empty. Give the variable a value."
        case "minLength" | "minItems":
            yield "must not be empty."
        case "minProperties":
            keys = ", ".join(key for key in schema.get("properties", ()) if key != "type")
            what = "attempt" if schema.get("definition") == "attempt" else "matcher"
            yield f"this {what} is empty. Give it at least one {f'of: {keys}' if keys else 'field'}."
        case "oneOf":
            if isinstance(entry.value, dict):
                yield f"needs exactly one of: {', '.join(option['required'][0] for option in rule)}."
        case _:
            yield error.message


def _wrong_type(entry: Entry, wanted: str) -> str:
    message = f"must be {_TYPE_NAMES[wanted]}"
    if isinstance(entry.value, dict | list):
        found = "a list" if isinstance(entry.value, list) else "a mapping"
        hint = ' Put text in quotes if it starts with [ or {, or has ": ".' if wanted == "string" else ""
        return f"{message}, not {found}.{hint}"
    hint = " Put it in [ ]." if wanted == "array" else ""
    return f"{message}, not {quote(entry.written)}.{hint}"
