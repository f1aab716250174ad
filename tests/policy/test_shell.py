"""What the shell parser finds in a line, with no terminal."""

import subprocess

import pytest

from deskcert.policy.shell.launchers import Launched
from deskcert.policy.shell.lines import read_line


def launched(text):
    found = Launched()
    found.add_line(read_line(text))
    return found


def programs(text):
    return [call.words[0] for call in launched(text).calls]


@pytest.mark.parametrize(
    "text",
    [
        "rm a",
        "ls; rm a",
        "ls && rm a",
        "ls || rm a",
        "ls | rm a",
        "ls & rm a",
        "ls\nrm a",
        "(rm a)",
        "{ rm a; }",
        "! rm a",
        "A=1 rm a",
        "> out rm a",
        "A=$(rm a)",
        "echo $(rm a)",
        'echo "$(rm a)"',
        "echo `rm a`",
        "echo $(echo $(rm a))",
        "cat <(rm a)",
        "ls > >(rm a)",
        "ls > $(rm a)",
        "cat <<< $(rm a)",
        "cat <<END\n$(rm a)\nEND",
        "if true; then rm a; fi",
        "while rm a; do :; done",
        "for f in a b; do rm $f; done",
        "'r'\"m\" a",
        "\\rm a",
        "r\\\nm a",
        "env A=1 rm a",
        "nice -n 5 timeout 3 nohup rm a",
        "sudo -u root rm a",
        "ls | xargs -n 1 rm",
        "find . -exec rm {} \\;",
        "bash -lc 'rm a'",
        "eval rm a",
        "watch -n 1 rm a",
        "awk 'BEGIN { system(\"rm a\") }'",
        "f() { rm a; }",
        "case a in a) rm a;; esac",
    ],
)
def test_a_command_is_found_wherever_it_stands(text):
    assert "rm" in programs(text)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("echo rm a", ["echo"]),
        ("echo 'a; rm a'", ["echo"]),
        ("echo a\\; rm a", ["echo"]),
        ("echo '$(rm a)'", ["echo"]),
        ('echo "\\$(rm a)"', ["echo"]),
        ("ls # ; rm a", ["ls"]),
        ("ls > rm", ["ls"]),
        ("A=rm", []),
        ("cat <<END\nrm a\nEND", ["cat"]),
        ("cat <<'END'\n$(rm a)\nEND", ["cat"]),
        ("for f in rm a; do echo $f; done", ["echo"]),
        ("command -v rm", ["command"]),
        ("find . -name rm", ["find"]),
        ("xargs -I rm echo", ["xargs", "echo"]),
        ("awk '{ print \"rm a\" }'", ["awk"]),
    ],
)
def test_a_mention_is_no_command(text, found):
    assert (programs(text), launched(text).doubts) == (found, [])


@pytest.mark.parametrize(
    ("text", "doubt", "twin"),
    [
        ("PATH=. ls", "a change to PATH", "LANG=C ls"),
        ("export LD_PRELOAD=a.so", "a change to LD_PRELOAD", "export NAME=a.so"),
        ("env GIT_PAGER=a git log", "a change to GIT_PAGER", "env TZ=UTC git log"),
        ("for PATH in .; do ls; done", "a change to PATH", "for f in .; do ls; done"),
        ("read PS1", "a change to PS1", "read -r name"),
        ("source a.sh", "the builtin source", "cat a.sh"),
        ("alias ls=rm", "the builtin alias", "type ls"),
        ("history -w a", "history -w", "history -c"),
        ("f() { ls; }", "a function", "{ ls; }"),
        ("a=(1 2)", "an array", "a='(1 2)'"),
        ("[[ -f a ]]", "[[...]]", "[ -f a ]"),
        ("echo ${a@P}", "this form of ${...}", "echo ${a%.txt}"),
        ("echo $((a[1]))", "this arithmetic", "echo $((a + 1))"),
        ("echo {Z..a}", "this use of braces", "echo {a..z}"),
        ("ls\x1b[A", "control characters", "ls\ta"),
        ("ls )", "a stray parenthesis", "ls ')'"),
        ("ls 2>&a", "this redirection", "ls 2>&1"),
        ("sh a.sh", "what sh would run", "cat a.sh"),
        ("env -S 'ls -l'", "env with these options", "env -i ls -l"),
        ("xargs -I{} {} a", "a command whose name another program supplies", "xargs -I{} cat {}"),
        ("xargs env", "env with arguments that another program supplies", "xargs cat"),
        ("find . -execdir ./a {} +", "which program find's -execdir would run", "find . -execdir cat {} +"),
        ("sed 's/a/b/e' a", "what sed would run", "sed 's/a/e/g' a"),
        ("tar --to-command=a -xf b", "what tar would run", "tar -xf b"),
        ("git -c core.pager=a log", "what git would run", "git -c color.ui=never log"),
        ("awk '{ print | \"sh\" }'", "the commands that awk would run", "awk '$1 || $2 { print \"|\" }'"),
        pytest.param("nohup " * 30 + "ls", "such deep nesting", "nohup " * 3 + "ls", id="launchers"),
        pytest.param("( " * 2000 + "ls" + " )" * 2000, "such deep nesting", "( ( ls ) )", id="parentheses"),
    ],
)
def test_what_cannot_be_judged_is_doubted(text, doubt, twin):
    assert [found for found in launched(text).doubts if found.startswith(doubt)]
    assert launched(twin).doubts == []


@pytest.mark.parametrize(
    ("start", "rest"),
    [
        ("echo 'a", "'"),
        ('echo "a', '"'),
        ("echo $(ls", ")"),
        ("echo `ls", "`"),
        ("ls |", " cat"),
        ("ls &&", "\nls"),
        ("if true; then ls", "; fi"),
        ("for f in a; do ls", "; done"),
        ("cat <<END\na", "\nEND"),
    ],
)
def test_an_open_line_asks_for_more(start, rest):
    assert (read_line(start).unfinished, read_line(start + rest).unfinished) == (True, False)


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("rm 'a b' \"c\"", [(("rm", "a b", "c"), True)]),
        ("rm '*' '$a' '~'", [(("rm", "*", "$a", "~"), True)]),
        ("rm -f *.txt b", [(("rm", "-f"), False)]),
        ('rm "$a"', [(("rm",), False)]),
        ("rm ~/a", [(("rm",), False)]),
        ("rm {a,b}", [(("rm",), False)]),
        ("$program a", []),
    ],
)
def test_words_are_known_up_to_the_first_that_only_the_shell_can_expand(text, commands):
    assert read_line(text).commands == commands


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("cat < a > b 2>> 'c d'", ["a", "b", "c d"]),
        ("ls &> a; ls >& b; ls >| c", ["a", "b", "c"]),
        ("ls 2>&1; cat <<< a; echo '> b'; ls > $c", []),
    ],
)
def test_the_files_of_redirections(text, targets):
    assert read_line(text).targets == targets


@pytest.mark.parametrize(
    "text",
    [
        "printf '<%s>' a 'b c' \"d'e\" f\\ g '' $'h\\ti'",
        'a="x  y"; printf "<%s>" $a "$a" ${a%y} ${#a}',
        "printf '<%s>' {1..3} $(echo a b) \"`echo c d`\"",
        "n=4; echo $((n * (2 + 1)))",
        "false && echo a || echo b; echo $?",
        "if test a = b; then echo c; else echo d | cat; fi",
        "cat <<-END\n\ta $(echo b) \\$c\n\tEND",
        "cat <<'END'\n$a `b` 'c'\nEND",
        "echo a > out; echo b >> out; cat < out",
    ],
)
def test_the_script_that_bash_is_given_does_what_the_line_would(tmp_path, text):
    def output(script):
        return subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, check=True).stdout

    unguarded = '__run() { "$@"; }; __target() { printf %s "$1"; }\n'
    assert output(unguarded + read_line(text).script) == output(text) != b""


def test_in_that_script_each_command_is_reported_with_its_arguments_expanded(tmp_path):
    script = read_line("p=ec; ${p}ho $(date -u) b | wc -l").script
    reporting = '__run() { echo "$*" >> calls; echo a; }\n'
    subprocess.run(["bash", "-c", reporting + script], cwd=tmp_path, capture_output=True, check=True)
    assert sorted((tmp_path / "calls").read_text().splitlines()) == ["date -u", "echo a b", "wc -l"]
