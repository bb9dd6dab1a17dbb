"""Finding a model's files, in a folder or on the Hugging Face hub."""

import importlib.util
import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VISION = "facebook/dinov2-small"
BUILT_IN = {True: ENGLISH, "multilingual": MULTILINGUAL}
# The same weights, for hub mirrors that carry the original without its ONNX file.
ONNX_COPIES = {ENGLISH: "Xenova/all-MiniLM-L6-v2"}
# The commits that were tested. A mirror that lacks one serves its newest instead.
REVISIONS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    ONNX_COPIES[ENGLISH]: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    VISION: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}
# Published apart from the weights, or missing from older downloads of them.
KNOWN_SETTINGS = {
    name: {"sentence_bert_config.json": {"max_seq_length": 256}}
    for name in (ENGLISH, ONNX_COPIES[ENGLISH])
}

ONNX_FILES = ("onnx/model.onnx", "model.onnx")
WEIGHTS = "model.safetensors"
# The architectures that `networks` runs from their weights alone.
RUNNABLE = ("bert", "roberta", "xlm-roberta", "dinov2")
SETTINGS = (
    "config.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "tokenizer_config.json",
    "preprocessor_config.json",
    "1_Pooling/config.json",
)

Fetch = Callable[[str], Path | None]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """`files` holds those that the model has, under their paths within it."""

    name: str
    network: Path
    files: dict[str, Path]

    def settings(self, file: str) -> Any:
        if file not in self.files:
            return KNOWN_SETTINGS.get(self.name, {}).get(file, {})
        return _json(self.files[file])

    @property
    def revision(self) -> str | None:
        """The commit that the files are from. The hub's cache names their folder after it."""
        return next((p.name for p in self.network.parents if p.parent.name == "snapshots"), None)

    @property
    def sees_images(self) -> bool:
        return "tokenizer.json" not in self.files

    @property
    def stamps(self) -> list[tuple[str, int, int]]:
        """For cache keys: they change when any file does."""
        paths = (self.network, *self.files.values())
        return [(str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p in paths]


class _UnreachableError(Exception):
    pass


def is_installed() -> bool:
    return all(map(importlib.util.find_spec, ("tokenizers", "huggingface_hub")))


def find_model(model: str | PathLike[str]) -> Model:
    if not is_installed():
        raise ImportError(
            'A model in embed= needs the [embed] extra: pip install ".[embed]" in a clone, or '
            "pip install huggingface-hub onnxruntime safetensors tokenizers"
        )
    folder = Path(model).expanduser()
    is_path = not isinstance(model, str) or model.startswith((".", "/", "~"))
    if is_path or folder.is_dir():

        def fetch(name: str) -> Path | None:
            return folder / name if (folder / name).is_file() else None

        for onnx in _formats():
            if found := _gather(str(folder), fetch, onnx):
                return found
        raise ValueError(f"{folder} is not a folder with a model that can be run. {_needs()}")
    name = str(model)
    return _from_hub(name if "/" in name else f"sentence-transformers/{name}")


def _from_hub(name: str) -> Model:
    # What is already on this machine comes first, so that work goes on offline.
    kept = next(_copies(name, None), None)
    if kept and _is_whole(kept):
        return kept
    refusals: list[int] = []
    try:
        found = next(_copies(name, refusals), None)
    except _UnreachableError as error:
        if kept:
            return kept
        raise ValueError(
            f"Could not download {name!r} from the Hugging Face hub: {error.__cause__}. Check the "
            "network, give a folder that holds the model, or leave out embed= to use TF-IDF for "
            "texts and thumbnails for images."
        ) from None
    if found is None and refusals:
        raise ValueError(
            f"The request for {name!r} was refused (HTTP {refusals[0]}). Either the Hugging Face "
            "hub has no such model, or keeps it private, or a proxy or firewall blocks the hub. "
            "Check the name and the network, give a folder that holds the model, or leave out "
            "embed= to use TF-IDF for texts and thumbnails for images."
        )
    if found is None:
        raise ValueError(
            f"The Hugging Face hub has no model {name!r} that can be run. Check the name, or leave "
            f"out embed= to use TF-IDF. {_needs()}"
        )
    return found


def _is_whole(model: Model) -> bool:
    """Whether its settings were ever asked for. Another program may have taken just the weights."""
    from huggingface_hub import try_to_load_from_cache

    is_known = model.name in KNOWN_SETTINGS or model.sees_images or "modules.json" in model.files
    return is_known or try_to_load_from_cache(model.name, "modules.json") is not None


def _copies(name: str, refusals: list[int] | None) -> Iterator[Model]:
    """Those on this machine or, given a list for the statuses of refused requests, on the hub."""
    fetcher = cache(partial(_fetcher, refusals=refusals))
    for onnx in _formats():
        for repository in (name, ONNX_COPIES.get(name, name)) if onnx else [name]:
            for revision in (REVISIONS.get(repository), None):
                if found := _gather(repository, fetcher(repository, revision), onnx):
                    _log.info("Embedding with %s", found.network)
                    yield found


def _formats() -> list[bool]:
    """Whether to use ONNX: first if ONNX Runtime is there, since it is quicker."""
    return [True, False] if importlib.util.find_spec("onnxruntime") else [False]


def _needs() -> str:
    runtime = "" if True in _formats() else ", with onnxruntime installed"
    return (
        f"A text model needs tokenizer.json and model.onnx (or onnx/model.onnx{runtime}); for BERT "
        f"and RoBERTa, {WEIGHTS} will do. An image model must be a DINOv2. For any other, pass a "
        "function as embed=, or its vectors as features=."
    )


def _fetcher(repository: str, revision: str | None, refusals: list[int] | None) -> Fetch:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HFValidationError

    download = partial(hf_hub_download, revision=revision) if revision else hf_hub_download

    @cache
    def fetch(name: str) -> Path | None:
        try:
            return Path(download(repository, name, local_files_only=refusals is None))
        except Exception as error:  # the hub's HTTP client has no base class in common with it
            if refusals is None or isinstance(error, HFValidationError):
                return None
            responses = (getattr(cause, "response", None) for cause in (error, error.__cause__))
            statuses = {getattr(response, "status_code", 0) for response in responses}
            # A setting that only failed to arrive must not pass for one that isn't there.
            if not statuses & {401, 403, 404}:
                raise _UnreachableError from error.__cause__ or error
            refusals.extend(statuses & {401, 403})
            return None

    return fetch


def _gather(name: str, fetch: Fetch, onnx: bool) -> Model | None:
    """The network comes last, so that whoever has it has the settings too."""
    files = {file: path for file in (*SETTINGS, "tokenizer.json") if (path := fetch(file))}
    for module in _json(files["modules.json"]) if "modules.json" in files else []:
        wanted = (f"{module['path']}/{file}" for file in ("config.json", WEIGHTS) if module["path"])
        files |= {file: path for file in wanted if (path := fetch(file))}
    architecture = _json(files["config.json"]).get("model_type") if "config.json" in files else None
    if ("preprocessor_config.json" if architecture == "dinov2" else "tokenizer.json") not in files:
        return None
    if not onnx:
        network = fetch(WEIGHTS) if architecture in RUNNABLE else None
        return Model(name, network, files) if network else None
    for file in ONNX_FILES if architecture != "dinov2" else ():
        if network := fetch(file):
            fetch(f"{file}_data")  # where a large network keeps its weights
            return Model(name, network, files)
    return None


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"The model's {path} can't be read: {error}. Fetch it again.") from None
