"""Which model or function `embed=` stands for."""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np

from laal_widgets.arrays import Bools, Floats, Matrix
from laal_widgets.data.features.embedding import functions, models
from laal_widgets.data.features.embedding.images import Pictures, embed_images
from laal_widgets.data.features.embedding.texts import embed_texts, unknown_share

# English prose leaves the English model 3 to 15 % of its words to spell out. Other languages, over
# 40 %.
FOREIGN_SHARE = 0.3


class Embedder:
    """`True` and "multilingual" embed both texts and images. Any other model embeds its own kind,
    and a function the texts if there are any. `for_texts` and `for_images` name what is used, or
    are empty.
    """

    def __init__(self, embed: Any, has_texts: bool, has_images: bool) -> None:
        self._function: functions.Function | None = None
        self._models: dict[str, models.Model] = {}
        self.for_texts = self.for_images = ""
        if embed is None:
            return
        if not has_texts and not has_images:
            raise ValueError(
                "embed= needs texts or images, but no column holds any. Name one with text= or "
                "images=."
            )
        if isinstance(embed, bool | str) and embed in models.BUILT_IN:
            self.for_texts = models.BUILT_IN[embed] if has_texts else ""
            self.for_images = models.VISION if has_images else ""
            wanted = filter(None, (self.for_texts, self.for_images))
            self._models = {name: models.find_model(name) for name in wanted}
            return
        if isinstance(embed, str | PathLike):
            name, model = str(embed), models.find_model(embed)
            self._models, sees_images = {name: model}, model.sees_images
            if not (has_images if sees_images else has_texts):
                kind = "images" if sees_images else "texts"
                raise ValueError(f"{name} embeds {kind}, but the data has none. Try embed=True.")
        else:
            self._function, sees_images = functions.function_of(embed), not has_texts
            name = f"embedded by {getattr(embed, '__name__', type(embed).__name__)}"
        self.for_texts, self.for_images = ("", name) if sees_images else (name, "")

    def __str__(self) -> str:
        return " and ".join(filter(None, (self.for_texts, self.for_images)))

    def note(self, name: str) -> str:
        """`for_texts` or `for_images`, with the model's revision if it came from the hub."""
        revision = name in self._models and self._models[name].revision
        return f"{name}, revision {revision[:10]}" if revision else name

    def texts(self, texts: Sequence[str]) -> Matrix:
        """A row for each text, with zeros for an empty one."""
        if self._function:
            return functions.apply_to_texts(self._function, texts)
        if self.is_lost_in(texts):
            warnings.warn(
                f"Many of these words are unknown to {models.ENGLISH}, an English model. For other "
                'languages, use embed="multilingual".',
                stacklevel=2,
            )
        return embed_texts(texts, self._models[self.for_texts])

    def is_lost_in(self, texts: Sequence[str]) -> bool:
        """Whether the model is the English one, and the texts seem not to be English."""
        model = self._models.get(models.ENGLISH)
        return model is not None and unknown_share(texts, model) > FOREIGN_SHARE

    def images(self, pictures: Pictures) -> tuple[Floats, Bools]:
        """A row for each image, and whether it could be read."""
        if self._function:
            found = functions.apply_to_images(self._function, pictures)
        else:
            found = embed_images(pictures, self._models[self.for_images])
        blank = next((np.zeros_like(vector) for vector in found if vector is not None), np.zeros(1))
        vectors = np.stack([blank if vector is None else vector for vector in found])
        return vectors, np.array([vector is not None for vector in found])
