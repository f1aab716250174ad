import json
import re
from typing import get_args

import pytest
import yaml
from jsonschema import Draft7Validator

from deskcert.model.action import ACTION_TYPES, Action, snake_case
from deskcert.model.criteria import Criterion, RequestMatcher
from deskcert.model.faults import Fault, FaultType
from deskcert.model.matchers import Attempt, ElementMatcher, KeyMatcher, Operation
from deskcert.model.safety import Approval, Artifacts, Expected, Redact
from deskcert.model.suite import App, Invariant, Login, Policy, Suite, Task
from deskcert.model.surfaces import Desktop, Terminal
from deskcert.suite.schema import schema_of
from scripts.derive_task_schema import SCHEMAS, task_schema
from tests.support.cli import REPOSITORY

CONFIG = json.loads((SCHEMAS / "config.schema.json").read_bytes())
TASK = json.loads((SCHEMAS / "task.schema.json").read_bytes())
DEFINITIONS = CONFIG["definitions"]
CRITERIA = {
    part["if"]["properties"]["type"]["const"]: part["then"] for part in DEFINITIONS["criterion"]["allOf"]
}
FAULTS = {part["if"]["properties"]["type"]["const"]: part["then"] for part in DEFINITIONS["fault"]["allOf"]}
MANUAL = (REPOSITORY / "docs/suite.md").read_text()
MODELS = [
    (
        Suite,
        CONFIG,
        {"path", "root", "login_variables", "$schema", "version", "tasks_dir", "forbidden_actions", "policy"}
        | {
            "operation_sources",
            "reset_source",
            "secret_spellings",
            "credentials",
            "surface",
            "terminal",
            "desktop",
        },
    ),
    (Task, DEFINITIONS["task"], {"source", "$schema", "case_id"}),
    (App, CONFIG["properties"]["app"], set()),
    (Login, DEFINITIONS["login"], set()),
    (Invariant, DEFINITIONS["invariant"], set()),
    (Policy, DEFINITIONS["policy"], set()),
    (Operation, DEFINITIONS["operation"], set()),
    (ElementMatcher, DEFINITIONS["elementMatcher"], set()),
    (RequestMatcher, DEFINITIONS["requestMatcher"], set()),
    (KeyMatcher, DEFINITIONS["keyMatcher"], set()),
    (Artifacts, CONFIG["properties"]["artifacts"], set()),
    *(
        (model, DEFINITIONS[model.__name__.lower()], set())
        for model in (Attempt, Approval, Expected, Redact, Terminal, Desktop)
    ),
    (
        Fault,
        {"properties": {key: value for each in FAULTS.values() for key, value in each["properties"].items()}},
        {"to", "name"},
    ),
    (Action, DEFINITIONS["action"], set()),
    *((model, CRITERIA[model.__struct_config__.tag], {"type"}) for model in get_args(Criterion)),
]


def test_the_task_schema_is_up_to_date():
    assert task_schema() == TASK, "Run scripts/derive_task_schema.py."


@pytest.mark.parametrize(("model", "schema", "exceptions"), MODELS, ids=[row[0].__name__ for row in MODELS])
def test_each_key_has_a_field_a_description_and_a_place_in_the_manual(model, schema, exceptions):
    keys = {snake_case(key) for key in schema["properties"]}
    assert keys ^ set(model.__struct_fields__) == exceptions
    assert [key for key in keys if f"`{key}`" not in MANUAL] == []
    for key, value in schema["properties"].items():
        assert "description" in value or "description" in DEFINITIONS[value["$ref"].split("/")[-1]], key


def test_the_types_of_action_criterion_and_fault_are_the_models():
    assert schema_of("task")["properties"]["reference_actions"]["items"]["properties"]["type"]["enum"] == [
        *ACTION_TYPES
    ]
    assert DEFINITIONS["criterion"]["properties"]["type"]["enum"] == [*CRITERIA]
    assert DEFINITIONS["fault"]["properties"]["type"]["enum"] == [*FAULTS] == [*get_args(FaultType)]
    assert [name for name in (*ACTION_TYPES, *CRITERIA, *FAULTS) if f"`{name}`" not in MANUAL] == []


def test_the_manuals_example_passes_deskcert_and_each_schema_alone(folder):
    config, task = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[:2]
    folder.file("deskcert.config.yaml", config)
    folder.file("tasks/t.yaml", task)
    assert folder.load({"APP_PASSWORD": "p"}).tasks[0].id == "edit-customer"
    for schema, text in ((CONFIG, config), (TASK, task)):
        Draft7Validator.check_schema(schema)
        validator = Draft7Validator(schema)
        validator.validate(yaml.safe_load(text))
        assert not validator.is_valid(yaml.safe_load(text.replace("type: click", "type: clik")))
