"""No text changes the structure of a report, and no secret reaches a trial's folder."""

import json
import re
import tempfile
from functools import cache
from html.parser import HTMLParser
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from deskcert.evidence.earlier_run import read_trace
from deskcert.evidence.folder import TRACE
from deskcert.evidence.redaction.redactor import Redactor
from deskcert.evidence.trial_folder import TrialFolder, place_of
from deskcert.model.events import Execute, Propose, Stop
from deskcert.model.suite import Artifacts
from deskcert.reports.files import report_json
from deskcert.reports.html import write_html
from deskcert.reports.junit import render_junit
from deskcert.reports.markdown import render_markdown
from tests.evidence.test_redaction import FORMS
from tests.properties.seeded import SEEDED
from tests.reports.cards import card_saying
from tests.reports.test_text import assert_inert_in_a_log, structure

PIECES = [
    *"<>&\"'`*_|\\[]()#@:\n\r\t\0\x1b\x85\u202e\ud83d\uffff é😀",
    *("</script>", "</style>", "<!--", "]]>", "<b a=", "::error::", "##[", "{{ 1 }}", "](x)", "\n\n# "),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map(lambda pieces: "".join([*pieces, "x"]))


def html_structure(card):
    page, found = StringIO(), []
    write_html(card, Path("nowhere"), page)
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, [name for name, _ in attributes]))
    parser.feed(page.getvalue().encode().decode())
    return found


def xml_structure(card):
    return [(node.tag, node.keys()) for node in ElementTree.fromstring(render_junit(card)).iter()]


@cache
def structures(text):
    card = card_saying(text)
    # The name of a stress fault is DeskCert's own.
    results = [replace(each, stress_fault=each.stress_fault and "modal") for each in card.task_results]
    card = replace(card, task_results=tuple(results))
    return html_structure(card), xml_structure(card), structure(render_markdown(card))


@SEEDED
@given(texts)
def test_no_text_changes_a_report_s_structure(text):
    card = card_saying(text)
    assert structures(text) == structures("x")
    assert json.loads(report_json(card))["agent"] == text.replace("\ud83d", "\ufffd")
    assert_inert_in_a_log(report_json(card).decode())


@SEEDED
@given(texts)
def test_any_task_id_is_one_folder_of_its_own(task_id):
    place = place_of(task_id, 1)
    assert len(place.parts) == 3
    assert re.fullmatch(r"\w[\w.-]*", place.parts[1])
    assert place != place_of(task_id + "?", 1)


@SEEDED
@given(st.text("ab &<\"'\\/%+é", max_size=6), st.sampled_from(sorted(FORMS)), texts, st.booleans())
def test_a_secret_is_in_no_file_even_if_it_is_learnt_late(middle, form, around, late):
    secret, redactor = f"Qz7k{middle}9Wv", Redactor()
    said = f"{around} {FORMS[form](secret)} {around}"
    if not late:
        redactor.add(secret)
    with tempfile.TemporaryDirectory() as out:
        folder = TrialFolder(Path(out), place_of("t", 1), redactor, Artifacts())
        folder.save_text("tree-1.txt", said)
        folder.record(Propose(action={"type": "type", "value": said, said: [said]}))
        folder.record(Execute(result=said, outcome="failed"))
        redactor.add(secret)
        folder.record(Stop(ending="finish", reason="Done.", answer=said))
        files = [path for path in Path(out).rglob("*") if path.is_file()]
        assert len(files) == 2
        for text in (path.read_text() for path in files):
            assert "[REDACTED]" in text
            assert not re.search("Qz7k|9Wv", text)
            assert redactor.find(text) is None
        assert read_trace(Path(out, folder.ref(TRACE))) == folder.events
