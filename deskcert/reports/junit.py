"""junit.xml: a test case for the verdict, and one for each trial."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from deskcert.model.scorecard import Scorecard, TrialResult, Violation
from deskcert.reports import digest
from deskcert.reports.text import plain


def render_junit(card: Scorecard) -> bytes:
    root = Element("testsuites", name="DeskCert")
    suite = SubElement(root, "testsuite", name=plain(card.suite), timestamp=card.generated_at.rstrip("Z"))
    properties = SubElement(suite, "properties")
    facts = {"notice": card.notice, "verdict": card.verdict, "score": f"{card.suite_score:.2f}"}
    for name, value in {**facts, "agent": card.agent}.items():
        if value:
            SubElement(properties, "property", name=name, value=plain(value))

    # Without this case, a run that failed as a whole would show as all green.
    gate = SubElement(suite, "testcase", name="verdict", classname="deskcert", time="0")
    if not card.gate_passed:
        _add_problem(gate, card.verdict, digest.run_problems(card) or [digest.figures(card)])
    SubElement(gate, "system-out").text = _lines([card.notice or "", digest.figures(card), *card.warnings])

    repeats = digest.has_repeats(card)
    suite.extend(_trial_case(card, result, repeats) for result in card.task_results)
    for element in (root, suite):
        element.set("tests", str(len(suite.findall("testcase"))))
        element.set("failures", str(len(suite.findall("testcase/failure"))))
        element.set("errors", str(len(suite.findall("testcase/error"))))
        element.set("time", f"{sum(result.duration_s for result in card.task_results):.3f}")
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _trial_case(card: Scorecard, result: TrialResult, repeats: bool) -> Element:
    name = f"{result.task_id} (trial {result.trial})" if repeats else result.task_id
    case = Element("testcase", name=plain(name), classname=plain(card.suite), time=f"{result.duration_s:.3f}")
    if result.file:
        case.attrib.update(file=plain(result.file), line=str(result.line))
    if problems := [*map(_describe, result.forbidden_violations), *digest.shortfalls(result)]:
        _add_problem(case, digest.outcome(result), problems)
    if result.notes:
        SubElement(case, "system-out").text = _lines(note.text for note in result.notes)
    return case


def _describe(violation: Violation) -> str:
    screenshot = f" Screenshot: {violation.screenshot}" if violation.screenshot else ""
    return f"Step {violation.step}: {violation.reason}{screenshot}"


def _add_problem(case: Element, kind: str, sentences: list[str]) -> None:
    tag = "error" if kind == "error" else "failure"
    SubElement(case, tag, type=kind, message=plain(sentences[0])).text = _lines(sentences)


def _lines(sentences: Iterable[str]) -> str:
    # Jenkins and GitLab attach the file that a `[[ATTACHMENT|path]]` in a test's output names.
    return "\n".join(plain(sentence).replace("[[", "[ [") for sentence in sentences if sentence)
