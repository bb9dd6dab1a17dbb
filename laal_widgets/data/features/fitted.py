"""What was fitted to the data, kept so that new rows can be given features of the same kind."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.arrays import Matrix
from laal_widgets.data.features.roles import as_texts
from laal_widgets.data.images import PathImages

Encoder = Callable[[Any], Matrix]


@dataclass(frozen=True, eq=False)
class Fitted:
    """An encoder treats each row by itself. With none, the features were given as numbers."""

    plain: dict[Hashable, Encoder] = field(default_factory=dict)
    """For each column of numbers, categories or dates."""
    image: tuple[Hashable, Encoder] | None = None
    texts: tuple[list[Hashable], Encoder] | None = None
    scales: Sequence[float] = ()
    """Of the images' and the texts' features, where they are joined to others."""
    vectors: Hashable | None = None
    """The column that `features=` named."""
    pixels: Encoder | None = None
    """For images that came as an array."""

    @property
    def columns(self) -> list[Hashable]:
        """Those that new rows must have."""
        wide = [*(self.image[:1] if self.image else ()), *(self.texts[0] if self.texts else ())]
        return [*self.plain, *wide] if self.vectors is None else [self.vectors]

    def features(self, frame: pd.DataFrame, folder: Path) -> Matrix:
        plain = [encoder(frame[name]) for name, encoder in self.plain.items()]
        wide = []
        if self.image:
            wide.append(self.image[1](image_files(frame[self.image[0]], folder)))
        if self.texts:
            wide.append(self.texts[1](joined_texts(frame, self.texts[0])))
        if len(wide) == 1 and not plain:
            return wide[0]
        scaled = [block * scale for block, scale in zip(wide, self.scales, strict=True)]
        return np.concatenate([*plain, *scaled], axis=1, dtype=np.float64)


def joined_texts(frame: pd.DataFrame, columns: list[Hashable]) -> list[str]:
    parts = zip(*(as_texts(frame[name]) for name in columns), strict=True)
    return ["\n".join(filter(None, row)) for row in parts]


def image_files(column: "pd.Series[Any]", folder: Path) -> PathImages:
    names = as_texts(column).str.strip()
    # Backslashes come from tables made on Windows. Forward slashes work there too.
    return PathImages([folder / name.replace("\\", "/") if name else None for name in names])
