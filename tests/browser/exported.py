"""A page that `to_html` or `laal-widgets site` wrote."""

import base64
import gzip
import json
import re

import numpy as np
from playwright.sync_api import expect
from standin import View

import laal_widgets as lw


def payload_of(path):
    packed = re.search(r"gzip;base64,([^\"]+)", path.read_text(encoding="utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def view_of(page, place=0):
    return View(page.locator(".laal-widgets").nth(place))


def do_lesson_1(page, by_touch=False):
    """Its exercises, on the page that the site has for it."""
    first, played, playground = (view_of(page, place) for place in range(3))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    point = page.touchscreen.tap if by_touch else page.mouse.click
    truth = lw.datasets.xor()[1]

    first.on_map(0, 0)
    row = first.asked_row()
    point(*first.ring_centre())
    first.choice(str(truth[row]), within=".lw-popover").click()
    first.expect_answers(1)
    first.press(str(truth[first.read_card()]))
    first.expect_answers(2)
    row = first.read_card()
    first.button("Skip").click()
    assert first.asked_row() != row
    first.button("Undo").click()
    assert first.asked_row() == row
    first.choice(str(1 - truth[row])).click()
    first.control("Layer").select_option("errors")
    expect(first.root.locator(".lw-legend")).to_contain_text("wrong (")
    first.control("Layer").select_option("changes")
    expect(first.root.locator(".lw-caption")).to_contain_text("first reached")
    first.part("diffusion").get_by_role("button", name="χ̄, step 1").click()
    first.button("Next stage").click()
    expect(first.root.locator(".lw-caption")).to_contain_text("χ̄, step 2 of 9")
    before = first.root.locator(".lw-reached").inner_text()
    first.open_tool("Parameters").get_by_role("slider").first.fill("3")
    expect(first.root.locator(".lw-strategy")).to_contain_text("t=3")
    expect(first.root.locator(".lw-reached")).not_to_have_text(before)
    first.button("Play").click()
    expect(first.root.locator(".lw-step")).not_to_have_text("step 3")
    first.button("Pause").click()

    expect(played.part("borders")).to_contain_text("random row")
    played.control("Timeline").fill("12")
    played.expect_step("12 of 240")
    agreed = played.pixels()
    played.control("Layer").select_option("raw")
    assert (np.ptp(played.pixels(), axis=2) > 100).sum() < (np.ptp(agreed, axis=2) > 100).sum() / 10
    (point if by_touch else page.mouse.move)(*played.on_map(0.5, 0.5))
    expect(played.root.locator(".lw-popover, .lw-tooltip")).to_contain_text(
        re.compile(r"χ̂\|? = \d")
    )

    playground.control("Data").select_option("pocket")
    playground.button("You v. LAAL").click()
    playground.settle()
    point(*playground.on_map(0.5, 0.5))
    expect(playground.root.locator(".lw-answers")).to_have_text(["1 answer"] * 2)
