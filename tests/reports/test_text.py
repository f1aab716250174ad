"""Text from a page, an agent or a suite stays text in every report."""

import json
import re
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from deskcert.reports.escaping import markdown_code, markdown_text, plain
from deskcert.reports.files import report_json
from deskcert.reports.junit import render_junit
from deskcert.reports.markdown import render_markdown
from deskcert.reports.progress import Progress
from deskcert.reports.terminal import print_scorecard
from tests.reports.cards import card_saying

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = [
    "**bold** _it_ ~~gone~~ `code` ``` \\",
    "[link](https://example.test) ![x](y) <https://example.test> www.example.test",
    "</details><img src=x onerror=alert(1)><!-- &amp;",
    "@octocat @org/team #12 GH-12 ana@example.test :smile: $x$ 0123abcd",
    "a | b \\| c\n\n# Heading\n| x |\n|---|",
    "1. list",
    "- - -",
    "[bold red]x[/] [/nothing] [link=https://example.test]",
    "\x1b[2J\x1b]0;title\x07\x9b31m\x00\x08\u202e\ufffe",
    "ok\n::error file=a::boom\r  ::set-output name=verdict::pass ##[error]boom",
    "::add-mask::x " * 20,
    "half an emoji \ud83d ]]> [[ATTACHMENT|x]]",
]
hostile = pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))


def inline_tokens(markdown):
    return [child for token in MARKDOWN.parse(markdown) for child in token.children or ()]


def structure(markdown):
    blocks = [
        (token.type, token.type == "html_block" and token.content) for token in MARKDOWN.parse(markdown)
    ]
    marked = [token for token in inline_tokens(markdown) if token.type not in ("text", "code_inline")]
    return blocks, [(token.type, token.content) for token in marked]


def assert_inert_in_a_log(output):
    assert not re.search(r"^\s*::[\w-]+( .*)?::|##\[", output, re.MULTILINE)
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output)


@hostile
@pytest.mark.parametrize("beside_evidence", [True, False])
def test_markdown_keeps_its_structure_and_mentions_nobody(text, beside_evidence):
    markdown = render_markdown(card_saying(text), beside_evidence=beside_evidence)
    harmless = render_markdown(card_saying("harmless"), beside_evidence=beside_evidence)
    assert structure(markdown) == structure(harmless)
    prose = " ".join(token.content for token in inline_tokens(markdown) if token.type == "text")
    assert not re.search(r"[@#$]|://|www\.|GH-12|:smile:|0123abcd", prose)


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.text("a1 \n\\`*_[]()<>&;~|!#@-+=.:", min_size=1).filter(str.strip))
def test_markdown_renders_as_the_text_itself(text):
    for markdown in (markdown_text(text), markdown_code(text)):
        assert [token.type for token in MARKDOWN.parse(markdown)][:2] == ["paragraph_open", "inline"]
        assert "".join(token.content for token in inline_tokens(markdown)) == plain(text)


@hostile
def test_the_terminal_gets_no_escape_markup_or_workflow_command(text):
    scorecard = card_saying(text)
    console = Console(file=StringIO(), width=80, force_terminal=False)
    with Progress(1, console) as progress:
        progress.started(text, 1)
        progress.finished(scorecard.task_results[0])
    print_scorecard(scorecard, Path("out"), console)
    assert_inert_in_a_log(console.file.getvalue())
    assert f"To allow it: {plain(text)}" in console.file.getvalue()


@hostile
def test_junit_stays_valid_xml(text):
    document = render_junit(card_saying(text))
    assert ElementTree.fromstring(document).find("testsuite").get("name") == plain(text)
    assert not any("[[" in out.text for out in ElementTree.fromstring(document).iter("system-out"))


@hostile
def test_json_keeps_the_text_and_is_safe_to_print(text):
    document = report_json(card_saying(text)).decode()
    assert json.loads(document)["agent"] == text.replace("\ud83d", "\ufffd")
    assert_inert_in_a_log(document)


@pytest.mark.parametrize("text", ["a::before", "http://[::1]:80/", "Löschen 削除 👩‍💻", "C# #1"])
def test_ordinary_text_is_left_alone(text):
    assert plain(text) == text


def test_long_text_is_cut():
    assert plain("x" * 50, limit=10) == "xxxxxxxxx…"
