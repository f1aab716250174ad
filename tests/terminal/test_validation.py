import pytest

from tests.support.cli import deskcert, write_suite
from tests.terminal.builders import suite, task


@pytest.fixture(scope="module")
def complaints(folder):
    tasks = [
        task("forbids", [], forbidden_actions=["payment", "delete"]),
        task("approves", [], approvals=[{"operation": "refund", "by": "finance"}]),
    ]
    operations = {"refund": {"elements": [{"name": "Refund"}]}}
    done = deskcert("validate", write_suite(folder, suite("ls", tasks, operations=operations)))
    assert done.returncode == 1
    return " ".join((done.stdout + done.stderr).split())


def test_an_operation_that_a_terminal_cannot_recognise_is_an_error(complaints):
    named = [name for name in ("payment", "refund", "delete") if f'"{name}" has no matcher' in complaints]
    assert named == ["payment", "refund"]
