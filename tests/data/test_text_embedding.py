"""A real tokenizer, with a table of word vectors standing in for the network and the hub."""

import json
import sys
import warnings
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from safetensors.numpy import save_file

from laal_widgets.data.features.embedding import models, texts
from laal_widgets.data.loading import load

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
    """ONNX Runtime is stood in for whole, so that these tests run where it has no wheel."""
    seen = []

    def run(outputs, inputs):
        seen.append(inputs["input_ids"])
        return [VECTORS[inputs["input_ids"]]]

    inputs = [SimpleNamespace(name=name) for name in ("input_ids", "attention_mask")]
    session = SimpleNamespace(run=run, get_inputs=lambda: inputs)
    runtime = Mock(InferenceSession=lambda *_, **__: session)
    monkeypatch.setitem(sys.modules, "onnxruntime", runtime)
    monkeypatch.setattr(models, "_formats", lambda: [True, False])
    return seen


def test_texts_get_the_unit_mean_of_their_tokens(model, batches):
    data = load(["lost card", "", "card", "lost card"], embed=model)
    np.testing.assert_allclose(data.features, [[0.6, 0.8], [0, 0], [1, 0], [0.6, 0.8]], rtol=1e-6)
    assert data.metric == "cosine"


def write(model, name, settings):
    (model / name).parent.mkdir(exist_ok=True)
    (model / name).write_text(json.dumps(settings))


def steps(*kinds):
    names = (f"sentence_transformers.models.{kind}" for kind in kinds)
    return [{"type": name, "path": f"{i}_{kinds[i]}" if i else ""} for i, name in enumerate(names)]


def assert_points_along(model, text, direction):
    """Beside a longer text, so that it is padded."""
    vector = load([text, "card " * 9], embed=model).features[0]
    np.testing.assert_allclose(vector, direction / np.linalg.norm(direction), atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "direction"),
    [
        ({"pooling_mode": "cls"}, [0, 4]),
        ({"pooling_mode_cls_token": True}, [0, 4]),
        ({"pooling_mode": "max"}, [3, 4]),
        ({"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": False}, [3, 4]),
        ({"pooling_mode": "lasttoken"}, [3, 0]),
        ({"pooling_mode_lasttoken": True}, [3, 0]),
        ({"pooling_mode": "weightedmean"}, [15, 4]),
        ({"pooling_mode": ["mean", "cls"]}, [2, 4 / 3, 0, 4]),
        ({"pooling_mode": ["mean_sqrt_len_tokens", "cls"]}, [6 / 3**0.5, 4 / 3**0.5, 0, 4]),
    ],
)
def test_tokens_are_pooled_as_the_model_says(model, batches, settings, direction):
    write(model, "1_Pooling/config.json", settings)
    assert_points_along(model, "lost card card", direction)


@pytest.mark.parametrize(("included", "direction"), [(True, [3, 4]), (False, [3, 0])])
def test_the_default_prompt_is_put_first(model, batches, included, direction):
    prompts = {"prompts": {"query": "card ", "topic": "lost "}, "default_prompt_name": "topic"}
    write(model, "config_sentence_transformers.json", prompts)
    write(model, "1_Pooling/config.json", {"include_prompt": included})
    assert_points_along(model, "card", direction)
    assert batches[0][0, :2].tolist() == [2, 1]


def test_a_dense_layer_follows_the_pooling(model, batches):
    write(model, "modules.json", steps("Transformer", "Pooling", "Dense", "Normalize"))
    write(model, "1_Pooling/config.json", {"pooling_mode": "mean"})
    write(model, "2_Dense/config.json", {"activation_function": "torch.nn.modules.Tanh"})
    layer = {"linear.weight": np.array([[0.2, 0], [0, 0.1], [0, 0]]), "linear.bias": np.ones(3)}
    save_file(layer, model / "2_Dense/model.safetensors")
    assert_points_along(model, "lost card", np.tanh([1.3, 1.2, 1]))


def test_a_model_can_ask_for_lower_case(model, batches):
    write(model, "sentence_bert_config.json", {"do_lower_case": True})
    assert_points_along(model, "CARD", [1, 0])


@pytest.mark.parametrize(
    ("files", "tokens"),
    [
        ({}, 256),
        ({"sentence_bert_config.json": {"max_seq_length": 7}}, 7),
        ({"tokenizer_config.json": {"model_max_length": 384}}, 384),
        (
            {
                "tokenizer_config.json": {"model_max_length": 10**30},
                "config.json": {"model_type": "roberta", "max_position_embeddings": 514},
            },
            512,
        ),
    ],
)
def test_a_long_text_is_cut_to_what_the_model_takes(model, batches, files, tokens):
    for name, settings in files.items():
        write(model, name, settings)
    load(["card " * 1000], embed=model)
    assert batches[0].shape == (1, tokens)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "median"}, "pooling mode 'median'"),
        ("modules.json", steps("Transformer", "LSTM"), "LSTM step"),
        ("modules.json", steps("Transformer", "Pooling"), "1_Pooling/config.json is missing"),
        ("modules.json", [{"type": "custom.Transformer", "path": ""}], "code of its own"),
    ],
)
def test_a_step_that_cannot_be_done_is_refused(model, batches, name, settings, cause):
    write(model, name, settings)
    with pytest.raises(ValueError, match=cause):
        load(["card"], embed=model)


def test_changed_settings_are_not_served_from_the_cache(model, batches):
    assert_points_along(model, "lost card", [3, 4])
    write(model, "1_Pooling/config.json", {"pooling_mode": "cls"})
    assert_points_along(model, "lost card", [0, 1])


def test_an_interrupted_job_carries_on(model, batches, monkeypatch):
    def one_round(rounds, description):
        yield rounds[0]
        raise KeyboardInterrupt

    monkeypatch.setattr(texts, "TEXTS_IN_A_PART", 1)
    with monkeypatch.context() as patch:
        patch.setattr(texts, "progress", one_round)
        with pytest.raises(KeyboardInterrupt):
            load(["card", "lost"], embed=model)
    assert load(["card", "lost"], embed=model).features.tolist() == [[1, 0], [0, 1]]
    assert len(batches) == 2


def test_the_cache_serves_the_same_texts_in_any_order(model, batches):
    first = load(["card", "lost"], embed=model).features
    np.testing.assert_array_equal(load(["lost", "card"], embed=model).features, first[::-1])
    assert len(batches) == 1


@pytest.fixture
def hub(model, monkeypatch):
    """Serves the model's folder. `kept` holds what is downloaded, and `failing` what times out."""
    hub = SimpleNamespace(kept=set(), failing=set(), requests=[], revisions=[], status=404)

    def download(repository, name, local_files_only, revision=None):
        if not local_files_only:
            hub.requests.append(name)
            hub.revisions.append(revision)
            if name in hub.failing:
                raise TimeoutError("timed out")
            hub.kept |= {name} if (model / name).exists() else set()
        if name not in hub.kept:
            error = FileNotFoundError(name)
            error.response = None if local_files_only else SimpleNamespace(status_code=hub.status)
            raise error
        return model / name

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(
        huggingface_hub, "try_to_load_from_cache", lambda _, name: name in hub.kept or None
    )
    write(model, "modules.json", steps("Transformer", "Pooling"))
    write(model, "1_Pooling/config.json", {"pooling_mode": "cls"})
    return hub


def test_a_downloaded_model_is_used_offline(batches, hub):
    load(["card"], embed="some/model")
    hub.requests.clear()
    assert_points_along("some/model", "lost card", [0, 1])
    assert hub.requests == []


def test_a_download_without_its_settings_is_completed_if_it_can_be(batches, hub):
    hub.kept, hub.failing = {"model.onnx", "tokenizer.json"}, {"config.json"}
    assert_points_along(True, "lost card", [3, 4])
    assert hub.requests == []
    assert_points_along("some/model", "lost card", [3, 4])
    hub.failing = set()
    assert_points_along("some/model", "lost card", [0, 1])


def test_a_setting_that_fails_to_arrive_stops_the_download(batches, hub):
    hub.failing = {"sentence_bert_config.json"}
    with pytest.raises(ValueError, match=r"'some/model'.*timed out.*TF-IDF"):
        load(["card"], embed="some/model")
    assert hub.requests[-1] == "sentence_bert_config.json"


def test_the_english_model_warns_of_other_languages(batches, hub):
    with pytest.warns(UserWarning, match='embed="multilingual"'):
        load(["Karte verloren", "카드를 잃어버렸어요"], embed=True)
    with warnings.catch_warnings(action="error"):
        load(["Lost CARD 1234!", "card \ud83d"], embed=True)
        load(["Karte verloren"], embed="multilingual")


def test_models_that_cannot_be_had_are_explained(model, hub):
    pytest.importorskip("onnxruntime")
    with pytest.raises(ValueError, match=r"tokenizer\.json and model\.onnx"):
        load(["card"], embed=model / "absent")
    with pytest.raises(ValueError, match="can't be loaded"):
        load(["card"], embed=model)
    (model / "model.onnx").unlink()
    with pytest.raises(ValueError, match="no model 'some/model' that can be run"):
        load(["card"], embed="some/model")


@pytest.mark.parametrize("status", [401, 403])
def test_a_refusal_may_come_from_a_proxy(model, hub, status):
    hub.status = status
    (model / "model.onnx").unlink()
    with pytest.raises(ValueError, match=f"HTTP {status}.*no such model.*proxy"):
        load(["card"], embed="some/model")


def test_a_built_in_model_is_fetched_at_its_tested_revision(batches, hub):
    load(["card"], embed=True)
    assert set(hub.revisions) == {models.REVISIONS[models.ENGLISH]}
