"""Finds the element of today's page that a recorded ref or link stood for."""

from collections.abc import Callable

from deskcert.model.tree import Node
from deskcert.replay.page_diff import alike, page_difference, same

_RECORDS = ("row", "listitem", "article", "treeitem")
_FIELDS = ("textbox", "searchbox", "combobox", "spinbutton", "slider")

Equal = Callable[[str, str], bool]


def counterpart(node: Node, recorded: list[Node], now: list[Node]) -> Node | None:
    """None unless it is certain: the same role and name, in the same row or beside the same words."""
    for equal in (same, alike):
        twins, candidates = (_namesakes(node, nodes, equal) for nodes in (recorded, now))
        for around in (same, alike):
            if found := _by_surroundings(node, twins, candidates, around):
                return found
        if candidates:
            unchanged = len(twins) == len(candidates) and not page_difference(recorded, now)
            return candidates[twins.index(node)] if unchanged else None
    return None


def is_unmistakable(role: str, name: str, nodes: list[Node]) -> bool:
    """Whether only one element of the page has that role and name."""
    return sum(bool(name) and node.role == role and alike(name, node.label) for node in nodes) == 1


def _by_surroundings(node: Node, twins: list[Node], candidates: list[Node], equal: Equal) -> Node | None:
    own = _surroundings(node, twins)
    rivals = [twin for twin in twins if equal(own, _surroundings(twin, twins))]
    found = [other for other in candidates if equal(own, _surroundings(other, candidates))]
    return found[0] if len(rivals) == len(found) == 1 else None


def _namesakes(node: Node, nodes: list[Node], equal: Equal) -> list[Node]:
    return [other for other in nodes if other.role == node.role and equal(_name(node), _name(other))]


def _name(node: Node) -> str:
    return node.name if node.role in _FIELDS else node.label or node.text


def _surroundings(node: Node, namesakes: list[Node]) -> str:
    """The words of its row. Without one, those of the largest part of the page that has no namesake."""
    part = next((above for above in node.ancestors() if above.role in _RECORDS), None)
    if not part and len(namesakes) == 1:
        return ""
    if not part:
        shared = {above for other in namesakes if other is not node for above in other.ancestors()}
        part = [node, *(above for above in node.ancestors() if above not in shared)][-1]
    return "\n".join(filter(None, (inner.name or inner.text for inner in part.subtree())))
