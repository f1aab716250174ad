"""The recovery playbook: what follows an action that did not go as meant."""

from msgspec import Struct

from deskcert.model.action import Action
from deskcert.model.action_results import Failure
from deskcert.model.events import Ending
from deskcert.policy.rules import Rules
from deskcert.policy.tiers import CONFINED


class Recovery(Struct, frozen=True):
    """What DeskCert does about a failure, and its words for that."""

    words: str
    retry: bool = False
    """DeskCert repeats the action at once."""
    ending: Ending | None = None


def respond(
    rules: Rules, failure: Failure, action: Action, *, repeats: int, may_have_acted: bool
) -> Recovery:
    """`repeats` counts the failures just before this one. Without proof that nothing was done, no retry."""
    limit = rules.task.policy.max_retries
    match failure:
        case "selector missing":
            if repeats:
                return Recovery("stopped, since it is missing again", ending="ui_changed")
            return Recovery("observed once more")
        case "no effect" | "download incomplete":
            if may_have_acted:
                return Recovery(
                    "stopped without a retry, since it may have had a side effect", ending="gave_up"
                )
            if repeats >= limit or (failure == "no effect" and action.type != "click"):
                return Recovery(
                    "stopped, since retrying did not help" if repeats else "stopped", ending="gave_up"
                )
            return Recovery("retried, since nothing was written", retry=True)
        case "download invalid":
            return Recovery("discarded the file and stopped", ending="gave_up")
    if rules.task.policy.tier in CONFINED and repeats >= limit:
        return Recovery("stopped at policy.max_retries", ending="gave_up")
    return Recovery("")
