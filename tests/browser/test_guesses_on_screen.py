"""Guesses and second looks, on the real bundle."""

import numpy as np
from playwright.sync_api import expect

import laal_widgets as lw

TOPICS = np.array(["bill", "login"])
TRUTH = np.arange(300) % 2
TEXTS = [f"{TOPICS[label]} problem number {row}" for row, label in enumerate(TRUTH)]
PLACES = np.random.default_rng(0).random((300, 2)) + 3 * TRUTH[:, None]


def test_a_guess_shows_until_a_second_look_and_a_difference_is_settled(show):
    learner = lw.Learner(TEXTS, features=PLACES, guesses=TOPICS[TRUTH], recheck=True)
    learner.tell_many({row: TOPICS[TRUTH[row]] for row in range(19)} | {100: "login"})
    view = show(lw.explore(learner, view="label"))
    card = view.part("card")
    for count in (21, 22, 23):
        row = view.read_card()
        expect(card.locator(".lw-unread")).to_contain_text(f"Guess {TOPICS[TRUTH[row]]}")
        view.press(str(TRUTH[row] + 1))
        view.expect_answers(count)
    expect(card.locator("header")).to_have_text("Row 100Second look")
    expect(card.locator(".lw-unread, .lw-opinions, .lw-choice[data-active=true]")).to_have_count(0)
    view.button("Answers").click()
    expect(view.control(f"Class of row {row}")).to_be_visible()
    expect(view.control("Class of row 100")).to_have_count(0)
    view.button("Answers").click()
    view.read_card()
    view.press("1")
    expect(card.locator(".lw-opinions")).to_have_text("first look: loginsecond look: bill")
    view.read_card()
    view.press("1")
    view.expect_answers(23)
    assert learner.conflicts().empty
    assert learner.predict()[100] == "bill"


def test_a_label_that_is_kept_leaves_the_possible_mistakes(show):
    labels = TOPICS[np.where(np.arange(300) == 100, 1, TRUTH)]
    learner = lw.Learner(TEXTS, features=PLACES, labels=labels)
    view = show(lw.explore(learner, view="label"))
    view.button("Answers").click()
    view.root.get_by_text("Possible mistakes").click()
    view.button("keep").click()
    expect(view.root.get_by_text("No answer contradicts the others.")).to_be_visible()
    assert learner.predict()[100] == "login"
