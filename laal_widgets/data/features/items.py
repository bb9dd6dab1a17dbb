"""The features of texts and of images."""

import warnings
from collections.abc import Hashable, Sequence

import numpy as np

from laal_widgets.arrays import Bools, Floats, Matrix
from laal_widgets.data.features.embedding import Embedder
from laal_widgets.data.features.encoding import Block, dense, narrowing
from laal_widgets.data.features.fitted import Encoder
from laal_widgets.data.features.matrices import flattened
from laal_widgets.data.features.text import tf_idf, weigher
from laal_widgets.data.images import THUMBNAIL_SIDE, PathImages, PixelImages
from laal_widgets.data.names import counted

# The share of its length by which a text's embedding may differ from one call to the next.
DRIFT = 0.05


def text_block(texts: list[str], embedder: Embedder, alone: bool) -> Block:
    words = None
    again: Encoder
    if embedder.for_texts:
        features, note = embedder.texts(texts), embedder.note(embedder.for_texts)
        again = _embedding_again(embedder, texts, features)
    else:
        features, words = tf_idf(texts)
        note, again = f"TF-IDF of {counted(features.shape[1], 'word')}", weigher(features, words)
    if blank := int((abs(features).sum(axis=1) == 0).sum()):
        note += f"; {counted(blank, 'row')} with no usable word"
    if alone:
        return Block(features, note, words, again)
    narrow, note = narrowing(features), f"{note}; weighs as much as the other columns"
    return Block(narrow(features), note, again=lambda new: narrow(again(new)))


def _embedding_again(embedder: Embedder, texts: list[str], features: Matrix) -> Encoder:
    """One old text goes along with the new, to show that the embedding is still the same."""
    row = next((row for row, text in enumerate(texts) if text.strip()), 0)
    witness, expected = texts[row], dense(features[[row]])

    def again(new: Sequence[str]) -> Matrix:
        vectors = embedder.texts([witness, *new])
        found, room = dense(vectors[[0]]), DRIFT * np.linalg.norm(expected)
        if found.shape != expected.shape or np.linalg.norm(found - expected) > room:
            raise ValueError(
                "embed= now gives another vector for one of the old texts, so the new rows can't "
                "be compared with them. If it fits itself to its input, fit it once beforehand, "
                "and pass only its transform."
            )
        return vectors[1:]

    return again


def image_block(name: Hashable, images: PathImages, embedder: Embedder) -> Block:
    def read(files: PathImages) -> tuple[Floats, Bools]:
        return embedder.images(files) if embedder.for_images else files.thumbnails()

    def warn(files: PathImages, readable: Bools) -> str:
        missing = counted(int((~readable).sum()), "image")
        problem = files.problem(int(np.argmin(readable)))
        warnings.warn(f"{missing} in column {name!r} can't be read. {problem}", stacklevel=2)
        return missing

    pixels, readable = read(images)
    grid = f"colours on a {THUMBNAIL_SIDE} × {THUMBNAIL_SIDE} grid"
    note = embedder.note(embedder.for_images) or grid
    if not readable.any():
        raise ValueError(
            f"No image in column {name!r} can be read. {images.problem(0)} Paths start from the "
            "table's folder, or from the working folder for a data frame. Keep an export in or "
            "beside the folder that it was made from."
        )
    if not readable.all():
        note += f"; {warn(images, readable)} unreadable, imputed with the median"
        images.readable = readable
        pixels[~readable] = np.median(pixels[readable], axis=0)

    def again(files: PathImages) -> Floats:
        new, is_read = read(files)
        if is_read.all():
            return new
        warn(files, is_read)
        return np.where(is_read[:, None], new, np.median(pixels[readable], axis=0))

    return Block(pixels, note, again=again)


def pixel_block(images: PathImages | PixelImages, pixels: Matrix, embedder: Embedder) -> Block:
    """For images that came as an array."""
    if not embedder.for_images:
        return Block(flattened(pixels), "pixels", again=flattened)

    def again(new: Floats) -> Floats:
        if new.ndim < 3:
            raise ValueError("The new rows must be images: an array of (rows, height, width).")
        assert isinstance(images, PixelImages)
        return embedder.images(images.beside(new))[0]

    return Block(embedder.images(images)[0], embedder.note(embedder.for_images), again=again)
