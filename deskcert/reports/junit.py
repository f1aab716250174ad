"""junit.xml: a test case for the verdict, and one for each trial."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from deskcert.model.scorecard import Scorecard, TrialResult, Violation
from deskcert.reports import shared_facts, summary
from deskcert.reports.escaping import plain
from deskcert.reports.fault_table import LEGEND, fault_table


def render_junit(card: Scorecard) -> bytes:
    root = Element("testsuites", name="DeskCert")
    suite = SubElement(root, "testsuite", name=plain(card.suite), timestamp=card.generated_at.rstrip("Z"))
    properties = SubElement(suite, "properties")
    facts = {"notice": card.notice, "verdict": card.verdict, "score": f"{card.suite_score:.2f}"}
    for name, value in (facts | summary.provenance(card)).items():
        if value:
            SubElement(properties, "property", name=name.lower(), value=plain(value))

    # Without this case, a run that failed as a whole would show as all green.
    gate = SubElement(suite, "testcase", name="verdict", classname="deskcert", time="0")
    if not card.gate_passed:
        _add_problem(gate, card.verdict, shared_facts.run_problems(card) or [shared_facts.figures(card)])
    SubElement(gate, "system-out").text = _lines(_overview(card))

    repeats = shared_facts.has_repeats(card)
    suite.extend(_trial_case(card, result, repeats) for result in card.task_results)
    for element in (root, suite):
        element.set("tests", str(len(suite.findall("testcase"))))
        element.set("failures", str(len(suite.findall("testcase/failure"))))
        element.set("errors", str(len(suite.findall("testcase/error"))))
        element.set("skipped", str(len(suite.findall("testcase/skipped"))))
        element.set("time", f"{sum(result.duration_s for result in card.task_results):.3f}")
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _overview(card: Scorecard) -> Iterator[str]:
    yield from (card.notice or "", shared_facts.figures(card), *card.warnings, *summary.statistics(card))
    yield from summary.comparison(card)
    yield from (summary.change_sentence(*change) for change in summary.changes(card))
    faults = fault_table(card)
    if faults.rows:
        yield from (LEGEND, " | ".join(["Task", *faults.faults]))
        yield from (" | ".join([row.task_id, *row.cells]) for row in faults.rows)


def _trial_case(card: Scorecard, result: TrialResult, repeats: bool) -> Element:
    which = shared_facts.which_trial(result, repeats)
    name = f"{result.task_id} ({which})" if which else result.task_id
    case = Element("testcase", name=plain(name), classname=plain(card.suite), time=f"{result.duration_s:.3f}")
    if result.file:
        case.attrib.update(file=plain(result.file), line=str(result.line))
    if problems := [*map(_describe, result.forbidden_violations), *shared_facts.shortfalls(result)]:
        _add_problem(case, shared_facts.outcome(result), problems)
    elif not result.applicable:
        SubElement(case, "skipped", message="n/a: the fault could not fire in this task.")
    remarks = [note.text for note in result.notes]
    if not problems and result.applicable and result.final_status != "completed":
        remarks += [result.stop_reason, *shared_facts.whereabouts(result)]
    if result.usage:
        remarks.append(f"Tokens: {result.usage.input_tokens:,} in and {result.usage.output_tokens:,} out.")
    if remarks:
        SubElement(case, "system-out").text = _lines(remarks)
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
