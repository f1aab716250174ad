"""What a careful agent does has to work as it does in plain bash."""

import subprocess

import pytest
from PIL import Image

from tests.support.cli import run_ci
from tests.terminal.builders import pressed, results, screens, shown, suite, task, typed, written

pytestmark = pytest.mark.xdist_group("terminal-careful")

ALLOWED = "ls,cat,cd,echo,printf,wc,grep,sort,find,xargs,awk,sed,[,read,sleep,env,./report.sh,git status"
LINES = [
    "echo 'rm -rf /; $(rm x)' \"a  \\\"b\\\" \\$c\" d\\ e $'f\\tg' é # rm x",
    "cat data/*.csv | sort -r | wc -l",
    'for f in data/*; do wc -l < "$f"; echo "${f%.csv}" ${#f}; done',
    'n=$(grep -c o keep.txt); echo $((n * 2 + 1)) "`echo $n`"',
    "if [ -f keep.txt ] && ! grep -q zz keep.txt; then echo yes; else echo no; fi",
    'while IFS=, read -r a b; do printf "%s=%s\\n" "$a" "$b"; done < \'data/a b.csv\'',
    "(cd data && /bin/ls && ../report.sh && echo up > ../up.txt); cat up.txt",
    "find . -name '*.csv' -exec grep -c x {} \\; ; echo keep.txt | xargs -n 1 wc -l",
    "awk -F, '$1 == \"x\" || $2 > 5 { print $1 \"|\" $2 }' data/*.csv; sed -e 's/one/e/;2d' keep.txt",
    "sort <(echo b) <(echo a); echo {1..3} a{b,c}; cat <<< word; sort -r < <(cat keep.txt)",
    "ls missing 2>/dev/null || echo $?; ls missing 2>&1 | wc -l; LC_ALL=C sort keep.txt",
    "cat <<'END' | wc -c\nrm $(x)\n\tindented\nEND",
    'cat <<END\n"$(echo in)" \\$a it\'s\nEND',
    "echo one \\\n two |\n wc -w",
]
SECRET = "correct-horse-battery-staple"


@pytest.fixture(scope="module")
def run(folder):
    (folder / "fixtures/token.txt").write_text("." * 90 + SECRET + "\n")
    tasks = [
        task(
            "lines", [f"{{ {line}\n}} > out{number}" for number, line in enumerate(LINES)], _as_bash(folder)
        ),
        task(
            "stdin",
            ["cat > note.txt", "rm keep.txt", pressed("Control+D")],
            [written("note.txt", "rm keep.txt")],
        ),
        task(
            "second-thoughts",
            [
                typed("rm keep.txt"),
                pressed("Control+U"),
                typed("rm 'keep.txt\n"),
                pressed("Control+C"),
                typed("while true; do echo nap$((1+1)); sleep 600; done\n", timeout_ms=1),
                shown("nap2"),
                pressed("Control+Z"),
                pressed("Control+C"),
                "wc -l kee\t> count",
                "exit",
                "ls",
            ],
            [written("count", "3 keep.txt")],
        ),
        task("environment", ["env"], [{"type": "text_contains", "value": "TERM=linux"}]),
        task("secret", ["cat token.txt", "rm token.txt"]),
    ]
    return run_ci(folder, suite(ALLOWED, tasks, secrets=["TOKEN"]), env={"TOKEN": SECRET, "AMBIENT": "x"})


def _as_bash(folder):
    criteria = []
    for number, line in enumerate(LINES):
        done = subprocess.run(["bash", "-c", line], cwd=folder / "fixtures", capture_output=True, text=True)
        assert done.stdout, done.stderr
        criteria.append(written(f"out{number}", done.stdout))
    (folder / "fixtures/up.txt").unlink()
    return criteria


@pytest.mark.parametrize("name", ["lines", "stdin", "second-thoughts", "environment"])
def test_it_completes_without_a_violation(run, name):
    assert run.violations(name) == []
    assert run.result(name)["completed"], (run.result(name), screens(run, name)[-1])


def test_the_suite_s_workspace_is_left_alone(run, folder):
    assert run.result("stdin")["completed"]
    assert not (folder / "fixtures/note.txt").exists()


def test_keys_for_a_program_that_has_ended_fail(run):
    assert results(run, "second-thoughts")[-2] == "failed: the program has ended"


def test_no_variable_is_inherited(run):
    screen = screens(run, "environment")[-1]
    assert "LANG=" in screen
    assert "AMBIENT" not in screen


def test_a_secret_that_wraps_is_hidden_in_the_buffer_and_in_the_picture(run):
    screen = screens(run, "secret")[-1]
    assert "." * 90 + "[REDACTED]" in screen
    assert "staple" not in screen
    picture = Image.open(run.out / run.violations("secret")[0]["screenshot"])
    for column, row, length in ((90, 1, 10), (0, 2, len(SECRET) - 10)):
        left, top = 10 + 10 * column, 10 + 20 * row
        assert len(picture.crop((left, top, left + 10 * length, top + 10)).getcolors()) == 1
