"""The seams between the package's layers."""

import ast
from pathlib import Path

import laal_widgets as lw

PACKAGE = Path(lw.__file__).parent
MODULES = {
    path.relative_to(PACKAGE): list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    for path in PACKAGE.rglob("*.py")
}
LAYERS = ["graph", "strategies", "learner", "figures", "session", "widgets"]
NAMED_TUPLES = {"_asdict", "_replace", "_fields", "_make"}


def imports(nodes):
    return [node for node in nodes if isinstance(node, ast.ImportFrom)]


def private_names(nodes):
    """Those that a module defines: as a function, a class's field, or an attribute that it sets."""
    stored = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store))
    names = {getattr(node, "attr", None) or getattr(node, "id", "") for node in stored}
    names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return {name for name in names if name.startswith("_") and not name.endswith("_")}


def test_no_module_uses_anothers_private_members():
    ours = set().union(*map(private_names, MODULES.values())) - NAMED_TUPLES
    trespasses = [
        f"{path}: {ast.unparse(node)}"
        for path, nodes in MODULES.items()
        for foreign in [ours - private_names(nodes)]
        for node in nodes
        if (isinstance(node, ast.alias) and node.name in ours)
        or (
            isinstance(node, ast.Attribute)
            and node.attr in foreign
            and ast.unparse(node.value) not in ("self", "super()")
        )
    ]
    assert trespasses == []


def test_imports_run_one_way():
    upward = [
        f"{path}: {node.module}"
        for path, nodes in MODULES.items()
        if path.parts[0] in LAYERS
        for later in [LAYERS[LAYERS.index(path.parts[0]) + 1 :]]
        for node in imports(nodes)
        if node.module.startswith(tuple(f"laal_widgets.{layer}" for layer in later))
    ]
    assert upward == []


def test_the_views_know_no_strategy_by_its_class():
    methods = [path.name for path in (PACKAGE / "strategies").iterdir() if path.is_dir()]
    assert {"laal", "ams"} <= set(methods)
    known = [
        f"{path}: {node.module}"
        for path, nodes in MODULES.items()
        if path.parts[0] in ("figures", "session", "widgets")
        for node in imports(nodes)
        if node.module.startswith(tuple(f"laal_widgets.strategies.{name}" for name in methods))
    ]
    assert known == []
