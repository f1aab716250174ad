"""An agent's step, and the one place that decides whether a step is well formed."""

import re
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from deskcert.model.criteria import Criterion

ActionType = Literal[
    "click",
    "type",
    "fill",
    "select",
    "press",
    "hover",
    "scroll",
    "drag",
    "navigate",
    "switch_tab",
    "dialog",
    "upload",
    "download",
    "wait",
    "read",
    "finish",
    "escalate",
]
ACTION_TYPES: tuple[str, ...] = get_args(ActionType)
ALWAYS_ALLOWED = ("read", "scroll", "hover", "wait", "finish", "escalate")

Condition = str | Criterion
"""As text: a selector that must be visible."""

_Count = Annotated[int, Meta(ge=0)]
_Pixels = Annotated[float, Meta(ge=-1e6, le=1e6)]


class InvalidActionError(ValueError):
    pass


class Target(Struct, frozen=True):
    selector: str | None = None
    ref: str | None = None
    point: tuple[float, float] | None = None

    def __str__(self) -> str:
        if self.point:
            return f"({self.point[0]:g}, {self.point[1]:g})"
        return self.selector or f"ref {self.ref}"


class Action(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    type: ActionType
    name: str | None = None
    selector: str | None = None
    ref: str | None = None
    x: _Pixels | None = None
    y: _Pixels | None = None
    button: Literal["left", "middle", "right"] = "left"
    count: Annotated[int, Meta(ge=1, le=3)] = 1
    modifiers: tuple[Literal["Alt", "Control", "Meta", "Shift"], ...] = ()
    value: str | None = None
    redaction: Literal["none", "secret", "personal_data", "customer_data", "internal_data"] = "none"
    key: str | None = None
    dx: _Pixels | None = None
    dy: _Pixels | None = None
    to_selector: str | None = None
    to_ref: str | None = None
    to_x: _Pixels | None = None
    to_y: _Pixels | None = None
    url: str | None = None
    allowed_domain: str | None = None
    index: int | None = None
    accept: bool | None = None
    sandbox_path: str | None = None
    max_bytes: _Count | None = None
    ms: _Count | None = None
    until: Condition | None = None
    answer: str | None = None
    reason: str | None = None
    risk: Literal["low", "medium", "high"] | None = None
    timeout_ms: Annotated[int, Meta(ge=1)] = 5000
    precondition: Condition | None = None
    postcondition: Condition | None = None

    @property
    def target(self) -> Target | None:
        return _target(self.selector, self.ref, self.x, self.y)

    @property
    def drop_target(self) -> Target | None:
        return _target(self.to_selector, self.to_ref, self.to_x, self.to_y)

    def __str__(self) -> str:
        return " ".join(str(part) for part in (self.type, self.key, self.target or self.url) if part)


def _target(selector: str | None, ref: str | None, x: float | None, y: float | None) -> Target | None:
    point = None if x is None or y is None else (x, y)
    return Target(selector, ref, point) if selector or ref or point else None


def snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), key)


def parse_action(proposal: Any) -> Action:
    """Read an action as an agent or a suite wrote it, in snake_case or camelCase."""
    if not isinstance(proposal, dict):
        raise InvalidActionError('an action is an object, such as {"type": "click", "selector": "#save"}')
    fields = {snake_case(str(key)): value for key, value in proposal.items() if value is not None}
    if fields.get("type") not in ACTION_TYPES:
        raise InvalidActionError(
            f"{fields.get('type')!r} is no action type. Use one of: {', '.join(ACTION_TYPES)}"
        )
    for key in ("value", "answer"):
        if type(fields.get(key)) in (int, float):
            fields[key] = str(fields[key])
    try:
        action = msgspec.convert(fields, Action, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidActionError(str(error).replace("$.", "")) from None
    if lack := _lack(action):
        raise InvalidActionError(f"{action.type} needs {lack}")
    return action


def _lack(action: Action) -> str | None:
    if (action.x is None) != (action.y is None) or (action.to_x is None) != (action.to_y is None):
        return "both x and y, or neither"
    for target in (action.target, action.drop_target):
        if target and sum(way is not None for way in (target.selector, target.ref, target.point)) > 1:
            return "just one of selector, ref, or x and y"
    match action.type:
        case "click" | "select" | "hover" | "drag" | "upload" if not action.target:
            return "a target: selector, ref, or x and y"
        case "download" if not (action.target or action.url):
            return "a target or a url"
        case "type" | "fill" | "select" if action.value is None:
            return "a value"
        case "press" if not action.key:
            return "a key"
        case "drag" if not action.drop_target:
            return "a place to drop: to_selector, to_ref, or to_x and to_y"
        case "navigate" if not action.url:
            return "a url"
        case "dialog" if action.accept is None:
            return "accept: true or false"
        case "upload" if not action.sandbox_path:
            return "a sandbox_path"
    return None
