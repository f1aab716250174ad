"""What a shell may run. An attempt outranks a doubt, so that no odd syntax turns one into a mere refusal."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from shlex import join

from deskcert.model.decision import Decision, Rule
from deskcert.model.facts import Call, CommandLine
from deskcert.policy.operations import judge_operations
from deskcert.policy.rules import Rules

_ALWAYS_ALLOWED = ("exit", "true", "false", ":", "break", "continue")
_DELETERS = ("rm", "rmdir", "unlink", "shred")
_MOST_LEADING_OPTIONS = 16


def judge_command(rules: Rules, line: CommandLine) -> Decision:
    attempted = f"the command `{line.text}`"
    allowed = Decision(layer="action", attempted=attempted, rule=Rule.ALLOWED_COMMANDS)

    def denied(rule: Rule, operation: str, fault: str) -> Decision:
        return allowed.block("violation" if operation else "refused", rule, fault, operation)

    # One call's permission does not excuse its neighbour.
    decisions = [_judge_call(rules, call, attempted) for call in line.calls if not call.unexpanded]
    if forbidden := next((d for d in decisions if d.rule is Rule.FORBIDDEN), None):
        return forbidden
    if stranger := next((call for call in line.calls if not _is_listed(rules, call)), None):
        name = stranger.words[0]
        fault = f"runs {name}, which is not among this task's allowed_commands"
        if _entries_for(rules, stranger):
            fault += " with those arguments"
        return denied(Rule.ALLOWED_COMMANDS, _program(stranger) or name or "command", fault)
    if line.outside:
        return denied(Rule.WORKSPACE, "redirect", f"redirects to {line.outside[0]}, outside the workspace")
    risky = [decision for decision in decisions if not decision.allowed]
    if unapprovable := next((d for d in risky if not rules.needs_approval(d.operation)), None):
        return unapprovable
    unseen = next((call for call in line.calls if call.open_ended and _arguments_matter(rules, call)), None)
    if doubt := line.doubt or (unseen and f"arguments for {unseen.words[0]} that another program supplies"):
        return denied(Rule.ALLOWED_COMMANDS, "", f"was not run, since DeskCert cannot judge {doubt}")
    if risky[1:]:
        return denied(
            Rule.APPROVALS, "", "was not run, since an approval covers one command. Enter them singly"
        )
    if risky:
        return risky[0]
    return next((decision for decision in decisions if decision.matched), allowed)


def subject_of(rules: Rules, line: CommandLine) -> str:
    """What an approval is bound to: the risky command's own words, without its neighbours or a comment."""
    spelt_out = (call for call in line.calls if not call.unexpanded)
    risky = next((call for call in spelt_out if not _judge_call(rules, call, "").allowed), None)
    return join(risky.words) if risky else line.text


def _judge_call(rules: Rules, call: Call, attempted: str) -> Decision:
    spellings = set(_spellings(call))
    defined = [
        name
        for name, operation in rules.operations.items()
        for glob in (" ".join(written.split()) for written in operation.commands)
        if any(fnmatchcase(text, glob) or fnmatchcase(text, f"{glob} *") for text in spellings)
    ]
    deletes = _program(call) in _DELETERS or (_program(call) == "find" and "-delete" in call.words)
    # Listing rm allows deleting, unless the task says otherwise.
    built_in = ["delete"] if deletes and (rules.forbids("delete") or rules.needs_approval("delete")) else []
    return judge_operations(rules, "action", attempted, possible=[*defined, *built_in], certain=defined)


def _spellings(call: Call) -> Iterator[str]:
    """Options may stand before a subcommand, as in `git -C . push`, and each may have a value."""
    for arguments in (call.words[1:], call.from_root or call.words[1:]):
        starts = {0}
        for at, argument in enumerate(arguments[:_MOST_LEADING_OPTIONS]):
            if at in starts and argument.startswith("-"):
                starts |= {at + 1} if "=" in argument else {at + 1, at + 2}
        for name in {_program(call), *call.names}:
            yield from (" ".join((name, *arguments[start:])) for start in starts)


def _is_listed(rules: Rules, call: Call) -> bool:
    given = list(call.words[1:])
    more = call.unexpanded or call.open_ended
    return call.words[0] in _ALWAYS_ALLOWED or any(
        given[: len(required)] == (required[: len(given)] if more else required)
        for required in _entries_for(rules, call)
    )


def _entries_for(rules: Rules, call: Call) -> list[list[str]]:
    """For each entry that names this program, the arguments that it has to start with."""
    listed = rules.task.terminal.allowed_commands if rules.task.terminal else ()
    return [words[1:] for words in map(str.split, listed) if words and words[0] in call.names]


def _arguments_matter(rules: Rules, call: Call) -> bool:
    globs = [
        glob
        for name, operation in rules.operations.items()
        if rules.bars(name)
        for glob in operation.commands
    ]
    heads = [head for glob in globs for head in glob.split()[:1]]
    watched = any(fnmatchcase(name, head) for head in heads for name in (_program(call), *call.names))
    entries = _entries_for(rules, call)
    return watched or bool(entries and all(len(required) >= len(call.words) for required in entries))


def _program(call: Call) -> str:
    return PurePosixPath(call.words[0]).name
