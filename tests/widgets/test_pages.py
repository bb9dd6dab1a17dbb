"""What `to_html` and `laal-widgets site` put into a page, and what they refuse."""

import base64
import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
from page import Page

import laal_widgets as lw
from laal_widgets import cli
from laal_widgets.widgets import live

X, Y = lw.datasets.xor(n=200, cells=2)


class Subclass(lw.LAAL):
    pass


def written(widget, folder, **options):
    widget.to_html(path := folder / "page.html", **options)
    packed = re.search(r"gzip;base64,([^\"]+)", path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))["content"][0]


@pytest.mark.parametrize("is_live", [False, True])
def test_a_page_holds_the_items_only_if_asked(tmp_path, is_live):
    texts = [f"confidential {'red' if y else 'blue'} {i % 9}x" for i, y in enumerate(Y[:40])]
    table = pd.DataFrame({"id": [f"customer-{i}" for i in range(40)], "secrets": texts})
    table.to_csv(file := tmp_path / "private.csv", index=False)
    widget = lw.explore(
        file, text="secrets", truth=Y[:40], store=tmp_path / "private.laal", annotator="ann-1"
    )
    widget.session.run(3)
    bare = json.dumps(written(widget, tmp_path, live=is_live))
    assert not re.findall("confidential|customer|private|secrets|ann-1", bare)
    assert "confidential" in json.dumps(written(widget, tmp_path, live=is_live, items=True))


def test_beside_a_branch_the_original_is_whole(tmp_path):
    page = Page(lw.explore(X, truth=Y)).play(8)
    page("seek", step=2)
    page.answer(0)
    last = written(page.widget, tmp_path)["recording"]["frames"][-1]["status"]
    assert [track["answers"] for track in last["tracks"]] == [8, 3]
    runs = written(page.widget, tmp_path, live=True)["live"]["runs"]
    assert [sum(act["kind"] == "answer" for act in run["acts"]) for run in runs] == [8, 3]


def test_a_live_page_has_todays_classes(tmp_path):
    learner = lw.Learner(X)
    for row, label in enumerate(["low", "mid", "odd", "low"]):
        learner.tell(row, label)
    for old, new in (("mid", "high"), ("low", "mid"), ("odd", "high")):
        learner.rename_class(old, new)
    found = written(lw.explore(learner), tmp_path, live=True)["live"]
    names = [info["name"] for info in found["problems"][0]["classes"]]
    answers = [names[number] for act in found["runs"][0]["acts"] for number in act["classes"]]
    assert answers == ["mid", "high", "high", "mid"]


def test_recording_ams_leaves_the_teachers_run_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "RECORDED_STEPS", 6)
    widget = lw.side_by_side(X, truth=Y)
    widget.session.run(2)
    found = written(widget, tmp_path, live=True)["live"]
    assert [len(learner.history) for learner in widget.learners] == [2, 2]
    widget.session.run(4)
    assert [act["rows"][0] for act in found["script"]] == widget.learner.history.row.tolist()
    recorded = found["replayed"][0]["statuses"][-1]
    assert recorded["accuracy"] == Page(widget).track(1)["accuracy"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lw.explore(X, truth=Y, strategy="ams"), "can't run AMS"),
        (lambda: lw.side_by_side(X, truth=Y, strategies=["laal", "auto"]), "can't run Auto"),
        (lambda: lw.side_by_side(X, truth=Y, strategies=["ams"], mode="game"), "can't run AMS"),
        (lambda: lw.explore(X, truth=Y, strategy=Subclass()), "can't run Subclass"),
        (lambda: lw.explore(X), "Name them with classes="),
        (lambda: lw.explore(X, classes=range(21)), "1 to 20 classes, not 21"),
        (lambda: lw.explore(np.random.default_rng(0).random((20_001, 2))), "up to 20,000 rows"),
    ],
)
def test_what_a_live_page_cannot_run_is_refused(tmp_path, make, message):
    with pytest.raises(ValueError, match=message):
        make().to_html(tmp_path / "page.html", live=True)
    assert not (tmp_path / "page.html").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"captions": ["a"]}, "a text for each step"),
        ({"captions": {-1: "a"}}, "caption's step"),
        ({"captions": {0: 5}}, "must be text"),
        ({"captions": {1: "a"}}, "no step 1"),
        ({"title": 5}, "takes text"),
    ],
)
def test_bad_captions_and_titles_are_refused(tmp_path, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        lw.explore(X).to_html(tmp_path / "page.html", **options)


def test_the_site_replaces_no_page_of_somebody_elses(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    assert cli.main(["site", str(tmp_path)]) == 1
    assert "index.html is not from laal-widgets" in capsys.readouterr().err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("index.html", "mine")
    ]
