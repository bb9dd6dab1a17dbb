"""How good the guesses were, for the report."""

import numpy as np

from laal_widgets.checking.probabilities import probabilities
from laal_widgets.data.names import counted
from laal_widgets.learner.snapshot import Snapshot

MOST_CONFUSIONS = 3


def about_guesses(snapshot: Snapshot) -> dict[str, str]:
    """Answered rows count as they are, and the others by their probabilities."""
    state, guesses = snapshot.state, snapshot.task.guesses
    if guesses is None:
        return {}
    rows = np.flatnonzero(guesses.codes >= 0)
    summary = f"{len(rows):,} from {guesses.origin}"
    if not state.answers:
        return {"Guesses": f"{summary}, none of them checked"}
    table = np.zeros((len(guesses.names), len(state.classes)))
    np.add.at(table, guesses.codes[rows], probabilities(snapshot)[rows])
    is_right = state.guessed[:, None] == np.arange(len(state.classes))
    right, wrong = table[is_right].sum() / len(rows), np.where(is_right, 0, table).round()
    facts = {"Guesses": f"{summary}, about {100 * right:.0f} % right (an estimate, not proven)"}
    largest = np.argsort(-wrong, axis=None, kind="stable")[:MOST_CONFUSIONS]
    confusions = [
        f"“{guesses.names[name]}” for “{state.classes[number]}” in about "
        + counted(int(wrong[name, number]), "row")
        for name, number in zip(*np.unravel_index(largest, wrong.shape), strict=True)
        if wrong[name, number]
    ]
    return facts | ({"Their mistakes": "; ".join(confusions)} if confusions else {})
