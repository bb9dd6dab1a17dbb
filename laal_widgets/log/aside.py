"""What became of the answers when the data changed: the notice, and those that are set aside."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from laal_widgets.arrays import Floats, Ints
from laal_widgets.data.identity.pairing import untaken
from laal_widgets.data.names import counted
from laal_widgets.log.database import StoreError
from laal_widgets.log.editions import Placement
from laal_widgets.log.events import LOST
from laal_widgets.log.state import State
from laal_widgets.log.store import Sighting, Store

MOST_LISTED = 10
MOST_CANDIDATES = 3
LEAST_LIKENESS = 0.5
# Candidates are sought for this many answers, and by their wording among this many rows.
MOST_SOUGHT, MOST_READ = 500, 20_000


class Change(NamedTuple):
    notice: str
    rows_before: int


def require_same_data(store: Store) -> None:
    latest, today = store.latest, store.today
    if latest is None or any(one.is_same_data(today) for one in store.placements.values()):
        return
    found, doubt = int((latest.match.positions >= 0).sum()), latest.match.doubt
    can_name_id = doubt and not today.dataset.is_id_named
    raise StoreError(
        f"The store {store.path} belongs to other data: only {found:,} of its "
        f"{len(latest.places):,} rows are recognised among these {today.dataset.n:,}"
        f"{', and ' + doubt if doubt else ''}. It was left untouched: open it with its own data, "
        f"{'name a column that still identifies the rows with id=, ' if can_name_id else ''}"
        "or choose another store."
    )


def change(store: Store, last_seen: Placement, state: State) -> Change | None:
    """How today's data differs from the edition that the store last saw."""
    places, match = last_seen.places, last_seen.match
    kept, edited = places[places >= 0], places[match.is_edited & (places >= 0)]
    counts = {
        "new": int(untaken(places, store.today.dataset.n).sum()),
        "gone": len(places) - len(kept),
        "edited": len(edited),
    }
    changes = [f"{counted(count, 'row')} {how}" for how, count in counts.items() if count]
    changes += ["rows in another order"] if (np.diff(kept) < 0).any() else []
    if not changes:
        return None
    followed = "followed its row" if len(state.answers) == 1 else "followed their rows"
    text = f"The data changed since {store.path.name} last saw it: {', '.join(changes)}. "
    text += f"{counted(len(state.answers), 'answer')} {followed}."
    if rows := sorted(state.answers.keys() & edited.tolist()):
        listed = ", ".join(map(str, rows[:MOST_LISTED]))
        listed += f" and {len(rows) - MOST_LISTED:,} more" * (len(rows) > MOST_LISTED)
        text += f" Check the answers to the edited rows, known by their {match.basis}: {listed}."
    if state.aside:
        text += (
            f" The store keeps {len(state.aside):,} more, set aside for rows that are gone or "
            "can't be told for sure. Each can be attached to a row again."
        )
        if match.doubt:
            text += f" It seems that {match.doubt}. If it does identify the rows, name it in id=."
    return Change(text, len(places))


def number_of(row: int) -> int:
    """The number by which the user knows a lost row's answer. It is its own inverse."""
    return LOST - 1 - row


def table(state: State, store: Store | None) -> pd.DataFrame:
    lost = sorted(state.aside, reverse=True)
    store = store if store and all(map(store.sighting, lost)) else None  # a branch knows less
    seen = [one for row in lost if store and (one := store.sighting(row))]
    likely = _candidates(seen[:MOST_SOUGHT], state, store) if store and seen else []
    gaps = [None] * (len(lost) - len(seen))
    columns = {
        "label": [state.classes[state.aside[row].number] for row in lost],
        "item": [one.summary for one in seen] + gaps,
        "old_row": [one.row for one in seen] + gaps,
        "time": [one.time for one in seen] + gaps,
        "candidates": likely + [[] for _ in lost[len(likely) :]],
    }
    index = pd.Index([number_of(row) for row in lost], dtype=int, name="answer")
    frame = pd.DataFrame({n: pd.Series(cells, index, object) for n, cells in columns.items()})
    return frame.assign(time=pd.to_datetime(frame["time"], utc=True))


def _candidates(seen: list[Sighting], state: State, store: Store) -> list[list[int]]:
    """For each, the unanswered rows most like it, among those that its edition didn't have."""
    found: list[list[int]] = [[] for _ in seen]
    for number in {one.edition for one in seen}:
        placement = store.placements[number]
        is_free = untaken(placement.places, store.today.dataset.n)
        is_free[list(state.answers)] = False
        free = np.flatnonzero(is_free)
        own = {i: one for i, one in enumerate(seen) if one.edition == number}
        versions = placement.edition.beside(store.today)
        wording = _wording([one.summary or "" for one in own.values()], free, store)
        for (i, one), words in zip(own.items(), wording, strict=True):
            cells = versions.likeness(one.row, free)
            is_between = _is_between_neighbours(placement.places, one.row, free)
            scores = np.maximum(cells, words) + (cells + words) / 10 + 0.5 * is_between
            best = np.argsort(-scores, kind="stable")[:MOST_CANDIDATES]
            found[i] = free[best[scores[best] >= LEAST_LIKENESS]].tolist()
    return found


def _wording(summaries: list[str], rows: Ints, store: Store) -> Floats:
    """(summaries, rows): the cosine of their character trigrams."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not 0 < len(rows) <= MOST_READ or not any(len(text) > 2 for text in summaries):
        return np.zeros((len(summaries), 1))
    texts = [*summaries, *map(store.today.dataset.summary, rows)]
    vectors = TfidfVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(texts)
    return np.asarray((vectors[: len(summaries)] @ vectors[len(summaries) :].T).toarray())


def _is_between_neighbours(places: Ints, row: int, candidates: Ints) -> Floats:
    """Whether a candidate sits just where the lost row sat."""
    is_after = candidates == (places[row - 1] + 1 if row else 0)
    is_before = candidates == places[row + 1] - 1 if row + 1 < len(places) else is_after
    return np.asarray(is_after & is_before, dtype=float)
