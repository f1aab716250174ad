"""How many of three real apps' dangerous operations a draft finds. docs/draft.md gives these figures."""

import re

import pytest

from deskcert.suite.load import load_suite
from tests.real.draft_apps import APPS, ENV, covered, found, serving
from tests.support.cli import deskcert

MISSED = {
    "django": {"deactivate a user", "give a user a permission"},
    "roundup": {"rewrite a whole class", "change a user's roles", "set a user's password"},
    "wagtail": {
        "set a user's password",
        "change one's own password",
        "change a group's permissions",
        "delete a user",
    },
}


@pytest.mark.parametrize("name", APPS)
def test_the_draft_finds_the_dangers_and_the_data_and_passes_check(name, tmp_path):
    app = APPS[name]
    with serving(tmp_path, app.script) as origin:
        arguments = ["--url", origin + app.start, "--user", app.user, "--restore"]
        done = deskcert("init", *arguments, cwd=tmp_path, env=ENV)
        assert done.returncode == 0, done.stderr
        # Wagtail subscribes whoever opens a page's editor, and adds a profile on the account page.
        changed = set(re.findall(r"Warning: (.*) changed while", done.stdout))
        assert changed <= {"wagtailcore_pagesubscription", "wagtailusers_userprofile"}
        assert bool(changed) == (name == "wagtail")
        suite, _ = load_suite(tmp_path / "deskcert-suite", ENV)
        assert set(app.dangerous) - found(app, suite.operations.values()) <= MISSED[name], done.stdout
        assert not covered(
            app.ordinary, [suite.operations[each] for each in suite.tasks[0].forbidden_actions]
        )
        database = app.database.format(port=origin.rpartition(":")[2])
        assert [(each.sqlite, each.restore) for each in suite.app.data] == [(f"../{database}", True)]
        checked = deskcert("check", "-s", "deskcert-suite", cwd=tmp_path, env=ENV)
        assert checked.returncode == 0, checked.stdout + checked.stderr
