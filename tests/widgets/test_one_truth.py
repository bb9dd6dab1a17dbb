"""Every map, part and tool shows the same run."""

import numpy as np
import pytest
from page import Page

import laal_widgets as lw
from laal_widgets.widgets import stills
from laal_widgets.widgets.session import hub_of

X, Y = lw.datasets.xor(300, cells=2)


@pytest.mark.parametrize("kind", [float, str])
def test_maps_under_one_legend_share_one_scale(kind):
    def values(belief):
        return np.floor(np.log10(belief.evidence + 1e-9)).astype(kind)

    widget = lw.side_by_side(X, truth=Y, strategies=[lw.LAAL(t=2), lw.LAAL(t=9)])
    page = Page(widget).play(3)
    widget.session.add_layer("decade", values)
    page.play(1)
    both = np.concatenate([values(learner.belief) for learner in widget.learners])
    pairs = set(zip(both, np.concatenate([page.shades(0), page.shades(1)]), strict=True))
    assert len(pairs) == len(set(both)) > len(set(both[:300]))
    assert page.maps[page.id(0)]["legend"] == page.maps[page.id(1)]["legend"]
    for place, still in enumerate(
        stills.map_stills(hub_of(widget.session).context.session, "decade", False)
    ):
        np.testing.assert_array_equal(still.picture.shades, page.shades(place))
