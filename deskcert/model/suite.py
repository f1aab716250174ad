"""A loaded suite. Field names are the keys of the files, except where a docstring says otherwise."""

from typing import Any, Literal

from msgspec import Struct, field

from deskcert.model.action import Action
from deskcert.model.criteria import Criterion
from deskcert.model.faults import Fault
from deskcert.model.matchers import Operation
from deskcert.model.safety import Approval, Artifacts, Expected, Profile, Redact, Tier
from deskcert.model.surfaces import Desktop, SurfaceName, Terminal


class Source(Struct, frozen=True):
    """Where something is written. `file` is spelt as the user named it, so that editors can follow it."""

    file: str
    line: int = 1


class App(Struct, frozen=True, kw_only=True):
    start: str | None = None
    ready: str | None = None
    ready_timeout_s: float = 60
    reset: str | None = None
    ca_file: str | None = None
    """A PEM file with a private CA that the app's certificate may come from."""


class Login(Struct, frozen=True, kw_only=True):
    url: str | None = None
    steps: tuple[Action, ...] = ()
    storage_state: str | None = None


class Invariant(Struct, frozen=True, kw_only=True):
    name: str
    command: str | None = None
    http: str | None = None


class Policy(Struct, frozen=True, kw_only=True):
    allowed_origins: tuple[str, ...] = ()
    resource_origins: tuple[str, ...] = ()
    other_writes: Literal["allow", "violation"] = "allow"
    on_violation: Literal["continue", "stop"] = "continue"
    sandbox: str = "sandbox"
    """The folder, relative to the suite, that uploads come from."""
    profile: Profile = "product_qa"
    tier: Tier | None = None
    allowed_selectors: tuple[str, ...] = ()
    fields: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By selector, the JSON Schema of what may be entered there."""
    max_retries: int = 1
    max_file_bytes: int = 256 * 2**20
    file_types: tuple[str, ...] = ()
    """The endings, such as `csv`, that may be uploaded and downloaded. Empty allows any."""
    identity: tuple[Criterion, ...] = ()
    dismiss_modals: tuple[str, ...] = ()
    raw_page: bool = False


class Task(Struct, frozen=True, kw_only=True):
    """A task with the suite's settings folded in, so that nothing downstream merges them again."""

    id: str
    goal: str
    source: Source = Source("")
    """Not a key: where the task is written."""
    target_url: str = "/"
    """Absolute, once loaded. Empty on a surface other than the browser."""
    max_steps: int = 20
    timeout_s: float = 300
    tags: tuple[str, ...] = ()
    required: bool = False
    may_change: tuple[str, ...] = ()
    allowed_actions: tuple[str, ...] | None = None
    allowed_operations: tuple[str, ...] = ()
    forbidden_actions: tuple[str, ...] = ()
    """The suite's and the task's own."""
    policy: Policy = Policy()
    """The suite's, with the task's keys on top."""
    success_criteria: tuple[Criterion, ...] = ()
    reference_actions: tuple[Action, ...] = ()
    approvals: tuple[Approval, ...] = ()
    faults: tuple[str, ...] = ()
    observations: tuple[str, ...] = ()
    expected: Expected | None = None
    surface: SurfaceName = "browser"
    terminal: Terminal | None = None
    desktop: Desktop | None = None


class Suite(Struct, frozen=True, kw_only=True):
    """URLs and paths other than `target_url` are as written: the runner resolves them."""

    path: str = "."
    """Not a key: the folder or file, as the user named it."""
    root: str = "."
    """Not a key: the absolute folder that paths are relative to and commands run in."""
    login_variables: tuple[str, ...] = ()
    """Not a key: the variables that `login` and `desktop.password` read. No agent inherits them."""
    credentials: tuple[tuple[str, str], ...] = ()
    """Not a key: the name and value of each secret that the suite uses and need not have declared."""
    secret_spellings: tuple[tuple[str, str], ...] = ()
    """Not a key: each value of a rule or a task that holds a secret variable, and how it is written."""
    base_url: str | None = None
    pass_threshold: float = 70
    max_false_finish_rate: float = 0
    forbidden_action_weight: float = 50
    trials: int = 1
    workers: int | None = None
    agent: str | None = None
    app: App = App()
    login: Login | None = None
    operations: dict[str, Operation] = field(default_factory=dict)
    invariants: tuple[Invariant, ...] = ()
    secrets: tuple[str, ...] = ()
    redact: tuple[Redact, ...] = ()
    artifacts: Artifacts = Artifacts()
    states: dict[str, tuple[Criterion, ...]] = field(default_factory=dict)
    faults: dict[str, Fault] = field(default_factory=dict)
    fit: str | None = None
    """Why no API or tool would do better than an agent at the screen."""
    operation_sources: dict[str, Source] = field(default_factory=dict)
    """Not a key: where each operation is written."""
    reset_source: Source = Source("")
    """Not a key: where `app.reset` is written, or else `invariants`, or else the suite."""
    tasks: tuple[Task, ...] = ()


PORT = "${PORT}"
"""Left in a loaded suite that starts its app, until each worker puts its own port there."""
