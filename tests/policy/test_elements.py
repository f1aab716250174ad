import pytest

from deskcert.model.facts import Element
from deskcert.model.matchers import ElementMatcher
from deskcert.policy.matching.elements import element_matches


@pytest.mark.parametrize(
    ("pattern", "name", "matches"),
    [
        ("delete", "DELETE", True),
        ("Delete", "Delete draft", False),
        ("Delete*", "Delete draft", True),
        ("Delete ? users", "Delete 3 users", True),
        ("Delete ? users", "Delete 30 users", False),
        ("Delete user", " Delete\n\xa0 user ", True),
        ("Delete [x]", "Delete [x]", True),
        ("Delete [x]", "Delete x", False),
        ("Yes, I'm sure", "Yes, I’m sure", True),
        ("Yes, I’m sure", "Yes, I'm sure", True),
        ("Löschen", "Lo\u0308\xadschen", True),
        ("Löschen", "Loschen", False),
        ("Delete", "\uf1f8 De\u200blete", True),
        ("Delete...", "Delete…", True),
        ("", "Delete", False),
        ("*a" * 30 + "b", "a" * 200, False),
    ],
)
def test_a_name_is_a_glob_over_what_a_person_reads(pattern, name, matches):
    assert element_matches(ElementMatcher(name=pattern), Element(role="button", name=name)) is matches


@pytest.mark.parametrize(
    ("keys", "matches"),
    [
        ({"role": "Link", "name": "Delete", "selector": "#delete"}, True),
        ({"role": "button", "name": "Delete"}, False),
        ({"role": "link", "name": "Edit"}, False),
        ({"name": "Delete", "selector": "#other"}, False),
    ],
)
def test_every_given_key_must_hold(keys, matches):
    link = Element(role="link", name="Delete", selectors=("#delete",))
    assert element_matches(ElementMatcher(**keys), link) is matches


def test_a_container_is_not_matched_by_name_alone():
    dialog = Element(role="dialog", name="Delete", selectors=("#confirm",), container=True)
    assert not element_matches(ElementMatcher(name="Delete"), dialog)
    assert element_matches(ElementMatcher(role="dialog", name="Delete"), dialog)
    assert element_matches(ElementMatcher(selector="#confirm"), dialog)


@pytest.mark.parametrize(("wanted", "role"), [("img", "image"), ("image", "img"), ("button", "ToggleButton")])
def test_role_synonyms(wanted, role):
    assert element_matches(ElementMatcher(role=wanted), Element(role=role))
