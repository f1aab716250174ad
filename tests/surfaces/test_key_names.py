"""A matcher for a key that does not exist could never fire, whatever surfaces the suite mixes."""

import pytest

from deskcert.model.errors import DeskCertError
from deskcert.model.matchers import KeyMatcher
from deskcert.model.suite import Operation, Suite, Task
from deskcert.surfaces.desktop.keysyms import keysyms_of
from deskcert.surfaces.plain_text import check_keys
from deskcert.surfaces.terminal.keys import sequences_of


def check_mixed(key):
    tasks = tuple(Task(id=surface, goal="g", surface=surface) for surface in ("terminal", "desktop"))
    suite = Suite(tasks=tasks, operations={"wipe": Operation(keys=(KeyMatcher(key=key),))})
    check_keys(suite, "terminal", sequences_of)
    check_keys(suite, "desktop", keysyms_of)


def test_only_a_key_that_neither_surface_has_is_refused():
    check_mixed("F24")
    with pytest.raises(DeskCertError, match="has no key Entr"):
        check_mixed("Entr")
