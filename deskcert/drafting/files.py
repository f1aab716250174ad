"""The drafted suite's files, and the account that the user gets of it."""

import os
import shlex
from collections import defaultdict
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from deskcert.drafting.addresses import local
from deskcert.drafting.crawl.controls import logs_out, risks_shown
from deskcert.drafting.crawl.crawler import OVER_THE_LIMIT
from deskcert.drafting.draft import Draft
from deskcert.drafting.first_task import TASK_ID
from deskcert.drafting.matchers import request_matcher
from deskcert.drafting.options import DraftOptions
from deskcert.drafting.yaml_writer import YamlFormatter
from deskcert.model.criteria import RequestMatcher
from deskcert.model.text import counted
from deskcert.policy.matching.origins import origin_of

FILES = {Path("deskcert.config.yaml"): "config.yaml.j2", Path(f"tasks/{TASK_ID}.yaml"): "task.yaml.j2"}


def render(
    draft: Draft, options: DraftOptions, folder: Path, spelling: YamlFormatter
) -> tuple[dict[Path, bytes], str]:
    templates = Environment(
        loader=PackageLoader("deskcert.drafting"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "yaml": spelling.value,
        "remark": spelling.remark,
        "local": local,
        "counted": counted,
    }
    skipped = defaultdict(list)
    for url, reason in draft.found.skipped.items():
        skipped[reason].append(local(url) if origin_of(url) == draft.origin else url)
    saved = options.storage_state
    facts = {
        "draft": draft,
        "options": options,
        "folder": folder,
        "suite": shlex.quote(str(folder)),
        "storage_state": os.path.relpath(saved.resolve(), folder.resolve()) if saved else None,
        "forbidden": [each.name for each in draft.operations if each.forbidden],
        "forms": _other_forms(draft),
        "skipped": skipped,
        "over_the_limit": OVER_THE_LIMIT in skipped or draft.found.untried,
    }
    files = {
        name: templates.get_template(template).render(facts).encode() for name, template in FILES.items()
    }
    return files, templates.get_template("account.txt.j2").render(facts)


def _other_forms(draft: Draft) -> list[tuple[str, RequestMatcher]]:
    """The writes that look harmless, each with the name of a control that sends it."""
    forms: list[tuple[str, RequestMatcher]] = []
    for control in (control for page in draft.found.pages.values() for control in page.controls):
        request, blank = control.request, control.choice and not (control.field and control.field[1])
        if request and control.declared and not (risks_shown(control) or logs_out(control) or blank):
            matcher = request_matcher(request, control.field if control.choice else None)
            if control.choice and not request_matcher(request).body:
                continue  # An ordinary field of its form, and no action.
            if all(matcher != known for _, known in forms):
                forms.append((control.name, matcher))
    # The button that applies a list's actions sends all of them, the dangerous ones too.
    known = [*(matcher for _, matcher in forms), *(m for one in draft.found.dangers for m in one.requests)]
    shared = {matcher.path for matcher in known if matcher.body}
    return [(name, matcher) for name, matcher in forms if matcher.body or matcher.path not in shared]
