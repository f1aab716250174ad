import dataclasses
import json
from typing import get_type_hints

import msgspec
import pytest
from jsonschema import Draft7Validator

from deskcert import AgentAction
from deskcert.model.action import ACTION_TYPES, Action, InvalidActionError, parse_action, snake_case
from tests.support.cli import REPOSITORY

SCHEMA = json.loads((REPOSITORY / "schema/action.schema.json").read_bytes())
FIELDS = [
    {},
    {"ref": "e1"},
    {"x": 1},
    {"ref": "e1", "selector": "a"},
    {"x": 1, "y": 2, "value": "v", "modifiers": ["Shift"]},
    {"selector": "a", "toRef": "e2", "sandbox_path": "f"},
    {"url": "/", "key": "a", "accept": True, "until": {"type": "url_contains", "value": "a"}},
    {"ref": "e1", "count": 4},
    {"ref": "e1", "to_ref": "e2", "to_selector": "a"},
    {"ref": "e1", "value": "", "accept": False, "toX": 0, "toY": 0},
    {"ref": "e1", "colour": "red"},
]


def is_playable(action):
    try:
        parse_action(action)
    except InvalidActionError:
        return False
    return True


def test_schema_and_adapter_have_the_fields_of_an_action():
    Draft7Validator.check_schema(SCHEMA)
    fields = set(Action.__struct_fields__)
    assert {snake_case(key) for key in SCHEMA["properties"]} == fields | {"usage"}
    assert {field.name for field in dataclasses.fields(AgentAction)} == fields | {"usage"}
    assert SCHEMA["properties"]["type"]["enum"] == [*ACTION_TYPES]


@pytest.mark.parametrize("key", Action.__struct_fields__)
def test_the_adapter_s_field_has_the_json_type_of_the_action_s(key):
    def kinds(model):
        schema = msgspec.json.schema(get_type_hints(model)[key])
        options = [option for each in schema.get("anyOf", [schema]) for option in each.get("anyOf", [each])]
        return {"string" if "enum" in each else each.get("type", "object") for each in options} - {"null"}

    assert kinds(AgentAction) == kinds(Action)


@pytest.mark.parametrize("kind", [*ACTION_TYPES, "teleport"])
def test_schema_accepts_what_the_runner_plays(kind):
    actions = [{"type": kind, **fields} for fields in FIELDS]
    assert [a for a in actions if Draft7Validator(SCHEMA).is_valid(a) != is_playable(a)] == []
