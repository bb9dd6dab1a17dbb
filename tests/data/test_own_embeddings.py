"""embed= with the user's own function or object."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.feature_extraction.text import HashingVectorizer

import laal_widgets as lw
from laal_widgets.data.loading import load

TEXTS = ["lost card", "", "wrong bill, again"]
COLOURS = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]]
PIXELS = np.broadcast_to(np.array(COLOURS)[:, None, None], (4, 5, 6, 3))


def sizes(texts):
    return [[len(text), text.count(" "), 1] for text in texts]


def corner(images):
    return [image.getpixel((0, 0)) for image in images]


@pytest.mark.parametrize(
    "embed",
    [
        sizes,
        SimpleNamespace(encode=sizes),
        SimpleNamespace(embed_documents=sizes),
        SimpleNamespace(embed=lambda texts: iter(sizes(texts))),
    ],
)
def test_any_function_or_object_embeds_texts(embed):
    data = load(TEXTS, embed=embed)
    assert data.features.tolist() == [[9, 1, 1], [0, 0, 0], [17, 2, 1]]
    assert data.metric == "cosine"


def test_sparse_vectors_stay_sparse():
    hasher = HashingVectorizer(n_features=64)
    assert (load(TEXTS, embed=hasher).features != hasher.transform(TEXTS)).nnz == 0


def test_a_function_is_given_images_in_every_form(tmp_path):
    for number, colour in enumerate(COLOURS):
        Image.new("RGB", (6, 5), tuple(colour)).save(tmp_path / f"{number}.png")
    table = pd.DataFrame({"note": list("abcd")})
    for data, images in (tmp_path, None), (PIXELS, None), (table, PIXELS):
        loaded = load(data, images=images, embed=corner)
        assert (loaded.features.tolist(), loaded.metric) == (COLOURS, "cosine")
        assert "embedded by corner" in loaded.report["note"].tolist()

    (tmp_path / "4.png").write_text("broken")
    with pytest.warns(UserWarning, match="1 image in column 'image' can't be read"):
        assert load(tmp_path, embed=corner).features[:4].tolist() == COLOURS


@pytest.mark.parametrize(("data", "embed"), [(TEXTS, sizes), (PIXELS, corner)])
def test_answers_outlive_a_change_of_features(tmp_path, data, embed):
    lw.Learner(data, store=tmp_path / "a.laal").tell(2, "kept")
    with pytest.warns(UserWarning, match="another order"):
        learner = lw.Learner(data[::-1], embed=embed, store=tmp_path / "a.laal")
    assert learner.history[["row", "label"]].to_numpy().tolist() == [[len(data) - 3, "kept"]]


@pytest.mark.parametrize(
    ("data", "embed", "cause"),
    [
        (TEXTS, lambda texts: [[1.0, 2.0]], "list of 2 items"),
        (TEXTS, lambda texts: np.full((2, 3), np.nan), "The result of embed="),
        (TEXTS, np.eye(3), "as features="),
        (TEXTS, HashingVectorizer, "embed= takes"),
        (np.eye(3), sizes, "not an array of numbers"),
    ],
)
def test_bad_vectors_are_explained(data, embed, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        load(data, embed=embed)
