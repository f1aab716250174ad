"""The guard's state has one owner, and variation comes from filters and hooks."""

import ast

from tests.support.cli import REPOSITORY

SOURCES = {path: ast.parse(path.read_text()) for path in (REPOSITORY / "deskcert").rglob("*.py")}
GUARD_S_PARTS = {"guard", "approvals", "ledger", "recorder", "traffic", "cause"}


def test_no_file_outside_the_guard_writes_its_state():
    writes = [
        f"{path.name}:{node.lineno}"
        for path, tree in SOURCES.items()
        if path.parent.name not in ("guard", "drafting", "crawl")
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
        if GUARD_S_PARTS & {part.lstrip("_") for part in ast.unparse(node.value).split(".")}
    ]
    assert writes == []


def test_every_class_says_what_it_is():
    silent = [
        f"{path.name}: {node.name}"
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.ClassDef) and not ast.get_docstring(node)
    ]
    assert silent == []
