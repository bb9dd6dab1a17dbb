"""Write docs/reference/api.md from the docstrings. With --check, fail if it is out of date."""

import inspect
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import traitlets

import laal_widgets as lw
from laal_widgets import adapters
from laal_widgets.widgets.explorer import Explorer

TARGET = Path(__file__).resolve().parent.parent / "docs" / "reference" / "api.md"
HEAD = """# The Python API

Generated from the docstrings by `scripts/reference.py`. `help(lw.offers)` has more.
"""
LEARNERS_KEYWORDS = {*inspect.signature(lw.Learner).parameters} - {"data"}
# Their arguments are left to `help`: few people build one, and `Offers` says what each is for.
BRIEF = (lw.offers.Layer, lw.offers.Line, lw.offers.Plot, lw.offers.Slider, lw.offers.Stage)
# Their methods are `lw.Strategy`'s, and the steps of those.
STRATEGIES = (lw.AMS, lw.Auto, lw.LAAL)
# For each argument and its meaning, the call under which it was first described.
Described = dict[tuple[str, str], str]


def call(name: str, member: Any) -> str:
    """Without the annotations, or the keywords that `**options` passes on to `Learner`."""
    parameters = inspect.signature(member).parameters
    passed_on = LEARNERS_KEYWORDS if "options" in parameters else set()
    bare = (
        one.replace(annotation=one.empty)
        for one in parameters.values()
        if one.name != "self" and not (one.kind is one.KEYWORD_ONLY and one.name in passed_on)
    )
    text = str(inspect.Signature([*bare])).replace("<factory>", "…")
    return name + re.sub(r"<[^<>]*>", "…", text)


def prose(name: str, member: Any, described: Described) -> str:
    """The docstring, with its arguments as a list. One that was described before refers back."""
    text, _, arguments = inspect.cleandoc(member.__doc__ or "").partition("\n\nArgs:\n")
    arguments, _, after = arguments.partition("\n\n")
    lines, repeats = [], defaultdict(list)
    for entry in re.split(r"\n {4}(?=\S)", f"\n{arguments}")[1:]:
        argument, _, meaning = " ".join(entry.split()).partition(": ")
        if (first := described.setdefault((argument, meaning), name)) == name:
            lines.append(f"- `{argument}`: {meaning}")
        else:
            repeats[first].append(argument)
    lines += [f"- `{', '.join(names)}`: As for `{first}`." for first, names in repeats.items()]
    is_automatic = inspect.isclass(member) and text.startswith(f"{member.__name__}(")
    return "\n\n".join(filter(None, ("" if is_automatic else text, "\n".join(lines), after)))


def item(title: str, text: str) -> str:
    return f"- `{title}`: {textwrap.indent(text, '  ').lstrip()}".removesuffix(": ")


def members(owner: type, described: Described) -> Iterator[str]:
    """With a session's traits."""
    ours = (base for base in owner.__mro__ if base.__module__.startswith("laal_widgets.session"))
    for name, member in (pair for base in (owner, *ours) for pair in vars(base).items()):
        if name.startswith("_") or owner in STRATEGIES:
            continue
        if isinstance(member, traitlets.TraitType):
            if member.help:
                yield f"- `{name}` ({'read-only ' * member.read_only}trait): {member.help}"
        elif isinstance(member, property | classmethod) or inspect.isfunction(member):
            bound = getattr(owner, name)
            title = name if isinstance(member, property) else call(name, bound)
            yield item(title, prose(name, bound, described))


def section(name: str, member: Any, described: Described) -> Iterator[str]:
    yield f"## {name}"
    if inspect.ismodule(member):
        yield prose(name, member, described)
        own = (n for n, v in vars(member).items() if inspect.getmodule(v) is member and n[0] != "_")
        for inner in getattr(member, "__all__", None) or own:
            value = getattr(member, inner)
            text = prose(inner, value, described)
            yield item(call(inner, value), text.partition("\n\n")[0] if value in BRIEF else text)
        return
    is_exception = inspect.isclass(member) and issubclass(member, Exception)
    if member not in (Explorer, lw.Strategy) and not is_exception:
        yield f"`{call(name, member)}`"
    yield prose(name, member, described)
    if inspect.isclass(member) and (listed := "\n".join(members(member, described))):
        yield f"Members:\n\n{listed}"


def page() -> str:
    listed = {f"lw.{name}": getattr(lw, name) for name in lw.__all__}
    listed |= {"The ready-made views' widget": Explorer, "laal_widgets.adapters": adapters}
    order = sorted(listed, key=lambda name: (inspect.ismodule(listed[name]), name.lower()))
    described: Described = {}
    parts = (part for name in order for part in section(name, listed[name], described) if part)
    return "\n".join([HEAD, "\n\n".join(parts), ""])


if __name__ == "__main__":
    if "--check" not in sys.argv:
        TARGET.write_text(page(), encoding="utf-8")
    elif TARGET.read_text(encoding="utf-8") != page():
        sys.exit("docs/reference/api.md is out of date. Run scripts/reference.py.")
