"""A folder of images or of text files, as a table with a row for each file."""

import os
import warnings
from collections import Counter
from pathlib import Path

import pandas as pd

from laal_widgets.data import limits
from laal_widgets.data.images import SUFFIXES
from laal_widgets.data.names import counted, listed, loose
from laal_widgets.data.read.reading import decoded
from laal_widgets.data.read.source import Reading, Source
from laal_widgets.progress import progress

# What operating systems, and we, leave in a folder.
_CLUTTER = (".db", ".ini", ".laal", ".laal-journal", ".ipynb")


def read_folder(folder: Path) -> Source:
    """The column `image` or, if texts outnumber images, `file` and `text`. Sorted by path."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = sorted(p.as_posix() for p in found if not any(part[0] == "." for part in p.parts))
    images = [name for name in names if name.lower().endswith(SUFFIXES)]
    texts = [name for name in names if name.lower().endswith(".txt")]
    # Each image may have a text file of annotations, with a few more about the whole set.
    used = texts if len(texts) > 2 * len(images) + 2 or not images else images
    others = sorted(name for name in {*names} - {*used} if not name.lower().endswith(_CLUTTER))
    kinds = Counter(Path(name).suffix.lower() or "no suffix" for name in others)
    rest = ", ".join(f"{counted(count, 'file')} ({kind})" for kind, count in kinds.most_common(8))
    if not used:
        raise ValueError(
            f"The folder {folder} holds no images ({', '.join(SUFFIXES)}) and no .txt files"
            f"{', only ' + rest if rest else ''}. For a table, give the path of the file itself."
        )
    limits.require_rows(len(used))
    reading = Reading(folder)
    if others:
        reading.leave_out(f"{rest}, such as {others[0]}")
    if used is images:
        return Source.of(pd.DataFrame({"image": images}), reading)
    limits.require_bytes(sum((folder / name).stat().st_size for name in texts))
    return Source.of(pd.DataFrame({"file": texts, "text": _texts(folder, texts, reading)}), reading)


def folder_holding(names: list[str], export: Path) -> Path:
    """Where the images in our export of a folder are: beside it, or in a folder that is."""
    beside, some = export.parent, names[:: 1 + len(names) // 20]

    def count(folder: Path) -> int:
        return sum(os.path.isfile(folder / name) for name in some)  # noqa: PTH113 - Path raises for a folder that is locked

    folders = [*dict.fromkeys([beside, Path.cwd(), *filter(Path.is_dir, sorted(beside.iterdir()))])]
    most = max(counts := [*map(count, folders)])
    best = [folder for folder, found in zip(folders, counts, strict=True) if found == most]
    named = [folder for folder in best if loose(folder.name) in loose(export.name)]
    if best[0] == beside or len(best) == 1 or len(named) == 1:
        return best[0] if best[0] == beside or not named else named[0]
    raise ValueError(
        f"The images in {export.name} could be those in any of {listed(f.name for f in best)}. "
        "Move it into the folder that it was made from."
    )


def _texts(folder: Path, names: list[str], reading: Reading) -> list[str]:
    texts, guessed = [], []
    with warnings.catch_warnings(action="ignore"):  # one warning will do for them all
        for name in progress(names, "Reading texts"):
            try:
                texts.append(decoded((folder / name).read_bytes(), None, own := Reading()))
            except ValueError:
                raise ValueError(f"{folder / name} is not text. Move it elsewhere.") from None
            guessed += [name] * len(own.doubts)
    if guessed:
        doubt = f"The encoding of {counted(len(guessed), 'file')}, such as {guessed[0]}, is a guess"
        reading.doubts.append(doubt)
        warnings.warn(f"{doubt}. If it is wrong, save them as UTF-8.", stacklevel=2)
    return texts
