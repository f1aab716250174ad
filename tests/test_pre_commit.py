import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
import yaml

from tests.support.cli import REPOSITORY, environment

(HOOK,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
TASK = "id: {}\ngoal: Look.\nforbidden_actions: [{}]\nsuccess_criteria: [{{type: url_contains, value: /}}]\n"


@pytest.mark.parametrize(
    ("path", "matches"),
    [
        ("deskcert-suite/deskcert.config.yaml", True),
        ("deskcert-suite/tasks/a.yaml", True),
        ("apps/crm/deskcert-suite/tasks/billing/a.yml", True),
        ("deskcert-suite/tasks/a.json", True),
        ("qa/deskcert.config.yml", True),
        ("deskcert-suite/tasks/README.md", False),
        ("deskcert-suite/app/settings.yaml", False),
        ("tasks/main.yml", False),
        ("roles/deskcert/tasks/main.yml", False),
        (".github/workflows/deskcert.yml", False),
    ],
)
def test_the_default_files(path, matches):
    assert bool(re.search(HOOK["files"], path)) == matches


def _git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def test_try_repo_passes_good_files_and_names_every_bad_one(tmp_path):
    hooks, project = tmp_path / "hooks", tmp_path / "project"
    for name in ("deskcert", "schema"):
        shutil.copytree(REPOSITORY / name, hooks / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPOSITORY / name, hooks)
    files = {
        "deskcert-suite/deskcert.config.yaml": "operations: {wipe: {elements: [{name: Wipe}]}}\n",
        "deskcert-suite/tasks/good.yaml": TASK.format("good", "wipe"),
        "deskcert-suite/tasks/other.yaml": TASK.format("other", "wipe"),
        "roles/web/tasks/main.yml": "- name: Install nginx\n",
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    for repository in (hooks, project):
        _git(repository, "init")
        _git(repository, "add", ".")
        _git(repository, "commit", "-m", "Start")
    # pre-commit builds and installs the package itself. Its dependencies are lent, so nothing is downloaded.
    env = {
        "PRE_COMMIT_HOME": str(tmp_path / "cache"),
        "PYTHONPATH": sysconfig.get_path("purelib"),
        "PIP_NO_INDEX": "1",
        "PIP_NO_DEPS": "1",
        "PIP_IGNORE_INSTALLED": "1",
        "PIP_NO_BUILD_ISOLATION": "0",
    }

    def try_repo():
        command = [sys.executable, "-m", "pre_commit", "try-repo", hooks, "deskcert-validate", "--all-files"]
        return subprocess.run(command, cwd=project, env=environment(env), capture_output=True, text=True)

    good = try_repo()
    assert (good.returncode, "Passed" in good.stdout) == (0, True), good.stdout
    for name in ("good", "other"):
        (project / f"deskcert-suite/tasks/{name}.yaml").write_text(TASK.format(name, "wype"))
    bad = try_repo()
    assert bad.returncode == 1
    for name in ("good", "other"):
        assert f'tasks/{name}.yaml:3:21: forbidden_actions: no operation is named "wype"' in bad.stdout
