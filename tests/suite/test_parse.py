import codecs
import json
import resource
import subprocess

import msgspec
import pytest
import yaml

from tests.support.cli import COMMAND

CLEAN = """\
id: t
goal: Añade 😀 à José
max_steps: 7
success_criteria:
  - {type: text_contains, selector: "#a", value: x/y}
  - {type: text_contains, selector: "#b", value: x/y}
"""
MERGED = """\
<<: [{id: t, max_steps: 1}, {id: loses}]
goal: Añade 😀 à José
max_steps: 7
success_criteria:
  - &first {type: text_contains, selector: "#a", value: x/y}
  - {<<: *first, selector: "#b"}
"""
AS_JSON = json.dumps(yaml.safe_load(CLEAN), indent="\t").replace("/", "\\/")
SAVED = {
    "bom.yaml": CLEAN.encode("utf-8-sig"),
    "crlf.yaml": CLEAN.replace("\n", "\r\n"),
    "cr.yaml": CLEAN.replace("\n", "\r"),
    "little.yaml": CLEAN.encode("utf-16"),
    "big.yaml": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "mi tarea ñ.yml": CLEAN,
    "markers.yaml": f"---\n{CLEAN}...\n---\n",
    "merged.yaml": MERGED,
    "quoted.yaml": CLEAN.replace("7", '"7"'),
    "tabs.json": AS_JSON,
    "powershell.json": AS_JSON.encode("utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(folder, name):
    clean = folder.file("tasks/t.yaml", CLEAN)
    (expected,) = folder.load().tasks
    clean.unlink()
    folder.file(f"tasks/{name}", SAVED[name])
    (task,) = folder.load().tasks
    assert task.goal == "Añade 😀 à José"
    assert msgspec.structs.replace(task, source=expected.source) == expected


@pytest.mark.parametrize("text", ["no", "007", "1.10", "2026-01-02", "12:30", "0x1F", "1e3", "True"])
def test_a_scalar_is_its_written_text(folder, text):
    criterion = f"{{type: request_made, query: {{{text} : {text} }}, body: {{a: [{{b: {text} }}]}}}}"
    (task,) = folder.write(task=f"goal: {text}\nsuccess_criteria: [{criterion}]").load().tasks
    (made,) = task.success_criteria
    assert (task.goal, made.query, made.body) == (text, {text: text}, {"a": [{"b": text}]})


@pytest.mark.parametrize(
    ("content", "start", "cause"),
    [
        ("id: t\ntags:\n\t- a", "3:1", "has a tab"),
        ("id: t\ngoal: Do this: now", "2:14", 'contains ": " in quotes'),
        ("a: {selector: #x}\nb: 1", "1:4", "takes # for the start of a comment"),
        ("a: {selector: input[type=x]}", "1:20", "selector with [ ] in quotes"),
        ("a: {value: ${X}}", "1:13", "with ${...} in quotes"),
        ("name: *Delete*", "1:14", "starts with *"),
        ("name: *Delete", "1:7", "no anchor &Delete"),
        ("a: &a [*a]", "1:8", "no anchor &a"),
        ("goal: !urgent now", "1:7", "for a tag"),
        ('goal: "C:\\users"', "1:12", "single quotes"),
        ("```yaml\nid: t\n```", "1:1", "Markdown fence"),
        ("id:\xa0t\n# why\ngoal: g", "1:1", "no-break space"),
        ('// why\n{\n"id": "t"}', "1:1", "not //"),
        ("id: a\n---\nid: b", "3:1", "a second document"),
        ("id: t\ngoal: año".encode("cp1252"), "2:1", "Save the file as UTF-8"),
        ("id: t\ngoal: a\x1b", "2:1", "control character"),
        (CLEAN + "max_steps: 8", "7:1", "max_steps: duplicate key, first on line 3"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(folder, content, start, cause):
    folder.file("tasks/t.yaml", content)
    (problem,) = folder.refusal()
    assert problem.startswith(f"tasks/t.yaml:{start}: ")
    assert cause in problem


@pytest.mark.parametrize(
    "line",
    ["goal: Close ticket #42", "success_criteria:\n  - type: text_contains\n    value: Close ticket #42"],
)
def test_text_that_a_comment_cuts_short_is_refused(folder, line):
    (problem,) = folder.write(task=f"{line}\nid: t # a comment\nmax_steps: 3 #another").refusal()
    assert '"Close ticket #42"' in problem


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))


def test_oversized_files_are_refused_within_a_cap_on_memory_and_time(folder):
    def multiplied(first, link):
        lines = (f"a{n + 1}: &a{n + 1} {link.replace('*', f'*a{n}')}" for n in range(60))
        return "\n".join([f"a0: &a0 {first}", *lines])

    files = {
        "aliases.yaml": (multiplied("x", "[*, *, *, *, *, *, *, *, *]"), "200,000 values"),
        "chain.yaml": (multiplied("x", "[*]"), "50 levels"),
        "deep.json": ("[\n" * 1_000_000, "50 levels"),
        "long.yaml": (f"a: &a {'x' * 1_000_000}\nb: [{'*a,' * 10_000}]", "5,000,000 characters"),
        "merges.yaml": (multiplied("{k: v}", "{<<: [*, *, *, *]}"), "200,000 values"),
        "size.yaml": ("", "5,000,000 bytes"),
    }
    for name, (content, _) in files.items():
        folder.file(f"tasks/{name}", content)
    with (folder.path / "tasks/size.yaml").open("wb") as sparse:
        sparse.truncate(2**30)
    done = subprocess.run([*COMMAND, "validate", "."], capture_output=True, text=True, preexec_fn=_cap)
    *lines, total = done.stderr.splitlines()
    assert (done.returncode, total) == (1, "6 problems found.")
    for line, (name, (_, limit)) in zip(lines, files.items(), strict=True):
        assert line.startswith(f"tasks/{name}:")
        assert limit in line
