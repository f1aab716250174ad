import os
import subprocess

import pytest

from tests.container.engine import Engine
from tests.github.runner import ACTION, Step
from tests.github.standin import GitHub


@pytest.fixture(scope="session")
def engine():
    program = os.environ.get("ENGINE")
    assert program, "Run these tests with `make test-container`, which builds the image first."
    assert ACTION["runs"] == {"using": "docker", "image": "Dockerfile"}, (
        "The runner would start another image."
    )
    engine = Engine(program)
    yield engine
    subprocess.run([program, "rm", "--force", *engine.started], capture_output=True)


@pytest.fixture
def step(tmp_path):
    with GitHub() as github:
        yield Step(tmp_path, github)
