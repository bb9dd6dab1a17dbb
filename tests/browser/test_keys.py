"""Keys in a real browser. What each one means is tested in js/src/typing."""

import pytest
from playwright.sync_api import expect

import laal_widgets as lw

TEXTS = [f"ticket {i % 7}x {i % 5}y number {i}" for i in range(40)]
CLASSES = ["billing", "login", "delivery"]
X, Y = lw.datasets.xor(400, cells=2)


def log(view):
    return view.widget.learner.history[["row", "label"]].values.tolist()


def test_a_burst_of_typing_is_one_answer_for_the_row_on_screen(show):
    view, meant = show(lw.explore(TEXTS, classes=CLASSES)), []
    view.root.focus()
    for keys, label in [("3d secure\n", "3d secure"), ("1\n", "billing"), ("/2\n", "login")]:
        meant.append([view.asked_row(), label])
        view.page.keyboard.type(keys)
        view.expect_answers(len(meant))
    view.alive = False
    for keys in ("refund\n", "ref\n"):
        meant.append([view.read_card(), "refund"])
        view.page.keyboard.type(keys)
    skipped = view.read_card()
    view.press(*"half", "Alt+s")
    expect(view.control("Class name")).to_have_value("")
    view.alive = True
    view.expect_answers(len(meant))
    assert (log(view), view.asked_row() != skipped) == (meant, True)


def test_a_word_typed_where_letters_are_commands_is_refused_aloud(show):
    view = show(lw.explore(X, truth=Y))
    view.root.focus()
    view.page.keyboard.type("1d secure\n")
    expect(view.part("card").get_by_role("status")).to_contain_text("“d” is no key here")
    view.expect_step(1)
    assert [label for _, label in log(view)] == [1]


def test_enter_after_a_click_gives_the_marked_class(show):
    view = show(lw.explore(X, truth=Y))
    view.control("Speed").select_option("slow")
    view.button("Play").click()
    view.button("Pause").click()
    view.settle()
    row = view.asked_row()
    view.page.keyboard.press("Enter")
    view.settle()
    assert (log(view)[-1], view.widget.playing) == ([row, Y[row]], False)


def test_enter_answers_a_hit_in_find(show):
    view = show(lw.explore(TEXTS, labels=["billing", *[None] * 39]))
    view.open_tool("Find")
    view.page.keyboard.type("number 17\n")
    expect(view.part("card")).to_have_attribute("data-row", "17")
    view.settle()
    view.page.keyboard.press("Enter")
    view.expect_answers(2)
    view.control("Search").fill("number 28")
    view.root.locator(".lw-tool .lw-entry button", has_text="number 28").click()
    view.settle()
    view.page.keyboard.press("Enter")
    view.expect_answers(3)
    assert log(view)[1:] == [[17, "billing"], [28, "billing"]]


@pytest.mark.parametrize("name", ["invoices", "login"], ids=["renamed", "merged"])
def test_a_definition_is_typed_on_while_its_class_changes(show, name):
    view = show(lw.explore(TEXTS, labels=[*CLASSES, *[None] * 37]))
    learner = view.widget.learner
    view.open_tool("Classes")
    view.control("Definition of billing").click()
    view.page.keyboard.type("Money ")
    learner.describe_class("billing", "Theirs")
    learner.rename_class("billing", name)
    view.settle()
    view.page.keyboard.type("is owed")
    expect(view.root.locator("input:focus")).to_have_value("Money is owed")
    view.page.keyboard.press("Enter")
    view.settle()
    assert (len(learner.history), set(learner.classes)) == (3, {name, "login", "delivery"})


def test_a_search_that_an_audit_cuts_short_answers_nothing_and_comes_back(show):
    view = show(lw.explore(TEXTS, labels=[*CLASSES, *[None] * 37]))
    view.open_tool("Find")
    view.control("Search").click()
    view.page.keyboard.type("tick")
    view.widget.learner.start_audit(5)
    expect(view.control("Search")).to_have_count(0)
    view.page.keyboard.type("et 1\n")
    expect(view.part("card").get_by_role("status")).to_contain_text("has closed")
    view.button("End the audit now").click()
    view.button("Find").click()
    expect(view.control("Search")).to_have_value("tick")
    assert len(log(view)) == 3
