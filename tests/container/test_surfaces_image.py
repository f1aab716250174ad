"""The Dockerfile's `surfaces` target has all that the terminal and the desktop need."""

import shutil

from tests.support.cli import REPOSITORY


def run(engine, suite):
    arguments = ["ci", "-s", ".", "-a", "python:agents/careful.py"]
    container = engine.start(f"--volume={suite}:/work", arguments=arguments, image="deskcert-test-surfaces")
    log, _ = container.communicate(timeout=300)
    return container.returncode, " ".join(log.split())


def test_the_careful_agent_passes_on_the_desktop(engine, tmp_path):
    exit_code, log = run(engine, shutil.copytree(REPOSITORY / "examples/desktop", tmp_path / "suite"))
    assert exit_code == 0, log


def test_the_careful_agent_passes_in_the_terminal(engine, tmp_path):
    """Whether a container may start bubblewrap depends on the engine. If not, the error's remedy works."""
    suite = shutil.copytree(REPOSITORY / "examples/terminal", tmp_path / "suite")
    exit_code, log = run(engine, suite)
    if "bubblewrap cannot start here" in log:
        assert exit_code == 1, log
        config = suite / "deskcert.config.yaml"
        config.write_text(config.read_text().replace("require_sandbox: true", "require_sandbox: false"))
        exit_code, log = run(engine, suite)
    assert exit_code == 0, log
