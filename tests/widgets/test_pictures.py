"""Pictures of a run: `to_png`, `to_gif`, `figure`, and the one in a notebook's output."""

import base64
import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from page import Page
from PIL import Image

import laal_widgets as lw
from laal_widgets.figures import bitmap, palette

X, Y = lw.datasets.xor(n=400)


@pytest.fixture
def drawn(monkeypatch):
    """The maps and charts of each bitmap that is drawn."""
    calls, draw = [], bitmap.drawn

    def spy(stills, charts, *args, **options):
        calls.append((stills, charts))
        return draw(stills, charts, *args, **options)

    monkeypatch.setattr(bitmap, "drawn", spy)
    return calls


def output_png(widget):
    return base64.b64decode(widget._repr_mimebundle_()[0]["image/png"])


def test_pictures_and_text_need_no_front_end(tmp_path):
    learner = lw.Learner(X, classes=["<b>a < b</b>", "_$5 or $\\10 é"])
    for row in range(6):
        learner.tell(row, learner.classes[Y[row]])
    widget = lw.explore(learner)
    assert "6 answers" in widget._repr_mimebundle_()[0]["text/plain"]
    traces = {trace.name: trace for trace in widget.figure(step=2).data}
    assert len(traces["answered"].x) == 2
    assert "&lt;b&gt;a &lt; b&lt;/b&gt;" in traces
    hues = []
    for step in (0, 6):
        widget.to_png(tmp_path / "map.png", step, size=200)
        pixels = np.asarray(Image.open(tmp_path / "map.png"))[20:210]
        hues.append((np.ptp(pixels, axis=2) > 40).mean())
    assert hues[0] == 0 < 0.02 < hues[1]
    widget.to_gif(tmp_path / "run.gif", size=100)
    assert Image.open(tmp_path / "run.gif").n_frames == 7


@pytest.mark.filterwarnings("error::UserWarning")  # matplotlib warns of a missing glyph
def test_every_picture_shows_what_the_widget_shows(tmp_path, drawn):
    page = Page(lw.side_by_side(X, truth=np.array(["é", "ø"])[Y])).play(5)
    widget = page.widget
    widget.to_png(tmp_path / "map.png", size=120)
    output_png(widget)
    widget.to_gif(tmp_path / "run.gif", size=64)
    for stills, _ in (drawn[0], drawn[1], drawn[-1]):
        assert [still.query for still in stills] == [page.status["card"]["row"]] * 2
        for place, still in enumerate(stills):
            np.testing.assert_array_equal(still.picture.shades, page.shades(place))
            assert [key.label for key in still.legend_keys()][:2] == ["é", "ø"]
    for _, charts in drawn[:2]:
        assert [chart.name for chart in charts] == ["accuracy", "sigma"]
    traces = widget.figure().data
    rings = [trace.customdata[0] for trace in traces if trace.name == "asked"]
    assert rings == [page.status["card"]["row"]] * 2
    colours = next(trace for trace in traces if trace.name == "points")
    expected = [palette.css(shade, "light") for shade in page.shades()[colours.customdata]]
    assert list(colours.marker.color) == expected


def test_beside_a_branch_the_original_is_whole(tmp_path, drawn):
    page = Page(lw.explore(X, truth=Y)).play(8)
    page("seek", step=2)
    page.answer(0)
    page.widget.to_png(tmp_path / "map.png", size=64)
    assert [len(still.answered) for still in drawn[0][0]] == [8, 3]


def test_the_output_follows_the_step_and_layer_on_show(drawn):
    page = Page(lw.explore(X, truth=Y)).play(8)
    page.widget.step, page.widget.layer = 3, "errors"
    output_png(page.settle().widget)
    (still,), charts = drawn[0]
    np.testing.assert_array_equal(still.picture.shades, page.shades())
    assert len(still.answered) == 3 == max(charts[0].lines[0].x)


def test_the_output_is_small_however_noisy_the_maps():
    rng = np.random.default_rng(0)
    points = rng.random((12_000, 2))
    widget = lw.side_by_side(points, strategies=["laal", "random"])
    widget.session.add_layer("noise", rng.random(len(points)))
    data = widget._repr_mimebundle_()[0]["image/png"]
    assert len(data) < 150_000
    assert Image.open(io.BytesIO(base64.b64decode(data))).width >= 600


def test_the_output_holds_no_rows_content():
    texts = [f"secret {'red' if y else 'blue'} {i % 9}x" for i, y in enumerate(Y[:40])]
    pictures = []
    for words in (texts, [text.replace("secret", "public") for text in texts]):
        widget = lw.explore(words, coords=X[:40], hide="charts")
        pictures.append(output_png(widget))
    assert pictures[0] == pictures[1]


def test_parts_have_pictures_of_their_own_and_hide_switches_them_off(drawn):
    session = lw.Session(X, truth=Y, strategies=["laal", "ams-loo"])
    output_png(lw.Map(session, 1))
    output_png(lw.Chart(session, "sigma"))
    assert [([s.title for s in stills], [c.name for c in charts]) for stills, charts in drawn] == [
        (["AMS, repaired"], []),
        ([], ["sigma"]),
    ]
    for widget in (lw.Card(session), lw.explore(X, hide="picture")):
        assert "image/png" not in widget._repr_mimebundle_()[0]


def test_a_failing_layer_costs_only_the_picture():
    widget = lw.explore(X)
    widget.session.add_layer("brittle", lambda belief: [1 / int(not belief.reached.any())] * len(X))
    widget.learner.tell(0, "a")
    assert set(widget._repr_mimebundle_()[0]) == {
        "text/plain",
        "application/vnd.jupyter.widget-view+json",
    }


def test_drawing_leaves_matplotlibs_settings_alone(monkeypatch):
    before, seen, image = dict(matplotlib.rcParams), [], bitmap.Sheet.image
    monkeypatch.setattr(
        bitmap.Sheet, "image", lambda sheet: seen.append(dict(matplotlib.rcParams)) or image(sheet)
    )
    output_png(lw.explore(X))
    assert seen == [before]


@pytest.mark.parametrize("export", ["to_html", "to_png", "to_gif", "savefig"])
def test_no_export_overwrites_a_store(tmp_path, export):
    lw.Learner(X, store=tmp_path / "other.laal").tell(0, "a")
    with pytest.raises(ValueError, match="store of answers"):
        getattr(lw.explore(X), export)(tmp_path / "other.laal")
    assert len(lw.Learner(X, store=tmp_path / "other.laal").history) == 1


def test_a_file_is_what_its_suffix_says(tmp_path):
    widget = lw.explore(X, truth=Y)
    for name, start in {
        "a.pdf": b"%PDF",
        "a.SVG": b"<?xml",
        "a.png": b"\x89PNG",
        "a": b"\x89PNG",
    }.items():
        widget.to_png(tmp_path / name, size=64)
        assert (tmp_path / name).read_bytes().startswith(start)
    for write in (widget.to_png, widget.to_gif, widget.savefig):
        with pytest.raises(ValueError, match="suffix"):
            write(tmp_path / "a.docx")
    assert not (tmp_path / "a.docx").exists()


def test_savefig_writes_what_is_on_show_at_a_columns_width_with_real_text(tmp_path, drawn):
    widget = lw.explore(X, truth=np.array(["<b>$1", "2$"])[Y])
    widget.session.run(8)
    widget.step, widget.layer = 5, "causes"
    widget.savefig(tmp_path / "a.pdf")
    (still,), (chart,) = drawn[0]
    assert (len(still.answered), chart.name, chart.lines[0].x[-1]) == (5, "causes", 5)
    assert b"/FontFile2" in (tmp_path / "a.pdf").read_bytes()  # TrueType: journals refuse Type 3

    widget.savefig(tmp_path / "a.svg", layer="truth", charts=[])
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    assert float(root.get("width").removesuffix("pt")) == pytest.approx(3.4 * 72, abs=1)
    assert {"<b>$1", "2$", "LAAL"} <= set(root.itertext())
    with pytest.raises(ValueError, match="no chart 'sigma'"):
        widget.savefig(tmp_path / "a.svg", charts=["sigma"])
