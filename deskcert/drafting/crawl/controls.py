"""Which of a page's controls are followed, which are tried with the network shut, and which are left."""

from deskcert.drafting import addresses
from deskcert.drafting.crawl.survey import Control
from deskcert.drafting.matchers import risks_sent
from deskcert.policy.builtins.risky_names import risks_of
from deskcert.policy.builtins.risky_urls import danger_in, names_logging_out, orders_a_change, words_in
from deskcert.policy.builtins.stop_condition_words import SIGN_IN
from deskcert.policy.matching.origins import origin_of

_SHORT_NAME = 3


def risks_shown(control: Control) -> tuple[str, ...]:
    """By its name, or else by what its markup sends."""
    if logs_out(control):
        return ()
    if named := risks_of(control.name, control.role):
        return named
    request = control.request
    # "How to delete an account" leads to an article, whatever its address says.
    if not request or (not control.declared and len(control.name.split()) > _SHORT_NAME):
        return ()
    return risks_sent(request, control.field)


def logs_out(control: Control) -> bool:
    request = control.request
    return names_logging_out(control.name) or bool(request and names_logging_out(request.url.split("?")[0]))


def reason_to_skip(link: Control, origin: str) -> str | None:
    if origin_of(link.href) != origin:
        return "another origin"
    if logs_out(link):
        return "logs out"
    if risks_of(link.name, link.role):
        return "high-risk"
    if danger := danger_in(link.href, as_page=True):
        return danger
    if link.declared or link.asks_first or orders_a_change(link.name):
        return "may change something"
    if SIGN_IN.fullmatch(link.name):
        return "logs in"
    return "a file" if addresses.is_file(link.href) else None


def may_hide_something(control: Control) -> bool:
    """Only using it tells what it does: it may open a menu, go to a page or send anything."""
    scripted = not (control.href or control.submits or control.declared or control.choice)
    usable = control.shown and not control.disabled and not logs_out(control)
    return usable and (control.opens or (scripted and control.role != "checkbox"))


def kind_of(control: Control, page: str) -> tuple[str, ...]:
    """The same for controls that probably do the same: those of a list's rows, or of each page's header."""
    request = control.request
    where = addresses.shape_of(request.url if request and request.url != page.partition("#")[0] else page)
    verb = control.choice.value if control.choice else "".join(words_in(control.name)[:1])
    return where, control.role, control.look, verb
