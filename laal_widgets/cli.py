"""The `laal-widgets` command: put a notebook in place and open it in JupyterLab."""

import argparse
import glob
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
import warnings
from collections.abc import Sequence
from fractions import Fraction
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from laal_widgets import jobs
from laal_widgets.checking.attempts import checked_share
from laal_widgets.data.features.embedding import Embedder
from laal_widgets.data.features.tables import checked_id, embeddable
from laal_widgets.data.names import bare_name, listed, loose, resolve
from laal_widgets.data.read.codebooks import read_codebook
from laal_widgets.data.read.opening import open_table
from laal_widgets.data.read.source import Source
from laal_widgets.demo import lessons
from laal_widgets.learner import guessing
from laal_widgets.seeking.seeking import checked_class
from laal_widgets.team.teamwork import checked_name

CELL_COLUMNS = 100


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = _parser().parse_args(arguments[:split])
    try:
        if options.command == "site":
            _write_site(options.folder.expanduser())
            return 0
        if options.command in jobs.COMMANDS:
            for message in jobs.run(options):
                _say(message)
            return 0
        if options.command == "demo":
            notebook = _copy_lessons(options.folder.expanduser())
        else:
            notebook = _write_labelling_notebook(options)
    except (ValueError, TypeError, OSError, ImportError) as error:
        sys.stderr.write(f"laal-widgets: {error}\n")
        return 1
    if not options.no_open:
        _open(notebook, arguments[split + 1 :])
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="laal-widgets", description="Watch active learning in JupyterLab, and be its oracle."
    )
    parser.add_argument("--version", action="version", version=version("laal-widgets"))
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        epilog = "Anything after -- goes to JupyterLab, as in: -- --port 8890 --no-browser"
        added = commands.add_parser(name, help=summary, description=summary, epilog=epilog)
        added.add_argument("--no-open", action="store_true", help="don't start JupyterLab")
        return added

    demo = command("demo", "Copy the lesson notebooks to a folder and open the first.")
    demo.add_argument(
        "folder", nargs="?", type=Path, default="laal-demo", help="default: %(default)s"
    )
    label = command("label", "Write a notebook for labelling a file, beside it, and open it.")
    label.add_argument("file", type=Path, help="a table, or a folder of images or texts")
    label.add_argument("--text", metavar="COLUMN", help="the column that holds the text")
    label.add_argument("--id", metavar="COLUMN", help="the column that identifies the rows")
    label.add_argument(
        "--annotator",
        metavar="NAME",
        help="who answers: colleagues share the store, not a notebook",
    )
    label.add_argument(
        "--target",
        metavar="SHARE",
        type=_share,
        help="stop asking once this share of the labels is proven right, as in 0.95 or 95%%",
    )
    label.add_argument(
        "--seek",
        metavar="CLASS",
        help="find the rows of this class; --target is then the share of them to find",
    )
    label.add_argument(
        "--guesses", metavar="COLUMN", help="labels that nobody has checked, such as a model's"
    )
    label.add_argument(
        "--guess-confidence", metavar="COLUMN", help="how sure each guess is, from 0 to 1"
    )
    label.add_argument(
        "--codebook",
        "--classes",
        metavar="FILE",
        type=Path,
        help="each class's name and definition. Without --guesses, the guesses are made from it",
    )
    label.add_argument(
        "--no-recheck",
        dest="recheck",
        action="store_false",
        help="don't ask once more for an answer that the model firmly doubts",
    )
    features = label.add_mutually_exclusive_group()
    features.add_argument(
        "--embed",
        metavar="MODEL",
        help="the model that embeds texts or images: multilingual, a name on the Hugging Face "
        "hub, or a folder (default: one that suits the data, if it can be had)",
    )
    features.add_argument(
        "--no-embed",
        dest="embed",
        action="store_const",
        const=False,
        help="download nothing: use TF-IDF for texts and thumbnails for images",
    )
    summary = "Write the playground and the first lessons as web pages that need no Python."
    site = commands.add_parser("site", help=summary, description=summary)
    site.add_argument("folder", type=Path, help="its pages from an earlier call are replaced")
    jobs.add_commands(commands)
    return parser


def _share(text: str) -> float:
    try:
        number = Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        return checked_share("the target", float(number), may_be_all=True)
    except (ValueError, ArithmeticError):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a share above 0 and at most 1. Write 0.95 or 95%."
        ) from None


def _copy_lessons(folder: Path) -> Path:
    if folder.is_file():
        raise ValueError(f"{folder} is a file. Name a folder for the notebooks.")
    shipped = lessons.shipped()
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in shipped:
        copy = folder / lesson.name
        _say(f"Wrote {copy}" if _create(copy, lesson.read_bytes()) else f"Kept {copy} as it is")
    try:
        lessons.trust(folder / lesson.name for lesson in shipped)
    except (OSError, sqlite3.Error) as error:
        _say(f"Jupyter couldn't be told to trust them ({error}). Run: jupyter trust NOTEBOOK")
    return folder / lessons.FIRST


def _write_site(folder: Path) -> None:
    from laal_widgets.site import write_site

    for file in write_site(folder, lessons.shipped()):
        _say(f"Wrote {file}")


def _write_labelling_notebook(options: argparse.Namespace) -> Path:
    annotator, embed, target = checked_name(options.annotator), options.embed, options.target
    file = options.file.expanduser()
    file = Path(os.path.abspath(file))  # noqa: PTH100 - resolve() would follow a link elsewhere
    source, keywords = _checked_columns(file, options.text, options.id)
    keywords |= _guessing(source, options)
    # support.xlsx and support.csv each get a notebook and a store of their own.
    names = [bare_name(file), file.name.replace(".", "-") + "-folder" * file.is_dir()]
    plain, longer = (_notebooks_of(name, file.parent) for name in names)
    name = names[bool(longer) or any(_is_for_another_file(notebook, file) for notebook in plain)]
    notebook = file.with_name(f"{name}-labelling{_name_ending(annotator)}.ipynb")
    keywords |= {"annotator": annotator} if annotator else {}
    if not notebook.exists() and (model := _embedding(file, source, keywords, embed)):
        keywords["embed"] = model
    if target is not None:
        keywords["target"] = target
    if options.seek is not None:
        keywords["seek"] = checked_class(options.seek)
    if keywords.get("guesses") is True and "embed" not in keywords and not notebook.exists():
        del keywords["guesses"]
        _say("The codebook gives the classes but no guesses: those need texts and a text model.")
    if _create(notebook, _labelling_notebook(file.name, name, keywords, options.recheck).encode()):
        _say(f"Wrote {notebook}\nAnswers will be kept in {name}.laal, beside it.")
    else:
        _say(f"{notebook} exists already, so it is used as it is. Delete it to get a new one.")
        if target is not None:
            _say("--target has not changed it. Use the widget's Target tab.")
        if options.seek is not None:
            _say(f"--seek has not changed it. Add seek={options.seek!r} to its first cell.")
        if options.guesses or options.codebook:
            _say("--guesses and --codebook have not changed it. The store keeps your answers.")
    return notebook


def _guessing(source: Source, options: argparse.Namespace) -> dict[str, Any]:
    """The notebook's keywords for guesses. The columns are read now, so that a mistake shows."""
    named = {"guesses": options.guesses, "guess_confidence": options.guess_confidence}
    keywords: dict[str, Any] = {
        keyword: resolve(name, source.frame.columns) for keyword, name in named.items() if name
    }
    codebook = read_codebook(options.codebook.expanduser()) if options.codebook else {}
    if "guesses" in keywords:
        columns = keywords["guesses"], keywords.get("guess_confidence")
        guesses = guessing.in_columns(source, *columns, [*codebook])
        _say(f"{(guesses.codes >= 0).sum():,} rows have a guess: {listed(guesses.names)}")
    elif keywords:
        raise ValueError("--guess-confidence is about a column of guesses. Name it in --guesses.")
    return {"guesses": True} | keywords | {"classes": codebook} if codebook else keywords


def _embedding(
    file: Path, source: Source, keywords: dict[str, Any], asked: str | bool | None
) -> str | bool:
    """The notebook's embed=. The model is fetched now, so that the notebook works offline."""
    if file.is_dir():
        texts, has_images = list(source.frame.get("text", [])), "image" in source.frame
    else:
        with warnings.catch_warnings(action="ignore"):  # the notebook will say the same
            texts, has_images = embeddable(source, keywords.get("text"), keywords.get("id"))
    if isinstance(asked, str):
        model = str(Path(asked).absolute()) if Path(asked).is_dir() else asked
        _say(f"Embedding with {Embedder(model, bool(texts), has_images)}")
        return model
    if asked is False or not (texts or has_images):
        return False
    _say("Getting an embedding model. It is downloaded once; --no-embed goes without.")
    try:
        embed: str | bool = True
        embedder = Embedder(embed, bool(texts), has_images)
        if embedder.is_lost_in(texts):
            embedder = Embedder(embed := "multilingual", bool(texts), has_images)
    except (ImportError, ValueError) as error:
        _say(
            f"{error}\nThe notebook uses {'TF-IDF' if texts else 'thumbnails'} instead. That "
            "works offline, but takes many more answers. Add embed=True to it whenever you can: "
            "your answers are kept."
        )
        return False
    _say(f"Embedding with {embedder}")
    return embed


def _notebooks_of(name: str, folder: Path) -> list[Path]:
    """One for each person on the job."""
    patterns = (f"{glob.escape(name)}-labelling{person}.ipynb" for person in ("", "-*"))
    return [notebook for pattern in patterns for notebook in folder.glob(pattern)]


def _name_ending(annotator: str) -> str:
    """Safe in a file's name, and different for each person."""
    plain = re.sub(r"[^\w .-]", lambda sign: f"({ord(sign[0]):x})", loose(annotator))
    return f"-{plain}" if plain else ""


def _is_for_another_file(notebook: Path, file: Path) -> bool:
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        code = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    except (OSError, ValueError, KeyError, TypeError):
        return False
    opened = [match[1] for match in re.findall(r"""explore\(\s*(['"])(.+?)\1""", code)]
    return bool(opened) and repr(file.name)[1:-1] not in opened


def _checked_columns(
    file: Path, text: str | None, id_column: str | None
) -> tuple[Source, dict[str, Any]]:
    """Read the file now, so that a mistake shows here and not in a notebook written for it."""
    if file.is_dir() and text is not None:
        raise ValueError(f"{file} is a folder, which has no columns. Leave out --text.")
    with warnings.catch_warnings(action="ignore"):  # the reading says the same
        table = open_table(file, [name for name in (text, id_column) if name])
    assert table is not None
    source = table.source
    if source.frame.empty:
        raise ValueError(f"{file.name} has no rows to label.")
    keywords = {} if text is None else {"text": resolve(text, source.frame.columns)}
    if id_column is not None:
        keywords["id"] = checked_id(source, id_column) or id_column
    _say(f"Read {source.reading}")
    return source, keywords


def _labelling_notebook(file: str, name: str, keywords: dict[str, Any], recheck: bool) -> str:
    import nbformat

    store, labelled = f"{name}.laal", f"{name}-labelled.csv"
    settings = keywords | {"strategy": "auto", "store": store}
    settings |= {"recheck": True} if recheck else {}
    arguments = [repr(file), *(_argument(*pair) for pair in settings.items())]
    step = "and answer" if {"guesses", "classes"} & {*keywords} else "add your classes, and answer"
    cells = [
        nbformat.v4.new_markdown_cell(
            f"# Labelling `{file}`\n\n"
            f"Run the next cell (Shift+Enter), {step}. Each answer is saved "
            f"in `{store}` as you give it. To carry on another day, run the cell again."
        ),
        nbformat.v4.new_code_cell(
            f"import laal_widgets as lw\n\nw = {_call('lw.explore', arguments)}\nw"
        ),
        nbformat.v4.new_markdown_cell(
            "Run this at any time to write every row with its label, whether that was answered "
            "or inferred, and its score. With a target, a report is written beside it."
        ),
        nbformat.v4.new_code_cell(f"w.learner.export({labelled!r})"),
    ]
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return str(
        nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec}))
    )


def _argument(keyword: str, value: Any) -> str:
    """A codebook gets a line for each class, so that it can be edited in the notebook."""
    if not isinstance(value, dict):
        return f"{keyword}={value!r}"
    lines = "".join(f"        {name!r}: {text!r},\n" for name, text in value.items())
    return f"{keyword}={{\n{lines}    }}"


def _call(function: str, arguments: list[str]) -> str:
    """On one line, if a cell beside the file browser has room for it."""
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= CELL_COLUMNS and "\n" not in line:
        return line
    return "\n    ".join([f"{function}(", *(f"{one}," for one in arguments)]) + "\n)"


def _create(path: Path, content: bytes) -> bool:
    """Write a new file. False, and nothing written, if there is one already."""
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except OSError:
        path.unlink()  # or half a notebook would be kept for ever after
        raise
    return True


def _open(notebook: Path, lab_options: Sequence[str]) -> NoReturn:
    """Run JupyterLab from this Python, so that its kernel has this package."""
    notebook = notebook.absolute()
    command = [sys.executable, "-m", "jupyterlab", str(notebook), *lab_options]
    command.append(f"--ServerApp.root_dir={notebook.parent}")
    # Defaults that keep JupyterLab's question about news off the widget. A user's choice wins.
    folders = str(Path(lessons.__file__).parent), os.environ.get("JUPYTER_CONFIG_PATH")
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, folders))
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is JupyterLab's to handle
        sys.exit(subprocess.call(command))
    if os.geteuid() == 0:
        command.append("--allow-root")  # a container's only user
    os.execv(sys.executable, command)


def _say(message: str) -> None:
    sys.stdout.write(message + "\n")
    sys.stdout.flush()


if __name__ == "__main__":
    sys.exit(main())
