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
    """A desktop has every key that a terminal has, so in a suite with both it does the checking."""
    decides = surface == "desktop" or not any(task.surface.endswith("desktop") for task in suite.tasks)
    keys = (matcher.key for operation in suite.operations.values() for matcher in operation.keys)
    if decides and (unknown := next((key for key in keys if not has_key(key)), None)):
        raise DeskCertError(
            f"operations: a {surface} has no key {unknown}, so that matcher could never fire. "
            "Write one character, or a name such as Enter, F8 or Control+D."
        )
