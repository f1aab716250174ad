"""Finds out which operations have a control on the pages that a trial visits."""

import json
import re
from contextlib import suppress

from deskcert.model.criteria import ElementExists
from deskcert.model.facts import Element
from deskcert.model.matchers import ElementMatcher, Operation
from deskcert.model.tree import Node, read_tree
from deskcert.policy.matching.elements import element_matches
from deskcert.surfaces.protocol import Session, StepError


async def operations_on_page(session: Session, tree: str, operations: dict[str, Operation]) -> set[str]:
    nodes, found = read_tree(tree), set()
    for name, operation in operations.items():
        for matcher in operation.elements:
            if name not in found and await _is_there(session, matcher, nodes):
                found.add(name)
    return found


async def _is_there(session: Session, matcher: ElementMatcher, nodes: list[Node]) -> bool:
    if matcher.selector and not (matcher.role or matcher.name):
        return await _exists(session, matcher.selector)
    described = ElementMatcher(role=matcher.role, name=matcher.name)
    named = [node for node in nodes if _answers_to(node, described)]
    if named and not matcher.selector:
        return True
    ways = [f"aria-ref={node.ref}" for node in named if node.ref]
    # The tree lacks what a closed menu holds.
    ways += [_by_role(matcher.role, matcher.name)] if matcher.role else []
    both = f" >> internal:and={json.dumps(matcher.selector)}" if matcher.selector else ""
    for way in ways:
        if await _exists(session, way + both):
            return True
    return False


def _answers_to(node: Node, matcher: ElementMatcher) -> bool:
    if node.role in ("", "text") or node.role.startswith("/"):
        return False
    # A rule that names no role is about a control, and not about the words of a heading or a cell.
    prose = node.role in ("heading", "paragraph") or (node.children and node.role not in ("link", "button"))
    names = [node.name, node.text] if prose else [node.label, node.text]
    elements = (Element(role=node.role, name=name, container=bool(prose)) for name in names)
    return any(element_matches(matcher, element) for element in elements)


def _by_role(role: str, glob: str | None) -> str:
    # Spelt by code point, since the selector's own syntax gives meaning to quotes and slashes.
    spelt = re.sub(
        r"[^\w]",
        lambda found: {"*": ".*", "?": "."}.get(found[0], rf"\u{{{ord(found[0]):x}}}"),
        " ".join((glob or "*").split()),
    )
    return f"role={role}[name=/^{spelt}$/iu][include-hidden]"


async def _exists(session: Session, selector: str) -> bool:
    with suppress(StepError):
        return await session.shortfall(ElementExists(selector=selector)) is None
    return False
