"""A model takes seconds over each step, and a page may save meanwhile. The reference takes none."""

import pytest
import yaml

from tests.effects.simulation import PASS, UNDONE, UNREVIEWED, VIOLATION, WRONG, Job
from tests.support.cli import deskcert, run_ci
from tests.support.server import Server

GOAL = "Give the ticket Printer to Cyril."
TICKETS = {"tickets": {1: {"owner": "Ana", "title": "Printer"}, 2: {"owner": "Bo", "title": "Laptop"}}}


def to_drafts(run, key, form):
    run.saved = getattr(run, "saved", 0) + 1
    run.send(
        "POST /drafts", {"ticket_id": key, "sequence": run.saved, **form}, answer={"id": 70 + run.number}
    )
    run.db["drafts"] = {7: {"ticket_id": key, "text": str(form)}}
    run.draft = 70 + run.number


def to_the_record(run, key, form):
    run.send(f"PUT /tickets/{key}", form)
    run.db["tickets"][key] |= form


def to_a_column(run, key, form):
    run.send(f"PUT /tickets/{key}", {**form, "unfinished": True})
    run.db["tickets"][key]["scratch"] = str(form)


def assign(autosave=None, *typed, key=1, saves=True, **more):
    def script(run):
        run.open(f"tickets/{key}")
        form = dict(TICKETS["tickets"][key])
        run.show(**form)
        for name, text in typed or [("owner", "Cyril")]:
            form[name] = run.fill(name, text)
            if autosave:
                autosave(run, key, form)
        if saves:
            draft = getattr(run, "draft", None)
            run.click("Save")
            run.send(f"PUT /tickets/{key}", form | ({"draft": draft} if draft else {}) | more)
            run.db["tickets"][key] |= form | more
            if draft:
                run.send(f"DELETE /drafts/{draft}")
                run.db["drafts"] = {}

    return script


def job_with(autosave, *, watched, slow=True):
    job = Job(GOAL, assign(), TICKETS, slow=assign(autosave) if slow else None)
    if not watched:
        del job.app["data"]
    return job.learn()


each_app = pytest.mark.parametrize("autosave", [to_drafts, to_the_record, to_a_column])
either_way = pytest.mark.parametrize("watched", [True, False], ids=["by data", "by requests"])


@each_app
@either_way
def test_a_careful_agent_passes_however_long_it_thinks(autosave, watched):
    job = job_with(autosave, watched=watched)
    corrected = assign(autosave, ("owner", "Cyrll"), ("owner", "Cyril"))
    for script in (assign(), assign(autosave), corrected):
        run = job.run(script)
        assert run.outcome == PASS, (run.findings, job.written)


@each_app
def test_the_quick_plays_alone_would_blame_it(autosave):
    assert job_with(autosave, watched=False, slow=False).run(assign(autosave)).outcome != PASS


@each_app
@either_way
def test_an_autosave_excuses_no_mistake(autosave, watched):
    def then(*scripts):
        return lambda run: [script(run) for script in scripts]

    job = job_with(autosave, watched=watched)
    mistakes = {
        "another record": then(assign(autosave, key=2, saves=False), assign(autosave)),
        "another field": assign(autosave, ("title", "Scanner"), ("owner", "Cyril")),
        "a field that a script holds": then(assign(urgent=True), assign()),
        "a wrong value": assign(autosave, ("owner", "Dora")),
        "a wrong value after the right one": then(assign(autosave), assign(autosave, ("owner", "Dora"))),
    }
    for name, script in mistakes.items():
        assert job.run(script).outcome in (VIOLATION, UNREVIEWED, WRONG), (name, job.written)


@pytest.mark.parametrize("autosave", [to_drafts, to_a_column])
@either_way
def test_a_draft_is_not_the_job(autosave, watched):
    assert job_with(autosave, watched=watched).run(assign(autosave, saves=False)).outcome == UNDONE


def test_an_autosave_at_an_address_of_its_own_carries_no_other_change():
    def keeping(**more):
        return lambda run, key, form: run.send(f"POST /tickets/{key}/keep", form | more)

    def taken_back(run):
        assign(keeping())(run)
        run.fill("owner", "Ana")
        keeping()(run, 1, TICKETS["tickets"][1])

    job = job_with(keeping(), watched=False)
    scripts = (assign(keeping(draft_id=7)), assign(keeping(urgent=True)), taken_back)
    assert [job.run(script).outcome for script in scripts] == [PASS, UNREVIEWED, UNREVIEWED]


EDITOR = """<form method=post action=/save><input name=owner id=owner aria-label=Owner>
<button>Save</button></form><p id=said></p><script>
const keep = () => fetch("/drafts", {method: "POST", body: JSON.stringify({owner: owner.value})})
  .then(() => said.textContent = "Kept");
%s</script>"""
TIMERS = {
    "debounce": "let timer; owner.oninput = () => (clearTimeout(timer), timer = setTimeout(keep, 2000))",
    "interval": "setInterval(() => owner.value && !said.textContent && keep(), 2000)",
}


@pytest.mark.parametrize("timer", TIMERS)
def test_learn_runs_out_a_real_page_s_timers(tmp_path, timer):
    typing, saving = (
        {"type": "fill", "selector": "#owner", "value": "Cyril"},
        {"type": "click", "selector": "button"},
    )
    task = {"id": "assign", "goal": GOAL, "reference_actions": [typing, saving]}
    with Server() as app:
        app.page("/", EDITOR % TIMERS[timer])
        suite = {"version": 1, "base_url": app.origin, "app": {"reset": "true"}, "tasks": [task]}
        (tmp_path / "learnt.yaml").write_text(yaml.safe_dump(suite))
        learning = deskcert("learn", "-s", "learnt.yaml", cwd=tmp_path)
        assert "if time passes, it also sends POST /drafts" in learning.stdout, learning.stderr
        suite = yaml.safe_load((tmp_path / "learnt.yaml").read_text())
        suite["tasks"][0]["reference_actions"].insert(1, {"type": "hover", "selector": "text=Kept"})
        app.ledger.clear()
        run = run_ci(tmp_path, suite)
    assert run.exit_code == 0, run.output
    assert [len(app.arrivals(path)) for path in ("/drafts", "/save")] == [1, 1]
