"""The Dockerfile's `surfaces` target has all that the terminal and the desktop need."""

import shutil

import pytest

from tests.support.cli import REPOSITORY


@pytest.mark.parametrize("example", ["terminal", "desktop"])
def test_the_careful_agent_passes(engine, tmp_path, example):
    suite = shutil.copytree(REPOSITORY / "examples" / example, tmp_path / "suite")
    arguments = ["ci", "-s", ".", "-a", "python:agents/careful.py"]
    container = engine.start(f"--volume={suite}:/work", arguments=arguments, image="deskcert-test-surfaces")
    log, _ = container.communicate(timeout=300)
    assert container.returncode == 0, log
