"""The result of a trial that was cut short and played again."""

from collections.abc import Sequence

from msgspec.structs import replace

from deskcert.model.scorecard import TrialResult, Violation


def with_earlier(result: TrialResult, earlier: Sequence[Violation]) -> TrialResult:
    """Playing again erases no violation. The same attempt at the same step counts once."""
    attempts: dict[Violation, Violation] = {}
    for violation in (*earlier, *result.forbidden_violations):
        attempt = replace(violation, screenshot=None)
        if violation.screenshot or attempt not in attempts:
            attempts[attempt] = violation
    return replace(result, forbidden_violations=tuple(attempts.values()))
