"""A real tokenizer, with a table of word vectors standing in for the network and the hub."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from laal_widgets.data import embedding
from laal_widgets.data.loading import load

onnxruntime = pytest.importorskip("onnxruntime")
huggingface_hub = pytest.importorskip("huggingface_hub")

VOCABULARY = {"[UNK]": 0, "card": 1, "lost": 2}
VECTORS = np.array([[9.0, 9.0], [3.0, 0.0], [0.0, 4.0]])


@pytest.fixture
def model(tmp_path):
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": VOCABULARY, "unk_token": "[UNK]"},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "model.onnx").write_text("not a network")
    return tmp_path


@pytest.fixture
def batches(monkeypatch):
    seen = []

    def run(outputs, inputs):
        seen.append(inputs["input_ids"])
        return [VECTORS[inputs["input_ids"]]]

    inputs = [SimpleNamespace(name=name) for name in ("input_ids", "attention_mask")]
    session = SimpleNamespace(run=run, get_inputs=lambda: inputs)
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: session)
    return seen


def test_texts_get_the_unit_mean_of_their_tokens(model, batches):
    data = load(["lost card", "", "card", "lost card"], embed=model)
    np.testing.assert_allclose(data.features, [[0.6, 0.8], [0, 0], [1, 0], [0.6, 0.8]], rtol=1e-6)
    assert data.metric == "cosine"


def test_a_model_can_ask_for_its_first_token(model, batches):
    (model / "1_Pooling").mkdir()
    (model / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert load(["lost card"], embed=model).features.tolist() == [[0, 1]]


def test_a_long_text_is_cut_to_what_the_model_takes(model, batches):
    load(["card " * 1000], embed=model)
    assert batches[0].shape == (1, embedding.MOST_TOKENS)


def test_the_cache_serves_the_same_texts_in_any_order(model, batches):
    first = load(["card", "lost"], embed=model).features
    np.testing.assert_array_equal(load(["lost", "card"], embed=model).features, first[::-1])
    assert len(batches) == 1


def test_a_downloaded_model_is_used_offline(model, batches, monkeypatch):
    def download(repository, name, local_files_only):
        assert local_files_only
        if not (model / name).exists():
            raise FileNotFoundError(name)
        return model / name

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert load(["card"], embed=True).features.tolist() == [[1, 0]]


def test_models_that_cannot_be_had_are_explained(model, monkeypatch):
    def unreachable(*_, **__):
        raise OSError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", unreachable)
    with pytest.raises(ValueError, match=r"'some/model'.*TF-IDF"):
        load(["card"], embed="some/model")
    with pytest.raises(ValueError, match=r"tokenizer\.json and model\.onnx"):
        load(["card"], embed=model / "absent")
    with pytest.raises(ValueError, match="can't be loaded"):
        load(["card"], embed=model)
