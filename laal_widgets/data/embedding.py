"""Sentence embeddings from an ONNX model, fetched from the Hugging Face hub or kept in a folder."""

import importlib.util
import json
import logging
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from laal_widgets import cache
from laal_widgets.arrays import Floats
from laal_widgets.progress import progress

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# The same weights, for hub mirrors that carry the original without its ONNX file.
ONNX_COPIES = {DEFAULT_MODEL: "Xenova/all-MiniLM-L6-v2"}
MOST_TOKENS = 256
BATCH = 16
# Each of these is cached once done, so an interrupted job carries on where it stopped.
TEXTS_IN_A_PART = 1024

_log = logging.getLogger(__name__)


class ModelFiles(NamedTuple):
    network: Path
    tokenizer: Path
    pooling: Path | None


def embeddings(texts: Sequence[str], model: Any) -> Floats:
    """A unit row for each text, or zeros for an empty one. `model` is what embed= was given."""
    _require_extra()
    files = _find_model(DEFAULT_MODEL if model is True else model)
    # Texts of one length need little padding, and a fixed order gives fixed batches.
    ordered = sorted({text for text in texts if text.strip()}, key=lambda t: (len(t), t)) or ["."]
    stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files if f]
    encode: Callable[[Sequence[str]], Floats] | None = None
    parts = []
    for start in progress(range(0, len(ordered), TEXTS_IN_A_PART), "Embedding texts (thousands)"):
        part = ordered[start : start + TEXTS_IN_A_PART]
        key = cache.content_key("embeddings", stamps, MOST_TOKENS, *part)
        saved = cache.load(key)
        if saved is None:
            encode = encode or _encoder(files)
            batches = progress(range(0, len(part), BATCH), "Batches")
            saved = {"vectors": np.concatenate([encode(part[i : i + BATCH]) for i in batches])}
            cache.save(key, saved)
        parts.append(saved["vectors"])
    vectors = np.concatenate([*parts, np.zeros_like(parts[0][:1])])
    positions = {text: position for position, text in enumerate(ordered)}
    rows: Floats = vectors[[positions.get(text, len(ordered)) for text in texts]]
    return rows


def _require_extra() -> None:
    if not all(map(importlib.util.find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise ImportError(
            "embed= needs the [embed] extra: pip install onnxruntime tokenizers huggingface-hub"
        )


def _find_model(model: Any) -> ModelFiles:
    if not isinstance(model, str | PathLike):
        raise TypeError(
            f"embed= takes True, a model's name on the hub, or a folder, not a "
            f"{type(model).__name__}. Pass vectors of your own as features=."
        )
    folder = Path(model).expanduser()
    if folder.is_dir() or not isinstance(model, str) or model.startswith((".", "/", "~")):
        files = _files(lambda name: folder / name if (folder / name).is_file() else None)
        if files is None:
            raise ValueError(
                f"{folder} is not a folder with tokenizer.json and model.onnx (or onnx/model.onnx)."
                " Export the model to ONNX, or pass its vectors as features=."
            )
        return files
    name = model if "/" in model else f"sentence-transformers/{model}"
    repositories = [name, *([ONNX_COPIES[name]] if name in ONNX_COPIES else [])]
    # What is already on this machine comes first, so that work goes on offline.
    for offline in (True, False):
        for repository in repositories:
            if files := _files(_fetcher(repository, offline)):
                _log.info("Embedding with %s", repository)
                return files
    raise ValueError(
        f"Could not get onnx/model.onnx and tokenizer.json of {name!r} from the Hugging Face hub. "
        "Check the name and the network, give a folder that holds them, or leave out embed= to "
        "use TF-IDF."
    )


def _fetcher(repository: str, offline: bool) -> Callable[[str], Path | None]:
    from huggingface_hub import hf_hub_download

    def fetch(name: str) -> Path | None:
        try:
            return Path(hf_hub_download(repository, name, local_files_only=offline))
        except (OSError, ValueError) as error:
            _log.info("No %s from %s: %s", name, repository, error)
            return None

    return fetch


def _files(fetch: Callable[[str], Path | None]) -> ModelFiles | None:
    network = fetch("onnx/model.onnx") or fetch("model.onnx")
    tokenizer = network and fetch("tokenizer.json")
    if network is None or tokenizer is None:
        return None
    return ModelFiles(network, tokenizer, fetch("1_Pooling/config.json"))


def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    # The file's format is the one interface that tokenizers 0.x and 1.x share.
    settings = json.loads(path.read_bytes())
    settings["padding"] = None
    settings["truncation"] = {
        "direction": "Right",
        "max_length": MOST_TOKENS,
        "strategy": "LongestFirst",
        "stride": 0,
    }
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _encoder(files: ModelFiles) -> Callable[[Sequence[str]], Floats]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # spare the battery
    try:
        session = onnxruntime.InferenceSession(
            files.network, options, providers=["CPUExecutionProvider"]
        )
        tokenizer = _tokenizer(files.tokenizer)
    except Exception as error:  # neither library has a base class of its own
        raise ValueError(
            f"The model in {files.tokenizer.parent} can't be loaded: {error}. Fetch it again."
        ) from error
    pooling = json.loads(files.pooling.read_bytes()) if files.pooling else {}

    def encode(texts: Sequence[str]) -> Floats:
        tokens = [tokenizer.encode(text[: 40 * MOST_TOKENS]).ids for text in texts]
        lengths = np.array([len(ids) for ids in tokens])
        mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        ids = np.zeros(mask.shape, dtype=np.int64)
        ids[mask] = np.concatenate(tokens)
        known = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        inputs = {i.name: known.get(i.name, np.zeros_like(ids)) for i in session.get_inputs()}
        states = session.run(None, inputs)[0]
        if states.ndim == 3:
            is_first_token = pooling.get("pooling_mode_cls_token")
            states = states[:, 0] if is_first_token else (states * mask[..., None]).sum(axis=1)
        lengths = np.linalg.norm(states, axis=1, keepdims=True)
        return np.asarray(states / np.where(lengths > 0, lengths, 1), dtype=np.float32)

    return encode
