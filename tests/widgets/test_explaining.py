"""Layers, charts and the inspector, and what a strategy of the user's own can offer them."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from page import Page
from scipy.spatial.distance import cdist

import laal_widgets as lw
from laal_widgets.figures import palette, shading
from laal_widgets.widgets.actions.explaining import printed_sum

X, Y = lw.datasets.xor(500, cells=2)


def number(text):
    return Decimal(text.replace("−", "-"))


@pytest.mark.parametrize("steps", [0, 6])
def test_every_layer_draws_and_differs_from_the_others(steps):
    page = Page(lw.side_by_side(X, truth=Y, strategies=["laal", "ams"])).play(steps)
    names, pictures = [layer["name"] for layer in page.status["layers"]], set()
    assert {"first", "difference", "gain", "errors"} <= set(names)
    for layer in names:
        page("set_layer", layer=layer)
        shades = np.array([page.shades(0), page.shades(1)])
        assert shades.max() < len(palette.colour_table("dark"))
        assert not any("raised" in one["legend"]["caption"] for one in page.maps.values())
        pictures.add(shades.tobytes())
    assert not steps or len(pictures) == len(names) - 1  # edges are drawn over the default


@pytest.mark.parametrize("strategy", [lw.LAAL(), lw.LAAL(sigma2=0.01), lw.LAAL(adapt=False, t=3)])
def test_the_printed_shares_sum_to_the_hypothesis(strategy):
    learner = lw.Learner(X, strategy=strategy)
    learner.tell_many({row: "abc"[row % 3] for row in range(25)})
    page = Page(lw.explore(learner))
    for row in (3, 100, 200, 300):
        shown = page("inspect", track=page.id(), row=row)
        parts = [cause["share"] for cause in shown["causes"]] + [shown["others_share"]]
        assert sum(map(number, parts)) == number(shown["total_share"])
        expected = learner.hypothesis[row].max()
        unit = max(abs(float(number(part))) for part in parts) / 1000
        assert float(number(shown["total_share"])) == pytest.approx(expected, abs=unit)


def test_printed_parts_add_up_at_any_size():
    rng = np.random.default_rng(0)
    for power in range(-40, 1, 3):
        parts = rng.normal(size=7) * 10.0**power / 4
        *shown, total = map(number, printed_sum(parts))
        assert sum(shown) == total
        np.testing.assert_allclose(np.array(shown, float), parts, atol=abs(parts).max() / 900)


def test_the_inspectors_ranks_are_the_papers_order():
    page = Page(lw.explore(X, truth=Y, strategy=lw.LAAL(t=2, batch="lowest"))).play(9)
    queries = page.widget.learner.ask_many(500)
    for rank in (1, 2, 50, 300, len(queries)):
        assert page("inspect", track=page.id(), row=queries[rank - 1].row)["rank"] == rank


def test_the_next_wrong_point_goes_round_them_all():
    page = Page(lw.explore(X, truth=Y)).play(25)
    wrong = set(np.flatnonzero(page.widget.learner.predict() != Y))
    visited = set()
    for _ in wrong:
        assert page("next_wrong", track=page.id()) == len(wrong)
        visited.add(page.widget.selected)
    assert visited == wrong != set()


def test_the_stages_grow_from_the_answers_to_the_map():
    page, t = Page(lw.explore(X, truth=Y)).play(3), 6
    stages = [page("stage", track=page.id(), place=place) for place in range(2 * t + 2)]
    reached = [(stage["picture"]["shades"] != shading.GAP_SHADE).sum() for stage in stages]
    assert (page.track()["stages"], reached[0]) == (len(stages), 3)
    assert reached[: t + 1] == sorted(set(reached))
    assert reached[t + 2 :] == reached[1 : t + 1]
    assert stages[t + 1]["edges"]["total"] > 0
    np.testing.assert_array_equal(stages[-1]["picture"]["shades"], page.shades())
    page("seek", step=2)
    assert page("strip", track=page.id())["row"] == page.widget.learner.history.row[1]


def test_the_sigma_chart_has_both_minimisers_each_in_its_strategys_colour():
    points, truth = lw.datasets.moons(200)
    page = Page(lw.side_by_side(points, truth=truth, strategies=["ams", "ams-loo"])).play(15)
    chart = page("chart", track=page.id(1), name="sigma")
    lines = {line["name"]: line for line in chart["lines"]}
    history = page.widget.learners[1].history
    assert lines["published"]["y"][1:] == history.sigma_published.tolist()
    assert lines["repaired"]["y"][1:] == history.sigma.tolist()
    assert [line["ink"] for line in lines.values()] == [page.track(i)["ink"] for i in (0, 1)]
    assert "lower bound" in chart["note"]
    radius = page.track(1)["radius"]
    assert radius["across"] == pytest.approx(history.sigma.iloc[-1] / np.ptp(points[:, 0]))
    page("tune", track=page.id(1), name="objective", value=0, may_branch=False)
    assert page.track(1)["strategy"] == "ams"


def test_the_borders_chart_gives_each_questions_distance_from_another_class():
    page = Page(lw.explore(X, truth=Y)).play(20)
    chart = page("chart", track=page.id(), name="borders")
    dots = [line for line in chart["lines"] if line["style"] == "dots"]
    shown = {step: y for line in dots for step, y in zip(line["steps"], line["y"], strict=True)}
    rows = page.widget.learner.history.row
    expected = [cdist(X[[row]], X[Y[row] != Y]).min() for row in rows]
    assert [shown[step] for step in range(1, 21)] == pytest.approx(expected)
    lines = page("borders").reshape(-1, 2) / 65535
    assert np.median(np.abs(lines - 0.5).min(axis=1)) < 0.02


def test_a_layer_of_the_users_takes_numbers_categories_or_a_function():
    frame = pd.DataFrame(X, index=np.arange(500)[::-1] * 2)
    page = Page(lw.explore(frame, truth=Y)).play(4)

    def painted(values):
        page.session.add_layer("mine", values)
        return page.settle().shades(), page.maps[page.id()]["legend"]

    shades, legend = painted(frame[1].where(frame[0] > 0.1).sort_index())
    shown = X[:, 0] > 0.1
    np.testing.assert_array_equal(shades == shading.GAP_SHADE, ~shown)
    assert (np.diff(shades[shown][np.argsort(X[shown, 1])].astype(int)) >= 0).all()
    assert float(legend["ramp"]["high"]) == pytest.approx(X[shown, 1].max(), abs=1e-3)

    names = np.where(X[:, 0] < 0.3, "<b>west</b>", "east")
    shades, legend = painted(names)
    keys = {key["label"]: key["shade"] for key in legend["keys"]}
    assert shades.tolist() == [keys[name] for name in names]

    before = painted(lambda belief: belief.evidence)[0].copy()
    assert not np.array_equal(page.play(1).shades(), before)


@dataclass(frozen=True)
class Nearest:
    reach: float = 0.1

    def classify(self, problem):
        near = cdist(problem.space.features, problem.space.features[problem.rows]) < self.reach
        belief = lw.Belief.from_mass(near @ problem.one_hot()[problem.rows])
        return lw.Belief(belief.scores, belief.evidence, belief.reached, {"heard": near.sum()})

    def rank(self, problem, belief):
        return (lw.Query(row, "exploration", "Unheard.") for row in np.argsort(belief.evidence))

    def offers(self, problem, belief):
        o = lw.offers
        heard = o.Chart("Heard", lambda steps: o.Plot([o.Line("all", o.trace(steps, "heard"))]))
        return o.Offers(
            layers={"votes": o.Layer("Votes", lambda: belief.evidence)},
            charts={"heard": heard},
            controls=[o.Slider("reach", "reach", self.reach, 0.01, 0.5)],
            phases={"unreached": ("listening", "Nobody is near.")},
            stages=[o.Stage("votes", "All at once.", lambda: belief, pictured=True)],
            radius=("reach", self.reach),
        )


def test_a_users_strategy_can_have_all_that_laal_has():
    page = Page(lw.explore(X, truth=Y, strategy=Nearest())).play(3)
    assert (page.track()["badge"], page.status["card"]["reason"]) == (
        "listening",
        "Nobody is near.",
    )
    heard = page("chart", track=page.id(), name="heard")["lines"][0]["y"]
    assert heard[-1] == page.widget.learner.belief.evidence.sum() > heard[1] > heard[0] == 0
    assert [stage["title"] for stage in page("strip", track=page.id())["stages"]] == ["votes"]
    page.widget.layer = "votes"
    assert page.settle().maps[page.id()]["legend"]["ramp"]["low"] == "0"
    page("tune", track=page.id(), name="reach", value=0.3, may_branch=False)
    assert (page.widget.learner.strategy, page.track()["radius"]["value"]) == (Nearest(0.3), 0.3)
    page("set_strategy", track=page.id(), name="laal", may_branch=False)
    assert page.widget.layer == "agreement"
