"""The commands that work on a labelled job without opening it."""

import argparse
import ast
import glob
import json
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from laal_widgets.api import Learner
from laal_widgets.data.names import bare_name, counted
from laal_widgets.data.writing import table_bytes
from laal_widgets.learner.added import urgent_rows
from laal_widgets.learner.learner import DataChangedWarning, engine_of
from laal_widgets.log import settings
from laal_widgets.log.database import is_store
from laal_widgets.shares.table import COLUMNS
from laal_widgets.strategies.registry import from_description, title_of
from laal_widgets.team import merging

COMMANDS = ("apply", "add", "merge", "shares")
# Those of a notebook's keywords that bear on the labels.
KEYWORDS = (
    *("text", "id", "images", "columns", "features", "embed", "metric"),
    *("labels", "truth", "seed", "strategy", "guesses", "guess_confidence", "classes"),
)


def add_commands(commands: Any) -> None:
    def command(name: str, summary: str, *other: str) -> argparse.ArgumentParser:
        added: argparse.ArgumentParser = commands.add_parser(
            name, help=summary, description=summary
        )
        added.add_argument("file", metavar="DATA", type=Path, help="the file that was labelled")
        if other:
            added.add_argument("other", metavar=other[0], type=Path, help=other[1])
        added.add_argument("--store", type=Path, help="default: the one beside DATA")
        return added

    new = "NEW", "a file or a folder like DATA"
    apply = command("apply", "Label new rows by a job's answers, under its own settings.", *new)
    apply.add_argument(
        "--out",
        metavar="FILE",
        type=Path,
        required=True,
        help=".csv, .tsv, .xlsx, .parquet or .jsonl",
    )
    command("add", "Add new rows to a job. The unfamiliar ones will be asked first.", *new)
    command("merge", "Take in a colleague's copy of a job's store.", "COPY", "it is only read")
    shares = command("shares", "Print each class's share of a job's rows, with its interval.")
    shares.add_argument("--by", metavar="COLUMN", help="give the shares of each of its groups")
    shares.add_argument(
        "--out", metavar="FILE", type=Path, help="the report (.html), or with the labels (.xlsx)"
    )


def run(options: argparse.Namespace) -> Iterator[str]:
    """Yields what to tell the person."""
    file = options.file.expanduser().absolute()
    other = getattr(options, "other", file).expanduser()
    for missing in (path for path in (file, other) if not path.exists()):
        raise ValueError(f"There is no file {missing}.")
    store = options.store.expanduser() if options.store else _store_of(file)
    if not is_store(store):
        raise ValueError(
            f"{file.name} has no store of answers at {store}. Label it first with laal-widgets "
            "label, or name its store with --store."
        )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if options.command == "apply":
            yield from _apply(file, store, other, options.out.expanduser())
        elif options.command == "shares":
            yield from _shares(_reopened(file, store), options.by, options.out)
        elif options.command == "add":
            warnings.simplefilter("ignore", DataChangedWarning)
            yield from _add(file, store, other)
        else:
            yield str(merging.merge(engine_of(_reopened(file, store)).journal, other))
    yield from dict.fromkeys(str(notice.message) for notice in caught)


def _apply(file: Path, store: Path, new: Path, out: Path) -> Iterator[str]:
    table_bytes(pd.DataFrame(), out.suffix)  # a wrong suffix is refused before the work
    learner = _reopened(file, store)
    answers = len(engine_of(learner).state.answers)
    if not answers and not engine_of(learner).task.guesses:
        raise ValueError(f"{store.name} has no answers yet, so there is nothing to apply.")
    labelled = learner.export(out, new=new)
    sources = Counter(labelled[[n for n in labelled if str(n).endswith("source")][-1]])
    counts = ", ".join(f"{count:,} {source}" for source, count in sources.most_common())
    method = f"{title_of(learner.strategy)} and {counted(answers, 'answer')}"
    yield f"Wrote {out}: {counted(len(labelled), 'row')} ({counts}), by {method}."


def _shares(learner: Learner, by: str | None, out: Path | None) -> Iterator[str]:
    table = learner.shares(by)
    if table.empty:
        raise ValueError("This job has no labels yet, so there are no shares.")
    yield table.to_string(index=False, na_rep="", formatters=dict.fromkeys(COLUMNS[1:], _percent))
    if out:
        learner.export(out, by=by)
        yield f"Wrote {out}."


def _percent(share: float) -> str:
    return f"{100 * share:.1f} %"


def _add(file: Path, store: Path, new: Path) -> Iterator[str]:
    remembered = settings.remembered_files(file, store)
    added = [path for path in remembered if path.exists()]
    if any(new.samefile(path) for path in (file, *added)):
        yield f"{new.name} is part of the job already."
        return
    engine = engine_of(_reopened(file, store, add=[*added, new]))
    for gone in (path for path in remembered if path not in added):
        yield f"{gone.name} is no longer there, so it has left the job. Its answers are kept."
    urgent, first = urgent_rows(engine.state), engine.task.dataset.parts[-1]
    assert urgent is not None
    yield (
        f"Added {counted(len(urgent) - first, 'row')} from {new.name}, {urgent[first:].sum():,} of "
        "them unfamiliar. Keep that file where it is, and run the notebook's cell again."
    )


def _reopened(file: Path, store: Path, **more: Any) -> Learner:
    keywords = settings.stored(store)
    if unstored := [
        *keywords.pop("unstored", ()),
        *["strategy"] * (keywords.get("strategy") == {}),
    ]:
        raise ValueError(
            f"This job was labelled with your own {unstored[0]}=, which a store can't keep. Open "
            "it in Python as you did then, and use export(path, new=...), add= or merge()."
        )
    if keywords:
        keywords |= {"strategy": from_description(keywords["strategy"])}
        keywords |= {
            name: dict(keywords[name]) for name in ("columns", "classes") if name in keywords
        }
    elif not (keywords := _notebook_keywords(file)):
        raise ValueError(
            f"{store.name} doesn't say how its job was opened, since an earlier release wrote it. "
            "Open the job as usual and answer one row, then try again."
        )
    known = {name: value for name, value in keywords.items() if name in KEYWORDS}
    return Learner(file, store=store, **known, **more)


def _store_of(file: Path) -> Path:
    if isinstance(named := _notebook_keywords(file).get("store"), str):
        return file.parent / named
    names = [file.name.replace(".", "-") + "-folder" * file.is_dir(), bare_name(file)]
    stores = [file.with_name(f"{name}.laal") for name in names]
    return stores[0] if stores[0].exists() else stores[1]


def _notebook_keywords(file: Path) -> dict[str, Any]:
    """Those that the file's labelling notebook gives to `explore`, if all are plain values."""
    pattern = f"{glob.escape(file.name.split('.')[0])}*-labelling*.ipynb"
    for notebook in sorted(file.parent.glob(pattern)):
        with suppress(OSError, ValueError, KeyError, TypeError):
            for cell in json.loads(notebook.read_bytes())["cells"]:
                with suppress(SyntaxError, ValueError):
                    calls = ast.walk(ast.parse("".join(cell["source"])))
                    for call in (node for node in calls if _explores(node, file)):
                        assert isinstance(call, ast.Call)
                        return {str(one.arg): ast.literal_eval(one.value) for one in call.keywords}
    return {}


def _explores(node: ast.AST, file: Path) -> bool:
    if not isinstance(node, ast.Call) or not ast.unparse(node.func).endswith("explore"):
        return False
    return any(getattr(argument, "value", None) == file.name for argument in node.args[:1])
