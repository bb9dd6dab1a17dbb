"""Write docs/reference/api.md from the docstrings. With --check, fail if it is out of date."""

import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import traitlets

import laal_widgets as lw
from laal_widgets import adapters
from laal_widgets.widgets.explorer import Explorer

TARGET = Path(__file__).resolve().parent.parent / "docs" / "reference" / "api.md"
HEAD = """# Reference

Generated from the docstrings by `scripts/reference.py`.
"""


def call(name: str, member: Any) -> str:
    """Without the annotations, which would double its length."""
    try:
        parameters = inspect.signature(member).parameters.values()
    except ValueError:
        return name
    bare = (one.replace(annotation=one.empty) for one in parameters if one.name != "self")
    text = str(inspect.Signature([*bare])).replace("<factory>", "…")
    return name + re.sub(r"<[^<>]*>", "…", text)


def prose(member: Any) -> str:
    """The docstring, with its arguments as a table."""
    text, _, arguments = inspect.cleandoc(member.__doc__ or "").partition("\n\nArgs:\n")
    arguments, _, after = arguments.partition("\n\n")
    entries = (" ".join(entry.split()) for entry in re.split(r"\n {4}(?=\S)", f"\n{arguments}")[1:])
    rows = [
        f"| `{name}` | {meaning.replace('|', '&#124;')} |"
        for name, _, meaning in (entry.partition(": ") for entry in entries)
    ]
    table = "\n".join(["| argument | meaning |", "|---|---|", *rows]) if rows else ""
    is_automatic = inspect.isclass(member) and text.startswith(f"{member.__name__}(")
    return "\n\n".join(part for part in ("" if is_automatic else text, table, after) if part)


def members(owner: type) -> Iterator[str]:
    ours = (base for base in owner.__mro__ if base.__module__.startswith("laal_widgets.session"))
    for name, member in (
        item for one in dict.fromkeys([owner, *ours]) for item in vars(one).items()
    ):
        if name.startswith("_"):
            continue
        if isinstance(member, traitlets.TraitType):
            if member.help:
                yield f"- `{name}` ({'read-only ' * member.read_only}trait): {member.help}"
        elif isinstance(member, property | classmethod) or inspect.isfunction(member):
            bound = getattr(owner, name)
            title = name if isinstance(member, property) else call(name, bound)
            text = prose(bound).replace("\n", "\n  ").replace("\n  \n", "\n\n")
            yield f"- `{title}`{': ' if text else ''}{text}"


def section(name: str, member: Any, level: str = "##") -> Iterator[str]:
    yield f"{level} {name}"
    if inspect.ismodule(member):
        yield prose(member)
        own = (n for n, v in vars(member).items() if inspect.getmodule(v) is member and n[0] != "_")
        for inner in getattr(member, "__all__", None) or own:
            yield from section(f"{name}.{inner}", getattr(member, inner), "###")
        return
    if member not in (Explorer, lw.Strategy):
        yield f"```python\n{call(name, member)}\n```"
    yield prose(member)
    if inspect.isclass(member):
        yield "\n".join(members(member))


def page() -> str:
    listed = {f"lw.{name}": getattr(lw, name) for name in lw.__all__}
    listed |= {"The ready-made views' widget": Explorer, "laal_widgets.adapters": adapters}
    order = sorted(listed, key=lambda name: (inspect.ismodule(listed[name]), name.lower()))
    parts = (part for name in order for part in section(name, listed[name]) if part)
    return "\n".join([HEAD, "\n\n".join(parts), ""])


if __name__ == "__main__":
    if "--check" not in sys.argv:
        TARGET.write_text(page(), encoding="utf-8")
    elif TARGET.read_text(encoding="utf-8") != page():
        sys.exit("docs/reference/api.md is out of date. Run scripts/reference.py.")
