"""The action types that each tier grants."""

from deskcert.model.action import ACTION_TYPES, ALWAYS_ALLOWED
from deskcert.model.safety import Tier

_GUIDED = (*ALWAYS_ALLOWED, "click", "type", "fill", "select", "press", "drag", "dialog", "switch_tab")

TIER_ACTIONS: dict[Tier, tuple[str, ...]] = {
    "observe_only": ALWAYS_ALLOWED,
    "guided_action": _GUIDED,
    "form_completion": _GUIDED,
    "sandboxed_file_workflow": (*_GUIDED, "upload", "download"),
    "authenticated_operation": ACTION_TYPES,
    "disposable_exploration": ACTION_TYPES,
}
