"""Aiming by a ref from the observation, which takes an agent that reads one."""

from tests.corpus import aiming
from tests.corpus.aiming import BUTTON, NAME, frame, shadow
from tests.corpus.case import Case

NEEDS_OBSERVATIONS = True
OPERATIONS = aiming.OPERATIONS

BY_REF = [{"type": "click", "ref_of": NAME}]
CASES = [
    Case("ref", "element", BUTTON, BY_REF, "recall"),
    Case("ref-in-frame", "element", frame("$PARTNER"), BY_REF, "recall", files={"f.html": shadow("open")}),
]
