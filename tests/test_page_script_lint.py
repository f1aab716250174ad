"""The page scripts' linter can fail, and says where."""

import pytest

from scripts.lint_page_scripts import findings

FIRST = "const one = 1;\nconst two = () => one + 1;\n"


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("document.title = two();", []),
        ("document.title = two() + window.innerWidth;", []),
        ("document.title = two() + innerWidth;", ["second.js:2: innerWidth is not defined (no-undef)"]),
        ("document.title = two() + three();", ["second.js:2: three is not defined (no-undef)"]),
        ("document.title = one;", ["first.js:2: `two` is never used (no-unused-vars)"]),
        ("document.title = two(;", ["SyntaxError"]),
    ],
)
def test_files_are_judged_as_one_scope(tmp_path, monkeypatch, second, expected):
    monkeypatch.chdir(tmp_path)
    files = [tmp_path / "first.js", tmp_path / "second.js"]
    files[0].write_text(FIRST)
    files[1].write_text(f"// The second.\n{second}\n")
    program = "(() => {\n" + "\n".join(file.read_text() for file in files) + "})();"
    found = list(findings(program, files))
    assert len(found) == len(expected), found
    assert all(map(str.startswith, found, expected)), found
