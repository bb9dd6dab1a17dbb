"""One row, described for the person who must judge it."""

import base64
import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.data.dataset import shown
from laal_widgets.learner.labels import Label
from laal_widgets.learner.review import nearest_answered
from laal_widgets.learner.run import Run
from laal_widgets.strategies.protocol import Query

Json = dict[str, Any]
Render = Callable[[int], Any]

NEIGHBOURS_SHOWN = 3


def class_names(classes: Sequence[Label]) -> list[str]:
    """As typed, except that text is quoted where it would look like another class: 1 and '1'."""
    names = [shown(label) if isinstance(label, str) else str(label) for label in classes]
    return [
        repr(name) if isinstance(label, str) and names.count(name) > 1 else name
        for label, name in zip(classes, names, strict=True)
    ]


def card(run: Run, row: int, query: Query | None, render: Render | None, blind: bool) -> Json:
    """A `blind` card, for an audit, gives away nothing of what the learner believes."""
    dataset, answer = run.setting.dataset, run.state.answers.get(row)
    item = dataset.item(row)
    if render is not None:
        item |= _custom(render, row)
    numbered = isinstance(dataset.index, pd.RangeIndex) and dataset.index[row] == row
    truth = int(run.truth_numbers()[0][row]) if run.setting.truth else -1
    judgeable = not dataset.is_bare and (item["text"] or item["image"] or dataset.plane is None)
    return {
        "row": row,
        "index": None if numbered else shown(dataset.index[row]),
        "item": item,
        "reason": query.reason if query and not blind else None,
        "answer": answer.number if answer else None,
        "likely": [] if blind else likeliest(run, row),
        "truth": truth if truth >= 0 else None,
        "bare": not judgeable and render is None,
        "neighbours": [] if blind or dataset.is_bare else _neighbours(run, row),
    }


def likeliest(run: Run, row: int) -> list[int]:
    """Class numbers, likeliest first: by score, then by the nearest answer. May be empty."""
    if not run.state.answers:
        return []
    count = len(run.state.classes)
    nearness = np.full(count, np.inf)
    for rank, other in reversed(list(enumerate(nearest_answered(run.problem, row, 5 * count)))):
        nearness[run.state.answers[other].number] = rank
    if not run.belief.reached[row] and np.isinf(nearness).all():
        return []
    return [int(number) for number in np.lexsort((nearness, -run.belief.scores[row, :count]))]


def entry(run: Run, row: int) -> Json:
    """A row as one line of a list."""
    dataset, answer = run.setting.dataset, run.state.answers.get(row)
    item = dataset.item(row) if dataset.images is not None else {}
    predicted = int(run.predicted[row])
    return {
        "row": int(row),
        "summary": dataset.summary(row),
        "image": item.get("image"),
        "pixelated": item.get("pixelated", False),
        "answer": answer.number if answer else None,
        "predicted": predicted if predicted >= 0 else None,
    }


def _neighbours(run: Run, row: int) -> list[Json]:
    return [entry(run, other) for other in nearest_answered(run.problem, row, NEIGHBOURS_SHOWN)]


def _custom(render: Render, row: int) -> Json:
    """A plain string stays text. HTML must say that it is HTML, as IPython.display.HTML does."""
    blank: Json = {"text": None, "image": None, "pixelated": False, "fields": [], "error": None}
    try:
        drawn = render(row)
        if hasattr(drawn, "savefig"):
            drawn.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
            return blank | {"image": _data_url(png.getvalue(), "png")}
        if markup := _represent(drawn, "html") or _represent(drawn, "svg"):
            return blank | {"html": markup}
        for kind in ("png", "jpeg"):
            if picture := _represent(drawn, kind):
                return blank | {"image": _data_url(picture, kind)}
        return blank | {"text": shown(str(drawn))}
    except Exception as error:  # the user's own code: show its failure beside the default card
        return {"error": f"render={getattr(render, '__name__', '…')} raised {error!r}"}


def _represent(value: Any, kind: str) -> Any:
    result = getattr(value, f"_repr_{kind}_", lambda: None)()
    return result[0] if isinstance(result, tuple) else result


def _data_url(picture: bytes | str, kind: str) -> str:
    encoded = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
    return f"data:image/{kind};base64,{encoded}"
