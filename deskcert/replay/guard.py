"""The trial's own guard, which also withholds whatever a recorded action did not do the first time."""

from msgspec.structs import replace

from deskcert.model.decision import Decision
from deskcert.model.facts import Input, Request
from deskcert.model.text import cut
from deskcert.model.tree import Node
from deskcert.policy import judge_wire
from deskcert.policy.judge_input import judge_input
from deskcert.policy.requests import Readings
from deskcert.replay.aiming import is_unmistakable
from deskcert.replay.likeness import alike, same
from deskcert.replay.record import RecordedStep
from deskcert.runner.guard import TrialGuard


class Course:
    """Where a replay stands against its record."""

    def __init__(self) -> None:
        self.step: RecordedStep | None = None
        self.page: list[Node] = []
        self.page_differs = False
        self.requests: list[str] = []
        """Every write and page load of the recorded trial."""
        self.first_difference: tuple[int, str] | None = None
        self.obstacle: tuple[int, str] | None = None
        """The difference that ends the replay."""

    def differs(self, step: int, how: str, *, fatally: bool = False) -> None:
        self.first_difference = self.first_difference or (step, how)
        self.obstacle = self.obstacle or ((step, how) if fatally else None)


class ReplayGuard(TrialGuard):
    course: Course
    _doubtful_at = 0
    """The last step whose point hit one of several controls with the same name."""

    def permit_input(self, given: Input, page: str, *, blame: bool = True) -> Decision:
        step = self.course.step
        if not (step and self.active and self._by_agent):
            return super().permit_input(given, page, blame=blame)
        foreseen, hit = judge_input(self.rules, given, self.excused), self.redactor.text(str(given))
        if blame and (how := self._deviation(step, given, hit)):
            self.course.differs(step.number, how, fatally=True)
            # The same violation under a new name is still that violation. Any other is not the agent's.
            if foreseen.allowed or foreseen.operation not in {found.action for found in step.violations}:
                return self._withheld(foreseen, how)
        decision = super().permit_input(given, page, blame=blame)
        stopped = (found.attempted for found in step.violations if step.inputs.count(found.attempted) == 1)
        if decision.allowed and any(alike(_control(attempted), hit) for attempted in stopped):
            return self._withheld(decision, f"the {hit} was a violation, and would now be let through")
        return decision

    def permit_request(
        self, request: Request, *, takes_tab: bool, new_tab: bool, withheld: bool = False
    ) -> Decision:
        step = self.course.step
        new = self.active and self._is_new(Readings(request), takes_tab) and not withheld
        risky = bool(step and (step.violations or self._doubtful_at == step.number or self.course.obstacle))
        decision = super().permit_request(
            request, takes_tab=takes_tab, new_tab=new_tab, withheld=withheld or (new and risky)
        )
        if not (step and new and decision.allowed):
            return decision
        how = f"the action causes {decision.attempted}, which is not in the record"
        if risky:
            # No answer will come, so the trial must not wait for one.
            self.answered(request, None, takes_tab=takes_tab)
            return self._withheld(decision, how)
        # Where a page load leads shows in the next observation.
        if request.method != "GET":
            self.course.differs(step.number, how)
        return decision

    def _is_new(self, request: Readings, takes_tab: bool) -> bool:
        """A write or page load that input has caused, and that the recorded trial never made."""
        referer = request.request.headers.get("referer")
        if self._authorship.is_unprompted(("replay", request.route), referer) and not takes_tab:
            return False
        if not (takes_tab or judge_wire.is_write(self.rules, request)):
            return False
        sent = f"{request.request.method} {self.redactor.text(request.request.url)}"
        low_risk = judge_wire.judge_request(self.rules, request, judge_wire.Circumstances()).rule == "risk"
        return not (low_risk or any(alike(known, sent) for known in self.course.requests))

    def _deviation(self, step: RecordedStep, given: Input, hit: str) -> str | None:
        recorded, page = [*map(_control, step.inputs)], self.course.page
        if self.rules.task.terminal or step.result is None:
            return None
        if not any(same(known, hit) for known in recorded):
            # A name that differs only in its date or id is another control, if the old one is still there.
            near = [known for known in recorded if alike(known, hit)]
            if not near or any(known.endswith(f' {n.role} "{n.label}"') for known in near for n in page):
                was = f"a {recorded[0]}" if recorded else "without a target"
                return f"the action was {was}, and would now be a {cut(hit, 200)}"
        if self._action.x is not None and given.effect != "focus" and not is_unmistakable(hit, page):
            self._doubtful_at = step.number
            if self.course.page_differs:
                return f"the page has changed, and its point may now be another {hit}"
        return None

    def _withheld(self, decision: Decision, how: str) -> Decision:
        self.course.differs(self._recorder.step, how, fatally=True)
        reason = f"The replay withheld this, since {how}."
        return self._decided(replace(decision, outcome="refused", rule="replay", reason=reason))


def _control(attempted: str) -> str:
    return attempted.partition(' in answer to "')[0]
