"""The networks: any text encoder in ONNX, and BERT and DINOv2 from their weights."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.data.features.embedding.layers import Layers, gelu
from laal_widgets.data.features.embedding.models import Model

TextNetwork = Callable[[Ints, Bools], Floats]
"""From token ids, padded on the right, and which of them are real, to a vector for each token."""

# What the code below takes for granted, and what a config.json that is silent means.
ASSUMED = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
ASSUMED |= {"use_swiglu_ffn": False, "num_channels": 3}
ONNX_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
# PyTorch's bicubic kernel, with which DINOv2 stretches its position embeddings.
CUBIC_SHARPNESS = -0.75


@contextmanager
def loading(model: Model) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # none of the libraries has a base class of its own
        raise ValueError(
            f"The model {model.name} can't be loaded: {error}. Fetch it again, or pass a function "
            "that runs it as embed=."
        ) from error


def text_network(model: Model) -> TextNetwork:
    return _onnx(model) if model.network.name.endswith(".onnx") else _bert(model)


def _onnx(model: Model) -> TextNetwork:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # batches run side by side instead, and so round alike
    session = onnxruntime.InferenceSession(
        model.network, options, providers=["CPUExecutionProvider"]
    )
    names = [given.name for given in session.get_inputs()]
    if unknown := [name for name in names if name not in ONNX_INPUTS]:
        raise ValueError(f"it wants the input {unknown[0]!r}")

    def run(ids: Ints, mask: Bools) -> Floats:
        zeros = np.zeros_like(ids)
        values = ids, zeros + mask, zeros, zeros + np.arange(ids.shape[1])
        inputs = dict(zip(ONNX_INPUTS, values, strict=True))
        return np.asarray(session.run(None, {name: inputs[name] for name in names})[0])

    return run


def _layers(model: Model) -> tuple[Layers, list[str], int]:
    """The weights, each block's name, and the number of attention heads."""
    config = model.settings("config.json")
    for name, assumed in ASSUMED.items():
        if config.get(name, assumed) != assumed:
            raise ValueError(f"its {name} is {config[name]!r}, and only {assumed!r} is supported")
    blocks = [f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
    layers = Layers(model.network, config.get("layer_norm_eps", 1e-12))
    return layers, blocks, config["num_attention_heads"]


def first_position(model: Model) -> int:
    """RoBERTa and its relatives number their positions from beyond the padding token."""
    config = model.settings("config.json")
    is_offset = config.get("model_type") in ("roberta", "xlm-roberta", "camembert", "mpnet")
    return int(config.get("pad_token_id", 1) + 1) if is_offset else 0


def _bert(model: Model) -> TextNetwork:
    """Devlin et al., 2019."""
    layers, blocks, heads = _layers(model)
    words, positions, kinds = (
        layers.weights[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    positions = positions[first_position(model) :] + kinds[0]

    def run(ids: Ints, mask: Bools) -> Floats:
        states = layers.norm("embeddings.LayerNorm", words[ids] + positions[: ids.shape[1]])
        for block in blocks:
            mixed = layers.attend(f"{block}.attention.self", states, heads, mask)
            states += layers.linear(f"{block}.attention.output.dense", mixed)
            states = layers.norm(f"{block}.attention.output.LayerNorm", states)
            wide = gelu(layers.linear(f"{block}.intermediate.dense", states))
            states += layers.linear(f"{block}.output.dense", wide)
            states = layers.norm(f"{block}.output.LayerNorm", states)
        return states

    return run


def dinov2(model: Model) -> Callable[[Floats], Floats]:
    """Oquab et al., 2023: from normalised (height, width, 3) pixels to the class token."""
    layers, blocks, heads = _layers(model)
    weights, patch = layers.weights, model.settings("config.json")["patch_size"]
    trained = weights["embeddings.position_embeddings"][0]
    first = weights["embeddings.cls_token"][0] + trained[:1]

    @cache
    def positions(down: int, across: int) -> Floats:
        side = math.isqrt(len(trained) - 1)
        stretches = cubic_stretch(side, down), cubic_stretch(side, across)
        grid = trained[1:].reshape(side, side, -1)
        stretched = np.einsum("ai,bj,ijc->abc", *stretches, grid, optimize=True)
        return np.asarray(stretched.reshape(down * across, -1), dtype=np.float32)

    def run(pixels: Floats) -> Floats:
        down, across = (size // patch for size in pixels.shape[:2])
        tiles = pixels[: down * patch, : across * patch].reshape(down, patch, across, patch, 3)
        tiles = tiles.transpose(0, 2, 4, 1, 3).reshape(down * across, -1)
        tokens = layers.linear("embeddings.patch_embeddings.projection", tiles)
        states = np.concatenate([first, tokens + positions(down, across)])[None]
        for block in blocks:
            normed = layers.norm(f"{block}.norm1", states)
            mixed = layers.attend(f"{block}.attention.attention", normed, heads)
            mixed = layers.linear(f"{block}.attention.output.dense", mixed)
            states += mixed * weights[f"{block}.layer_scale1.lambda1"]
            wide = gelu(layers.linear(f"{block}.mlp.fc1", layers.norm(f"{block}.norm2", states)))
            narrow = layers.linear(f"{block}.mlp.fc2", wide)
            states += narrow * weights[f"{block}.layer_scale2.lambda1"]
        return layers.norm("layernorm", states[0, 0])

    return run


def cubic_stretch(old: int, new: int) -> Floats:
    """The (new, old) matrix of Keys' cubic interpolation between pixel centres."""
    places = (np.arange(new) + 0.5) * old / new - 0.5
    taps = np.floor(places).astype(int)[:, None] + np.arange(-1, 3)
    gaps, a = np.abs(taps - places[:, None]), CUBIC_SHARPNESS
    inner, outer = (a + 2) * gaps**3 - (a + 3) * gaps**2 + 1, a * (gaps - 1) * (gaps - 2) ** 2
    matrix = np.zeros((new, old))
    cells = np.arange(new)[:, None], taps.clip(0, old - 1)
    np.add.at(matrix, cells, np.where(gaps <= 1, inner, outer))
    return matrix
