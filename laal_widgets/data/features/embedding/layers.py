"""A transformer's layers in NumPy, over weights from a safetensors file."""

import re
from pathlib import Path

import numpy as np

from laal_widgets.arrays import Bools, Floats

# Φ(x) ≈ (1 + tanh(x P(x²))) / 2, fitted so that x Φ(x) is off by at most 4e-6. SciPy's erf would
# take as long as all the matrix products.
GELU_POLYNOMIAL = (0.797819745, 0.036485746, -0.000133909501, -2.89264193e-05, 1.02676904e-06)
GELU_SATURATES_AT = 6.0
GELU_CHUNK = 32_768


class Layers:
    """Each method applies the layer called `name`. States are (items, tokens, width)."""

    def __init__(self, path: Path, epsilon: float = 0.0) -> None:
        from safetensors.numpy import load_file

        self.weights: dict[str, Floats] = {
            _plain_name(name): np.asarray(values, dtype=np.float32)
            for name, values in load_file(path).items()
        }
        self._epsilon = epsilon

    def linear(self, name: str, states: Floats) -> Floats:
        weight = self.weights[f"{name}.weight"]
        result = states.reshape(-1, states.shape[-1]) @ weight.reshape(len(weight), -1).T
        result += self.weights.get(f"{name}.bias", 0)
        return np.asarray(result.reshape(*states.shape[:-1], -1))

    def norm(self, name: str, states: Floats) -> Floats:
        centred: Floats = states - states.mean(axis=-1, keepdims=True)
        variances = np.einsum("...i,...i", centred, centred)[..., None] / states.shape[-1]
        centred /= np.sqrt(variances + self._epsilon)
        centred *= self.weights[f"{name}.weight"]
        centred += self.weights[f"{name}.bias"]
        return centred

    def attend(self, name: str, states: Floats, heads: int, mask: Bools | None = None) -> Floats:
        """softmax(Q Kᵀ / √d) V for each head, over the tokens in `mask`."""
        queries, keys, values = (
            self.linear(f"{name}.{part}", states).reshape(*states.shape[:2], heads, -1)
            for part in ("query", "key", "value")
        )
        queries *= queries.shape[-1] ** -0.5
        mixed = np.empty_like(values)
        for item in range(len(states)):  # one at a time, the scores stay in the CPU's cache
            seen = slice(None if mask is None else int(mask[item].sum()))
            scores = queries[item].swapaxes(0, 1) @ keys[item, seen].transpose(1, 2, 0)
            scores -= scores.max(axis=-1, keepdims=True)
            np.exp(scores, out=scores)
            sums = scores @ values[item, seen].swapaxes(0, 1)
            mixed[item] = (sums / scores.sum(axis=-1, keepdims=True)).swapaxes(0, 1)
        return mixed.reshape(states.shape)


def gelu(states: Floats) -> Floats:
    """x Φ(x), in place."""
    flat = states.reshape(-1)
    for start in range(0, len(flat), GELU_CHUNK):
        values = flat[start : start + GELU_CHUNK]
        bounded = values.clip(-GELU_SATURATES_AT, GELU_SATURATES_AT)
        squares, shares = bounded * bounded, np.full_like(values, GELU_POLYNOMIAL[-1])
        for coefficient in GELU_POLYNOMIAL[-2::-1]:
            shares *= squares
            shares += coefficient
        shares *= bounded
        values *= 0.5 + 0.5 * np.tanh(shares, out=shares)
    return flat.reshape(states.shape)


def _plain_name(name: str) -> str:
    """As in a model saved without a task's head, and since LayerNorm's parameters were renamed."""
    name = re.sub(r"^(bert|roberta|dinov2)\.", "", name)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
