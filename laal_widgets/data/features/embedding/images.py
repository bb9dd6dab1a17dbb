"""Image embeddings from a model's files."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from laal_widgets import cache
from laal_widgets.arrays import Floats
from laal_widgets.data.features.embedding import networks
from laal_widgets.data.features.embedding.models import Model
from laal_widgets.data.features.embedding.pooling import unit
from laal_widgets.graph.threads import serial_blas, thread_count, together
from laal_widgets.progress import progress

if TYPE_CHECKING:
    from PIL.Image import Image

# Larger photographs are first shrunk to this, which a JPEG decoder does almost for nothing.
OPENED_SIDE = 1024
LONGEST_SHAPE = 8
# Part of the cache key: raise it whenever the same files would give other vectors.
RECIPE = 3


class Pictures(Protocol):
    @property
    def appearances(self) -> list[Any]:
        """A key for each row, which changes whenever its picture does."""

    def picture(self, row: int, side: int) -> "Image":
        """In RGB, and at most `side` pixels each way. ValueError if it can't be read."""


def opened(pictures: Pictures, row: int) -> "Image | None":
    try:
        return pictures.picture(row, OPENED_SIDE)
    except ValueError:
        return None  # the card says what is wrong with this one


def embed_images(pictures: Pictures, model: Model) -> list[Floats | None]:
    """A unit vector for each image that can be read. Each is cached apart, by its contents."""
    digests, stamps = pictures.appearances, model.stamps
    rows = {digest: row for row, digest in enumerate(digests)}
    keys = {digest: cache.content_key("image", stamps, RECIPE, digest) for digest in rows}
    vectors = {
        digest: saved["vector"]
        for digest in progress(rows, "Looking up images")
        if (saved := cache.load(keys[digest]))
    }

    def compute(network: Callable[[Floats], Floats], digest: Any) -> None:
        if image := opened(pictures, rows[digest]):
            vectors[digest] = unit(network(prepared(image, settings)))
            cache.save(keys[digest], {"vector": vectors[digest]})

    if missing := [digest for digest in rows if digest not in vectors]:
        with networks.loading(model):
            network, settings = networks.dinov2(model), model.settings("preprocessor_config.json")
        size = 2 * thread_count()
        with serial_blas():
            for start in progress(range(0, len(missing), size), "Embedding images"):
                together(*(partial(compute, network, one) for one in missing[start : start + size]))
    return [vectors.get(digest) for digest in digests]


def prepared(image: "Image", settings: dict[str, Any]) -> Floats:
    """Resized, cropped to its middle and normalised, as the model's preprocessor would."""
    size, crop = settings["size"], settings.get("crop_size")
    if "shortest_edge" in size:
        # All of a long strip would be enormous once enlarged, and only its middle is kept.
        image = _middle(image, *(min(side, LONGEST_SHAPE * min(image.size)) for side in image.size))
        scaled = [int(size["shortest_edge"] * side / min(image.size)) for side in image.size]
    else:
        scaled = [size["width"], size["height"]]
    image = image.resize((scaled[0], scaled[1]), settings["resample"])
    if crop and settings.get("do_center_crop"):
        image = _middle(image, crop["width"], crop["height"])
    pixels = np.asarray(image) * (settings["rescale_factor"] if settings["do_rescale"] else 1)
    if settings["do_normalize"]:
        pixels = (pixels - settings["image_mean"]) / settings["image_std"]
    return np.asarray(pixels, dtype=np.float32)


def _middle(image: "Image", width: int, height: int) -> "Image":
    left, top = (image.width - width) // 2, (image.height - height) // 2
    return image.crop((left, top, left + width, top + height))
