"""The analyst's controls."""

import re
import threading

import numpy as np
import pandas as pd
import pytest
from IPython.display import HTML
from playwright.sync_api import expect

import laal_widgets as lw
from laal_widgets.session import positions

X, Y = lw.datasets.xor(1500, cells=2)
HOSTILE = ["<b>a < b</b>", "</script><img src=x onerror='window.ran=1'>", "=1+1"]


def labelling(data, **options):
    return lw.explore(data, view="label", **options)


def explorer(**options):
    return labelling(X, classes=["left", "right"], **options)


def labels(view):
    return view.widget.learner.history.label.tolist()


def test_a_double_click_or_a_held_key_is_one_answer(show):
    view = show(explorer())
    view.choice("left").dblclick(delay=60)
    view.expect_answers(1)
    view.root.focus()
    for _ in range(6):
        view.page.keyboard.down("2")
        view.settle()
    view.page.keyboard.up("2")
    assert labels(view) == ["left", "right"]


def test_two_views_show_one_card_and_both_move_on(show):
    view = show(explorer())
    other, row = view.add(), view.asked_row()
    other.choice("left").click()
    view.expect_answers(1)
    assert view.widget.learner.history[["row", "label"]].values.tolist() == [[row, "left"]]
    assert view.asked_row() == other.asked_row() != row


def test_every_key_counts_for_the_row_on_screen_while_the_kernel_is_busy(show):
    view, shown = show(explorer()), []
    view.alive = False
    for key in "121":
        shown.append(view.read_card())
        view.press(key)
    shown.append(view.read_card())
    view.press("2", "Alt+u")
    view.alive = True
    view.expect_answers(3)
    assert view.widget.learner.history.row.tolist() == shown[:3]
    assert (labels(view), len(set(shown))) == (["left", "right", "left"], 4)


def test_typing_the_first_classes_names_runs_no_command(show):
    view = show(lw.explore([f"ticket {i % 7}x {i % 5}y" for i in range(40)]))
    names = ["billing", "account", "+ve", "surf [new]?", "wrong"]
    view.root.focus()
    for count, name in enumerate(names, 1):
        view.page.keyboard.type(name + "\n")
        view.expect_answers(count)
    assert labels(view) == names
    view.page.keyboard.press("Control+z")
    view.expect_answers(4)


def test_the_ring_wins_the_click_and_zoom_survives_the_answer(show):
    view = show(explorer())
    row, whole = view.asked_row(), view.ring_centre()
    view.root.focus()
    view.page.mouse.move(whole[0] + 9, whole[1])
    view.page.mouse.wheel(0, -300)
    view.page.wait_for_timeout(300)
    x, y = view.ring_centre()
    zoomed = view.pixels()
    view.page.mouse.click(x + 9, y + 6)
    view.choice("right", within=".lw-popover").click()
    view.expect_answers(1)
    assert view.widget.learner.history.row.tolist() == [row]
    view.press("Alt+u")
    view.expect_answers(0)
    assert (x, y) != whole
    np.testing.assert_array_equal(view.pixels(), zoomed)


def test_any_point_can_be_hovered_and_labelled(show):
    view = show(explorer())
    view.page.mouse.move(*view.on_map(0.5, 0.9))
    expect(view.root.locator(".lw-tooltip")).to_contain_text("unreached")
    view.page.mouse.click(*view.on_map(0.5, 0.9))
    expect(view.part("card")).to_contain_text("You chose it.")
    view.choice("left").click()
    view.expect_answers(1)
    np.testing.assert_allclose(X[view.widget.learner.history.row[0]], [0.5, 0.08], atol=0.05)
    view.page.mouse.move(*view.on_map(0.56, 0.85))
    expect(view.root.locator(".lw-tooltip")).to_contain_text("|χ̂| =")


def test_many_classes_are_typed_without_skipping_or_undoing(show):
    names = [f"class {number}" for number in range(75)] + ["support_urgent", "sure thing"]
    learner = lw.Learner(X, classes=names)
    learner.tell(0, "class 40")
    view = show(labelling(learner))
    expect(view.root.locator(".lw-card .lw-choice").first).to_contain_text("class 40")
    view.press(*"urg", "ArrowDown", "Enter")
    view.expect_answers(2)
    view.page.keyboard.type("sure\n")
    view.expect_answers(3)
    view.page.keyboard.type("brand new\n")
    view.expect_answers(4)
    assert labels(view) == ["class 40", "support_urgent", "sure thing", "brand new"]
    view.page.keyboard.press("Alt+u")
    view.expect_answers(3)


@pytest.mark.filterwarnings("ignore:−1 is a class")
@pytest.mark.parametrize(
    ("classes", "typed", "label"),
    [
        ([-1, 1], "1", 1),
        ([0.0, 1.0], "1", 1.0),
        (list(range(30)), "12\n", 12),
        (["not spam", "other"], "/spam\n", "spam"),
    ],
)
def test_what_is_typed_is_the_class_given(show, classes, typed, label):
    view = show(labelling(X[:50], labels=[*classes, *[None] * (50 - len(classes))]))
    view.root.focus()
    view.page.keyboard.type(typed)
    view.expect_answers(len(classes) + 1)
    assert labels(view)[len(classes) :] == [label]


def test_a_new_class_leaves_the_others_their_colours_and_keys(show):
    view = show(labelling(X, labels=["m", "z", *[None] * 1498]))
    before = [view.choice(name).inner_html() for name in "mz"]
    view.press("/", "a", "Enter")
    view.expect_answers(3)
    assert [view.choice(name).inner_html() for name in "mz"] == before
    view.page.keyboard.press("3")
    view.expect_answers(4)
    assert labels(view)[2:] == ["a", "a"]


def test_text_stays_text_in_the_widget_and_its_replay(show, browser, tmp_path):
    texts = [f"{HOSTILE[i % 3]} number {i}" for i in range(12)]
    view = show(lw.explore(texts, classes=HOSTILE))
    for step, name in enumerate(HOSTILE, 1):
        expect(view.root.locator(".lw-text")).to_have_text(texts[view.asked_row()])
        view.choice(name).click()
        view.expect_answers(step)
    view.widget.to_html(tmp_path / "run.html", items=True)
    replay = browser.new_page()
    replay.goto((tmp_path / "run.html").as_uri())
    for page in (view.page, replay):
        expect(page.locator(".lw-text")).to_contain_text(" number ")
        assert page.locator(".laal-widgets img").count() == 0
        assert page.evaluate("window.ran") is None
    replay.close()


def test_a_custom_card_keeps_its_markup_but_not_its_scripts(show):
    view = show(explorer(render=lambda row: HTML(f"<em>row {row}</em>{HOSTILE[1]}")))
    expect(view.root.locator(".lw-item em")).to_have_text(f"row {view.asked_row()}")
    assert "onerror" not in view.root.locator(".lw-item").inner_html()


def test_saving_is_offered_and_a_failed_answer_never_looks_saved(show, tmp_path):
    view, status = show(explorer()), ".lw-save"
    expect(view.root.locator(status)).to_contain_text("in memory only")
    view.press("1")
    view.expect_answers(1)
    view.button("Save…").click()
    view.control("File to save to").fill(str(tmp_path / "a.laal"))
    view.button("Save").click()
    expect(view.root.locator(status)).to_have_text("saved ✓")
    assert len(lw.Learner(X, store=tmp_path / "a.laal").history) == 1

    (tmp_path / "a.laal").unlink()
    view.press("2")
    expect(view.root.get_by_role("alert")).to_contain_text("Nothing was saved")
    expect(view.root.locator(status)).not_to_contain_text("saved")
    view.expect_answers(1)


def test_a_missing_image_shows_on_the_card(show):
    frame = pd.DataFrame({"file": [f"gone-{i}.png" for i in range(20)]})
    view = show(labelling(frame, images="file", features=X[:20]))
    expect(view.root.locator(".lw-item .lw-problem")).to_contain_text("gone-")


def test_a_lasso_is_previewed_and_labelled_as_one_step(show):
    view = show(explorer())
    view.button("Lasso a region").click()
    view.drag([view.on_map(*at) for at in ((0.01, 0.01), (0.5, 0.01), (0.5, 0.5), (0.01, 0.5))])
    expect(view.root.locator(".lw-preview li")).to_have_count(6)
    promised = int(view.root.locator(".lw-card h3").inner_text().split()[0])
    view.page.keyboard.press("2")
    expect(view.root.locator(".lw-progress")).to_contain_text(f"0 answers and {promised:,} in bulk")
    points = X[view.widget.learner.history.row]
    assert len(points) == promised > 300
    assert points[:, 0].max() < 0.51 > 0.49 < points[:, 1].min()
    view.page.keyboard.press("Alt+u")
    expect(view.root.locator(".lw-progress")).not_to_contain_text("in bulk")
    assert labels(view) == []


def test_answers_are_listed_doubted_corrected_and_taken_back(show):
    learner = lw.Learner(X)
    wrong = int(np.argmin(np.hypot(*(X - 0.25).T)))
    learner.tell_many({row: Y[row] for row in range(150)} | {wrong: 1})
    view = show(labelling(learner))
    tool = view.open_tool("Answers")
    view.button("Possible mistakes").click()
    line = tool.locator(
        ".lw-entry", has=view.page.get_by_label(f"Class of row {wrong}", exact=True)
    )
    line.get_by_role("button", name="change to").click()
    view.settle()
    assert learner.predict()[wrong] == 0
    view.button("All").click()
    view.control("Class of row 149").select_option(label=str(1 - Y[149]))
    view.settle()
    view.button("Take back the answer for row 148").click()
    view.settle()
    assert (learner.predict()[149], 148 in learner.history.row.values) == (1 - Y[149], False)
    view.page.keyboard.press("Alt+u")  # the button has gone, and the keys still work
    view.settle()
    assert 148 in learner.history.row.values


def test_search_seeds_a_rare_class_which_can_then_be_merged(show):
    texts = [f"the {'zebra' if i == 17 else 'horse'} number {i % 5}x ran" for i in range(30)]
    view = show(labelling(texts, labels=["horse", *[None] * 29]))
    tool = view.open_tool("Find")
    view.control("Search").fill("ZEBRA")
    expect(tool.locator(".lw-entry")).to_have_count(1)
    tool.locator(".lw-entry button").click()
    expect(view.root.locator(".lw-card h3")).to_have_text("Row 17")
    view.press("/", *"zebra", "Enter")
    view.expect_answers(2)
    assert view.widget.learner.predict()[17] == "zebra"
    view.open_tool("Classes")
    view.control("Name of class zebra").fill("horse")
    view.button("Merge").click()
    view.settle()
    assert view.widget.learner.classes == ["horse"]
    view.control("New class").fill("hrose")
    view.button("Add").click()
    view.button("Delete class hrose").click()
    view.settle()
    assert view.widget.learner.classes == ["horse"]


def test_a_batch_is_answered_at_once(show):
    view = show(explorer(labels=["left", "right", *[None] * 1498]))
    rows = [query.row for query in view.widget.learner.ask_many(12)]
    view.open_tool("Batch")
    view.control(f"Class of row {rows[0]}").select_option(label="leave out")
    view.control(f"Class of row {rows[1]}").select_option(label="right")
    view.press("1", "Enter")  # the card is hidden, so no key may answer it
    view.open_tool("Classes")
    view.open_tool("Batch")
    view.button("Give 11 answers").click()
    view.expect_answers(13)
    assert (view.widget.learner.history.row.tolist()[2:], labels(view)[2]) == (rows[1:], "right")


def test_an_audit_is_blind_and_ends_in_an_interval(show):
    view = show(labelling(X, truth=Y, labels=[*Y[:40], *[None] * 1460]))
    view.open_tool("Audit")
    view.control("Audit size").select_option("20")
    view.button("Start an audit").click()
    for number in range(1, 21):
        expect(view.root.locator(".lw-card .lw-tag")).to_have_text(f"Audit: {number} of 20")
        assert number > 2 or view.coloured() == 0
        view.press("Enter")
    expect(view.root.locator(".lw-verdict")).to_contain_text(re.compile(r"between \d+ % and"))
    expect(view.root.locator(".lw-verdict")).to_contain_text(
        f"{view.widget.learner.audit.correct} of 20"
    )
    assert view.coloured() > 0
    view.reload()
    expect(view.root.locator(".lw-progress")).to_contain_text("audit:")


def test_labelling_goes_on_while_umap_works_and_the_map_then_moves(show, monkeypatch):
    ready = threading.Event()

    def slow_layout(job, on_progress):
        on_progress("Placing the points", 0.5)
        ready.wait(120)
        return X[:200]

    monkeypatch.setattr(positions.UmapJob, "run", slow_layout)
    view = show(labelling(lw.datasets.xor(200, dimensions=5)[0], classes=["a"]))
    expect(view.root.locator(".lw-map-foot .lw-badge")).to_contain_text("PCAPlacing the points")
    view.press("1")
    view.expect_answers(1)
    before = view.ring_centre()
    ready.set()
    expect(view.root.locator(".lw-map-foot .lw-badge")).to_have_text("UMAP")
    assert view.ring_centre() != before


def test_nothing_overflows_a_narrow_page(show):
    for width in (700, 380):
        view = show(lw.side_by_side(X[:200], truth=Y[:200]), width=width)
        expect(view.part("sigma").locator("svg")).to_be_visible()
        assert view.page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_filter_stays_on_its_class_through_a_merge_and_its_undoing(show):
    view = show(labelling(X, labels=["a", "b", "c", *[None] * 1497]))
    view.widget.learner.rename_class("a", "b")
    view.open_tool("Find")
    chosen = view.control("Show only this class")
    view.settle()
    chosen.select_option(label="c")
    view.press("Alt+u")
    expect(chosen.locator("option")).to_have_count(4)
    expect(chosen.locator("option:checked")).to_have_text("c")


def test_an_export_from_the_past_says_what_it_holds(show):
    view = show(explorer(truth=np.array(["left", "right"])[Y]))
    view.widget.session.run(3)
    view.widget.step = 1
    expect(view.open_tool("Export")).to_contain_text("not of the step on show")


def test_the_widget_says_what_it_read_and_attaches_an_answer_that_lost_its_row(show, tmp_path):
    def open_file(texts):
        (tmp_path / "t.csv").write_text("\n".join(["body,team", *(f"{t},x" for t in texts)]))
        return show(lw.explore(tmp_path / "t.csv", text="body", store=tmp_path / "t.laal"))

    texts = ["my pasword fails again", *(f"parcel {i}x is late" for i in range(20))]
    view = open_file(texts)
    expect(view.part("card")).to_contain_text("21 rows and 2 columns from t.csv")
    view.widget.learner.tell(0, "login")
    view = open_file([*texts[1:], "my password fails again"])
    view.button("Attach them here").click()
    expect(view.root.locator(".lw-aside")).to_contain_text("my pasword fails again")
    view.button("Attach").first.click()
    view.expect_answers(1)
    assert view.widget.learner.history[["row", "label"]].values.tolist() == [[20, "login"]]
    expect(view.button("Set aside")).to_have_count(0)
