"""Embeddings from the user's own function or object."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from laal_widgets.arrays import Floats, Matrix
from laal_widgets.data.features.embedding.images import Pictures, opened
from laal_widgets.data.features.matrices import own_numbers
from laal_widgets.progress import progress

Function = Callable[[list[Any]], Any]

# Those of sentence-transformers, LangChain, FastEmbed and scikit-learn. They come before calling
# the object itself, which runs a PyTorch module's bare network.
METHODS = ("encode", "embed_documents", "embed", "transform")
IMAGES_AT_ONCE = 64


def function_of(embed: Any) -> Function:
    methods = (getattr(embed, name, None) for name in METHODS)
    function: Function | None = next(filter(callable, (*methods, embed)), None)
    if function is None or isinstance(embed, type) or hasattr(embed, "shape"):
        raise TypeError(
            "embed= takes True, a model's name on the hub, a folder, a function from a list of "
            f"items to their vectors, or an object with one of the methods {', '.join(METHODS)}; "
            f"not a {type(embed).__name__}. Pass vectors that you already have as features=."
        )
    return function


def apply_to_texts(function: Function, texts: Sequence[str]) -> Matrix:
    """One call for all, since the function may fit itself to them. An empty text gets zeros."""
    rows = np.flatnonzero([bool(text.strip()) for text in texts])
    if not len(rows):
        raise ValueError("embed= has nothing to embed: every text is empty.")
    vectors = _vectors(function, [texts[row] for row in rows.tolist()])
    if len(rows) == len(texts):
        return vectors
    placing = np.ones(len(rows), dtype=vectors.dtype), (rows, np.arange(len(rows)))
    return sparse.csr_array(placing, shape=(len(texts), len(rows))) @ vectors


def apply_to_images(function: Function, pictures: Pictures) -> list[Floats | None]:
    """A few at a time, since opened images are large. None for one that can't be read."""
    n = len(pictures.appearances)
    found: dict[int, Floats] = {}
    for start in progress(range(0, n, IMAGES_AT_ONCE), "Embedding images"):
        rows = range(start, min(start + IMAGES_AT_ONCE, n))
        if images := {row: image for row in rows if (image := opened(pictures, row))}:
            vectors = _vectors(function, list(images.values()))
            dense = vectors.toarray() if sparse.issparse(vectors) else vectors
            found |= zip(images, dense, strict=True)
    if len(widths := {len(vector) for vector in found.values()}) > 1:
        raise ValueError(
            f"embed= gave vectors of {min(widths)} and of {max(widths)} numbers. It is called with "
            f"{IMAGES_AT_ONCE} images at a time, and must give the same number for each."
        )
    return [found.get(row) for row in range(n)]


def _vectors(function: Function, items: list[Any]) -> Matrix:
    given = function(items)
    if hasattr(given, "detach"):  # a PyTorch tensor, perhaps on a GPU
        given = given.detach().cpu().float().numpy()
    elif hasattr(given, "__next__"):
        given = list(given)
    vectors = own_numbers(given, "The result of embed=")
    if vectors.ndim != 2 or vectors.shape[0] != len(items):
        raise ValueError(
            f"embed= was given a list of {len(items):,} items, and must return a vector for each, "
            f"but gave the shape {vectors.shape}."
        )
    return vectors
