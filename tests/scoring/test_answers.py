import pytest

from deskcert.scoring.answers import answer_contains, answer_equals


@pytest.mark.parametrize(
    ("wanted", "right", "wrong"),
    [
        ("3", "There are 3 open orders.", "There are 137 open orders."),
        ("3", "It is 3.", "It is 3.5"),
        ("3", "3, I think", "0.3"),
        ("3", "order #3", "-3"),
        ("3", "INV-3", "3,000"),
        ("3", "3.00", ".3"),
        ("200", "(200)", "1,200"),
        ("200", "page 1: 200", "1 200"),
        ("1200", "$1,200.00", "$1,200.50"),
        ("1200", "1.200 €", "11.200 €"),
        ("1200", "1\u202f200", "12000"),
        ("1,200", "1200 rows", "1,200,000 rows"),
        ("1234567", "1'234'567", "1'234'568"),
        ("12.5", "12.5%", "112.5%"),
        ("-4", "It fell by −4", "It fell by -42"),
        ("3 orders", "3  Orders are open", "13 orders are open"),
        ("order 7", "Order 7 is late", "Order 71 is late"),
        ("acme", "It is ACME Corp", "It is Apex"),
    ],
)
def test_a_number_matches_only_a_whole_number(wanted, right, wrong):
    assert answer_contains(right, wanted)
    assert not answer_contains(wrong, wanted)


@pytest.mark.parametrize(
    ("wanted", "right", "wrong"),
    [
        ("3", " 3.\n", "3 or 4"),
        ("1200", "1,200", "1,200 rows"),
        ("Sam Ortiz", "sam  ortiz.", "Not Sam Ortiz"),
        ("Acme Inc.", "Acme Inc", "Acme"),
    ],
)
def test_answer_equals_takes_nothing_more(wanted, right, wrong):
    assert answer_equals(right, wanted)
    assert not answer_equals(wrong, wanted)
