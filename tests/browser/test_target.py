"""A job with a target, on the real bundle."""

import numpy as np
from playwright.sync_api import expect

import laal_widgets as lw

TOPICS = ["bill", "login"]
TRUTH = np.arange(300) % 2
TEXTS = [f"{TOPICS[label]} problem number {row}" for row, label in enumerate(TRUTH)]
PLACES = np.random.default_rng(0).random((300, 2)) + 3 * TRUTH[:, None]

# Whatever shows a guess on a check's card, at any change of the page.
WATCH = """root => {
    window.leaks = [];
    new MutationObserver(() => {
        const card = root.querySelector("[data-part=card][data-blind=true]");
        const guess = card?.querySelector(".lw-entry, .lw-choice[data-active=true]");
        if (guess) leaks.push(guess.outerHTML);
    }).observe(root, {subtree: true, childList: true, attributes: true});
}"""


def test_a_target_is_set_proven_and_reported(show):
    view = show(lw.explore(TEXTS, features=PLACES, classes=TOPICS, view="label"))
    view.root.evaluate(WATCH)
    view.button("Target").click()
    view.control("Target, in per cent").fill("80")
    view.button("Set the target").click()
    line, learner, shown = view.root.locator(".lw-progress"), view.widget.learner, []
    expect(line).to_contain_text("target 80 %")
    view.settle()
    while not learner.certificate:
        view.alive = False  # the cards that were sent ahead have to do
        for _ in range(2):
            shown.append(view.read_card())
            view.press(str(TRUTH[shown[-1]] + 1))
        view.alive = True
        view.expect_answers(len(shown))
        if len(shown) == 30:
            expect(line).to_contain_text("to go")
            assert view.coloured() == 0
            expect(view.button("Find")).to_be_disabled()
            view.button("Answers").click()
            expect(view.control(f"Class of row {shown[-1]}")).to_be_enabled()
            expect(view.root.get_by_text("Possible mistakes")).to_have_count(0)
            view.button("Answers").click()
    assert learner.history.row.tolist() == shown
    assert view.page.evaluate("leaks") == []
    expect(view.root.locator(".lw-finish")).to_contain_text("At least 80 % of the labels are right")
    with view.page.expect_download() as download:
        view.button("Report").click()
    assert "Proven: at least 80" in download.value.path().read_text("utf-8")


def test_a_conflict_is_settled_without_leaving_the_checks(show, tmp_path):
    job = {"features": PLACES, "classes": TOPICS, "store": tmp_path / "job.laal", "overlap": 0}
    north = lw.Learner(TEXTS, annotator="North", target=0.8, **job)
    while (query := north.ask()).phase != "check":
        north.tell(query.row, TOPICS[TRUTH[query.row]])
    row = int(north.history.row[0])
    lw.Learner(TEXTS, annotator="South", **job).tell(row, TOPICS[1 - TRUTH[row]])
    view = show(lw.explore(north, view="label"))
    view.root.evaluate(WATCH)
    view.button("1 conflict").click()
    view.root.locator(".lw-conflicts .lw-opinions button", has_text="North").click()
    expect(view.root.locator(".lw-whose")).to_have_text("North")
    expect(view.part("card")).to_have_attribute("data-blind", "true")
    assert north.conflicts().empty
    assert view.page.evaluate("leaks") == []
