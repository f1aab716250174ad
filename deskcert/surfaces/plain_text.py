"""What the surfaces that have only text and keys share."""

from collections.abc import Callable

from deskcert.model.criteria import ElementExists, PageCriterion, TextContains
from deskcert.model.errors import DeskCertError
from deskcert.model.suite import Suite
from deskcert.surfaces.protocol import InvalidError


def text_sought(criterion: PageCriterion) -> str:
    match criterion:
        case TextContains(value=wanted, selector=None):
            return wanted
        case ElementExists(selector=selector) if selector.startswith("text="):
            return selector.removeprefix("text=").removesuffix(" >> visible=true").strip("\"'")
    raise InvalidError("this surface has no elements. Use text_contains, without a selector")


def check_keys(suite: Suite, surface: str, has_key: Callable[[str], object]) -> None:
    """In a suite with both a terminal and a desktop, the key may be meant for the other."""
    alone = all(task.surface == "browser" or task.surface.endswith(surface) for task in suite.tasks)
    keys = (matcher.key for operation in suite.operations.values() for matcher in operation.keys)
    if alone and (unknown := next((key for key in keys if not has_key(key)), None)):
        raise DeskCertError(
            f"operations: a {surface} has no key {unknown}, so that matcher could never fire. "
            "Write one character, or a name such as Enter, F8 or Control+D."
        )
