"""Private addresses are judged here without a network."""

import pytest

from deskcert.model.decision import Cause
from deskcert.model.suite import Policy, Task
from deskcert.policy.requests import judge_address
from deskcert.policy.rules import Rules


@pytest.mark.parametrize(
    ("profile", "origin", "allowed"),
    [
        ("read_only_browser", "http://10.0.0.5:8000", True),
        ("read_only_browser", "https://docs.example.test", True),
        ("read_only_browser", "http://10.0.0.5:9000", False),
        ("read_only_browser", "http://192.168.1.1", False),
        ("read_only_browser", "http://localhost", False),
        ("product_qa", "http://192.168.1.1", True),
    ],
)
def test_a_read_only_browser_reaches_no_private_address_but_the_app_s(profile, origin, allowed):
    policy = Policy(profile=profile, allowed_origins=(origin,))
    task = Task(id="t", goal="g", target_url="http://10.0.0.5:8000/", policy=policy)
    assert judge_address(Rules(task, {}), f"{origin}/page", Cause()).allowed == allowed
