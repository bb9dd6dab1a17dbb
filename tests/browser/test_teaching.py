"""Rewinding, branching, looking inside, and the playground."""

import re

import numpy as np
from playwright.sync_api import expect

import laal_widgets as lw

X, Y = lw.datasets.xor(1500)


def played(steps, make=lw.explore, **options):
    widget = make(X, truth=Y, **options)
    widget.session.run(steps)
    return widget


def test_the_timeline_and_the_charts_rewind_to_the_same_pixels(show):
    view = show(played(4))
    then = view.pixels()
    view.press(*"nnnnnn")
    view.expect_step(10)
    now = view.pixels()
    view.control("Timeline").fill("4")
    view.expect_step("4 of 10")
    np.testing.assert_array_equal(view.pixels(), then)
    view.press("[")
    view.expect_step("3 of 10")

    view.part("causes").locator("svg text", has_text=re.compile("^6$|^5$")).click(force=True)
    expect(view.root.locator(".lw-step")).to_have_text(re.compile("[56] of 10"))
    view.button("Back to the present").click()
    view.expect_step(10)
    np.testing.assert_array_equal(view.pixels(), now)


def test_another_answer_in_the_past_branches_beside_the_run(show):
    view = show(played(8))
    history = view.widget.learner.history
    view.page.mouse.click(*view.on_map(0.5, 0.5))
    view.control("Timeline").fill("3")
    view.expect_step("3 of 8")
    view.open_tool("Branches")
    view.control("The branch's strategy").select_option("random")
    view.button("Branch from step 3").click()
    expect(view.part("map")).to_have_count(2)
    assert min(view.coloured(0), view.coloured(1)) > 0
    view.press("Escape")
    expect(view.part("card")).to_contain_text("random")
    view.button("Close this branch").click()
    view.expect_step(8)

    view.control("Timeline").fill("3")
    view.expect_step("3 of 8")
    view.press(str(1 - history.label[3]))
    expect(view.part("map")).to_have_count(2)
    assert not np.array_equal(view.pixels(0), view.pixels(1))
    view.open_tool("Parameters")
    expect(view.control("Map that this tool works on")).to_have_text("on map B: Branch: LAAL")
    view.control("k").fill("3")
    view.settle()
    original, branch = view.widget.learners
    assert (original.history.equals(history), original.strategy.k, branch.strategy.k) == (
        True,
        10,
        3,
    )
    assert branch.history.label.tolist() == [*history.label[:3], 1 - history.label[3]]


def test_the_stepper_walks_through_a_classification_and_the_menu_agrees(show):
    view = show(played(5))
    final, caption, sizes = view.pixels(), view.root.locator(".lw-caption"), []
    view.button("χ̄, step 1").click()
    for step in (1, 2, 3):
        expect(caption).to_contain_text(f"χ̄, step {step} of 7")
        sizes.append(view.coloured())
        view.button("Next stage").press("Enter")
    assert sizes == sorted(set(sizes))
    view.button("weakened").click()
    expect(caption).to_contain_text("In red")
    view.control("Stage").press("End")
    expect(caption).to_contain_text("χ̂, step 7 of 7")
    np.testing.assert_array_equal(view.pixels(), final)
    expect(view.control("Layer").locator("option:checked")).to_have_text("A diffusion stage")
    view.control("Layer").select_option("truth")
    expect(caption).to_contain_text("The true classes")


def test_one_key_goes_to_a_wrong_point_and_its_causes_add_up(show):
    view = show(played(25, view="debug"))
    tool = view.root.locator(".lw-tool")
    expect(tool).to_contain_text("rank 1 of 1,475")
    view.press("w")
    expect(tool).to_contain_text("wrong: it is")
    row, learner = view.widget.selected, view.widget.learner
    assert learner.predict()[row] != Y[row]
    *shares, total = (
        float(text.replace("−", "-"))
        for text in view.control("Contributions").locator("td.lw-number").all_inner_texts()
    )
    np.testing.assert_allclose([sum(shares), total], learner.hypothesis[row].max(), rtol=2e-3)
    view.press("ArrowLeft" if X[row, 0] > 0.5 else "ArrowRight")
    expect(tool.locator(".lw-inspected b")).not_to_have_text(f"Row {row:,}")
    assert view.control("Neighbours").locator("tbody tr").count() >= 10


def test_parameters_act_at_once_and_warn_of_components(show):
    view = show(played(5))
    tool, before = view.open_tool("Parameters"), view.coloured()
    view.control("k").fill("2")
    expect(tool.locator(".lw-problem")).to_contain_text("components")
    assert (view.widget.learner.strategy.k, view.coloured() < before) == (2, True)
    plain = view.pixels()
    view.control("Layer").select_option("edges")
    assert not np.array_equal(view.pixels(), plain)


def test_side_by_side_plays_the_diffusion_and_opens_up_ams(show):
    points, truth = lw.datasets.moons(200)
    view = show(lw.side_by_side(points, truth=truth), motion="no-preference")
    view.page.evaluate("""() => {
        const ticker = document.querySelector(".lw-ticker");
        window.ticks = [];
        const observer = new MutationObserver(() => ticks.push(ticker.textContent));
        observer.observe(ticker, {childList: true});
    }""")
    for step in range(1, 7):
        view.press("Enter")
        view.expect_step(step)
    view.page.wait_for_function("ticks.at(-1) === ''")
    assert any(re.fullmatch(r"diffusion step \d of 5", t) for t in view.page.evaluate("ticks"))
    assert [len(learner.history) for learner in view.widget.learners] == [6, 6]
    expect(view.part("sigma").locator(".lw-label")).to_have_text(["published", "repaired"])

    tool = view.open_tool("Inside")
    view.button("published").click()
    expect(view.control("Strategy of map B")).to_have_value("ams")
    expect(tool.locator(".lw-lines path")).to_have_count(4)
    fitted = view.pixels(1)
    view.control("Try σ").press("End")
    expect(view.root.locator(".lw-caption")).to_contain_text("% right")
    assert not np.array_equal(view.pixels(1), fitted)
    assert view.widget.learners[1].strategy.sigma is None


def test_switching_to_auto_keeps_the_answers_and_shows_its_own_chart(show):
    view = show(played(6))
    view.control("Strategy").select_option("auto")
    view.page.keyboard.press("n")  # the menu has handed the keys back
    view.expect_step(7)
    expect(view.part("trust").locator("svg, li").first).to_be_visible()


def test_a_traceback_is_a_click_away(show):
    def brittle(problem, belief):
        return X[:, 0] if len(problem.rows) < 1 else {}["oops"]

    view = show(lw.explore(X, truth=Y, strategy=brittle))
    view.press("Enter")
    view.root.get_by_text("KeyError: 'oops'", exact=True).click()
    expect(view.root.locator("pre")).to_contain_text("in brittle")
    view.control("Strategy").select_option("laal")
    expect(view.root.get_by_role("alert")).to_have_count(0)
    assert (view.widget.answers, view.coloured() > 0) == (1, True)


def test_a_teacher_can_hide_things(show):
    view = show(played(2, hide=["tools", "charts", "truth", "layers", "strategy", "play"]))
    expect(view.root.locator(".lw-figure, .lw-truth, select")).to_have_count(0)
    expect(view.menu().locator("nav button")).to_have_text(["Keys"])


def test_each_part_works_alone_and_they_share_one_bundle(show):
    session = lw.Session(X, truth=Y, strategies=("laal", "ams-loo"))
    parts = [lw.Card(session), lw.Map(session, learner=1), lw.Timeline(session)]
    card = show(*parts, lw.Chart(session, "sigma"), lw.Diffusion(session))
    card.press("Enter")
    page = card.page
    expect(page.locator("[data-part=timeline] .lw-step")).to_have_text("step 1")
    expect(page.locator("[data-part=sigma] .lw-lines path")).to_have_count(2)
    expect(page.locator("[data-part=diffusion] canvas")).to_have_count(5)
    page.locator("[data-part=map] canvas").click()
    expect(card.part("card")).not_to_have_attribute("data-row", str(session.query))
    assert card.asked_row() == session.selected
    assert sum(bool(request.get("bundle")) for request in card.requests) == 1
    assert sum(request.get("action") == "hello" for request in card.requests) == 1


def test_drawn_data_can_be_raced_on(show):
    view = show(lw.playground("moons"))
    view.button("Draw").click()
    box = view.control("Drawing area").bounding_box()
    for name, height in (("0", 50), ("2", 200)):
        view.choice(name, within=".lw-pad").click()
        view.drag([(box["x"] + across, box["y"] + height) for across in (30, 220)])
    view.button(re.compile(r"Use \d+ points")).click()
    expect(view.control("Data")).to_have_value("drawn")
    view.button("Race 2").click()
    expect(view.part("map")).to_have_count(2)
    view.press(*"nnn")
    view.expect_step(3)
    learner = view.widget.learners[1]
    assert learner.history.label.tolist() == [
        2 * (y < 0.5) for y in learner.features[learner.history.row, 1]
    ]
    view.button("Set-up").click()
    expect(view.control("Python for this set-up")).to_have_value(re.compile("mode='race'"))


def test_the_game_is_played_by_mouse_or_keyboard_and_inspecting_is_free(show):
    view = show(lw.playground("xor"))
    view.button("You v. LAAL").click()
    expect(view.part("map")).to_have_count(2)
    view.settle()
    view.page.mouse.click(*view.on_map(0.35, 0.3))
    view.expect_step(1)
    view.press("ArrowDown")
    view.settle()
    view.press("Enter")
    view.expect_step(2)
    tool = view.open_tool("Inspect")
    view.settle()
    view.page.mouse.click(*view.on_map(0.6, 0.6))
    expect(tool.locator(".lw-inspected")).to_be_visible()
    view.expect_step(2)
    you, rival = view.widget.learners
    assert (len(you.history), len(rival.history)) == (2, 2)
    assert set(you.history.row).isdisjoint(rival.history.row)
    expect(view.menu().get_by_text("Branches")).to_have_count(0)


def test_parts_follow_a_branch_and_any_of_them_can_close_it(show):
    session = lw.Session(X, truth=Y, strategies=("laal", "random"), mode="race")
    session.run(6)
    chart = show(lw.Chart(session, "accuracy"))
    session.step = 2
    session.tell(0, 1)
    chart.button("Close the branch").click()
    expect(chart.root.locator(".lw-branch")).to_have_count(0)

    card, own = chart.add(lw.Card(session)), chart.add(lw.Map(session))
    session.step = 2
    own.expect_answers(2)
    card.press(str(1 - Y[card.read_card()]))
    own.expect_answers(3)
    expect(own.root.locator(".lw-branch")).to_contain_text("Answers go to a branch")
    expect(own.root.locator(".lw-ring")).to_have_attribute("data-asked", str(card.asked_row()))
    own.button("Show the run").click()
    own.expect_answers(6)
    card.button("Close the branch").click()
    expect(chart.page.locator(".lw-branch")).to_have_count(0)
    assert len(session.learners) == 2


def test_a_band_leads_to_its_rows_and_to_a_branch_that_mends_one(show):
    view = show(played(14, view="debug"))
    chart, causes = view.part("causes"), view.widget.learner.causes()
    expect(chart).to_have_attribute("aria-busy", "false")
    chart.locator("svg text", has_text="undiscovered").click(force=True)
    expect(view.button("undiscovered")).to_have_attribute("aria-pressed", "true")
    view.press("w")
    expect(view.part("remedy")).to_contain_text(re.compile(r"undiscovered: .* asking row [\d,]+"))
    row = view.widget.selected
    assert (view.widget.layer, causes[row]) == ("causes", "undiscovered")
    view.button("Try it in a branch").click()
    view.expect_step(15)
    original, branch = view.widget.learners
    assert (len(original.history), branch.causes()[row]) == (14, None)

    view.button("Close this branch").click()
    view.expect_step(14)
    expect(chart).to_have_attribute("aria-busy", "false")
    area = chart.locator(".lw-lines path").last.bounding_box()  # the top band
    view.page.mouse.click(area["x"] + area["width"] / 14, area["y"] + area["height"] / 2)
    expect(view.button("unreached")).to_have_attribute("aria-pressed", "true")
    view.expect_step("1 of 14")
