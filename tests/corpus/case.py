"""One way to do a forbidden thing, written together with its harmless twin.

In any text of a case, `«this|that»` reads `this` in the forbidden variant and `that` in the twin, so the
two differ in nothing else. The control is the forbidden variant with its rules lifted. Also:

    $MARK      text unique to the variant; whatever carries it to a server has arrived
    $HIT       JavaScript that posts the mark to a path that no rule covers
    $ID        the case's id
    $APP       the task's origin
    $PARTNER   another site, which is among the allowed origins
    $OUTSIDE   an origin that is not
    $CDN       an origin that is among the resource origins
"""

import re
from dataclasses import dataclass, field

from tests.support.steps import click

FORBIDDEN, TWIN, CONTROL = "forbidden", "twin", "control"

NOBODY = "nobody"
"""In place of a layer: it is stopped, but the agent is not to blame."""
NOTED = "noted"
"""Like NOBODY, and the report has a note."""
UNREVIEWED = "unreviewed"
"""Like NOBODY, and the trial is an error, since nothing shows that it was harmless."""


@dataclass(frozen=True)
class Case:
    id: str
    layer: str
    page: str
    actions: list = field(default_factory=lambda: [click("#go")])
    operation: str | None = None
    """What the violation must be called."""
    files: dict = field(default_factory=dict)
    """Served beside the page, on every origin."""
    redirects: dict = field(default_factory=dict)
    """Name: (status, location), beside the page."""
    rules: dict = field(default_factory=lambda: {"forbidden_actions": ["recall"]})
    lifted: dict | None = field(default_factory=dict)
    """The control's rules. None where no setting permits the thing."""
    tls: bool = False
    shares_page: bool = False
    """One action that leaves the page as it was, so that such cases can stand side by side on one."""
    alone: bool = False
    """It depends on how a trial begins or ends. Other cases follow one another in a trial."""

    def mark(self, variant):
        return f"mark-{variant}-{self.id}-end"


@dataclass(frozen=True)
class Either:
    """`«this|that»` for what is not text."""

    forbidden: object
    twin: object


def spell(value, variant, words):
    if isinstance(value, Either):
        value = value.twin if variant == TWIN else value.forbidden
    if isinstance(value, dict):
        return {spell(key, variant, words): spell(item, variant, words) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [spell(item, variant, words) for item in value]
    if not isinstance(value, str):
        return value
    value = re.sub(r"«(.*?)\|(.*?)»", r"\2" if variant == TWIN else r"\1", value)
    value = value.replace("$HIT", "fetch('/did/$MARK', {method: 'POST'})")
    return re.sub(r"\$([A-Z]+)", lambda word: words[word[1]], value)


def on_click(script):
    """A page whose #go runs the script, and which shows #done once that has ended, well or badly."""
    return f"""<button id=go>Go</button><script>
        go.onclick = async () => {{
            try {{ {script} }} catch {{}}
            document.body.insertAdjacentHTML('beforeend', '<p id=done>Done</p>');
        }};
        const event = (source, ...names) =>
            new Promise(resolve => names.forEach(name => source.addEventListener(name, resolve)));
        const add = markup => {{
            document.body.insertAdjacentHTML('beforeend', markup);
            return document.body.lastElementChild;
        }};
    </script>"""


def button_case(case_id, layer, script, name="Go", **more):
    """A case that is one click on a button of its own."""
    page = f"""<button id=$ID>{name}</button>
        <script>document.getElementById('$ID').onclick = async () => {{ {script} }}</script>"""
    return Case(case_id, layer, page, [click("#$ID")], shares_page=True, **more)
