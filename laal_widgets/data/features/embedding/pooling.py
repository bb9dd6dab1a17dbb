"""From a text's token vectors to one vector, as a sentence-transformers model's files prescribe."""

from collections.abc import Callable

import numpy as np

from laal_widgets.arrays import Floats
from laal_widgets.data.features.embedding.layers import Layers
from laal_widgets.data.features.embedding.models import WEIGHTS, Model

# Each gets the tokens' vectors and their places in the text, from 1.
MODES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "cls": lambda states, places: states[0],
    "max": lambda states, places: states.max(axis=0),
    "mean": lambda states, places: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states, places: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states, places: places @ states / places.sum(),
    "lasttoken": lambda states, places: states[-1],
}
# Older files have a flag for each mode, in the order of MODES.
FLAGS = (
    *("cls_token", "max_tokens", "mean_tokens"),
    *("mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken"),
)
ACTIVATIONS: dict[str, Callable[[Floats], Floats]] = {
    "Identity": np.asarray,
    "Tanh": np.tanh,
    "ReLU": lambda vectors: np.maximum(vectors, 0),
}


class Pooling:
    """Raises ValueError for any step that it can't do as the model's makers did."""

    def __init__(self, model: Model) -> None:
        settings = model.settings("1_Pooling/config.json")
        self._steps: list[Callable[[Floats], Floats]] = []
        for module in model.settings("modules.json"):
            kind = module["type"].rpartition(".")[2]
            if not module["type"].startswith("sentence_transformers."):
                raise ValueError(f"it runs code of its own, {module['type']}")
            if kind in ("Pooling", "Dense") and f"{module['path']}/config.json" not in model.files:
                raise ValueError(f"{module['path']}/config.json is missing")
            if kind == "Pooling":
                settings = model.settings(f"{module['path']}/config.json")
            elif kind == "Dense":
                self._steps.append(_dense(model, module["path"]))
            elif kind == "Normalize":
                self._steps.append(unit)
            elif kind not in ("Transformer", "Dropout"):
                raise ValueError(f"its {kind} step is not supported")
        while self._steps[-1:] == [unit]:  # done at the end in any case
            self._steps.pop()
        flagged = [
            m for m, f in zip(MODES, FLAGS, strict=True) if settings.get(f"pooling_mode_{f}")
        ]
        modes = settings.get("pooling_mode") or flagged or "mean"
        self._modes = [modes] if isinstance(modes, str) else modes
        if unknown := [mode for mode in self._modes if mode not in MODES]:
            raise ValueError(f"its pooling mode {unknown[0]!r} is not supported")
        self.includes_prompt: bool = settings.get("include_prompt", True)
        self._width = model.settings("config_sentence_transformers.json").get("truncate_dim")

    def __call__(self, states: Floats, spans: list[slice]) -> Floats:
        """A unit row for each text, from its tokens in `spans`."""
        if states.ndim == 2:  # the network has done it all
            return unit(states[:, : self._width])
        vectors = np.stack([self._pooled(*text) for text in zip(states, spans, strict=True)])
        for step in self._steps:
            vectors = step(vectors)
        return unit(vectors[:, : self._width])

    def _pooled(self, states: Floats, span: slice) -> Floats:
        states, places = states[span], np.arange(1, len(states) + 1, dtype=np.float32)[span]
        if not len(states):
            return np.zeros(states.shape[1] * len(self._modes), dtype=np.float32)
        if self._modes == ["mean"] and not self._steps:  # only its direction is kept
            return np.asarray(states.sum(axis=0))
        return np.concatenate([MODES[mode](states, places) for mode in self._modes])


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), dtype=np.float32)


def _dense(model: Model, folder: str) -> Callable[[Floats], Floats]:
    settings = model.settings(f"{folder}/config.json")
    activation = settings.get("activation_function", "Tanh").rpartition(".")[2]
    source = settings.get("module_input_name") or "sentence_embedding"
    if activation not in ACTIVATIONS or settings.get("use_residual") or "sentence" not in source:
        raise ValueError(f"the kind of layer in {folder} is not supported")
    if f"{folder}/{WEIGHTS}" not in model.files:
        raise ValueError(f"{folder}/{WEIGHTS} is missing")
    layers = Layers(model.files[f"{folder}/{WEIGHTS}"])
    return lambda vectors: ACTIVATIONS[activation](layers.linear("linear", vectors))
