"""An observation's accessibility tree, read back from its text."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

_NODE = re.compile(
    r"""(?P<indent>[ ]*)-[ ](?P<quote>'?)(?P<role>/?\w+)(?:[ ](?P<name>"(?:[^"\\]|\\.)*"|/.*?/))?"""
    r"""(?P<marks>(?:[ ]\[[^\]]*\])*)(?P=quote)(?::[ ]?(?P<text>.*))?"""
)
_REF = re.compile(r"\[ref=(\w+)\]")
_PASSING_MARKS = re.compile(r" \[(?:ref=\w+|active|cursor=\w+)\]")


@dataclass(eq=False)
class Node:
    """A line that is no node, as a terminal's are, has only `text`."""

    role: str = ""
    name: str = ""
    marks: str = ""
    """Such as ` [checked]`. The ref, the focus and the cursor are left out."""
    text: str = ""
    ref: str | None = None
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        head = self.role + (f' "{self.name}"' if self.name else "") + self.marks
        return ": ".join(filter(None, [head, self.text]))

    def subtree(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.subtree()

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent:
            yield (node := node.parent)

    @property
    def label(self) -> str:
        """The tree leaves out a name that only repeats what is inside."""
        inside = (node.name or node.text for node in self.subtree() if not node.role.startswith("/"))
        return self.name or " ".join(filter(None, inside))


def read_tree(tree: str) -> list[Node]:
    """Every node, in the order of the lines."""
    nodes: list[Node] = []
    open_nodes: list[tuple[int, Node]] = []
    for line in filter(str.strip, tree.split("\n")):
        if not (found := _NODE.fullmatch(line)):
            nodes.append(Node(text=line.rstrip()))
            continue
        depth, name, ref = len(found["indent"]), found["name"] or "", _REF.search(found["marks"])
        while open_nodes and open_nodes[-1][0] >= depth:
            open_nodes.pop()
        node = Node(
            role=found["role"],
            name=_unquoted(name.replace("''", "'") if found["quote"] else name),
            marks=_PASSING_MARKS.sub("", found["marks"]),
            text=_unquoted(found["text"] or ""),
            ref=ref[1] if ref else None,
            parent=open_nodes[-1][1] if open_nodes else None,
        )
        if node.parent:
            node.parent.children.append(node)
        open_nodes.append((depth, node))
        nodes.append(node)
    return nodes


def _unquoted(text: str) -> str:
    if text.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(text))
    return text
