"""Undo takes back the last thing that the person did, whatever it was, or says why it can't."""

import random

import pytest
from page import Page

import laal_widgets as lw

X, Y = lw.datasets.xor(200, cells=2)


def picture(page):
    tracks = [(one["role"], one["title"], one["answers"]) for one in page.status["tracks"]]
    return tracks, page.session.learners[0].target


@pytest.mark.parametrize("seed", range(3))
def test_any_actions_are_undone_in_reverse_and_redone_in_order(seed):
    page, rng = Page(lw.explore(X, classes=[0, 1])), random.Random(seed)
    seen, control = [picture(page)], None
    for turn in range(12):
        track, branched = page.status["lead"], len(page.status["tracks"]) > 1
        kind = rng.choice(["answer", "answer", "t", "k", "branch", "target"])
        if kind in ("t", "k") and kind != control:
            page("tune", track=track, name=kind, value=11 + turn, may_branch=False)
        elif kind == "branch":
            page("close_branch" if branched else "branch", track=track)
        elif kind == "target" and not branched:
            page("set_target", target=0.8 + turn / 100, confidence=0.95)
        else:
            page.answer(turn % 2)
        control = kind
        seen.append(picture(page))
    for expected in reversed(seen[:-1]):
        page("undo")
        assert picture(page) == expected
    assert (page.status["can_undo"], page("undo")) == (False, "There is nothing to undo.")
    for expected in seen[1:]:
        page("redo")
        assert picture(page) == expected


def test_one_undo_takes_back_a_whole_drag_of_a_slider():
    page = Page(lw.explore(X, truth=Y)).play(2)
    for value in (5, 4, 3):
        page("tune", track=page.id(), name="t", value=value, may_branch=False)
    assert page("undo") == "Undone: the change of setting."
    assert (page.widget.learner.strategy, page.widget.answers) == (lw.LAAL(), 2)


def test_what_it_cannot_take_back_it_names_before_it_goes_past(tmp_path):
    lw.Learner(X, store=tmp_path / "theirs.laal").tell(5, 1)
    page = Page(lw.explore(X, store=tmp_path / "ours.laal"))
    page.answer("0", row=0)
    page("merge", path=f'"{tmp_path / "theirs.laal"}"')
    assert (page("undo"), page.widget.answers) == (
        "A merge can't be undone. Undo again to go past it.",
        2,
    )
    page("set_strategy", track=page.id(), name="random", may_branch=False)
    page = Page(lw.explore(X, store=tmp_path / "ours.laal"))
    assert ("before this cell was run" in page("undo"), page.widget.answers) == (True, 2)
    assert (page("undo"), page.widget.answers) == (None, 1)


def test_a_number_key_that_began_a_name_takes_back_only_its_own_answer():
    page = Page(lw.explore(X, classes=[0, 1]))
    page.answer(0, row=4)
    page("take_back", row=9)
    assert page.widget.answers == 1
    page("take_back", row=4)
    assert page.widget.answers == 0
