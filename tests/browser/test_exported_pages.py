"""Pages from `to_html` and `laal-widgets site`, used from file:// with the network off."""

import numpy as np
import pytest
from exported import do_lesson_1, view_of
from playwright.sync_api import expect

import laal_widgets as lw
from laal_widgets import cli
from laal_widgets.widgets import live

X, Y = lw.datasets.xor(n=400, cells=2)
SCREENS = {
    "laptop": {"viewport": {"width": 1280, "height": 720}},
    "phone": {"viewport": {"width": 375, "height": 720}, "is_mobile": True, "has_touch": True},
}


@pytest.fixture
def visit(browser):
    """Opens a page. A script error, or a request to the network, fails the test."""
    pages, fetched, errors = [], set(), []

    def open_page(address, screen="laptop"):
        pages.append(
            page := browser.new_page(offline=True, reduced_motion="reduce", **SCREENS[screen])
        )
        page.set_default_timeout(120_000)
        page.on("request", lambda request: fetched.add(request.url.split(":")[0]))
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert (fetched - {"file", "blob", "data"}, errors) == (set(), [])


@pytest.fixture
def export(visit, tmp_path):
    def open_view(widget, **options):
        widget.to_html(tmp_path / "run.html", **options)
        return view_of(visit((tmp_path / "run.html").as_uri()))

    return open_view


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert cli.main(["site", str(folder)]) == 0
    return folder


def test_a_replay_plays(export):
    widget = lw.explore(X, truth=Y)
    widget.session.run(12)
    view = export(widget)
    view.expect_step(12)
    assert view.asked_row() == widget.query
    expect(view.part("causes")).to_contain_text("undiscovered")
    end = view.pixels()
    view.control("Timeline").fill("0")
    view.expect_step("0 of 12")
    assert view.coloured() == 0
    view.control("Speed").select_option("fast")
    view.button("Play").click()
    view.expect_step(12)
    np.testing.assert_array_equal(view.pixels(), end)


@pytest.mark.parametrize("screen", SCREENS)
def test_lesson_1_can_be_done(visit, site, screen):
    assert (site / "01-xor.html").stat().st_size < 3_000_000
    page = visit((site / "index.html").as_uri(), screen)
    page.get_by_role("link", name="Exploration, then refinement").click()
    do_lesson_1(page, by_touch=screen == "phone")


def test_captions_stay_text_and_a_link_brings_the_run_back(export, visit):
    captions = {0: "<img src=x onerror=alert(1)>", 3: "</script> three"}
    view = export(lw.explore(X, truth=Y), live=True, title="<b>$title</b>", captions=captions)
    page = view.page
    assert page.title() == page.locator("h1").inner_text() == "<b>$title</b>"
    expect(page.locator(".captions p:visible")).to_have_text(f"Step 0 {captions[0]}")
    view.press("1")
    view.read_card()
    view.press("s", "n", "n", "n", "[")
    view.expect_step("3 of 4")
    expect(page.locator(".captions p:visible")).to_have_text(f"Step 3 {captions[3]}")
    page.get_by_role("button", name="Copy a link").click()
    page.wait_for_url("**/*,a1,s,o~3,g3")

    again = view_of(visit(address := page.url))
    again.expect_step("3 of 4")
    np.testing.assert_array_equal(again.pixels(), view.pixels())
    page.get_by_role("button", name="Start again").click()
    view.expect_step(0)
    for damaged in (address + ",a9", address + ",o~999999", address.replace("run=", "run=x")):
        again.page.goto(damaged)
        again.expect_step(0)
        expect(again.root.locator(".lw-banner")).to_contain_text("That link is damaged")
        again.page.goto(address)
        again.expect_step("3 of 4")

    # The page writes its address after a link is opened, but before the browser tells it so.
    open_and_write = "link => { location = link; document.querySelector('footer button').click() }"
    page.evaluate(open_and_write, address)
    view.expect_step("3 of 4")


def test_ams_is_replayed_while_the_answers_match(export, monkeypatch):
    monkeypatch.setattr(live, "RECORDED_STEPS", 4)
    view = export(lw.side_by_side(X, truth=Y), live=True)
    view.press("n", "n")
    view.expect_step(2)
    expect(view.root.locator(".lw-strategy").last).to_have_text("AMS, repaired (replayed)")
    expect(view.part("sigma")).to_contain_text("published")
    view.press(str(1 - Y[view.read_card()]))
    expect(view.part("map")).to_have_count(1)
    expect(view.root.locator(".lw-banner")).to_contain_text("depart from it after step 2")
    view.press("u")
    view.press(str(Y[view.asked_row()]), "n")
    expect(view.root.locator(".lw-answers")).to_have_text(["4 answers"] * 2)
    assert view.coloured(1) > 1000
    view.press("n")
    expect(view.root.locator(".lw-banner")).to_contain_text("it ends at step 4")
