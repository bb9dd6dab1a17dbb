"""Questions about rows and answers, and files to download."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from laal_widgets.data.writing import table_bytes
from laal_widgets.learner.review import doubtful_answers
from laal_widgets.learner.run import Run
from laal_widgets.strategies.protocol import agreement
from laal_widgets.widgets import cards, replay, stills
from laal_widgets.widgets.actions.labelling import unanswered_rows
from laal_widgets.widgets.cards import Json
from laal_widgets.widgets.scene import Scene

PAGE = 25
PREVIEW = 6


def card(scene: Scene, row: int) -> Json:
    return cards.card(scene.board.shown(), row, None, scene.render, scene.audit_row() is not None)


def hover(scene: Scene, pane: int, row: int) -> Json:
    run = scene.board.shown(scene.board.panes[pane])
    scores, evidence = run.belief.scores[[row]], run.belief.evidence[[row]]
    values = {"score": scores.max(), "agreement": agreement(scores, evidence)[0]}
    return cards.entry(run, row) | values


def answers(scene: Scene, page: int, text: str, only: int | None, doubtful: bool) -> Json:
    """Newest first or, if `doubtful`, the possible mistakes, worst first."""
    run = scene.board.shown()
    doubts = {d.row: d.suggested for d in doubtful_answers(run.problem)} if doubtful else {}
    rows = np.array(list(doubts) if doubtful else run.problem.rows[::-1], dtype=int)
    listing = _page(run, rows[_matching(run, text, only)[rows]].tolist(), page)
    for line in listing["entries"]:
        line["suggested"] = doubts.get(line["row"])
    return listing


def find(scene: Scene, page: int, text: str, only: int | None) -> Json:
    """Rows that contain `text` and have the class `only`, the unanswered ones first."""
    run = scene.board.shown()
    found = _matching(run, text, only)
    rows = np.flatnonzero(found)
    rows = rows[np.argsort(np.isin(rows, run.problem.rows), kind="stable")]
    return _page(run, rows.tolist(), page) | {"found": found.astype(np.uint8)}


def region(scene: Scene, mask: str) -> Json:
    """What labelling a lassoed region would do: how many rows, of what, and a spread of them."""
    run, rows = scene.board.shown(), unanswered_rows(scene, mask)
    sample = np.random.default_rng(0).permutation(rows)[:PREVIEW]
    counts = np.bincount(run.predicted[rows] + 1, minlength=len(run.state.classes) + 1)
    return {
        "count": len(rows),
        "predicted": counts[1:].tolist(),
        "entries": [cards.entry(run, int(row)) for row in sample],
    }


def batch(scene: Scene, size: int) -> list[Json]:
    run = scene.board.shown()
    return [cards.card(run, q.row, q, scene.render, blind=False) for q in run.queries(size)]


def columns(scene: Scene) -> Json:
    report = scene.board.lead.learner.columns.astype(str)
    return {"header": list(report.columns), "rows": report.to_numpy().tolist()}


def download(scene: Scene, kind: str, theme: Any = "light", items: bool = False) -> bytes:
    if kind == "html":
        return replay.page(scene, items).encode()
    if kind == "png":
        return stills.png(scene, scene.board.step, scene.board.layer, theme=theme)
    if kind == "gif":
        return stills.gif(scene, theme=theme)
    return table_bytes(scene.board.lead.learner.export(), f".{kind}")


def _matching(run: Run, text: str, only: int | None) -> np.ndarray:
    found = np.full(run.setting.space.n, not text.strip())
    found[run.setting.dataset.search(text)] = True
    return found if only is None else found & (run.predicted == only)


def _page(run: Run, rows: Sequence[int], page: int) -> Json:
    pages = max(1, -(-len(rows) // PAGE))
    page = min(page, pages - 1)
    entries = [cards.entry(run, row) for row in rows[page * PAGE : (page + 1) * PAGE]]
    return {"count": len(rows), "page": page, "pages": pages, "entries": entries}


ACTIONS: dict[str, Callable[..., Any]] = {
    action.__name__: action
    for action in (card, hover, answers, find, region, batch, columns, download)
}
