"""What was written before a value was learnt. No test writes a last line, since a killed run writes none."""

import asyncio
import io
from pathlib import PurePosixPath

import pytest
from PIL import Image

from deskcert.evidence.earlier_run import read_trace
from deskcert.evidence.folder import TRACE
from deskcert.evidence.redaction.redactor import MASK, Redactor
from deskcert.evidence.trial_folder import TrialFolder
from deskcert.model.events import Execute, Observe, PolicyDenied, Stop
from deskcert.model.suite import Artifacts

VALUE = "Zq81-learnt-later"
PICTURE = b"as it was taken"


@pytest.fixture
def folder(tmp_path):
    return TrialFolder(tmp_path, PurePosixPath("."), Redactor(), Artifacts(screenshots="all"))


def observe(folder, tree, summary=""):
    folder.step += 1
    folder.save_text(f"tree-{folder.step}.txt", tree)
    folder.save_masked(f"screen-{folder.step}.png", PICTURE)
    folder.record(
        Observe(observation_id="", run_id="", surface="browser", url_or_app="", visible_state_summary=summary)
    )


def violate(folder, reason="It is forbidden."):
    fields = {"layer": "element", "attempted": "", "rule": "", "action": "", "screenshot": "violation-1.png"}
    folder.record(PolicyDenied(reason=reason, violation=True, **fields))
    folder.save_masked("violation-1.png", PICTURE)


def learn(folder, value=VALUE):
    folder.redactor.add(value)
    folder.record(Execute(result="ok", outcome="ok"))


def holding(folder, text):
    return sorted(path.name for path in folder.out.iterdir() if text.encode() in path.read_bytes())


def untouched(folder):
    return holding(folder, PICTURE.decode())


def test_earlier_lines_and_texts_lose_the_value(folder):
    observe(folder, f"- text: {VALUE}", VALUE)
    observe(folder, f"- cell: {VALUE[:8]}\n- cell: {VALUE[8:]}")
    learn(folder, "another-value")
    assert holding(folder, VALUE[:8]) == [TRACE, "tree-1.txt", "tree-2.txt"]
    learn(folder)
    assert holding(folder, VALUE[:8]) == []
    assert holding(folder, MASK) == [TRACE, "tree-1.txt", "tree-2.txt"]
    assert len(read_trace(folder.out / TRACE)) == 4


def test_they_lose_it_while_the_trial_is_stuck_and_writes_nothing(folder):
    async def stuck():
        async with folder.kept_redacted(), asyncio.timeout(30):
            folder.redactor.add(VALUE)
            while holding(folder, VALUE):
                await asyncio.sleep(0.01)

    observe(folder, f"- text: {VALUE}", VALUE)
    asyncio.run(stuck())
    assert holding(folder, MASK) == [TRACE, "tree-1.txt"]


def test_only_the_pictures_that_may_show_it_are_replaced(folder):
    observe(folder, "- text: Welcome")
    observe(folder, f"- text: {VALUE}")
    violate(folder)
    observe(folder, '- dialog "Sure?" [confirm]')
    observe(folder, "- text: Goodbye")
    learn(folder, "another-value")
    assert len(untouched(folder)) == 5
    learn(folder)
    assert untouched(folder) == ["screen-1.png", "screen-4.png"]
    assert Image.open(io.BytesIO((folder.out / "screen-2.png").read_bytes())).format == "PNG"


def test_a_violation_s_picture_may_show_the_next_step_s_screen(folder):
    observe(folder, "- text: Welcome")
    violate(folder)
    observe(folder, f"- text: {VALUE}")
    learn(folder)
    assert untouched(folder) == ["screen-1.png"]


def test_a_violation_s_caption_may_quote_it(folder):
    observe(folder, "- text: Welcome")
    violate(folder, f"Typing {VALUE} is forbidden.")
    learn(folder)
    assert untouched(folder) == ["screen-1.png"]


def test_a_picture_taken_once_it_is_known_stays(folder):
    observe(folder, f"- text: {VALUE}")
    folder.redactor.add(VALUE)
    violate(folder)
    learn(folder, "another-value")
    assert untouched(folder) == ["violation-1.png"]


def test_learning_at_every_step_costs_linear_work_and_loses_nothing(folder, monkeypatch):
    searched, search = [], Redactor.hits
    monkeypatch.setattr(Redactor, "hits", lambda *given: searched.append(len(given[1])) or search(*given))
    filler, steps = "x" * 4000, 100
    work = []
    for step in range(steps):
        observe(folder, f"- text: {filler} code-{step}-end", f"{filler} code-{step}-end")
        if step == 3:
            violate(folder)
        learn(folder, f"code-{step}-end")
        assert holding(folder, "code-") == []
        work.append(sum(searched))
    assert work[-1] < 2.5 * work[steps // 2]
    # All that --resume needs is there at any moment.
    assert {Observe, PolicyDenied} <= set(map(type, read_trace(folder.out / TRACE)))
    folder.record(Stop(ending="finish", reason=""))
    assert len(read_trace(folder.out / TRACE)) == 2 * steps + 2
    assert len(holding(folder, filler)) == steps + 1
    assert len(list(folder.out.glob("*.png"))) == steps + 1
    assert holding(folder, "code-") == untouched(folder) == []
