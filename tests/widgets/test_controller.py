"""The widget's kernel side, driven by the messages that a view would send."""

import base64
import gc
import gzip
import json
import re
import weakref
from types import SimpleNamespace

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from IPython.display import HTML
from PIL import Image

import laal_widgets as lw
from laal_widgets.figures import palette, shading
from laal_widgets.figures.layers import LAYERS
from laal_widgets.strategies.laal.insight import Classification, query_order
from laal_widgets.widgets import reruns
from laal_widgets.widgets.playground import PRESETS

X, Y = lw.datasets.xor(500, cells=2)


def with_arrays(value, buffers):
    if isinstance(value, list):
        return [with_arrays(item, buffers) for item in value]
    if isinstance(value, dict) and "$buffer" in value:
        return np.frombuffer(buffers[value["$buffer"]], value["type"])
    if isinstance(value, dict):
        return {name: with_arrays(item, buffers) for name, item in value.items()}
    return value


class Client:
    def __init__(self, widget):
        self.widget, self.sent = widget, []
        widget.send = lambda content, buffers: self.sent.append(
            with_arrays(json.loads(json.dumps(content, allow_nan=False)), buffers)
        )
        self("hello")

    def reply(self, action, stamp=None, **args):
        request = {"id": "1", "action": action, "args": args, "stamp": stamp}
        self.widget._receive(self.widget, request, [])
        self.frame = self.sent[-1].get("frame") or getattr(self, "frame", None)
        return self.sent[-1]

    def __call__(self, action, **args):
        reply = self.reply(action, **args)
        assert "error" not in reply
        return reply["result"]

    def play(self, steps):
        for _ in range(steps):
            self("simulate")
        return self


def test_patches_add_up_to_the_whole_frame():
    client = Client(lw.explore(X, truth=Y))
    shades, patched = client.frame["panes"][0]["shades"].copy(), 0
    for action in ["simulate"] * 12 + ["undo", "undo", "redo"]:
        client(action)
        pane = client.frame["panes"][0]
        assert "positions" not in client.frame
        if patch := pane.get("patch"):
            shades[patch["rows"]], patched = patch["shades"], patched + 1
        else:
            shades = pane["shades"].copy()
    client("hello")
    assert patched > 10
    np.testing.assert_array_equal(shades, client.frame["panes"][0]["shades"])


def test_the_map_shows_faint_evidence_and_never_confuses_unreached_with_contested():
    points, truth = lw.datasets.xor()
    client = Client(lw.explore(points, truth=truth)).play(12)
    client("hello")
    shades, learner = client.frame["panes"][0]["shades"], client.widget.learner
    unreached = pd.isna(learner.predict())
    assert np.median(np.abs(learner.hypothesis)) < 1e-3
    np.testing.assert_array_equal(shades == shading.FAINT_SHADE, unreached)
    assert np.median(shades[~unreached] % palette.LEVELS) > palette.LEVELS / 2


def test_an_answer_on_an_old_frame_is_not_recorded():
    client = Client(lw.explore(X, truth=Y))
    stamp, row = client.frame["stamp"], client.frame["card"]["row"]
    assert "outdated" not in client.reply("answer", stamp, answers=[[row, 0]])
    assert client.reply("answer", stamp, answers=[[row, 1]])["outdated"]
    assert client.widget.learner.history.label.tolist() == [0]


def test_a_cell_that_changes_the_learner_tells_the_views_once():
    client = Client(lw.explore(X))
    client.sent.clear()
    for row in range(5):
        client.widget.learner.tell(row, "a")
    assert client.sent == [{"stale": True}]
    client("refresh")
    assert client.frame["panes"][0]["answers"] == 5


def test_shared_answers_go_to_all_and_a_race_asks_apart():
    client = Client(lw.side_by_side(X, truth=Y, strategies=["laal", "random"])).play(3)
    client("answer", answers=[[7, "new"]])
    one, two = client.widget.learners
    pd.testing.assert_frame_equal(one.history[["row", "label"]], two.history[["row", "label"]])
    client("set_mode", mode="race")
    asked = [one.ask().row, two.ask().row]
    client("simulate")
    assert [one.history.row.iloc[-1], two.history.row.iloc[-1]] == asked != asked[::-1]
    client("undo")
    assert len(one.history) == len(two.history) == 4


def test_looking_back_and_branching_never_alter_the_store(tmp_path):
    client = Client(lw.explore(X, truth=Y, store=tmp_path / "a.laal")).play(4)
    client("hello")
    then = client.frame["panes"][0]["shades"]
    client.play(4)
    stored = (tmp_path / "a.laal").read_bytes()
    client("seek", step=4)
    client("hello")
    np.testing.assert_array_equal(client.frame["panes"][0]["shades"], then)
    assert "past" in client.reply("undo")["error"]
    assert "past" in client.reply("answer", answers=[[0, 0]])["error"]
    client("branch")
    client("tune", pane=1, settings={"t": 2})
    client.play(1)
    assert [pane["answers"] for pane in client.frame["panes"]] == [5, 5]
    assert [(len(one.history), one.strategy.t) for one in client.widget.learners] == [
        (8, None),
        (5, 2),
    ]
    assert (client.frame["store"], (tmp_path / "a.laal").read_bytes()) == (None, stored)


def test_closing_a_branch_sends_the_shifted_maps_whole():
    client = Client(lw.explore(X, truth=Y)).play(3)
    client("branch")
    client("branch", name="ams")
    client("close_branch", pane=1)
    assert "patch" not in client.frame["panes"][1]


def test_racers_stay_in_step_through_retracting_and_resuming(tmp_path):
    options = {"truth": Y, "strategies": ["laal", "random"], "mode": "race"}
    client = Client(lw.side_by_side(X, store=tmp_path / "a.laal", **options)).play(5)
    client("retract", row=int(client.widget.learner.history.row[2]))
    client("undo")
    assert [pane["answers"] for pane in client.frame["panes"]] == [5, 5]
    client("undo")
    resumed = Client(lw.side_by_side(X, store=tmp_path / "a.laal", **options))
    resumed("redo")
    assert [pane["answers"] for pane in resumed.frame["panes"]] == [5, 5]
    first, other = (trace["y"] for trace in resumed("charts")[0]["figure"]["data"])
    assert None not in first
    assert other[:5] == [None] * 5


@pytest.mark.parametrize("steps", [0, 6])
def test_every_layer_draws_and_differs_from_the_others(steps):
    client = Client(lw.side_by_side(X, truth=Y, strategies=["laal", "ams"])).play(steps)
    assert [name for name, _ in client.frame["layers"]] == list(LAYERS)
    pictures = set()
    for layer in LAYERS:
        client("set_layer", layer=layer)
        client("hello")
        shades = np.array([pane["shades"] for pane in client.frame["panes"]])
        assert shades.shape == (2, 500)
        assert shades.max() < len(palette.colour_table("dark"))
        pictures.add(shades.tobytes())
    assert not steps or len(pictures) == len(LAYERS) - 1  # edges are drawn over the default


@pytest.mark.parametrize("strategy", [lw.LAAL(), lw.LAAL(sigma2=0.01), lw.LAAL(adapt=False, t=3)])
def test_contributions_sum_to_the_hypothesis(strategy):
    learner = lw.Learner(X, strategy=strategy)
    learner.tell_many({row: "abc"[row % 3] for row in range(25)})
    problem = learner._run.problem
    inside, signs = Classification(strategy, problem), 2 * problem.one_hot()[problem.rows] - 1
    client = Client(lw.explore(learner))
    for row in (3, 100, 200, 300):
        np.testing.assert_allclose(
            inside.contributions(row) @ signs, learner.hypothesis[row], atol=1e-12
        )
        shown = client("inspect", pane=0, row=row)["contributions"]
        parts = sum(part["value"] for part in shown["largest"]) + shown["othersValue"]
        assert parts == pytest.approx(learner.hypothesis[row].max(), abs=1e-12)


def test_the_inspectors_ranks_are_the_papers_order():
    learner = (
        Client(lw.explore(X, truth=Y, strategy=lw.LAAL(t=2, batch="lowest"))).play(9).widget.learner
    )
    order = query_order(learner.strategy, learner._run.problem, learner._run.belief)
    assert order.tolist() == [query.row for query in learner.ask_many(500)]


def test_the_stepper_grows_from_the_answers_to_the_map():
    client = Client(lw.explore(X, truth=Y)).play(3)
    client("hello")
    t = client.frame["panes"][0]["settings"]["t"]
    stages = [client("diffusion_stage", pane=0, stage=stage) for stage in range(2 * t + 2)]
    reached = [(stage["shades"] != shading.FAINT_SHADE).sum() for stage in stages]
    assert reached[0] == 3
    assert reached[: t + 1] == sorted(set(reached))
    assert reached[t + 2 :] == reached[1 : t + 1]
    assert stages[t + 1]["edges"]["count"] > 0
    np.testing.assert_array_equal(stages[-1]["shades"], client.frame["panes"][0]["shades"])


def test_an_audit_gives_nothing_away():
    frame = pd.DataFrame(X, columns=["x", "y"])
    client = Client(lw.explore(frame, truth=Y)).play(8)
    assert client.frame["card"]["likely"]
    assert client.frame["card"]["neighbours"]
    client("start_audit", size=3)
    client("hello")
    card, pane = client.frame["card"], client.frame["panes"][0]
    assert card["row"] == client.widget.learner.audit.pending[0]
    assert (card["likely"], card["neighbours"], pane["query"]) == ([], [], None)
    assert set(pane["shades"]) == {shading.FAINT_SHADE}
    client("seek", step=7)
    assert client.frame["blind"]


def test_without_a_truth_no_accuracy_is_shown():
    client = Client(lw.explore(X))
    for label in "abab":
        client("answer", answers=[[client.frame["card"]["row"], label]])
    assert client.frame["panes"][0]["accuracy"] is None
    assert [chart["name"] for chart in client("charts")] == ["flips", "reached", "margin"]


def test_the_sigma_chart_has_both_minimisers_and_explains_a_bound():
    points, truth = lw.datasets.moons(200)
    client = Client(lw.side_by_side(points, truth=truth)).play(15)
    chart = client("charts")[-1]
    lines = {trace["name"]: trace["y"] for trace in chart["figure"]["data"]}
    history = client.widget.learners[1].history
    assert lines["published Q"][1:] == history.sigma_published.tolist()
    assert lines["repaired"][1:] == history.sigma.tolist()
    assert "lower bound" in chart["note"]
    client("tune", pane=1, settings={"objective": "published"})
    assert client.frame["panes"][1]["strategy"] == "ams"


def test_the_widget_says_why_it_has_stopped():
    client = Client(lw.explore(X[:2]))
    client("answer", answers=[[0, "a"]])
    client("skip", row=1)
    assert (client.frame["card"], "skipped (1)" in client.frame["stopped"]) == (None, True)


def test_render_gives_text_html_or_a_picture_and_its_errors_show():
    drawn = ["<b>plain</b>", HTML("<b>rich</b>"), Image.new("RGB", (2, 2))]
    client = Client(lw.explore(X, render=lambda row: drawn[row]))
    items = [client("card", row=row)["item"] for row in range(4)]
    assert (items[0]["text"], items[0].get("html")) == ("<b>plain</b>", None)
    assert items[1]["html"] == "<b>rich</b>"
    assert items[2]["image"].startswith("data:image/png")
    assert "IndexError" in items[3]["error"]


def test_a_failing_strategy_shows_its_error_and_undo_recovers():
    class Brittle(lw.LAAL):
        def classify(self, problem):
            return super().classify(problem) if len(problem.rows) < 2 else 1 / 0

    client = Client(lw.explore(X, truth=Y, strategy=Brittle())).play(1)
    assert "ZeroDivisionError" in client.reply("simulate")["error"]
    client("undo")
    assert client.frame["panes"][0]["answers"] == 1


def recording(path):
    payload = re.search(r"base64,([^\"]+)", path.read_text(encoding="utf-8"))[1]
    return json.dumps(json.loads(gzip.decompress(base64.b64decode(payload)))["content"])


def test_a_replay_holds_the_items_only_if_asked(tmp_path):
    texts = pd.Series(
        [f"confidential {'red' if y else 'blue'} {i % 9}x" for i, y in enumerate(Y[:40])]
    )
    texts.index = [f"customer-{i}" for i in range(40)]
    widget = Client(lw.explore(texts, truth=Y[:40], store=tmp_path / "private.laal")).play(3).widget
    widget.to_html(tmp_path / "bare.html")
    widget.to_html(tmp_path / "full.html", items=True)
    assert not re.search("confidential|customer|private", recording(tmp_path / "bare.html"))
    assert "confidential" in recording(tmp_path / "full.html")


def test_pictures_and_text_need_no_front_end(tmp_path):
    learner = lw.Learner(X, classes=["<b>a < b</b>", "c"])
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
        hues.append((np.ptp(np.asarray(Image.open(tmp_path / "map.png")), axis=2) > 40).mean())
    assert hues[0] == 0 < 0.1 < hues[1]
    widget.to_gif(tmp_path / "run.gif", size=100)
    assert Image.open(tmp_path / "run.gif").n_frames == 7


def test_a_saved_notebook_holds_nothing_of_the_data():
    small, large = (Client(lw.explore(points)).widget for points in (X[:5], X))
    assert len(json.dumps(small.get_state())) == len(json.dumps(large.get_state()))


@pytest.mark.parametrize("preset", PRESETS)
def test_the_playgrounds_python_repeats_its_run(preset):
    client = Client(lw.playground(preset))
    client("change_setup", n=200, seed=4, strategies=["laal", "random"])
    client("tune", pane=0, settings={"k": 6})
    client.play(8)
    exec(client("code"), names := {})
    twins = zip(Client(names["w"]).play(8).widget.learners, client.widget.learners, strict=True)
    for twin, learner in twins:
        pd.testing.assert_frame_equal(twin.history, learner.history)


def test_running_a_cell_again_frees_its_widget_unless_a_box_holds_it(monkeypatch):
    shell = SimpleNamespace()
    monkeypatch.setattr(reruns, "get_ipython", lambda: shell)

    def run(cell, execution):
        shell.parent_header = {"metadata": {"cellId": cell}, "msg_id": execution}
        return lw.explore(X)

    other_cell, boxed = run("b", "0"), ipywidgets.HBox([run("a", "1")])
    learners = [weakref.ref(run("a", str(execution)).learner) for execution in range(2, 22)]
    gc.collect()
    assert [learner() is not None for learner in learners] == [False] * 19 + [True]
    assert other_cell.comm is not None
    assert boxed.children[0].comm is not None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lw.explore(X, coords=X[:3]), r"\(500, 2\)"),
        (lambda: lw.explore(X, coords=X * np.nan), "row 0"),
        (lambda: lw.explore(X, hide=["inspekt"]), "inspect"),
        (lambda: lw.explore(X, colour="red"), "colour"),
        (lambda: lw.explore(lw.Learner(X), seed=1), "already set up"),
        (lambda: lw.side_by_side(X, mode="race"), "truth="),
        (lambda: lw.side_by_side(X, strategies=["laal"] * 5), "1 to 4"),
        (lambda: lw.playground("moon"), "moons"),
    ],
)
def test_bad_arguments_name_their_cause(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()
