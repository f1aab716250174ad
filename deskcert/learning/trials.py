"""Plans and plays the trials that tasks are learnt from."""

from collections.abc import Sequence

from msgspec.structs import replace

from deskcert.evidence.trial_folder import TrialFolder
from deskcert.learning.derive import effects_of
from deskcert.learning.placeholders import DisagreementError
from deskcert.learning.play import Play
from deskcert.learning.prose import may_have_prose, other_words, prose_of, reworded
from deskcert.model.action import Action
from deskcert.model.effects import Effects
from deskcert.model.errors import DeskCertError
from deskcert.model.scorecard import TrialResult
from deskcert.model.suite import Suite, Task
from deskcert.policy.builtins.risky_urls import danger_in
from deskcert.policy.rules import Rules
from deskcert.runner.options import RunOptions
from deskcert.runner.plan import Plan, Planned
from deskcert.runner.run import Listener, Run
from deskcert.runner.trial.context import TrialSetup
from deskcert.runner.trial.effects import LATE_ROWS_S

FIRST, SECOND, REWORDED, SLOW, READING = 1, 2, 3, 4, 5
"""A trial's number says what it is for."""
_MOST_ROWS = 1000
_READER = ".reading"


class LearningTrials:
    """Each task's reference twice, then in other words and slowly, and its pages opened with no input."""

    def __init__(self, suite: Suite, tasks: Sequence[Task], options: RunOptions) -> None:
        if not suite.app.can_be_reset:
            raise DeskCertError(
                f"{suite.reset_source.file}:{suite.reset_source.line}: learn plays each task more than once, "
                "so it has to put the app back. Add `restore: true` to app.data, or an app.reset."
            )
        tasks = [replace(task, effects=None) for task in tasks]
        readers = [_reader(task) for task in tasks if suite.app.data and task.surface == "browser"]
        self._suite = replace(suite, tasks=(*tasks, *readers))
        self._options = options
        self._plays: dict[tuple[str, int], Play] = {}
        self._results: dict[tuple[str, int], TrialResult] = {}
        trials = []
        for task in tasks:
            numbers = [FIRST, SECOND, *([REWORDED] if may_have_prose(task) else [])]
            numbers += [SLOW] if task.surface == "browser" and task.reference_actions[1:] else []
            trials += [Planned(task, number) for number in numbers]
            trials += [Planned(reader, READING) for reader in readers if reader.id == _reader(task).id]
        # Each play needs those before it, and only one app shows whether its reset works.
        self.plan = Plan(tuple(trials), 1, None)

    def play(self, listener: Listener) -> None:
        run = Run(self._suite, self.plan, self._options, self._setup_for)
        self._results = {(result.task_id, result.trial): result for result in run.play(listener)}
        if run.errors:
            raise DeskCertError("\n".join(run.errors))

    def effects(self, task: Task, written: str) -> Effects:
        """`written` is the text of its file. Raises DeskCertError if it cannot be learnt."""
        for number in (FIRST, SECOND):
            self._check_played(task, number)
        plays = [self._plays[task.id, number] for number in (FIRST, SECOND)]
        try:
            effects = effects_of(
                plays,
                self._if_it_went_well(task, REWORDED),
                self._plays.get((_reader(task).id, READING)),
                self._if_it_went_well(task, SLOW),
                written,
                by_data=bool(self._suite.app.data),
            )
        except DisagreementError as error:
            by_requests = "" if self._suite.app.data else " If the app makes that up each time, add app.data."
            raise DeskCertError(
                f"its plays disagree: {str(error).rstrip('.')}. Check that the reset puts everything back, "
                f"ids included, and that the reference does the same each time.{by_requests}"
            ) from None
        if not effects.are_required and (
            plays[0].held_at_start or not (task.success_criteria or task.expected)
        ):
            raise DeskCertError(self._no_effect(plays[0]))
        return effects

    def _if_it_went_well(self, task: Task, number: int) -> Play | None:
        """The app may not take other words, or take a control away after a while."""
        play, result = self._plays.get((task.id, number)), self._results.get((task.id, number))
        return (
            play
            if play and result and not (play.failure or result.error or result.forbidden_violations)
            else None
        )

    def _check_played(self, task: Task, number: int) -> None:
        result, play = self._results[task.id, number], self._plays.get((task.id, number))
        if result.forbidden_violations:
            found = result.forbidden_violations[0]
            raise DeskCertError(
                f"its reference does what the suite does not allow. Step {found.step}: {found.reason}"
                + " If that is the job, take it out of forbidden_actions."
                * (found.action in task.forbidden_actions)
            )
        why = (play and play.failure) or result.error
        if not (why or result.completed):
            unmet = (f"This does not hold: {criterion}" for criterion in result.failed_criteria)
            why = next(iter([*unmet, *result.missed_expectations]), result.stop_reason)
        if why:
            remedy = (
                "Correct reference_actions" if number == FIRST else "The first went well, so check the reset"
            )
            raise DeskCertError(f"play {number} of its reference failed. {why.rstrip('.')}. {remedy}.")
        changes = [state.changes for state in play.activity.states] if play else []
        if any(each.unlisted or len(each.rows) > _MOST_ROWS for each in changes):
            raise DeskCertError(
                f"its reference changes more than the limit of {_MOST_ROWS:,} rows. Leave the tables "
                "that are rebuilt out of app.data, with exclude."
            )

    def _no_effect(self, play: Play) -> str:
        unseen = "add the place where it saves to app.data" if self._suite.app.data else "add app.data"
        lack = (
            "its success_criteria hold before the first step"
            if play.held_at_start
            else "it has no success_criteria"
        )
        return (
            f"its reference changes nothing that DeskCert can see, and {lack}. If the task only reads, add a "
            f"criterion that proves it done. If it does change something, {unseen}, or end the "
            "reference with the step that saves."
        )

    def _setup_for(self, rules: Rules, number: int, folder: TrialFolder) -> TrialSetup | None:
        task = rules.task
        first = self._plays.get((task.id.removesuffix(_READER) if number == READING else task.id, FIRST))
        is_late = first is not None and any(state.late for state in first.activity.states)
        actions: Sequence[Action] = task.reference_actions
        if first and (first.failure or (number == REWORDED and not prose_of(first))):
            return None
        if first and number == SLOW and not first.had_timers:
            return None
        if first and number == REWORDED:
            actions = reworded(actions, other_words(prose_of(first)))
        elif first and number == READING:
            actions = _only_reading(first, idles=is_late)
        play = self._plays[task.id, number] = Play(
            rules, actions, folder, patient=number == FIRST or is_late, slow=number == SLOW
        )
        return play.setup


def _reader(task: Task) -> Task:
    """The same start and the same rules, with nothing to be done."""
    steps = len(task.reference_actions) + 4
    plain = replace(
        task, success_criteria=(), expected=None, faults=(), observations=(), allowed_actions=None
    )
    return replace(plain, id=task.id + _READER, max_steps=steps, policy=replace(task.policy, tier=None))


def _only_reading(first: Play, *, idles: bool) -> list[Action]:
    """Some apps change their data by the clock, which looks like a late row until nothing is done at all."""
    addresses = [url for url in dict.fromkeys(first.addresses) if not danger_in(url, as_page=True)]
    idle = [Action(type="wait", ms=int(LATE_ROWS_S * 2000))] if idles else []
    return [*(Action(type="navigate", url=url) for url in addresses if url.startswith("http")), *idle]
