"""Next month's file, from the view."""

import io

import pandas as pd
import pytest
from page import Page

import laal_widgets as lw

pytestmark = pytest.mark.filterwarnings("ignore:The data changed")

X, Y = lw.datasets.xor(200)


def test_a_file_is_labelled_and_then_added(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(X, columns=["x", "y"]).assign(id=range(200))
    table.to_csv("jan.csv", index=False)
    table[:2].assign(x=[X[0, 0], 50], id=[500, 501]).to_csv("feb.csv", index=False)
    table[:2].to_csv("again.csv", index=False)
    options = {"id": "id", "store": "jan.laal"}
    page = Page(lw.explore("jan.csv", **options))
    page.answer("a", 0)
    file = page("label_new", path="feb.csv")
    assert file["name"] == "feb-labelled.csv"
    assert "1 of 2 new rows" in file["note"]
    assert list(pd.read_csv(io.BytesIO(file["contents"])).source) == ["inferred", "unfamiliar"]
    assert "repeats" in page.reply("add_new", path="again.csv")["error"]
    assert "Added 2 rows" in page("add_new", path="feb.csv")
    assert "already" in page.reply("add_new", path="feb.csv")["error"]
    page.widget.close()
    assert lw.Learner("jan.csv", **options).ask().row == 201
