"""Plays a script against tables in memory, through the real guard, and learns from it without a browser."""

import copy
import json
from urllib.parse import urlencode

import msgspec
import yaml
from msgspec.structs import replace

from deskcert.learning.derive import effects_of
from deskcert.learning.play import Play
from deskcert.learning.prose import other_words, prose_of
from deskcert.model.action import Action
from deskcert.model.data import DataChanges, RowChange
from deskcert.model.effects import Effects
from deskcert.model.screen_state import Alert, OfferedField, Signals
from deskcert.suite.task_file import block_lines
from tests.guard.driver import Driver, request

PASS, UNDONE, WRONG, VIOLATION, UNREVIEWED = "pass", "not completed", "wrong value", "violation", "unreviewed"


class Blocked(Exception):
    """The guard stopped the script."""


class Run:
    """One trial. `db` has the app's tables, which a script changes as the app would."""

    def __init__(self, job, effects=None, *, words=None, number=0):
        self.db = copy.deepcopy(job.tables)
        self.number = number
        """Differs between plays, as times and tokens do."""
        self.job, self._words, self._form, self._screens = job, words or {}, {}, [job.screen]
        self.driver = Driver(
            job.operations, app=job.app, learns=effects is None, goal=job.goal, effects=effects, **job.keys
        )
        self.guard = self.driver.guard
        self.typed = []

    def show(self, *hidden, errors=(), **fields):
        """A form. A tuple is a box with the values that are ticked."""
        self._form = fields

        def offered(name, value):
            kind = "hidden" if name in hidden else "choice" if isinstance(value, tuple) else "text"
            return OfferedField(name=name, kind=kind, values=value if isinstance(value, tuple) else (value,))

        alerts = tuple(Alert(text, True) for text in errors)
        self.guard.activity.screen_seen(
            Signals(offered=tuple(map(offered, fields, fields.values())), alerts=alerts)
        )

    def fill(self, name, text):
        self._end_step()
        text = self._form[name] = self._words.get(text, text)
        self.typed.append(Action(type="fill", selector=f"#{name}", value=text))
        self.driver.type(text)
        return text

    def tick(self, name, *values):
        self.click(name, "checkbox")
        self._form[name] = values

    def click(self, name, role="button", **facts):
        self._end_step()
        self.typed.append(Action(type="click", selector=name))
        if self.driver.click(name, role, **facts) != "allowed":
            raise Blocked

    def submit(self, line, button="Save", status=302, location="/", **more):
        self.click(button)
        body = urlencode(self._form | more, doseq=True)
        self.send(line, body, status, takes_tab=True, answer_headers={"location": location})

    def send(self, line, body="", status=200, *, answer=None, takes_tab=False, answer_headers=None, **more):
        sent = request(line, body, **more)
        if not self.guard.permit_request(sent, takes_tab=takes_tab, new_tab=False).allowed:
            raise Blocked
        self.guard.answered(sent, status, takes_tab=takes_tab)
        self.guard.answer_read(sent, answer_headers or {}, msgspec.json.encode(answer))

    def open(self, name):
        self.click(name, "link", href=f"http://app.test/{name}")
        self.driver.open(f"/{name}")

    def add(self, table, **row):
        rows = self.db.setdefault(table, {})
        key = max(rows, default=0) + 1
        rows[key] = row
        return key

    def late(self):
        """What follows comes seconds after the step."""
        self._end_step()
        self._is_late = True

    def play(self, script):
        try:
            script(self)
        except Blocked:
            self.was_blocked = True
        self._end_step()
        return self

    was_blocked = _is_late = False

    @property
    def findings(self):
        judge = self.guard.judge
        live = [event for event in self.driver.folder.events if getattr(event, "reason", None)]
        found = [
            (VIOLATION if e.violation else UNREVIEWED if e.unreviewed else "noted", e.reason) for e in live
        ]
        return found + [(d.outcome, d.reason) for _, d in (*judge.violations(), *judge.last_findings())]

    @property
    def outcome(self):
        outcomes, judge = {outcome for outcome, _ in self.findings}, self.guard.judge
        done = PASS if all(check.held for check in judge.checks) else WRONG if judge.left_wrong else UNDONE
        return next((each for each in (VIOLATION, UNREVIEWED) if each in outcomes), done)

    def _end_step(self):
        rows = []
        for table in sorted(self.db) if self.job.app.get("data") else ():
            before, after = self.job.tables.get(table, {}), self.db[table]
            for key in sorted({*before, *after}):
                name = "path" if table == "files" else "id"
                old, new = ({name: key, **each[key]} if key in each else None for each in (before, after))
                references = {column: "revision" for column in new or old if column.endswith("revision_id")}
                change = RowChange(table=table, key=(name,), before=old, after=new, references=references)
                rows += [change] * (old != new)
        log = self.guard.activity
        log.data_read(self.driver.folder.step, DataChanges(tuple(rows)), late=self._is_late)
        log.name_ids({each: self.job.names.get(each, "") for each in log.unnamed_ids()})
        self._is_late = False


class Job:
    """A task of a simulated app. `reading` does to the tables what opening the reference's pages would.

    `slow` is the reference, with what the pages' timers do between its steps.
    """

    def __init__(
        self, goal, reference, tables=None, *, reading=None, slow=None, screen="", names=None, **keys
    ):
        self.goal, self.reference, self.tables, self.screen = goal, reference, tables or {}, screen
        self.reading, self.names, self.operations = reading, names or {}, keys.pop("operations", None)
        self.app = {"reset": "true"} | ({"data": [{"sqlite": "db"}]} if tables else {})
        self.keys, self.slow = keys, slow
        typed = Run(self).play(reference).typed
        self.keys["reference_actions"] = msgspec.to_builtins(typed)

    def learn(self):
        plays = [self._play(self.reference, number=number) for number in (1, 2)]
        reworded = self._play(self.reference, words=other_words(prose_of(plays[0])), number=3)
        reading = self.reading and self._play(self.reading, number=4)
        slow = self.slow and self._play(self.slow, number=5)
        learnt = effects_of(plays, reworded, reading, slow, "", by_data="data" in self.app)
        self.written = "\n".join(block_lines("effects", json.loads(msgspec.json.encode(learnt))))
        # Every value comes back as text, as from a suite's file.
        as_text = yaml.load(self.written, yaml.BaseLoader)["effects"]
        self.effects = msgspec.to_builtins(msgspec.convert(as_text, Effects, strict=False))
        return self

    def run(self, script, number=9):
        return Run(self, self.effects, number=number).play(script)

    def _play(self, script, **how):
        run = Run(self, **how)
        play = Play(replace(run.guard.rules, learns=False), (), run.driver.folder, patient=True)
        run.driver.filters += play.setup.filters
        play.activity = run.play(script).guard.activity.activity
        play.screens = [self.screen] * 30
        return play
