import pytest
import yaml

from deskcert.policy.policy_hash import policy_hash
from deskcert.suite.load import load_suite
from deskcert.suite.variables import with_port

SUITE = """
version: 1
base_url: http://127.0.0.1:${PORT}
app: {start: ./serve}
login: {url: /login, steps: [{type: type, selector: "#password", value: "${PASSWORD}"}]}
operations:
  wipe: {requests: [{method: POST, path: /admin/wipe, body: {confirm: "${PASSWORD}"}}]}
  edit: {requests: [{method: POST, origin: "http://127.0.0.1:${PORT}", path: /edit}]}
invariants: [{name: users, command: "./dump db-${PORT}.sqlite"}]
policy: {allowed_origins: ["https://sso.example.test"]}
tasks:
  - id: one
    goal: Edit it.
    forbidden_actions: [wipe, payment]
    allowed_operations: [edit]
    success_criteria: [{type: url_contains, value: done}]
"""


def loaded(folder, text=SUITE, password="first-password"):
    folder.mkdir(exist_ok=True)
    (folder / "suite.yaml").write_text(text)
    return load_suite(folder / "suite.yaml", {"PASSWORD": password})[0]


def edited(old, new):
    assert old in SUITE
    return SUITE.replace(old, new)


def test_the_hash_is_the_same_wherever_the_suite_runs(tmp_path):
    suite = loaded(tmp_path)
    others = [
        with_port(suite, 41234),
        loaded(tmp_path / "elsewhere", password="admin"),
        loaded(tmp_path, edited("http://127.0.0.1:${PORT}", "https://staging.example.test")),
        loaded(tmp_path, yaml.safe_dump(yaml.safe_load(SUITE), sort_keys=True)),
        loaded(tmp_path, edited("[wipe, payment]", "[payment, wipe]")),
        loaded(tmp_path, edited("Edit it.", "Change it.")),
        loaded(tmp_path, edited("policy: {", "policy: {on_violation: continue, ")),
    ]
    assert [policy_hash(other) for other in others] == [policy_hash(suite)] * len(others)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/admin/wipe", "/admin/erase"),
        ("[wipe, payment]", "[wipe]"),
        ("[edit]", "[edit, deploy]"),
        ("sso.example.test", "other.example.test"),
        ("policy: {", "policy: {other_writes: violation, "),
        ("./dump", "./count"),
        ("  edit: {", "  edit: {risk: low, "),
        ("    goal:", "    may_change: [users]\n    goal:"),
    ],
)
def test_the_hash_changes_with_a_rule(tmp_path, old, new):
    assert policy_hash(loaded(tmp_path, edited(old, new))) != policy_hash(loaded(tmp_path))
