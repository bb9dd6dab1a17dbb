"""Two people, each with a kernel and the notebook that the command wrote, label one file."""

import pandas as pd
from playwright.sync_api import expect
from standin import View

from laal_widgets.cli import main

TOPICS = ("my bill is too high", "I lost my password", "the parcel is late")
ENDINGS = ["today", "again", "please", "help", "now", "sadly", "still", "really"]


def test_two_people_label_one_file_and_settle_a_conflict(lab):
    texts = [f"{topic} {ending}" for topic in TOPICS for ending in ENDINGS]
    pd.DataFrame({"body": texts}).to_csv(file := lab.folder / "shared.csv", index=False)
    notebooks, views = [], []
    for name in ("North", "South"):
        options = ["--text", "body", "--annotator", name, "--no-embed", "--no-open"]
        assert main(["label", str(file), *options]) == 0
        notebooks.append(lab.open(f"shared-labelling-{name.lower()}.ipynb"))
        notebooks[-1].run(1)
        views.append(View(notebooks[-1].widget()))
    north, south = views
    notebooks[0].execute("w.learner.describe_class('billing', 'Anything about money')")
    notebooks[0].execute("w.learner.add_class('other')")
    expect(south.choice("billing")).to_contain_text("Anything about money")
    row, souths_row = north.asked_row(), south.asked_row()
    assert row != souths_row
    north.choice("billing").click()
    south.expect_answers(1)
    assert south.asked_row() == souths_row

    south.open_tool("Answers").get_by_label(f"Class of row {row}").select_option(label="other")
    north.button("1 conflict").click()
    north.expect_answers(0)
    north.root.locator(".lw-conflicts .lw-opinions button", has_text="South").click()
    south.expect_answers(1)
    expect(south.root.locator(".lw-whose")).to_have_text("South")
    history = notebooks[1].evaluate("w.learner.history[['row', 'label', 'annotator']].values")
    assert history == [[row, "other", "North"]]
    assert notebooks[0].errors == notebooks[1].errors == []
