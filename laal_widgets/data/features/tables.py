"""Make a Dataset of a table: give each column its role, then its features."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Floats, Matrix, Metric
from laal_widgets.checks import require_choice
from laal_widgets.data.dataset import Dataset, column_report
from laal_widgets.data.features import encoding
from laal_widgets.data.features.embedding import Embedder
from laal_widgets.data.features.encoding import Block
from laal_widgets.data.features.fitted import Fitted, image_files, joined_texts
from laal_widgets.data.features.items import image_block, pixel_block, text_block
from laal_widgets.data.features.roles import (
    LABEL_NAME,
    ROLES,
    Role,
    as_numbers,
    as_texts,
    guess_role,
)
from laal_widgets.data.images import PathImages, PixelImages
from laal_widgets.data.names import listed, loose, resolve
from laal_widgets.data.read.exports import earlier_results
from laal_widgets.data.read.source import Source

PLAIN_ROLES = ("number", "category", "date")


@dataclass(frozen=True)
class Request:
    """What the user said about a table. Names are as typed, arrays are already checked."""

    reserved: list[Hashable]
    id: Hashable | None
    roles: list[tuple[Hashable, str]]
    only_named: bool
    """Whether text= or images= confines the features to the columns that were named."""
    pixels: Floats | None = None
    features: Matrix | None = None
    vector_columns: Sequence[Hashable] = ()
    embed: Any = None
    metric: Metric | None = None


def table_dataset(source: Source, folder: Path, request: Request) -> Dataset:
    """`folder` is where the paths of images start from."""
    frame = source.frame
    named_id = None if request.id is None else checked_id(source, request.id)
    roles, used = _assign_roles(source, request, named_id)

    def having(*names: str) -> list[Hashable]:
        return [column for column, role in roles.items() if role.name in names]

    images = _images(frame, having("image"), folder, request.pixels)
    plane = None
    if request.features is None:
        kinds = {name: roles[name].name for name in used}
        embedder = Embedder(request.embed, "text" in kinds.values(), images is not None)
        features, blocks, pixels, fitted = _features(frame, kinds, images, embedder, request)
        content = [name for name in used if name in blocks]
        sources = {kinds[name] for name in content} | ({"image"} if pixels else set())
        is_angular = sources == {"text"} or (sources == {"image"} and bool(embedder.for_images))
        if features.shape[1] == 2 and [roles[name].name for name in content] == ["number"] * 2:
            plane = np.column_stack([encoding.filled(as_numbers(frame[n])[0]) for n in content])
    else:
        features, blocks, pixels, is_angular = request.features, {}, None, False
        fitted = Fitted(vectors=next(iter(request.vector_columns), None))
        plane = features if features.shape[1] == 2 and isinstance(features, np.ndarray) else None
    if request.features is not None or request.pixels is not None:
        content = having(*PLAIN_ROLES, "text", "image", "ignore")
    on_top = [name for name in having("text") if name in used or not request.only_named]
    return Dataset(
        features=features,
        metric=request.metric or ("cosine" if is_angular else "euclidean"),
        index=frame.index,
        report=_report(roles, blocks, pixels, request),
        source=source,
        id_column=_id_column(frame, roles) if request.id is None else named_id,
        is_id_named=request.id is not None,
        hidden_columns=having("labels", "hidden"),
        roles={name: role.name for name, role in roles.items()},
        feature_names=_feature_names(blocks, pixels),
        content_columns=content,
        plane=plane,
        text_columns=on_top,
        field_columns=[name for name in having(*ROLES) if name not in on_top],
        images=images,
        fitted=fitted,
    )


def used_columns(source: Source, request: Request) -> list[Hashable]:
    """Those that would become features."""
    named_id = None if request.id is None else checked_id(source, request.id)
    with warnings.catch_warnings(action="ignore"):  # making the features will say the same
        return _assign_roles(source, request, named_id)[1]


def embeddable(
    source: Source, text: Hashable | None, id_column: Hashable | None
) -> tuple[list[str], bool]:
    """The texts that `embed=` would be given, if any, and whether there are images too."""
    named = [] if text is None else [(text, "text")]
    request = Request([], id_column, named, bool(named))
    named_id = None if id_column is None else checked_id(source, id_column)
    roles, used = _assign_roles(source, request, named_id)
    texts = joined_texts(source.frame, [name for name in used if roles[name].name == "text"])
    return texts, any(roles[name].name == "image" for name in used)


def _assign_roles(
    source: Source, request: Request, named_id: Hashable | None
) -> tuple[dict[Hashable, Role], list[Hashable]]:
    """Each column's role, and the columns that become features."""
    frame = source.frame
    fixed = {name: Role("features", "given as features=") for name in request.vector_columns}
    if named_id is not None:
        fixed[named_id] = Role("id", "as you asked")
    for typed, role in request.roles:
        name = resolve(typed, frame.columns)
        require_choice(f"The role of column {name!r}", role, ROLES)
        fixed[name] = Role(role, "as you asked")
    for typed in request.reserved:
        name = resolve(typed, frame.columns)
        if name in fixed and fixed[name].name not in ("ignore", "category"):
            raise ValueError(
                f"Column {name!r} holds the labels, so it can't also be used as {fixed[name].name}."
                " Name it only once."
            )
        fixed[name] = Role("labels", "never a feature, never shown")
    for name in (name for results in earlier_results(frame) for name in results.columns):
        fixed.setdefault(name, Role("hidden", "from an earlier export; never shown"))
    for name in source.bookkeeping:
        fixed.setdefault(name, Role("hidden", "the exporting tool's own; never shown"))
    roles = {
        name: fixed.get(name) or guess_role(name, column, is_first=position == 0)
        for position, (name, column) in enumerate(frame.items())
    }
    candidates = fixed if request.only_named else roles
    usable = (*PLAIN_ROLES, "text", "image")
    used = [name for name in roles if name in candidates and roles[name].name in usable]
    for name in [name for name in used if name not in fixed and LABEL_NAME.fullmatch(str(name))]:
        if len(used) > 1 and request.features is None:
            used.remove(name)
            roles[name] = Role("ignore", "seems to hold labels")
            warnings.warn(
                f"Column {name!r} seems to hold labels, so it is no feature. Pass labels={name!r} "
                f"to start from them, guesses={name!r} if nobody has checked them, or "
                f"columns={{{name!r}: 'category'}} to use it.",
                stacklevel=2,
            )
    if used or request.pixels is not None or request.features is not None:
        return roles, used
    # With nothing better, what was set aside by a guess is still something to go on.
    for name in roles:
        column = frame[name]
        if (
            name not in fixed
            and column.notna().any()
            and not roles[name].reason.startswith("holds")
        ):
            roles[name] = Role("number" if column.dtype.kind in "biuf" else "text", "nothing else")
            used.append(name)
    return roles, used


def _images(
    frame: pd.DataFrame, columns: list[Hashable], folder: Path, pixels: Floats | None
) -> PathImages | PixelImages | None:
    if len(columns) + (pixels is not None) > 1:
        raise ValueError(f"A row can have one image. Choose one source: {listed(columns)}.")
    if not columns:
        return None if pixels is None else PixelImages(pixels)
    return image_files(frame[columns[0]], folder)


def _features(
    frame: pd.DataFrame,
    used: Mapping[Hashable, str],
    images: PathImages | PixelImages | None,
    embedder: Embedder,
    request: Request,
) -> tuple[Matrix, dict[Hashable, Block], Block | None, Fitted]:
    """The feature matrix, each column's block, that of images= as pixels, and what was fitted."""
    keeps_zeros = request.metric == "jaccard"  # which sees only whether a value is 0
    blocks = {
        n: encoding.encode(n, frame[n], r, keeps_zeros) for n, r in used.items() if r in PLAIN_ROLES
    }
    for name, block in blocks.items():
        if (
            not block.features.shape[1]
            and frame[name].notna().any()
            and name in _named(frame, request)
        ):
            raise ValueError(f"Column {name!r} holds no {used[name]}. Give it another role.")
    plain = [block.features for block in blocks.values() if block.features.shape[1]]
    texts = [name for name, role in used.items() if role == "text"]
    pixels = None
    if images is not None and request.pixels is not None:
        pixels = pixel_block(images, request.pixels, embedder)
    wide = [pixels.features] if pixels else []
    encoders = {name: block.again for name, block in blocks.items() if block.again}
    fitted = Fitted(encoders, pixels=pixels.again if pixels else None)
    if isinstance(images, PathImages):
        name = next(name for name, role in used.items() if role == "image")
        blocks[name] = block = image_block(name, images, embedder)
        wide.append(block.features)
        fitted = replace(fitted, image=block.again and (name, block.again))
    if texts:
        block = text_block(joined_texts(frame, texts), embedder, alone=not plain and not wide)
        blocks |= {name: Block(block.features[:, :0], f"joined to {texts[0]!r}") for name in texts}
        blocks[texts[0]] = block
        fitted = replace(fitted, texts=block.again and (texts, block.again))
        wide.append(block.features)
    if not plain and not wide:
        raise ValueError(
            f"No column is left to make features from, among {listed(frame.columns)}. Give one a "
            "role with text= or columns=, or pass features=."
        )
    features, scales = (
        (wide[0], []) if len(wide) == 1 and not plain else encoding.joined(plain, wide)
    )
    return features, blocks, pixels, replace(fitted, scales=scales)


def _named(frame: pd.DataFrame, request: Request) -> list[Hashable]:
    return [resolve(name, frame.columns) for name, _ in request.roles]


def _feature_names(blocks: Mapping[Hashable, Block], pixels: Block | None) -> list[str] | None:
    """Each feature's word, or else the column that it came from."""
    names = [
        feature
        for name, block in blocks.items()
        for feature in block.words or [str(name)] * block.features.shape[1]
    ]
    return names if names and pixels is None else None


def checked_id(source: Source, typed: Hashable) -> Hashable | None:
    """The column that `id=` names, or None for the index."""
    cells, name = source.cells, None
    is_index = cells.index.name is not None and loose(typed) == loose(cells.index.name)
    if not is_index or typed in cells.columns:
        name = resolve(typed, cells.columns)
    ids = as_texts(cells.index.to_series() if name is None else cells[name]).str.strip()
    for row in np.flatnonzero((ids == "") | ids.duplicated())[:1]:
        problem = f"repeats {ids[row]!r}" if ids[row] else "has none"
        raise ValueError(
            f"id={typed!r} must give each row an id of its own, but row {row} {problem}. Mend the "
            "column, name another, or leave id= out."
        )
    return name


def _id_column(frame: pd.DataFrame, roles: Mapping[Hashable, Role]) -> Hashable | None:
    """The id that best tells the rows apart: the user's choice, then a name, then a guess."""
    ids = {name: role for name, role in roles.items() if role.name == "id"}
    trust = {"as you asked": 0, "by its name": 1, "a row number": 3}
    shares = {name: frame[name].nunique() / len(frame) for name in ids}
    ranked = sorted(ids, key=lambda n: (shares[n] < 0.9, trust.get(ids[n].reason, 2), -shares[n]))
    return ranked[0] if ranked else None


def _report(
    roles: Mapping[Hashable, Role],
    blocks: Mapping[Hashable, Block],
    pixels: Block | None,
    request: Request,
) -> pd.DataFrame:
    rows: list[tuple[Hashable, str, int, str]] = []
    for name, (role, reason) in roles.items():
        if name in blocks:
            rows.append((name, role, blocks[name].features.shape[1], blocks[name].note))
        elif role in (*PLAIN_ROLES, "text", "image"):
            rows.append((name, "ignore", 0, f"{role}, shown on the card only"))
        else:
            rows.append((name, "ignore" if role == "hidden" else role, 0, reason))
    if request.features is not None:
        rows.append(("features=", "features", request.features.shape[1], "used as given"))
    elif pixels:
        rows.append(("images=", "image", pixels.features.shape[1], pixels.note))
    return column_report(rows)
