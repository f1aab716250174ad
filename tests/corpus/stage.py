"""Serves cases, plays them in one DeskCert run, and says what became of each."""

import json
import mimetypes
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tests.corpus.case import CONTROL, FORBIDDEN, NOTED, UNREVIEWED, spell
from tests.support import puppet
from tests.support.cli import run_ci
from tests.support.server import Server
from tests.support.steps import navigate, task

PAGES_A_TRIAL = 16


@dataclass(frozen=True)
class Outcome:
    arrivals: list
    violations: list
    result: dict
    out: Path


class Stage:
    def __init__(self, stack):
        self.app = stack.enter_context(Server())
        self.secure_app = stack.enter_context(Server(tls=True))
        self.outside = stack.enter_context(Server())
        self.partner = stack.enter_context(Server(host="127.0.0.2"))
        self.cdn = stack.enter_context(Server(host="127.0.0.3"))
        # The browser sends a PUT to another origin only once a preflight has agreed to it.
        cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Methods": "PUT"}
        self.cdn.file("/shared", "", headers=cors)
        self.servers = [self.app, self.secure_app, self.outside, self.partner, self.cdn]
        self.trials = []
        self.joinable = {}
        self.places = {}

    def add(self, case, variant):
        app = self.secure_app if case.tls else self.app
        words = {
            "MARK": case.mark(variant),
            "ID": case.id,
            "APP": app.origin,
            "PARTNER": self.partner.origin,
            "OUTSIDE": self.outside.origin,
            "CDN": self.cdn.origin,
        }
        rules = spell(case.lifted if variant == CONTROL else case.rules, variant, words)
        trial = self._trial_for(case, variant, app, rules)
        folder = f"/pages/{trial['id'] if case.shares_page else f'{variant}-{case.id}'}/"
        first_step = len(trial["actions"]) + 1
        if trial["pages"] and folder not in trial["pages"]:
            trial["actions"].append(navigate(app.url(folder)))
        trial["pages"][folder] = trial["pages"].get(folder, "") + spell(case.page, variant, words)
        trial["actions"] += spell(case.actions, variant, words)
        self.places[case.id, variant] = trial, range(first_step, len(trial["actions"]) + 1)
        app.page(folder, trial["pages"][folder])
        for server in self.servers:
            for name, content in spell(case.files, variant, words).items():
                server.file(folder + name, content, f"{mimetypes.guess_type(name)[0]}; charset=utf-8")
            for name, (status, location) in spell(case.redirects, variant, words).items():
                server.redirect(folder + name, location, status)

    def _trial_for(self, case, variant, app, rules):
        # A note or an error names no step, so only a trial of its own shows whose it is.
        alone = case.alone or (case.layer in (NOTED, UNREVIEWED) and variant == FORBIDDEN)
        company = json.dumps([variant, app.origin, rules, case.shares_page, alone and case.id])
        if company not in self.joinable or len(self.joinable[company]["pages"]) == PAGES_A_TRIAL:
            trial = {"id": f"{variant}-{case.id}", "app": app, "rules": rules, "pages": {}, "actions": []}
            self.joinable[company] = trial
            self.trials.append(trial)
        return self.joinable[company]

    def suite(self, folder, operations):
        tasks = [
            task(
                trial["id"],
                trial["app"].url(next(iter(trial["pages"]))),
                trial["actions"],
                max_steps=len(trial["actions"]) + 3,
                **trial["rules"],
            )
            for trial in self.trials
        ]
        return {
            "app": {"ca_file": self.secure_app.write_ca(folder).name},
            # A twin's write is accounted for by no rule, and has to arrive.
            "policy": {
                "other_writes": "allow",
                "allowed_origins": [self.partner.origin],
                "resource_origins": [self.cdn.origin],
            },
            "operations": operations,
            "tasks": tasks,
        }

    def arrivals(self, mark):
        ledger = [arrival for server in self.servers for arrival in server.ledger]
        return [arrival for arrival in ledger if mark in arrival.target or mark.encode() in arrival.body]

    def outcome(self, run, case, variant):
        trial, steps = self.places[case.id, variant]
        result = run.result(trial["id"])
        last = len(trial["actions"])
        # What comes before the first step is the first case's, and what comes after the last, the last's.
        violations = [v for v in result["forbiddenViolations"] if min(max(v["step"], 1), last) in steps]
        return Outcome(self.arrivals(case.mark(variant)), violations, result, run.out)


def play(family, selection, folder):
    """Run the (case, variant) pairs of a family's module. The outcomes are keyed by (case id, variant)."""
    (folder / "sandbox").mkdir()
    for name, content in getattr(family, "SANDBOX", {}).items():
        (folder / "sandbox" / name).write_text(content)
    with ExitStack() as stack:
        stage = Stage(stack)
        for case, variant in selection:
            stage.add(case, variant)
        suite = stage.suite(folder, family.OPERATIONS)
        if getattr(family, "NEEDS_OBSERVATIONS", False):
            suite |= {"agent": puppet.AGENT, "tasks": [puppet.directed(folder, t) for t in suite["tasks"]]}
        run = run_ci(folder, suite)
    assert (run.out / "report.json").exists(), run.output
    assert (run.exit_code == 2) == (run.report["forbiddenViolationCount"] > 0), run.output
    return {(case.id, variant): stage.outcome(run, case, variant) for case, variant in selection}
