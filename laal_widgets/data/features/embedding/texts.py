"""Sentence embeddings from a model's files."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from laal_widgets import cache
from laal_widgets.arrays import Floats
from laal_widgets.data.features.embedding import networks
from laal_widgets.data.features.embedding.models import Model
from laal_widgets.data.features.embedding.pooling import Pooling
from laal_widgets.graph.threads import serial_blas, thread_count, together
from laal_widgets.progress import progress

# For a model that states no limit.
MOST_TOKENS = 256
CHARACTERS_A_TOKEN = 40
BATCH = 16
# Attention takes memory by the square of a text's length, so long texts go in smaller batches.
BATCH_TOKEN_PAIRS = BATCH * 512**2
# Each of these is cached once done, so an interrupted job carries on where it stopped.
TEXTS_IN_A_PART = 1024
# Part of the cache key: raise it whenever the same files would give other vectors.
RECIPE = 2
SAMPLED_TEXTS = 500
SAMPLED_CHARACTERS = 500


def embed_texts(texts: Sequence[str], model: Model) -> Floats:
    """A unit row for each text, or zeros for an empty one."""
    # Texts of one length need little padding, and a fixed order gives fixed batches.
    ordered = sorted({text for text in texts if text.strip()}, key=lambda t: (len(t), t)) or ["."]
    parts = _split(ordered, TEXTS_IN_A_PART)
    keys = [cache.content_key("embeddings", model.stamps, RECIPE, *part) for part in parts]
    done = {key: saved["vectors"] for key in keys if (saved := cache.load(key))}
    if missing := {key: part for key, part in zip(keys, parts, strict=True) if key not in done}:
        done |= _computed(missing, model)
    vectors = np.concatenate([*(done[key] for key in keys), np.zeros_like(done[keys[0]][:1])])
    positions = {text: position for position, text in enumerate(ordered)}
    rows: Floats = vectors[[positions.get(text, len(ordered)) for text in texts]]
    return rows


def _computed(parts: dict[str, list[str]], model: Model) -> dict[str, Floats]:
    with networks.loading(model):
        encoder = _Encoder(model)
    rounds = [
        (key, batches)
        for key, part in parts.items()
        for batches in _split(_split(part, BATCH), 2 * thread_count())
    ]
    found: dict[str, list[Floats]] = {key: [] for key in parts}
    with serial_blas():
        for key, batches in progress(rounds, "Embedding texts"):
            found[key] += together(*(partial(encoder, batch) for batch in batches))
            if sum(map(len, found[key])) == len(parts[key]):
                cache.save(key, {"vectors": np.concatenate(found[key])})
    return {key: np.concatenate(batches) for key, batches in found.items()}


def _split(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class _Encoder:
    def __init__(self, model: Model) -> None:
        self._most_tokens = _most_tokens(model)
        self._lowers = model.settings("sentence_bert_config.json").get("do_lower_case")
        self._pooling = Pooling(model)
        self._network = networks.text_network(model)
        self._tokenizer = _tokenizer(model, self._most_tokens)
        general = model.settings("config_sentence_transformers.json")
        name = general.get("default_prompt_name")
        self._prompt = general["prompts"][name] if name else ""
        self._skipped = 0
        if self._prompt and not self._pooling.includes_prompt:
            prompt = self._tokens("")
            self._skipped = len(prompt) - (prompt[-1:] == self._tokenizer.encode("").ids[-1:])

    def _tokens(self, text: str) -> list[int]:
        text = self._prompt + text[: CHARACTERS_A_TOKEN * self._most_tokens]
        # Half an emoji, as cut-off JSON leaves behind, is refused by the tokenizer.
        text = text.encode(errors="ignore").decode()
        return list(self._tokenizer.encode(text.lower() if self._lowers else text).ids)

    def __call__(self, texts: Sequence[str]) -> Floats:
        tokens = [self._tokens(text) for text in texts]
        size = max(1, BATCH_TOKEN_PAIRS // max(1, *map(len, tokens)) ** 2)
        return np.concatenate([self._vectors(some) for some in _split(tokens, size)])

    def _vectors(self, tokens: list[list[int]]) -> Floats:
        lengths = np.array([len(ids) for ids in tokens])
        mask = np.arange(max(lengths.max(), 1)) < np.maximum(lengths, 1)[:, None]
        ids = np.zeros(mask.shape, dtype=np.int64)
        for row, some in zip(ids, tokens, strict=True):
            row[: len(some)] = some
        spans = [slice(self._skipped, length) for length in lengths]
        return self._pooling(self._network(ids, mask), spans)


def _most_tokens(model: Model) -> int:
    stated = model.settings("sentence_bert_config.json").get("max_seq_length")
    stated = stated or model.settings("tokenizer_config.json").get("model_max_length")
    positions = model.settings("config.json").get("max_position_embeddings")
    limits = stated, positions and positions - networks.first_position(model)
    # transformers writes 10³⁰ for a tokenizer without a limit.
    return int(min((limit for limit in limits if limit and 0 < limit < 1e9), default=MOST_TOKENS))


def _tokenizer(model: Model, most_tokens: int) -> Any:
    from tokenizers import Tokenizer

    # The file's format is the one interface that tokenizers 0.x and 1.x share.
    settings = model.settings("tokenizer.json")
    side = model.settings("tokenizer_config.json").get("truncation_side", "right")
    settings["padding"] = None
    settings["truncation"] = {
        "direction": side.title(),
        "max_length": most_tokens,
        "strategy": "LongestFirst",
        "stride": 0,
    }
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def unknown_share(texts: Sequence[str], model: Model) -> float:
    """The share of the texts' words that a lower-case model has no single token for."""
    vocabulary = model.settings("tokenizer.json")["model"]["vocab"]
    sample = (text[:SAMPLED_CHARACTERS] for text in texts[:: max(1, len(texts) // SAMPLED_TEXTS)])
    words = re.findall(r"[^\W\d_]{2,}", unicodedata.normalize("NFKC", " ".join(sample)).lower())
    return sum(word not in vocabulary for word in words) / max(len(words), 1)
