"""The seams between the package's parts. docs/development.md explains them."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import laal_widgets as lw

PACKAGE = Path(lw.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): list(
        ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    )
    for path in PACKAGE.rglob("*.py")
}
# Each part imports only from those before it.
BASE = ["arrays", "checks", "progress", "cache", "graph", "data", "datasets"]
METHODS = ["strategies", "adapters", "outside", "proof", "guesses"]
CORE = ["log", "learner", "session"]
FEATURES = ["team", "seeking", "checking", "shares", "export", "causes"]
FACES = ["api", "experiments", "figures", "comparison", "widgets"]
FACES += ["site", "demo", "jobs", "cli", "__init__"]
PARTS = [*BASE, *METHODS, *CORE, *FEATURES, *FACES]
NAMED_TUPLES = {"_asdict", "_replace", "_fields", "_make"}


def part_of(module):
    return module.partition(".")[0]


def imports(module):
    """Also those inside a function, or only for type checking."""
    found = set()
    for node in MODULES[module]:
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                found.add(name if name.partition(".")[2] in MODULES else node.module)
    ours = (name for name in found if part_of(name) == "laal_widgets")
    return {name.partition(".")[2] or "__init__" for name in ours}


def users_of(*names):
    """The modules that name one of these, apart from defining it."""
    return {
        module
        for module, nodes in MODULES.items()
        for node in nodes
        if getattr(node, "attr", getattr(node, "id", None)) in names
    }


def private_names(nodes):
    """Those that a module defines: as a function, a class's field, or an attribute that it sets."""
    stored = (node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store))
    names = {getattr(node, "attr", None) or getattr(node, "id", "") for node in stored}
    names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return {name for name in names if name.startswith("_") and not name.endswith("_")}


def test_every_part_has_its_place_and_imports_run_one_way():
    assert set(map(part_of, MODULES)) == set(PARTS)
    upward = [
        f"{module} imports {other}"
        for module in MODULES
        for other in imports(module)
        if PARTS.index(part_of(other)) > PARTS.index(part_of(module))
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_cycle():
    order = TopologicalSorter({module: imports(module) for module in MODULES}).static_order()
    assert set(order) == set(MODULES)


def test_no_module_uses_anothers_private_members():
    ours = set().union(*map(private_names, MODULES.values())) - NAMED_TUPLES
    trespasses = [
        f"{module}: {ast.unparse(node)}"
        for module, nodes in MODULES.items()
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


def test_only_their_owners_have_locks():
    above_the_methods = {*CORE, *FEATURES, *FACES}
    found = {m for m in users_of("Lock", "RLock", "Condition") if part_of(m) in above_the_methods}
    assert found == {
        *("log.database", "log.journal", "learner.calls"),
        *("session.model", "session.traits", "session.scheduler", "session.worker"),
    }


def test_only_the_engine_calls_a_strategy():
    callers = {
        module
        for module, nodes in MODULES.items()
        for node in nodes
        if isinstance(node, ast.Call) and part_of(module) not in METHODS
        if ast.unparse(node.func).endswith(("strategy.classify", "strategy.rank", "offers_of"))
    }
    assert callers == {"learner.calls"}


def test_a_learner_is_opened_only_where_a_user_hands_one_in():
    assert users_of("engine_of") == {
        *("session.track", "learner.oracle", "experiments.plan", "comparison", "jobs")
    }


def test_the_views_know_no_strategy_by_its_class():
    methods = [path.name for path in (PACKAGE / "strategies").iterdir() if path.is_dir()]
    assert {"laal", "ams"} <= set(methods)
    known = [
        f"{module} imports {other}"
        for module in MODULES
        if part_of(module) in ("figures", "session", "widgets")
        for other in imports(module)
        if other.startswith(tuple(f"strategies.{name}" for name in methods))
    ]
    assert known == []
