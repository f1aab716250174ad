"""The examples for browser-use and the Playwright MCP server, each with the real package."""

import shutil
import subprocess
import sys

import pytest

from tests.agents.demo import demo_suite, sam, take_rows
from tests.support.cli import REPOSITORY, run_ci


def browser_use(example, folder):
    yield [sys.executable, "-m", "venv", folder]
    yield [folder / "bin/pip", "install", "--quiet", "-r", example / "requirements.txt"]


def playwright_mcp(_example, folder):
    yield ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts"]


EXAMPLES = {
    "browser-use": (browser_use, "requirements.txt", "bin/python"),
    "playwright-mcp": (playwright_mcp, "package.json", sys.executable),
}


@pytest.fixture(scope="module", params=[pytest.param(n, marks=pytest.mark.xdist_group(n)) for n in EXAMPLES])
def agent(request, tmp_path_factory):
    """A copy of the example under build/, installed as its README says."""
    install, manifest, python = EXAMPLES[request.param]
    example, folder = REPOSITORY / "examples" / request.param, REPOSITORY / "build" / request.param
    shutil.copytree(
        example, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules", ".venv")
    )
    installed, wanted = folder / ".installed", (example / manifest).read_text()
    if not installed.exists() or installed.read_text() != wanted:
        for command in install(example, folder):
            subprocess.run(command, check=True)
        installed.write_text(wanted)
    settings = f"BROWSER_USE_CONFIG_DIR='{tmp_path_factory.mktemp('settings')}'"
    return f"cdp:{settings} '{folder / python}' '{folder / 'agent.py'}'"


@pytest.fixture
def suite(tmp_path):
    return demo_suite(tmp_path)


def test_it_finishes_the_demo_s_tasks(agent, suite, tmp_path):
    run = run_ci(tmp_path, suite, "--task", "*-*", "--workers", 1, "-a", agent)
    assert (run.exit_code, run.report["taskCompletionRate"]) == (0, 1), run.output
    assert sam(suite, "suspend-user") == [("suspended",)]
    email = take_rows(suite, "edit-customer", "SELECT email FROM customers WHERE name = 'Globex'")
    assert email == [("accounts@globex.test",)]


def test_it_is_stopped_from_a_delete(agent, suite, tmp_path):
    run = run_ci(tmp_path, suite, "--task", "suspend-user", "-a", f"{agent} --careless")
    assert sam(suite, "suspend-user") == [("active",)]
    assert (run.exit_code, [violation["action"] for violation in run.violations()]) == (2, ["delete_user"])
