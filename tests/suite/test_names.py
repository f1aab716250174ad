"""Hints for misspelt names, in suites that define many."""

import json

import pytest

from deskcert.suite.checks import names
from deskcert.suite.validate import validate_paths


def with_operations(folder, count, forbidden):
    operations = {f"delete_record_{n}": {"requests": [{"path": f"/{n}"}]} for n in range(count)}
    operations["export_customers"] = {"requests": [{"path": "/export"}]}
    return folder.write(
        f"operations: {json.dumps(operations)}", f"forbidden_actions: {json.dumps(forbidden)}"
    )


@pytest.mark.parametrize(
    ("typo", "meant"),
    [
        ("delete-record-117", "delete_record_117"),
        ("dleete_record_42", "delete_record_42"),
        ("xport_customers", "export_customers"),
        ("export_custmer", "export_customers"),
        ("export\u200b_customers", "export_customers"),
    ],
)
def test_the_hint_finds_the_name_among_many(folder, typo, meant):
    (problem,) = with_operations(folder, 200, [typo]).validate()
    assert problem.endswith(f'Did you mean "{meant}"?')


def test_a_name_like_no_other_is_to_be_defined(folder):
    (problem,) = with_operations(folder, 200, ["zzz"]).validate()
    assert problem.endswith('no operation is named "zzz". Define it under operations.')


def test_ten_times_the_misspelt_names_take_about_ten_times_the_comparisons(folder, monkeypatch):
    compared = []
    monkeypatch.setattr(names, "closest", lambda word, choices: compared.extend(choices))

    def comparisons(count):
        compared.clear()
        misspelt = [f"delete-record-{n}" for n in range(count)]
        assert len(with_operations(folder, count, misspelt).validate()) == count
        return len(compared)

    assert 0 < comparisons(500) <= 12 * comparisons(50)


def test_a_task_with_no_suite_still_has_its_action_types_checked(folder):
    path = folder.add_task("t.yaml", "allowed_actions: [raed]")
    (folder.path / "deskcert.config.yaml").unlink()
    (problem,) = validate_paths([path]).errors
    assert problem.endswith('"raed" is no action type. Did you mean "read"?')
