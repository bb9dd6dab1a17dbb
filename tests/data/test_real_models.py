"""The built-in models, against the vectors that their makers' libraries give.

They download 750 MB, so they run only with LAAL_WIDGETS_TEST_MODELS=1, as in CI. The tests that
run the makers' libraries also need `pip install sentence-transformers`, which brings PyTorch.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.special import ndtr
from sklearn.datasets import load_sample_images

from laal_widgets.data.features.embedding import layers, models
from laal_widgets.data.loading import load

# The first numbers of each vector from sentence-transformers 6.3 and transformers 5.27.
RECORDED = json.loads((Path(__file__).parents[1] / "fixtures/makers-vectors.json").read_text())
LONG = " ".join(f"My card number {n} has not arrived." for n in range(60))
TEXTS = {
    True: ["I lost my card", "  Why was I charged TWICE at the café?\n", LONG],
    "multilingual": ["Ich habe meine Karte verloren", "카드를 잃어버렸어요", "บัตรหาย 🙁", LONG],
}

downloads = pytest.mark.skipif(
    not os.environ.get("LAAL_WIDGETS_TEST_MODELS"), reason="set LAAL_WIDGETS_TEST_MODELS=1"
)


@pytest.fixture
def photographs(tmp_path):
    wide, other = map(Image.fromarray, load_sample_images().images)
    pictures = wide, other.transpose(Image.Transpose.ROTATE_90), other.resize((90, 70))
    for number, picture in enumerate(pictures):
        picture.save(tmp_path / f"{number}.png")
    return tmp_path


def assert_recorded(name, vectors, tolerance):
    recorded = np.array(RECORDED[name])
    np.testing.assert_allclose(vectors[:, : recorded.shape[1]], recorded, atol=tolerance)


def test_gelu_is_x_times_the_normal_distribution_function():
    x = np.append(np.linspace(-12, 12, 50_001), [-1e4, 1e4]).astype(np.float32)
    np.testing.assert_allclose(layers.gelu(x.copy()), x * ndtr(x.astype(float)), 2e-7, 4e-6)


@downloads
@pytest.mark.parametrize(("embed", "onnx"), [(True, True), (True, False), ("multilingual", False)])
def test_a_text_model_gives_its_makers_vectors(monkeypatch, embed, onnx):
    if onnx:
        pytest.importorskip("onnxruntime")
    monkeypatch.setattr(models, "_formats", lambda: [onnx])
    assert_recorded(str(embed), load(TEXTS[embed], embed=embed).features, 1e-5)


@downloads
def test_the_vision_model_gives_its_makers_vectors(photographs):
    data = load(photographs, embed=True)
    assert_recorded("images", data.features, 1e-4)
    assert data.metric == "cosine"
    assert f"revision {models.REVISIONS[models.VISION][:10]}" in data.report.note[0]


@downloads
@pytest.mark.parametrize("embed", TEXTS)
def test_against_sentence_transformers(embed):
    library = pytest.importorskip("sentence_transformers")
    model = library.SentenceTransformer(models.BUILT_IN[embed])
    theirs = model.encode(TEXTS[embed], normalize_embeddings=True)
    assert_recorded(str(embed), theirs, 1e-5)
    np.testing.assert_allclose(load(TEXTS[embed], embed=embed).features, theirs, atol=1e-5)
    as_object = load(TEXTS[embed], embed=model).features
    np.testing.assert_allclose(as_object, model.encode(TEXTS[embed]), atol=1e-6)


@downloads
def test_against_transformers(photographs):
    library = pytest.importorskip("transformers")
    processor = library.BitImageProcessorPil.from_pretrained(models.VISION)
    pixels = processor([Image.open(path) for path in sorted(photographs.iterdir())])["pixel_values"]
    pixels = pytest.importorskip("torch").tensor(np.array(pixels))
    theirs = library.AutoModel.from_pretrained(models.VISION)(pixels).pooler_output.detach().numpy()
    theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)
    assert_recorded("images", theirs, 1e-5)
    np.testing.assert_allclose(load(photographs, embed=True).features, theirs, atol=1e-5)


@downloads
@pytest.mark.parametrize("architecture", ["bert", "roberta"])
@pytest.mark.parametrize("with_prompt", [True, False])
def test_every_setting_against_sentence_transformers(tmp_path, architecture, with_prompt):
    library = pytest.importorskip("sentence_transformers")
    import transformers
    from sentence_transformers.sentence_transformer import modules

    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=30522, num_hidden_layers=2, initializer_range=0.5, **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "bare")
    transformers.AutoTokenizer.from_pretrained(models.ENGLISH).save_pretrained(tmp_path / "bare")
    steps = [
        modules.Transformer(str(tmp_path / "bare"), max_seq_length=40),
        modules.Pooling(16, modules.Pooling.POOLING_MODES, include_prompt=with_prompt),
        modules.Normalize(),
        modules.Dense(96, 12),
    ]
    prompts = {"prompts": {"topic": "The topic of: "}, "default_prompt_name": "topic"}
    model = library.SentenceTransformer(modules=steps, truncate_dim=9, **prompts)
    model.save(str(tmp_path / "model"), create_model_card=False)
    theirs = model.encode(TEXTS[True], normalize_embeddings=True)
    ours = load(TEXTS[True], embed=tmp_path / "model").features
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
