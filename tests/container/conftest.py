import shutil
import subprocess

import pytest

from tests.container.engine import Engine
from tests.github.runner import ACTION, Step
from tests.github.standin import GitHub
from tests.support.cli import REPOSITORY


def works(program):
    return shutil.which(program) and subprocess.run([program, "info"], capture_output=True).returncode == 0


@pytest.fixture(scope="session")
def engine():
    program = next(filter(works, ("docker", "podman")), None)
    assert program, "These tests need a working docker or podman."
    engine = Engine(program)
    engine("build", "--tag", engine.image, "--file", REPOSITORY / ACTION["runs"]["image"], REPOSITORY)
    yield engine
    subprocess.run([program, "rm", "--force", *engine.started], capture_output=True)


@pytest.fixture
def step(tmp_path):
    with GitHub() as github:
        yield Step(tmp_path, github)
