"""Seeded random actions. After each, the screen must agree with the kernel."""

import random

import numpy as np
import pytest
from playwright.sync_api import expect

import laal_widgets as lw

X, Y = lw.datasets.xor(400, cells=2)
STEPS = 10


def select(view, rng):
    pane = rng.randrange(len(view.widget.learners))
    view.page.mouse.click(*view.on_map(rng.uniform(0.4, 0.6), rng.uniform(0.4, 0.6), pane))


def rewind(view, rng):
    track = view.control("Timeline")
    track.fill(str(rng.randint(1, int(track.get_attribute("max")))))


def branch(view, rng):
    if len(view.widget.learners) < 3:
        view.open_tool("Branches").get_by_role("button", name="Branch from").click()


def in_branch(act):
    """The original may be changed on purpose only while it stands alone."""

    def guarded(view, rng):
        (act if len(view.widget.learners) > 1 else branch)(view, rng)

    guarded.__name__ = act.__name__
    return guarded


@in_branch
def switch(view, rng):
    if len(view.widget.learners) < 4:
        view.root.locator("select.lw-strategy").last.select_option(
            rng.choice(["laal", "random", "ams-loo"])
        )


@in_branch
def tune(view, rng):
    tool = view.open_tool("Parameters")
    view.settle()
    if (slider := tool.get_by_label("k", exact=True)).count():
        slider.fill(str(rng.randint(4, 20)))


@in_branch
def answer(view, rng):
    if len(view.widget.learners) < 4:
        view.press(rng.choice("01"))


@in_branch
def undo(view, rng):
    if view.widget.step > 1:
        view.press("u")


@in_branch
def close(view, rng):
    if len(view.widget.learners) > 2:
        view.button("Close this branch").first.click()


def reload(view, rng):
    view.reload()


ACTIONS = [select, rewind, branch, switch, tune, answer, undo, close, reload]


@pytest.mark.parametrize(("seed", "view_name"), [(0, "teach"), (1, "debug")])
def test_the_screen_agrees_with_the_kernel_and_the_original_never_changes(show, seed, view_name):
    widget, rng = lw.explore(X, truth=Y, view=view_name), random.Random(seed)
    widget.session.run(STEPS)
    history, hypothesis = widget.learner.history, widget.learner.hypothesis.copy()
    view, done = show(widget), []
    for act in rng.sample(ACTIONS * 3, 3 * len(ACTIONS)):
        done.append(act.__name__)
        act(view, rng)
        view.settle()
        expect(view.part("map")).to_have_count(len(widget.learners))
        assert all(view.coloured(pane, settle=False) for pane in range(len(widget.learners))), done
        row = widget.query if widget.selected is None else widget.selected
        assert view.asked_row() == row, done
        assert view.control("Timeline").input_value() == str(widget.step), done
        twins = [one.branch(min(widget.step, one.history.step.max())) for one in widget.learners]
        counts = [text.split()[0] for text in view.root.locator(".lw-answers").all_text_contents()]
        assert counts == [str(len(twin.history)) for twin in twins], done
        assert widget.learner.history.equals(history), done
        assert widget.learner.strategy == lw.LAAL(), done
    np.testing.assert_array_equal(widget.learner.hypothesis, hypothesis)
    assert len(widget.learners) > 1
