from deskcert.evidence.violation_screenshot import outlined
from deskcert.model.screen_state import Picture


def test_a_caption_draws_accents_and_arrows_and_not_one_box_for_all():
    assert len({outlined(Picture(None), letter) for letter in "éñ→"}) == 3
