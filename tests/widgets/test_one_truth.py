"""Every map, part and tool shows the same run."""

import json

import ipywidgets
import numpy as np
import pytest
from page import Page
from PIL import Image

import laal_widgets as lw
from laal_widgets.widgets import stills
from laal_widgets.widgets.session import hub_of

X, Y = lw.datasets.xor(300, cells=2)


@pytest.mark.parametrize("kind", [float, str])
def test_maps_under_one_legend_share_one_scale(kind):
    def values(belief):
        return np.floor(np.log10(belief.evidence + 1e-9)).astype(kind)

    widget = lw.side_by_side(X, truth=Y, strategies=[lw.LAAL(t=2), lw.LAAL(t=9)])
    page = Page(widget).play(3)
    widget.session.add_layer("decade", values)
    page.play(1)
    both = np.concatenate([values(learner.belief) for learner in widget.learners])
    pairs = set(zip(both, np.concatenate([page.shades(0), page.shades(1)]), strict=True))
    assert len(pairs) == len(set(both)) > len(set(both[:300]))
    assert page.maps[page.id(0)]["legend"] == page.maps[page.id(1)]["legend"]
    for place, still in enumerate(
        stills.map_stills(hub_of(widget.session).context.session, "decade", False)
    ):
        np.testing.assert_array_equal(still.picture.shades, page.shades(place))


def test_a_slider_reaches_the_present_through_corrections_and_a_branch():
    session = lw.Session(X, truth=Y)
    slider = ipywidgets.IntSlider()
    ipywidgets.dlink((session, "steps"), (slider, "max"))
    ipywidgets.link((session, "step"), (slider, "value"))
    session.run(5)
    row = int(session.lead.history.row[0])
    session.tell(row, 1 - Y[row])
    assert (session.answers, slider.max, slider.value) == (5, 6, 6)
    slider.value = 2
    page = Page(lw.Card(session))
    page.answer(0)
    assert (slider.max, slider.value, session.lead) == (3, 3, session.learners[1])
    assert (page.status["lead"], page.track(1)["origin"]) == (page.id(1), page.id(0))
    page("close_branch", track=page.id(1))
    assert (slider.max, slider.value, session.lead) == (6, 6, session.learners[0])


def test_a_colleagues_answer_is_in_no_tool_until_the_second_opinion_is_given(tmp_path):
    texts = [f"ticket {row} of many" for row in range(300)]
    job = {"features": X, "classes": ["a", "b"], "store": tmp_path / "t.laal", "overlap": 0.5}
    north, south = (lw.Learner(texts, annotator=name, **job) for name in ("North", "South"))
    for row in (10, 11):
        north.tell(row, "b")
    south.history  # noqa: B018 - reads the store
    page = Page(lw.explore(south))
    assert page.status["card"]["row"] == 11

    def listed(tool, only=None):
        return [one["row"] for one in page(tool, page=0, text="ticket 1", only=only)["entries"]]

    assert listed("answers") == [10]
    assert 11 not in listed("find") + listed("find", only=1) + listed("mistakes")
    entry = page("hover", track=page.id(), row=11)["entry"]
    assert (entry["answer"], entry["predicted"]) == (None, None)
    assert "your own answer" in page.reply("inspect", track=page.id(), row=11)["error"]
    page("select", row=12)
    assert [one["row"] for one in page.status["selected"]["neighbours"]] == [10]
    page("select", row=11)
    assert (page.status["selected"]["answer"], page.status["selected"]["opinions"]) == (None, [])
    page.answer("b")
    assert sorted(listed("answers")) == [10, 11]


def test_the_second_to_settle_a_conflict_is_told(tmp_path):
    job = {"classes": ["a", "b"], "store": tmp_path / "t.laal"}
    north, south = (lw.Learner(X, annotator=name, **job) for name in ("North", "South"))
    north.tell(3, "a")
    south.tell(3, "b")
    first, second = Page(lw.explore(north)), Page(lw.explore(south))
    assert first("settle", row=3, choice="a") is None
    assert "as “a” by North, so your choice wasn't" in second("settle", row=3, choice="b")


def test_label_all_counts_the_rows_that_it_labels():
    page = Page(lw.explore([f"ticket {row}" for row in range(300)], features=X))
    page.answer("a", row=7)
    found = page("find", page=0, text="ticket 7", only=None)
    assert found["unanswered"] == found["total"] - 1 > 0


def test_a_target_from_the_tab_outlasts_the_cells_until_that_is_edited(tmp_path):
    def run_cell(target):
        return Page(lw.explore(X, target=target, store=tmp_path / "t.laal"))

    run_cell(0.9)("set_target", target=0.97, confidence=0.95)
    page = run_cell(0.9)
    assert (page.widget.learner.target, "97 %" in page.status["notices"][0]) == (0.97, True)
    page("set_target", target=None, confidence=0.95)
    assert [run_cell(one).widget.learner.target for one in (0.9, 0.8, 0.9)] == [None, 0.8, 0.9]


@pytest.mark.filterwarnings("ignore:1 image")
def test_a_broken_image_is_asked_last(tmp_path):
    for place in range(12):
        Image.new("RGB", (8, 8), (20 * place, 0, 0)).save(tmp_path / f"{place:02}.png")
    (tmp_path / "05.png").write_text("no image")
    assert [query.row for query in lw.Learner(tmp_path).ask_many(12)][-1] == 5


def test_the_json_lines_download_has_the_exports_labels():
    page = Page(lw.explore(X, truth=Y)).play(5)
    file = page("download", kind="jsonl", theme="light", items=False, view="teach", hidden=[])
    labels = [json.loads(line)["label"] for line in file.tobytes().splitlines()]
    assert labels == page.widget.learner.predict().tolist()
