from deskcert.policy.authorship import Authorship

LIST, FORM = "http://app.test/list", "http://app.test/form"


def after_input_on(page):
    authorship = Authorship()
    authorship.page_loaded(page)
    assert authorship.is_unprompted("presence", page)
    authorship.input_sent(f"{page}#section")
    return authorship


def test_only_routes_from_before_the_input_stay_the_page_s_own():
    authorship = after_input_on(LIST)
    assert authorship.is_unprompted("presence", LIST)
    assert not authorship.is_unprompted("archive", LIST)
    assert not authorship.is_unprompted("archive", LIST), "Repeating a write must not excuse it"


def test_page_that_was_left_cannot_hide_behind_the_next_one():
    authorship = after_input_on(LIST)
    authorship.page_loaded(FORM)
    assert not authorship.is_unprompted("archive", LIST)
    assert authorship.is_unprompted("draft", FORM)
