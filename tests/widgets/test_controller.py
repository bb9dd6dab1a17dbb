"""The widget's kernel side, driven by the messages that a view would send."""

import numpy as np
import pandas as pd
import pytest
from IPython.display import HTML
from page import Page
from PIL import Image

import laal_widgets as lw
from laal_widgets.figures import palette, shading
from laal_widgets.widgets.playground import PRESETS

X, Y = lw.datasets.xor(500, cells=2)


def test_patches_add_up_to_the_whole_map():
    page = Page(lw.explore(X, truth=Y))
    for action in ["simulate"] * 12 + ["undo", "undo", "redo"]:
        page(action)
    patched = page.shades().copy()
    assert sum(update["base"] is not None for update in page.updates) > 10
    np.testing.assert_array_equal(patched, Page(lw.explore(page.widget.learner)).shades())


@pytest.mark.parametrize("steps", [12, 60, 150])
def test_colour_badge_and_caption_tell_one_story(steps):
    points, truth = lw.datasets.xor()
    widget = lw.explore(points, truth=truth)
    widget.session.run(steps)
    page = Page(widget)
    for _ in range(12):
        card, shades = page.status["card"], page.shades()
        agreement, fade = divmod(shades[card["row"]] % palette.LEVELS, palette.FADES)
        looks, badge, words = {
            "unreached": (shades[card["row"]] == shading.GAP_SHADE, "exploring", "No label"),
            "faint": (fade < palette.FADES / 2, "exploring", "barely"),
            "contested": (agreement < palette.AGREEMENTS / 2, "refining", "Two classes"),
        }[card["standing"]]
        assert (looks, page.track()["badge"], words in card["reason"]) == (True, badge, True)
        np.testing.assert_array_equal(
            shades == shading.GAP_SHADE, pd.isna(widget.learner.predict())
        )
        assert page.play(1).status["steps"][-1] == card["standing"][0]


def test_a_key_pressed_twice_is_one_step_and_another_key_corrects_it():
    page = Page(lw.explore(X, truth=Y))
    twice, other = page.answering(0), page.answering(1)
    page("answer", **twice)
    page("answer", **twice)
    assert page.status["step"] == 1
    page("answer", **other)
    assert page.widget.learner.history.label.tolist() == [1]


def test_an_answer_for_a_run_that_has_gone_is_refused():
    page = Page(lw.playground("moons"))
    late = page.answering(0)
    page("change_setup", seed=1)
    assert "not recorded" in page.reply("answer", **late)["error"]
    assert page.widget.answers == 0


def test_shared_answers_go_to_all_and_the_page_says_what_is_so():
    page = Page(lw.side_by_side(X, truth=Y, strategies=["laal", "random"])).play(3)
    page.answer("new", row=7)
    one, two = page.widget.learners
    pd.testing.assert_frame_equal(one.history[["row", "label"]], two.history[["row", "label"]])
    assert "all get the answer" in page.status["sharing"]
    page("set_mode", mode="race")
    asked = [one.ask().row, two.ask().row]
    page("simulate")
    assert [one.history.row.iloc[-1], two.history.row.iloc[-1]] == asked != asked[::-1]
    page("set_mode", mode="shared")
    assert "earlier answers differ" in page.status["sharing"]
    page("seek", step=4)
    assert [track["query"] for track in page.status["tracks"]] == asked
    page("seek", step=None)
    page("undo")
    one.tell(9, 0)
    assert "earlier answers differ" in page.settle().status["sharing"]


def test_looking_back_and_branching_never_alter_the_store(tmp_path):
    page = Page(lw.explore(X, truth=Y, store=tmp_path / "a.laal")).play(4)
    then = page.shades().copy()
    page.play(4)
    stored = (tmp_path / "a.laal").read_bytes()
    page("seek", step=4)
    np.testing.assert_array_equal(page.shades(), then)
    assert "past" in page.reply("undo")["error"]
    assert "past" in page.reply("answer", **page.answering(0))["error"]
    page("branch", track=page.id())
    page("tune", track=page.id(1), name="t", value=2, may_branch=False)
    page.play(1)
    assert [track["answers"] for track in page.status["tracks"]] == [5, 5]
    learners = page.widget.learners
    assert [(len(one.history), one.strategy.t) for one in learners] == [(8, None), (5, 2)]
    assert (page.status["store"], (tmp_path / "a.laal").read_bytes()) == (None, stored)


def test_beside_a_branch_the_original_cannot_be_changed():
    page = Page(lw.explore(X, truth=Y)).play(3)
    page("branch", track=page.id())
    original = {"track": page.id(), "may_branch": True}
    assert "original" in page.reply("tune", name="k", value=2, **original)["error"]
    assert "original" in page.reply("set_strategy", name="random", **original)["error"]
    assert (page.widget.learner.strategy, page.track()["locked"]) == (lw.LAAL(), True)


def test_closing_a_branch_can_be_undone():
    page = Page(lw.explore(X, truth=Y)).play(3)
    page("seek", step=1)
    page.answer("mine")
    page("close_branch", track=page.id(1))
    assert (len(page.widget.learners), page.status["can_undo"]) == (1, True)
    page("undo")
    assert [one.history.label.iloc[-1] == "mine" for one in page.widget.learners] == [False, True]
    assert len(page.widget.learner.history) == 3
    assert len(page.shades(1)) == len(X)


def test_undo_takes_back_answers_and_closings_in_their_order():
    page = Page(lw.explore(X, truth=Y)).play(5)
    for _ in range(2):
        page("branch", track=page.id())
    page("close_branch", track=page.id(1))
    page.answer(0)
    page("close_branch", track=page.id(1))
    for counts in ([5, 6], [5, 5], [5, 5, 5]):
        page("undo")
        assert [len(learner.history) for learner in page.widget.learners] == counts
    assert len(page.maps) == 3


def test_undo_takes_what_python_told_one_learner_from_that_one_alone():
    page = Page(lw.side_by_side(X, truth=Y, strategies=["laal", "random"])).play(3)
    page.widget.learner.tell(7, 0)
    page.settle().answer(1)
    for counts in ([4, 3], [3, 3], [2, 2]):
        page("undo")
        assert [len(learner.history) for learner in page.widget.learners] == counts


def test_closing_a_branch_gives_a_game_back_to_its_player():
    page = Page(lw.side_by_side(X, truth=Y, strategies=["laal"], mode="game"))
    page("branch", track=page.id(1))
    page("set_lead", track=page.id(1))
    page("close_branch", track=page.id(2))
    assert page.status["lead"] == page.id(0)


def test_an_audit_stops_play():
    page = Page(lw.explore(X, truth=Y)).play(5)
    page.reply("play", playing=True)
    page("start_audit", size=5)
    assert (page.status["playing"], page.status["audits"][0]["pending"]) == (False, 5)


def test_racers_stay_in_step_through_retracting_and_resuming(tmp_path):
    options = {"truth": Y, "strategies": ["laal", "random"], "mode": "race"}
    page = Page(lw.side_by_side(X, store=tmp_path / "a.laal", **options)).play(5)
    page("retract", row=int(page.widget.learner.history.row[2]))
    page("undo")
    assert [track["answers"] for track in page.status["tracks"]] == [5, 5]
    page("undo")
    resumed = Page(lw.side_by_side(X, store=tmp_path / "a.laal", **options))
    resumed("redo")
    assert [track["answers"] for track in resumed.status["tracks"]] == [5, 5]


def test_a_switch_of_strategy_is_marked_and_kept(tmp_path):
    def far(problem, belief):
        return -belief.evidence

    page = Page(lw.explore(X, truth=Y, strategy=far, store=tmp_path / "a.laal")).play(4)
    page("set_strategy", track=page.id(), name="random", may_branch=True)
    chart = page.play(3)("chart", track=page.id(), name="accuracy")
    assert [line["name"] for line in chart["lines"]] == ["far", "Random"]
    assert [mark["label"] for mark in chart["switches"]] == ["to Random"]
    titles = [entry["title"] for entry in page.status["strategies"]]
    assert titles == ["LAAL", "AMS, repaired", "AMS", "Auto", "Random", "far"]
    again = Page(lw.explore(X, truth=Y, strategy=far, store=tmp_path / "a.laal"))
    assert again.track()["strategy"] == "random"
    assert "far" in [entry["title"] for entry in again.status["strategies"]]


def test_a_class_that_another_kernel_renamed_keeps_its_key(tmp_path):
    page = Page(lw.explore(X, store=tmp_path / "a.laal"))
    page.answer("old")
    lw.Learner(X, store=tmp_path / "a.laal").rename_class("old", "new")
    page.answer(page.track()["classes"][0]["id"])
    assert page.widget.learner.history.label.tolist() == ["new", "new"]


def test_an_audit_gives_nothing_away_and_every_result_stays():
    page = Page(lw.explore(pd.DataFrame(X, columns=["x", "y"]), truth=Y)).play(8)
    assert page.status["card"]["likely"]
    assert page.status["card"]["neighbours"]
    for size in (3, 2):
        page("start_audit", size=size)
        cards = [page.status["card"], *page.upcoming["fallback"]]
        assert [card["row"] for card in cards] == list(page.widget.learner.audit.pending)
        assert not any(card["likely"] or card["neighbours"] or card["standing"] for card in cards)
        assert (page.track()["query"], set(page.shades())) == (None, {shading.GAP_SHADE})
        page("seek", step=7)
        assert page.status["blind"]
        for _ in range(size):
            page.answer(page.status["card"]["truth"])
    assert [audit["checked"] for audit in Page(page.widget).status["audits"]] == [3, 2]


def test_without_a_truth_no_accuracy_is_shown():
    page = Page(lw.explore(X))
    for label in "abab":
        page.answer(label)
    assert page.track()["accuracy"] is None
    assert [chart["name"] for chart in page.track()["charts"]] == ["reached", "flips"]


def test_the_widget_says_why_it_has_stopped():
    page = Page(lw.explore(X[:2]))
    page.answer("a", row=0)
    page("skip", row=1)
    assert (page.status["card"], "skipped (1)" in page.status["finished"]) == (None, True)


def test_render_gives_text_html_or_a_picture_and_its_errors_show():
    drawn = ["<b>plain</b>", HTML("<b>rich</b>"), Image.new("RGB", (2, 2))]
    page, items = Page(lw.explore(X, render=lambda row: drawn[row])), []
    for row in range(4):
        page("select", row=row)
        items.append(page.status["selected"]["item"])
    assert (items[0]["text"], items[0]["html"]) == ("<b>plain</b>", None)
    assert items[1]["html"] == "<b>rich</b>"
    assert items[2]["image"].startswith("data:image/png")
    assert "IndexError" in items[3]["error"]


def assert_the_code_repeats_the_run(page, move):
    exec(page("code"), names := {})
    twin = Page(names["w"])
    for row in range(8):
        for one in (page, twin):
            one.reply("simulate", **({"row": row} if move else {}))
    histories = [
        sorted(learner.history.to_csv() for learner in one.widget.learners) for one in (page, twin)
    ]
    assert histories[0] == histories[1]
    assert all(len(learner.history) == 8 for learner in twin.widget.learners)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_playgrounds_python_repeats_its_run(preset):
    page = Page(lw.playground(preset))
    page("change_setup", n=200, seed=4, racers=2)
    page("tune", track=page.id(), name="k", value=6, may_branch=False)
    assert_the_code_repeats_the_run(page, move=False)


def test_the_playgrounds_python_keeps_who_asks_and_a_tuned_game():
    page = Page(lw.playground("xor"))
    page("change_setup", n=200, racers=2)
    page("set_mode", mode="shared")
    page("set_lead", track=page.id(1))
    assert_the_code_repeats_the_run(page, move=False)
    page("change_setup", game=True)
    page("tune", track=page.id(1), name="t", value=2, may_branch=False)
    assert_the_code_repeats_the_run(page, move=True)


def test_a_drawing_keeps_its_colours_and_has_a_true_oracle():
    page = Page(lw.playground("errors"))
    drawing = [[x, y, 0 if x < 0.5 else 2] for x, y in X[:60].round(3).tolist()]
    page("change_setup", preset="drawn", drawing=drawing)
    assert {one["name"]: one["id"] for one in page.track()["classes"]}["2"] == 2
    history = page.play(20).widget.learner.history
    assert history.label.tolist() == [drawing[row][2] for row in history.row]


def test_a_tables_nearest_answers_say_how_they_differ():
    plans = ["basic", "basic", *["pro", "team"] * 10]
    frame = pd.DataFrame({"id": range(22), "plan": plans, "seats": [3, 4, *range(10, 30)]})
    page = Page(lw.explore(frame))
    page.answer("a", row=1)
    page("select", row=0)
    assert page.status["selected"]["neighbours"][0]["summary"] == "Differs in seats: 4"
