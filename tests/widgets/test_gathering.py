"""`gather`. That it replays what a real page wrote is in tests/browser/test_live_agrees.py."""

from urllib.parse import quote

import pandas as pd
import pytest

import laal_widgets as lw
from laal_widgets.widgets import live, pages
from laal_widgets.widgets.session import hub_of

X, Y = lw.datasets.xor(300, cells=2)


def address_of(widget):
    page = live.live(hub_of(widget.session).context, "teach", (), False)
    return f"file:///lesson.html#run={pages.fingerprint(page)},"


def test_each_run_is_beside_laals_and_opens():
    widget = lw.explore(X, truth=Y)
    link = address_of(widget)
    result = widget.gather(
        {"<b>$1$": f"{link}o~12", "laal": f"{link}a1_7,a0_7,a1_9,s,u", 3: f"{link}o~4"}
    )
    assert result.summary.index.tolist() == ["laal", "<b>$1$", "laal.1", "3"]
    assert [one.name for one in result.figure.data[1::2]] == ["LAAL", "&lt;b&gt;$1$", "laal.1", "3"]
    curves = result.frame.pivot(index="answers", columns="strategy", values="accuracy")
    assert curves["<b>$1$"].tolist() == curves["laal"].tolist()
    assert result.summary.lead["3"] == 0  # over the answers that both have

    own = result.learner("laal.1")
    assert own.history[["row", "label"]].to_numpy().tolist() == [[7, 0], [9, 1]]
    assert curves["laal.1"][2] == pd.Series(own.predict() == Y).drop([7, 9]).mean()
    assert len(lw.explore(result.learner(3)).learner.history) == 4
    assert widget.learner.history.empty


def test_links_outlive_the_teachers_play_and_a_trip_by_mail():
    widget = lw.explore(X, truth=Y)
    widget.session.run(2)
    link = address_of(widget) + "a1_5,o~3"
    widget.session.run(9)
    forms = [
        link,
        f" <{link}>\n",
        quote(link, safe=":/"),
        f"#run=0000,o&run2{link.split('#run')[1]}.",
    ]
    result = widget.gather(pd.Series(forms))
    for name in range(len(forms)):
        rows = result.learner(name).history.row.tolist()
        assert (len(rows), rows[:3]) == (6, [*widget.learner.history.row[:2], 5])


def test_bad_and_foreign_links_are_named_and_passed_over():
    widget = lw.explore(X, truth=Y)
    link = address_of(widget)
    moves = [
        "a7",
        "a0_300",
        "a0.5",
        "z",
        "o~5001",
        "o~-1",
        "u3",
        "l1",
        "m0_0_0_0_1e999_1",
        "n4_1",
        "o,g0,o",
    ]
    bad = {move: link + move for move in moves}
    bad |= {"foreign": address_of(lw.explore(X, truth=1 - Y)) + "o", "bare": "a.html", "gap": None}
    with pytest.warns(UserWarning, match="passed over") as caught:
        result = widget.gather({**bad, "good": link + "o"})
    assert [str(one.message).split("'")[1] for one in caught] == list(bad)
    assert result.summary.index.tolist() == ["laal", "good"]
    with pytest.raises(TypeError, match="dict of links"):
        widget.gather([link])
    with pytest.raises(ValueError, match="truth="):
        lw.explore(X, classes=[0, 1]).gather({})
