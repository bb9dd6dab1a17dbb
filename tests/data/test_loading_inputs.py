import base64
import io
import json
import struct

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image, ImageOps
from scipy import sparse

from laal_widgets.data import joining, limits
from laal_widgets.data.loading import load

TICKETS = pd.DataFrame(
    {
        "id": ["T1", "T2", "T3"],
        "Body": ["<b>a < b</b> (lost card)", "Cannot log in to the CAFÉ app", None],
        "amount": [1.5, np.nan, 3.0],
        "label": ["secret", "secret", "hidden"],
    },
    index=["x", "z", "y"],
)


def picture(item):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(item["image"].split(",")[1]))))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
def test_an_array_is_used_unscaled_and_copied(dtype):
    array = np.asfortranarray(np.array([[1, 200], [3, 400]], dtype=dtype))
    data = load(array)
    array[:] = 0
    assert data.features.tolist() == data.plane.tolist() == [[1, 200], [3, 400]]
    assert data.features.flags.c_contiguous
    assert data.features.dtype == (np.float32 if dtype == np.float32 else np.float64)
    assert data.is_bare
    assert data.item(1)["fields"] == [["x0", "3"], ["x1", "400"]]
    assert load(data) is data


def test_a_sparse_matrix_is_made_canonical_and_copied():
    matrix = sparse.csr_matrix(([1.0, 2.0, 3.0, 0.0], [2, 0, 2, 1], [0, 3, 4]), shape=(2, 3))
    features = load(matrix).features
    matrix.data[:] = 9
    assert isinstance(features, sparse.csr_array)
    assert (features.indices.tolist(), features.data.tolist()) == ([0, 2], [2, 4])


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_the_first_value_that_is_not_finite_is_named(wrap, bad):
    array = np.zeros((5, 4))
    array[2, 3] = array[4, 0] = bad
    with pytest.raises(ValueError, match="row 2, column 3"):
        load(wrap(array))


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        (np.empty((0, 2)), {}, "no rows"),
        ([], {}, "no rows"),
        (TICKETS[:0], {}, "no rows"),
        (np.empty((3, 0)), {}, "no columns"),
        ([[1, 2], [3]], {}, "differ in length"),
        (None, {}, "NoneType"),
        (np.array([["a", "b"]]), {}, "real numbers"),
        (np.ones((2, 3, 8, 8)), {}, "colours last"),
        (np.eye(2), {"reserved": ["label"]}, "no column 'label'"),
        (np.eye(2), {"text": "body"}, "text= is for tables"),
        (np.eye(2), {"metric": "chebyshev"}, "'jaccard'"),
        (TICKETS, {"text": "bdy"}, "'id', 'Body', 'amount'"),
        (TICKETS, {"text": "label", "reserved": ["label"]}, "holds the labels"),
        (TICKETS, {"columns": {"amount": "money"}}, "'number', 'category'"),
        (TICKETS, {"columns": {"label": "number"}}, "holds no number"),
        (TICKETS, {"features": np.eye(2)}, "2 rows, but the data has 3"),
        (TICKETS, {"features": np.eye(3), "embed": True}, "only one"),
        (TICKETS[["amount"]], {"embed": True}, "needs texts"),
        (TICKETS[["label"]], {"reserved": ["label"]}, "No column is left"),
        (np.broadcast_to(0.0, (limits.MOST_ROWS + 1, 2)), {}, "limit of 5,000,000 rows"),
        (np.broadcast_to(0.0, (10**6, 10**6)), {}, "limit of"),
    ],
)
def test_bad_input_is_explained(data, keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        load(data, **keywords)


@pytest.mark.parametrize("rows", [1, 2])
@pytest.mark.parametrize("data", [TICKETS, TICKETS[["amount"]], ["one text", "another"], np.eye(2)])
def test_one_or_two_rows_are_enough(data, rows):
    features = load(data[:rows]).features
    assert features.shape[0] == rows
    assert features.shape[1] >= 1
    assert np.isfinite(features.sum())


def test_a_frame_keeps_its_index_and_is_copied():
    frame = TICKETS.copy()
    data = load(frame)
    frame.loc["x", "amount"] = 99
    pd.testing.assert_frame_equal(data.frame, TICKETS)
    assert list(data.index) == ["x", "z", "y"]
    assert data.column(" BODY").name == "Body"


def test_pandas_polars_and_a_file_give_the_same_features(tmp_path):
    TICKETS.to_csv(tmp_path / "t.csv", index=False)
    expected = load(TICKETS).features
    polars = pl.from_pandas(TICKETS)
    for data in (polars, polars.lazy(), tmp_path / "t.csv", str(tmp_path / "t.csv")):
        np.testing.assert_array_equal(load(data).features, expected)


def test_long_ids_with_gaps_survive_polars():
    data = load(pl.DataFrame({"id": [9007199254740993, None, 1], "x": [1.0, 2.0, 4.0]}))
    assert data.item(0)["fields"][0] == ["id", "9007199254740993"]


def test_the_card_shows_everything_but_the_labels():
    data = load(TICKETS, text="body", reserved=["LABEL"])
    assert json.loads(json.dumps(data.item(0))) == {
        "text": "<b>a < b</b> (lost card)",
        "image": None,
        "pixelated": False,
        "fields": [["id", "T1"], ["amount", "1.5"]],
        "error": None,
    }
    assert (data.id_column, data.content_columns, data.metric) == ("id", ["Body"], "cosine")
    assert data.summary(2) == "id: T3 · amount: 3"


@pytest.mark.parametrize(
    ("wanted", "rows"),
    [
        ("café", [1]),
        ("(LOST", [0]),
        (".*", []),
        ("secret", []),
        ("t3", [2]),
        ("1.5", [0]),
        ("", []),
    ],
)
def test_search_is_literal_and_blind_to_labels(wanted, rows):
    assert load(TICKETS, reserved=["label"]).search(wanted).tolist() == rows


def test_a_summary_is_one_short_line_and_the_card_is_whole():
    text = "many words\n" * 100
    data = load(pd.Series([text, "few"], index=[7, 3]))
    assert data.summary(0) == ("many words " * 11)[:119] + "…"
    assert data.item(0)["text"] == text
    assert list(data.index) == [7, 3]


def test_own_features_go_beside_a_table():
    vectors = np.arange(9.0).reshape(3, 3)
    data = load(TICKETS, features=vectors, reserved=["label"])
    np.testing.assert_array_equal(data.features, vectors)
    assert data.content_columns == ["Body", "amount"]
    assert data.item(1)["text"] == TICKETS["Body"].iloc[1]
    in_a_column = load(TICKETS.assign(vector=vectors.tolist()), features="vector")
    np.testing.assert_array_equal(in_a_column.features, vectors)
    assert "vector" not in dict(in_a_column.item(0)["fields"])


@pytest.mark.parametrize("shape", [(3, 4, 5), (3, 4, 5, 3), (3, 4, 5, 4)])
def test_pixel_arrays_are_features_and_pictures(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape)
    pixels[0, 0, 0] = 255
    for data in (load(pixels), load(TICKETS, images=pixels)):
        np.testing.assert_array_equal(data.features, pixels.reshape(3, -1))
        np.testing.assert_array_equal(picture(data.item(1)), pixels[1])
        assert data.item(1)["pixelated"]
        assert not data.is_bare


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, colour in {"a.png": "red", "b.JPG": "blue", "sub/c.png": "darkred"}.items():
        Image.new("RGB", (30, 20), colour).save(tmp_path / name)
    (tmp_path / "._a.png").write_text("what macOS leaves behind")
    return tmp_path


def test_a_folder_of_images(photos):
    data = load(photos)
    assert data.frame["image"].tolist() == ["a.png", "b.JPG", "sub/c.png"]
    assert picture(data.item(0))[0, 0].tolist() == [255, 0, 0]
    red, blue, dark_red = data.features
    assert np.linalg.norm(red - dark_red) < np.linalg.norm(red - blue)
    np.testing.assert_array_equal(load([photos / "a.png", photos / "b.JPG"]).features, [red, blue])


def test_a_changed_image_is_not_taken_from_the_cache(photos):
    before = load(photos).features
    Image.new("RGB", (9, 9), "green").save(photos / "a.png")
    assert (load(photos).features != before).any(axis=1).tolist() == [True, False, False]


def test_a_missing_or_broken_image_shows_on_its_card(photos):
    (photos / "broken.png").write_text("not an image")
    (photos / "t.csv").write_text("file,n\nsub\\c.png,1\ngone.png,2\nbroken.png,3\n,4\n")
    with pytest.warns(UserWarning, match="3 images"):
        data = load(photos / "t.csv", images="file")
    errors = [data.item(row)["error"] for row in range(4)]
    assert errors[0] is None
    assert "gone.png is missing" in errors[1]
    assert "can't be read" in errors[2]
    assert "names no image" in errors[3]
    assert np.isfinite(data.features).all()


def test_paths_that_all_fail_are_refused(tmp_path):
    with pytest.raises(ValueError, match="Paths start from"):
        load(pd.DataFrame({"file": [str(tmp_path / "gone.png")]}), images="file")


def test_a_folder_of_texts(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.txt").write_text("lost my card\nyesterday")
    (tmp_path / "sub" / "b.TXT").write_text("café, 1", encoding="utf-16")
    data = load(tmp_path)
    assert [data.item(row)["text"] for row in range(2)] == ["lost my card\nyesterday", "café, 1"]
    assert (data.item(1)["fields"], data.content_columns) == ([["file", "sub/b.TXT"]], ["text"])


def test_other_kinds_of_image_are_read_or_named(photos):
    Image.new("RGB", (9, 9), "green").save(photos / "d.jfif")
    (photos / "e.heic").write_bytes(b"\0\0\0\x18ftypheic")
    (photos / "f.avif").write_bytes(b"cut short")
    with pytest.warns(UserWarning) as caught:
        assert "d.jfif" in list(load(photos).frame["image"])
    assert all(any(name in str(w.message) for w in caught) for name in ("e.heic", "f.avif"))


def test_images_look_as_in_a_viewer(tmp_path):
    for name, shade in (("a.png", 257 * 40), ("b.tif", 257 * 200)):
        Image.fromarray(np.full((4, 4), shade, dtype=np.uint16)).save(tmp_path / name)
    icon = Image.new("RGBA", (4, 4), (255, 255, 255, 0))
    icon.putpixel((1, 1), (255, 255, 255, 255))
    icon.save(tmp_path / "c.png")
    grey, exif = np.arange(0, 240, 10, dtype=np.uint8).reshape(4, 6), Image.Exif()
    exif[0x0112] = 6  # to be shown a quarter turn clockwise
    Image.fromarray(grey).save(tmp_path / "d.tif", exif=exif)
    dim, bright, white, turned = (picture(load(tmp_path).item(row))[..., 0] for row in range(4))
    assert (dim[0, 0], bright[0, 0]) == (40, 200)
    assert white[0, 0] < 128 < white[1, 1]
    np.testing.assert_array_equal(turned, np.rot90(grey, -1))


@pytest.mark.parametrize("white", [255, 4095, 65535])
def test_a_16_bit_image_may_use_fewer_bits(tmp_path, white):
    Image.fromarray(np.full((8, 8), 0.8 * white, np.uint16)).save(tmp_path / "scan.png")
    np.testing.assert_allclose(load(tmp_path).features, 0.8, atol=0.01)


@pytest.mark.filterwarnings("error")
def test_a_photograph_with_a_malformed_tag_is_still_turned_upright(tmp_path):
    # Turned by a quarter, and with a text where its resolution should be a fraction.
    tags = struct.pack("<HHIHH", 0x112, 3, 1, 6, 0) + struct.pack("<HHI4s", 0x11A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    Image.new("RGB", (40, 20)).save(path := tmp_path / "photo.jpg", exif=exif)
    with Image.open(path) as photo, pytest.raises((TypeError, struct.error)):
        ImageOps.exif_transpose(photo)
    assert load(tmp_path).images.picture(0, 100).size == (20, 40)


@pytest.mark.parametrize("make", [np.array, sparse.csr_array, pd.DataFrame])
def test_added_rows_count_towards_the_limit(monkeypatch, make):
    monkeypatch.setattr(limits, "MOST_ROWS", 5)
    monkeypatch.setattr(joining, "joined", None)
    with pytest.raises(ValueError, match="limit of 5 rows"):
        load(make(np.eye(3)), add=make(np.eye(3)))
