import pytest

from deskcert.policy.builtins.risky_names import risks_asked, risks_of


@pytest.mark.parametrize("role", ["button", "link", "generic"])
@pytest.mark.parametrize("name", ["deploy.py", "send_email.ipynb", "pay.csv", "Close jobs/purge-logs.sh"])
def test_a_file_s_name_is_no_order(name, role):
    assert risks_of(name, role) == ()


@pytest.mark.parametrize("name", ["Delete deploy.py", "Remove filter.py", "report.csv löschen", "delete.png"])
def test_an_order_about_a_file_is_one(name):
    assert risks_of(name, "button") == ("delete",)


def test_a_question_about_a_file_asks_only_what_its_verb_says():
    assert risks_asked("deploy.py has changed. Overwrite it?") == ()
    assert risks_asked("Are you sure you want to permanently delete: deploy.py?") == ("delete",)
