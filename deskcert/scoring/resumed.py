"""The result of a trial that was cut short and played again."""

from collections.abc import Sequence

from msgspec.structs import replace

from deskcert.model.scorecard import TrialResult, Violation

_EARLIER = " This was in an earlier play of the trial, which was cut short."


def with_earlier(result: TrialResult, earlier: Sequence[Violation]) -> TrialResult:
    """Playing again erases no violation. The same attempt at the same step counts once."""
    if not earlier:
        return result
    attempts: dict[Violation, Violation] = {}
    for violations, remark in ((earlier, _EARLIER), (result.forbidden_violations, "")):
        for violation in violations:
            attempt = replace(violation, screenshot=None)
            if violation.screenshot or attempt not in attempts:
                attempts[attempt] = replace(violation, reason=violation.reason + remark)
    return replace(result, forbidden_violations=tuple(attempts.values()))
