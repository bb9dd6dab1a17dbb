"""Rewinding, branching, looking inside, the playground and the exported replay."""

import re

import numpy as np
from playwright.sync_api import expect
from standin import View

import laal_widgets as lw
from laal_widgets.experiments.oracle import Oracle

X, Y = lw.datasets.xor(1500)


def played(steps, **options):
    learner = lw.Learner(X, truth=Y, **options)
    for _ in range(steps):
        Oracle().answer(learner)
    return learner


def test_the_timeline_and_the_charts_rewind_to_the_same_pixels(show):
    view = show(lw.explore(played(4)))
    then = view.pixels()
    for step in range(5, 11):
        view.press("n")
        view.expect_step(step)
    now = view.pixels()
    view.control("Timeline").fill("4")
    view.expect_step("4 of 10")
    np.testing.assert_array_equal(view.pixels(), then)
    view.press("[")
    view.expect_step("3 of 10")

    chart = view.root.locator("[data-name=reached]")
    expect(chart.locator(".point")).to_have_count(11)
    box = chart.locator(".point").nth(7).bounding_box()
    view.page.mouse.move(box["x"] + 2, box["y"] + 2)
    expect(chart.locator(".hovertext")).to_have_count(1)
    view.page.mouse.click(box["x"] + 2, box["y"] + 2)
    view.expect_step("7 of 10")
    view.button("To the present").click()
    view.expect_step(10)
    np.testing.assert_array_equal(view.pixels(), now)


def test_another_answer_in_the_past_branches_beside_the_run(show):
    view = show(lw.explore(played(8), hide="charts"))
    history = view.widget.learner.history
    view.control("Timeline").fill("3")
    view.expect_step("3 of 8")
    view.press(str(1 - history.label[3]))
    expect(view.root.locator("canvas")).to_have_count(2)
    original, branch = view.widget.learners
    assert original.history.equals(history)
    assert branch.history.label.tolist() == [*history.label[:3], 1 - history.label[3]]
    assert not np.array_equal(view.pixels(0), view.pixels(1))
    view.button("Close this branch").click()
    view.expect_step(8)

    view.open_tool("Branch")
    view.control("The branch's strategy").select_option("random")
    view.button("Branch from step 8").click()
    expect(view.root.locator(".lw-why")).to_contain_text("random")


def test_the_stepper_walks_through_a_classification(show):
    view = show(lw.explore(played(5), hide="charts"))
    final, narration = view.pixels(), view.open_tool("Diffusion").locator(".lw-narration")
    expect(narration).to_contain_text("The answers")
    sizes = []
    for step in (1, 2, 3):
        view.button("Next stage").press("Enter")
        expect(narration).to_contain_text(f"χ̄, step {step} of 7")
        view.settle()
        sizes.append(view.coloured())
    assert sizes == sorted(set(sizes))
    view.button("3 Adapt the kernel").click()
    expect(narration).to_contain_text("weakens")
    view.control("Stage").press("End")
    expect(narration).to_contain_text("χ̂, step 7 of 7")
    view.settle()
    np.testing.assert_array_equal(view.pixels(), final)


def test_the_inspector_follows_the_keyboard_and_adds_up(show):
    view = show(lw.explore(played(25), hide="charts"))
    tool, asked = view.open_tool("Inspect"), view.asked_row()
    expect(tool).to_contain_text("rank 1 of 1,475")
    view.press("ArrowLeft" if X[asked, 0] > 0.5 else "ArrowRight")
    expect(tool).not_to_contain_text("rank 1 of")
    row = int(re.sub(r"\D", "", tool.locator(".lw-inspected b").inner_text()))
    total = float(tool.locator(".lw-total .lw-number").inner_text().replace("−", "-"))
    np.testing.assert_allclose(total, view.widget.learner.hypothesis[row].max(), rtol=0.05)
    assert view.control("Neighbours").locator("tbody tr").count() >= 10


def test_parameters_act_at_once_and_warn_of_components(show):
    view = show(lw.explore(played(5), hide="charts"))
    before, tool = view.coloured(), view.open_tool("Parameters")
    view.control("k").fill("2")
    expect(tool.locator(".lw-problem")).to_contain_text("components")
    assert (view.widget.learner.strategy.k, view.coloured() < before) == (2, True)
    plain = view.pixels()
    view.control("Layer").select_option("edges")
    view.settle()
    view.settle()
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
    view.button("published").click()
    expect(view.control("Strategy").nth(1)).to_have_value("ams")

    tool, fitted = view.open_tool("Inside AMS"), view.pixels(1)
    expect(tool.locator(".scatterlayer .trace")).to_have_count(4)
    view.control("Try σ").press("End")
    expect(view.root.locator(".lw-captions")).to_contain_text("With σ =")
    assert not np.array_equal(view.pixels(1), fitted)
    assert view.widget.learners[1].strategy.sigma is None


def test_switching_to_auto_keeps_the_answers_and_charts_its_trust(show):
    view = show(lw.explore(played(6)))
    view.control("Strategy").select_option("auto")
    view.press("n")
    view.expect_step(7)
    expect(view.root.locator("[data-name=trust-0] .scatterlayer .trace")).to_have_count(6)
    expect(view.root.locator("[data-name=trust-0] .legendtext").last).not_to_be_empty()


def test_a_teacher_can_hide_things(show):
    view = show(lw.explore(played(2), hide=["tools", "charts", "truth", "layers", "strategy"]))
    expect(view.root.locator(".lw-tabs, .lw-tool, .lw-truth")).to_have_count(0)
    expect(view.root.locator(".lw-header select")).to_have_count(0)


def test_drawn_data_can_be_raced_on(show):
    view = show(lw.playground("moons", hide="charts"))
    view.button("Draw").click()
    box = view.control("Drawing area").bounding_box()
    for name, height in (("class 0", 60), ("class 2", 250)):
        view.button(name).click()
        view.drag([(box["x"] + across, box["y"] + height) for across in (40, 280)])
    view.button(re.compile(r"Use \d+ points")).click()
    expect(view.control("Data")).to_have_value("drawn")
    view.button("Race 2").click()
    expect(view.root.locator("canvas")).to_have_count(2)
    view.press("n")
    view.expect_step(1)
    setting = view.widget.learner._run.setting
    assert view.widget.learner.classes == [0, 2]
    np.testing.assert_array_equal(setting.space.features[:, 1] < 0.5, setting.truth.codes)
    view.button("Python").click()
    expect(view.control("Python for this set-up")).to_have_value(re.compile("mode='race'"))


def test_the_game_is_played_by_mouse_or_keyboard(show):
    view = show(lw.playground("xor", hide="charts"))
    view.button("You v. LAAL").click()
    expect(view.root.locator("canvas")).to_have_count(2)
    view.settle()
    view.page.mouse.click(*view.on_map(0.25, 0.3))
    view.expect_step(1)
    view.press("ArrowDown", "ArrowDown", "Enter")
    view.expect_step(2)
    you, rival = view.widget.learners
    assert (len(you.history), len(rival.history)) == (2, 2)
    assert set(you.history.row).isdisjoint(rival.history.row)


def test_an_exported_page_replays_with_the_network_off(show, browser, tmp_path):
    live = show(lw.explore(played(12), hide="charts"))
    lw.explore(live.widget.learner).to_html(tmp_path / "run.html")
    context = browser.new_context(offline=True, reduced_motion="reduce")
    page, fetched, errors = context.new_page(), [], []
    page.on("request", lambda request: fetched.append(request.url.split(":")[0]))
    page.on("pageerror", errors.append)
    page.goto((tmp_path / "run.html").as_uri())
    view = View(page.locator(".laal-widgets"))
    view.expect_step(12)
    assert view.asked_row() == live.asked_row()
    expect(view.root.locator(".scatterlayer .trace")).to_have_count(3)
    end = view.pixels()
    view.button("To the start").click()
    view.expect_step("0 of 12")
    assert view.coloured() == 0
    view.control("Speed").select_option("fast")
    view.button("Play").click()
    view.expect_step(12)
    np.testing.assert_array_equal(view.pixels(), end)
    assert (set(fetched) - {"file", "blob", "data"}, errors) == (set(), [])
    context.close()
