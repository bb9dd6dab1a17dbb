"""One row, described for the person who must judge it."""

import base64
import io
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from laal_widgets.checking.hooks import REASON
from laal_widgets.checking.rechecks import RECHECK
from laal_widgets.data.dataset import Dataset, shown
from laal_widgets.learner import added
from laal_widgets.learner.review import nearest_answered
from laal_widgets.learner.snapshot import Snapshot
from laal_widgets.log.labels import Label
from laal_widgets.log.state import State
from laal_widgets.session.dealer import Question, likeliest
from laal_widgets.strategies.protocol import Query
from laal_widgets.strategies.standing import Standing, standing
from laal_widgets.team.conflicts import NAMELESS
from laal_widgets.team.sharing import SECOND_OPINION, awaits_opinion, hidden_rows
from laal_widgets.widgets.messages import Card, Entry, Guessed, Item, Opinion

Render = Callable[[int], Any]

NEIGHBOURS_SHOWN = 3
ITEMS_KEPT = 128
LONGEST_DIFFERENCE = 300
BADGES = {"exploration": "exploring", "refinement": "refining"}
STAND_IN = "The model was still catching up, so this is the best row left in its last ranking."


def class_names(classes: Sequence[Label]) -> list[str]:
    """As typed, except that text is quoted where it would look like another class: 1 and '1'."""
    names = [shown(label) if isinstance(label, str) else str(label) for label in classes]
    return [
        repr(name) if isinstance(label, str) and names.count(name) > 1 else name
        for label, name in zip(classes, names, strict=True)
    ]


def why(snapshot: Snapshot, query: Query) -> tuple[Standing, str, str]:
    """The row's standing, a badge and a sentence. The map's colour goes by the same standing."""
    found = standing(snapshot.belief, query.row)
    default = BADGES.get(query.phase, str(query.phase)), query.reason
    if query.reason == added.REASON:  # it is the learner's, not the strategy's
        return found, *default
    return found, *snapshot.offers.phases.get(found, default)


def opinions(state: State, row: int) -> list[Opinion]:
    given = state.opinions(row) if state.team or row in state.shared else ()
    names = [state.annotator_of(one) or NAMELESS for one in given]
    if len(given) == 2 and row in state.event_of(given[1]).rechecks and not state.team:
        names = ["first look", "second look"]
    return [
        Opinion(name, state.colours[one.number]) for name, one in zip(names, given, strict=True)
    ]


class Cards:
    """Makes the cards of one data set. Where it takes a snapshot, that may be a little behind."""

    def __init__(self, dataset: Dataset, render: Render | None) -> None:
        self.dataset, self._render = dataset, render
        self._item = lru_cache(ITEMS_KEPT)(self._make_item)
        self._hidden: tuple[State | None, set[int]] = None, set()
        self._line = lru_cache(ITEMS_KEPT)(self._make_line)

    def asked(self, question: Question, state: State, snapshot: Snapshot | None) -> Card:
        if question.blind:
            reason = question.query.reason if question.query else REASON
            card = self.blind(question.row, state)._replace(reason=reason, exact=True, blind=True)
            if question.row in state.answers and state.task.recheck:
                return card._replace(answer=None, opinions=[], second_look=True, reason=RECHECK)
            return card
        state = question.state or state
        if awaits_opinion(state, question.row):
            return self._unprompted(question.row, state)._replace(exact=question.query is not None)
        card = self.card(question.row, state, question.snapshot or snapshot)
        if question.query is None or question.snapshot is None:
            return card._replace(reason=STAND_IN, standing=None)
        return card._replace(reason=why(question.snapshot, question.query)[2], exact=True)

    def card(self, row: int, state: State, snapshot: Snapshot | None) -> Card:
        if row in (hidden := self.hidden(state)):
            return self._unprompted(row, state)
        space, colours = state.task.space, state.colours
        bare = self.dataset.is_bare
        known = state.rows[~np.isin(state.rows, [*hidden])] if hidden else state.rows
        others = [] if bare else nearest_answered(space, known, row, NEIGHBOURS_SHOWN)
        return self.blind(row, state)._replace(
            standing=standing(snapshot.belief, row) if snapshot else None,
            likely=[colours[number] for number in likeliest(state, snapshot, row)],
            neighbours=[self._beside(row, self.entry(other, state, snapshot)) for other in others],
            guess=_guess(state, row),
            bulk=colours[state.unread[row].number] if row in state.unread else None,
        )

    def blind(self, row: int, state: State) -> Card:
        """It gives away nothing of what the learner believes."""
        dataset, item = self.dataset, self._item(row)
        numbered = isinstance(dataset.index, pd.RangeIndex) and dataset.index[row] == row
        truth = -1 if state.truth is None else int(state.truth[row])
        judgeable = not dataset.is_bare and (item.text or item.image or dataset.plane is None)
        return Card(
            row=row,
            index_label=None if numbered else shown(dataset.index[row]),
            item=item,
            summary=self._line(row)[0],
            standing=None,
            reason="",
            exact=False,
            answer=_answer(state, row),
            likely=[],
            truth=state.colours[truth] if truth >= 0 else None,
            bare=not judgeable and self._render is None,
            neighbours=[],
            opinions=opinions(state, row),
        )

    def entry(self, row: int, state: State, snapshot: Snapshot | None) -> Entry:
        if row in self.hidden(state):
            return Entry(row, *self._line(row), None, None, by=state.answerers(row))
        answer, predicted = _answer(state, row), None
        if snapshot and snapshot.predicted[row] >= 0:
            predicted = snapshot.state.colours[snapshot.predicted[row]]
        classes = answer, predicted if answer is None else answer
        return Entry(row, *self._line(row), *classes, by=state.answerers(row))

    def hidden(self, state: State) -> set[int]:
        """The rows whose answers stay out of every list and card."""
        if (last := self._hidden)[0] is not state:
            last = self._hidden = state, hidden_rows(state)
        return last[1]

    def _unprompted(self, row: int, state: State) -> Card:
        return self.blind(row, state)._replace(answer=None, opinions=[], reason=SECOND_OPINION)

    def _beside(self, row: int, other: Entry) -> Entry:
        """A table's row doesn't fit on a line, so say only how it differs from the card's."""
        dataset = self.dataset
        if dataset.text_columns or dataset.images is not None:
            return other
        ours, theirs = (dataset.item(one)["fields"] for one in (row, other.row))
        differences = [
            f"{name}: {value or '(empty)'}"
            for (name, value), (_, own) in zip(theirs, ours, strict=True)
            if value != own and name != str(dataset.id_column)
        ]
        summary = f"Differs in {' · '.join(differences)}" if differences else "The same throughout"
        return other._replace(summary=summary[:LONGEST_DIFFERENCE])

    def _make_line(self, row: int) -> tuple[str, str | None, bool]:
        item = self.dataset.item(row) if self.dataset.images is not None else {}
        return self.dataset.summary(row), item.get("image"), item.get("pixelated", False)

    def _make_item(self, row: int) -> Item:
        given = self.dataset.item(row)
        fields = tuple((name, value) for name, value in given["fields"])
        item = Item(given["text"], given["image"], None, given["pixelated"], fields, given["error"])
        try:
            return item if self._render is None else _custom(self._render(row))
        except Exception as error:  # the user's own code: show its failure beside the default card
            name = getattr(self._render, "__name__", "…")
            return item._replace(error=f"render={name} raised {error!r}")


def _guess(state: State, row: int) -> Guessed | None:
    guesses = state.task.guesses
    if guesses is None or (code := guesses.codes[row]) < 0:
        return None
    number, note = state.guessed[code], f"from {guesses.origin}"
    if guesses.confidence is not None and not np.isnan(guesses.confidence[row]):
        note += f", confidence {guesses.confidence[row]:.2f}"
    return Guessed(shown(guesses.names[code]), state.colours[number] if number >= 0 else None, note)


def _answer(state: State, row: int) -> int | None:
    answer = state.answers.get(row)
    return state.colours[answer.number] if answer else None


def _custom(drawn: Any) -> Item:
    """A plain string stays text. HTML must say that it is HTML, as IPython.display.HTML does."""
    if hasattr(drawn, "savefig"):
        drawn.savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
        return Item(image=_data_url(png.getvalue(), "png"))
    if markup := _represent(drawn, "html") or _represent(drawn, "svg"):
        return Item(html=markup)
    for kind in ("png", "jpeg"):
        if picture := _represent(drawn, kind):
            return Item(image=_data_url(picture, kind))
    return Item(text=shown(str(drawn)))


def _represent(value: Any, kind: str) -> Any:
    result = getattr(value, f"_repr_{kind}_", lambda: None)()
    return result[0] if isinstance(result, tuple) else result


def _data_url(picture: bytes | str, kind: str) -> str:
    encoded = picture if isinstance(picture, str) else base64.b64encode(picture).decode()
    return f"data:image/{kind};base64,{encoded}"
