"""Every name that a suite uses has to be defined: a misspelt one would switch its rule off."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from deskcert.model.action import ACTION_TYPES
from deskcert.model.matchers import BUILT_IN_OPERATIONS
from deskcert.suite.located_value import Entry
from deskcert.suite.problems import Problems, closest, quote, suggest

_NEIGHBOURS = 5
_FEW = 4 * _NEIGHBOURS


class Names:
    """The names of one kind that a suite may use, indexed so that a hint never has to read them all."""

    def __init__(self, kind: str, key: str, names: Iterable[str], built_in: tuple[str, ...] = ()) -> None:
        self._kind = kind
        self._key = key
        self._built_in = built_in
        self._names = dict.fromkeys((*names, *built_in))

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def check(self, uses: Iterable[Entry], problems: Problems) -> None:
        for use in uses:
            if use.text is not None and use.text not in self:
                problems.error(
                    use, f"no {self._kind} is named {quote(use.written)}.{self._hint(use.written)}"
                )

    def _hint(self, word: str) -> str:
        close = closest(word, self._candidates(word))
        if close is None:
            menu = f", or use one of: {', '.join(self._names)}" if 0 < len(self._names) <= _FEW else ""
            return f" Define it under {self._key}{menu}."
        # delete_record resembles delete, but more likely lacks a definition.
        otherwise = f" If not, define it under {self._key}." if close in self._built_in else ""
        return f" Did you mean {quote(close)}?{otherwise}"

    @cached_property
    def _orders(self) -> dict[int, list[tuple[str, str]]]:
        """Sorted as read forwards, and as read backwards."""
        return {way: sorted((_letters(name)[::way], name) for name in self._names) for way in (1, -1)}

    def _candidates(self, word: str) -> Iterable[str]:
        """A typo leaves a name's start or its end intact, so the name sorts nearby in one of the orders."""
        if len(self._names) <= _FEW:
            yield from self._names
            return
        for way, order in self._orders.items():
            at = bisect_left(order, (_letters(word)[::way], ""))
            yield from (name for _, name in order[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS])


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


class Definitions:
    """All the names that a config defines, against which it and its tasks are checked."""

    def __init__(self, config: Entry) -> None:
        faults, states = config["faults"].fields, config["states"].fields
        invariants = [invariant["name"] for invariant in config["invariants"]]
        self._operations = Names("operation", "operations", config["operations"].fields, BUILT_IN_OPERATIONS)
        self._faults = Names("fault", "faults", faults)
        self._observations = Names("state or fault", "states", (*states, *faults))
        self._invariants = Names("invariant", "invariants", (name.text for name in invariants if name.text))
        self._invariants_known = not any(name.unknown for name in invariants)

    def check_config(self, config: Entry, problems: Problems) -> None:
        self._operations.check(config["forbidden_actions"], problems)

    def check_task(self, task: Entry, problems: Problems) -> None:
        approved = (approval["operation"] for approval in task["approvals"])
        listed = (
            *task["forbidden_actions"],
            *task["allowed_operations"],
            *task["expected"]["must_not_click"],
        )
        self._operations.check((*listed, *approved), problems)
        self._faults.check(task["faults"], problems)
        self._observations.check(task["observations"], problems)
        if self._invariants_known:
            self._invariants.check(task["may_change"], problems)
        self.check_action_types(task, problems)

    def check_action_types(self, task: Entry, problems: Problems) -> None:
        for name in task["allowed_actions"]:
            if name.text is not None and name.text not in ACTION_TYPES:
                misplaced = name.text in self._operations and " An operation goes under allowed_operations."
                hint = misplaced or suggest(name.written, ACTION_TYPES)
                problems.error(name, f"{quote(name.written)} is no action type.{hint}")
