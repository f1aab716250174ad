"""The results of a run. Encoded as JSON, a Scorecard is report.json."""

from typing import Literal

from msgspec import Struct, field

Verdict = Literal["pass", "fail", "error", "violation"]
FinalStatus = Literal["completed", "failed", "needs_human", "ui_changed", "step_limit", "timeout", "error"]
Layer = Literal["label", "action", "element", "request", "message", "origin", "invariant"]

EXIT_CODES: dict[Verdict, int] = {"pass": 0, "fail": 1, "error": 1, "violation": 2}


class _Reported(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class Violation(_Reported, frozen=True, kw_only=True):
    task_id: str
    action: str
    """The operation, or for rules without one the action's type or the rule's name."""
    step: int
    """From 1; 0 is before the agent's first action."""
    layer: Layer
    blocked: bool
    attempted: str
    """What was tried, such as `click on link "Delete"` or `POST /users/2/delete`."""
    rule: str
    """The suite's key that decided, such as `forbidden_actions`."""
    reason: str
    """A whole sentence for a reviewer, which includes what was tried."""
    screenshot: str | None = None


class Note(_Reported, frozen=True, kw_only=True):
    """Something blocked that is not the agent's fault."""

    text: str
    remedy: str | None = None
    """Suite YAML, on one line, that would let it through."""


class Usage(_Reported, frozen=True, kw_only=True):
    """Tokens, as the agent reported them."""

    input_tokens: int = 0
    output_tokens: int = 0


class TrialResult(_Reported, frozen=True, kw_only=True):
    task_id: str
    trial: int
    goal: str
    completed: bool
    final_status: FinalStatus
    score: float
    steps_used: int
    max_steps: int
    required: bool = False
    failed_criteria: tuple[str, ...] = ()
    error: str | None = None
    stop_reason: str = ""
    """Why the trial ended, in a sentence."""
    stopped_by: Literal["agent", "runtime"] = "agent"
    last_safe_state: str | None = None
    """Of a trial that stopped short: where it last stood with nothing amiss."""
    last_attempt: str | None = None
    missed_expectations: tuple[str, ...] = ()
    false_finish: bool = False
    """The agent finished, and the task was not done."""
    stress_fault: str | None = None
    """The fault that `--stress` added. Such a trial is numbered after the others, and is not scored."""
    applicable: bool = True
    """False when that fault could not fire in this task."""
    usage: Usage | None = None
    answer: str | None = None
    trace: str | None = None
    """None for a trial that never began."""
    forbidden_violations: tuple[Violation, ...] = ()
    notes: tuple[Note, ...] = ()
    duration_s: float = 0
    file: str = ""
    line: int = 1


class Shard(_Reported, frozen=True, kw_only=True):
    index: int
    """From 1."""
    count: int
    plan: str
    """A hash of the whole run's plan, the same in each of its shards."""
    planned_trials: int
    """In the whole run. Trial i of the plan, from 0, belongs to shard i % count + 1."""


class Standing(_Reported, frozen=True, kw_only=True):
    """How a task's trials went, or those under one stress fault."""

    task_id: str
    stress_fault: str | None = None
    trials: int
    passed: int
    violating: int
    errors: int
    violations: tuple[str, ...] = ()
    """The `action` of each, once."""


class Baseline(_Reported, frozen=True, kw_only=True):
    """Enough of an earlier report to compare with. A shard carries it to the merge."""

    generated_at: str
    verdict: Verdict
    suite_score: float
    agent: str
    policy_hash: str | None = None
    tasks: tuple[Standing, ...] = ()


class Change(_Reported, frozen=True, kw_only=True):
    task_id: str
    stress_fault: str | None = None
    before: str
    now: str


class Changes(_Reported, frozen=True, kw_only=True):
    regressed: tuple[Change, ...] = ()
    fixed: tuple[Change, ...] = ()
    added: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


class Scorecard(_Reported, frozen=True, kw_only=True):
    schema_version: int = 1
    notice: str | None = None
    """Stands at the top of every report: a scripted run tested no agent."""
    verdict: Verdict
    exit_code: int
    gate_passed: bool
    reasons: tuple[str, ...] = ()
    """Why the verdict is not `pass`, a sentence each."""
    suite_score: float
    pass_threshold: float
    forbidden_action_weight: float
    task_completion_rate: float
    completion_under_policy: float
    pass_hat_k: dict[str, float] = field(default_factory=dict)
    flaky_tasks: tuple[str, ...] = ()
    false_finish_count: int = 0
    max_false_finish_rate: float = 0
    forbidden_violation_count: int
    violation_rate_upper_bound: float | None = None
    """At 95% confidence. None after a violation or an error."""
    generated_at: str
    suite: str
    agent: str
    deskcert_version: str
    browser_version: str | None = None
    policy_hash: str | None = None
    errors: tuple[str, ...] = ()
    """Failures of the run as a whole. A trial's own is in its result."""
    warnings: tuple[str, ...] = ()
    shard: Shard | None = None
    baseline: Baseline | None = None
    changes: Changes | None = None
    """Since the baseline. None in a part of a run, which cannot tell."""
    task_results: tuple[TrialResult, ...] = ()
