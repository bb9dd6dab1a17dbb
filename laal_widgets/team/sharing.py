"""Who is asked which row. It follows from the log alone, so kernels need no locks or claims."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from laal_widgets.arrays import Bools, Ints
from laal_widgets.log.state import State
from laal_widgets.strategies.protocol import Phase, Query

OVERLAP: Phase = "overlap"
SECOND_OPINION = "A colleague has answered it too. Their answer is hidden until you give yours."


def own_rows(state: State) -> Bools | None:
    """The rows that this person is asked before any others. None for one who works alone."""
    me, team, space = state.task.annotator, tuple(state.joined), state.task.space
    if me not in team or len(team) < 2:
        return None

    def share() -> Bools:
        rows = np.arange(space.n) if space.graph is not None else space.originals
        return np.asarray(_owners(rows, team) == team.index(me))

    rows: Bools = space.memo(("share", me, team), share)
    return rows


def own_first(state: State, rows: Sequence[int]) -> list[int]:
    """Rows that someone must answer: this person's share, then the rest from the far end."""
    own = own_rows(state)
    if own is None:
        return list(rows)
    return [*(row for row in rows if own[row]), *(row for row in reversed(rows) if not own[row])]


def awaits_opinion(state: State, row: int) -> bool:
    """Whether colleagues have answered the row, and this person is yet to."""
    me = state.task.annotator
    names = [state.annotator_of(answer) for answer in state.opinions(row)]
    return bool(me and names) and me not in names and row not in state.skipped


def shared_out(state: State, queries: Iterator[Query], preferred: Bools) -> Iterator[Query]:
    """The strategy's queries for this person, with the second opinions that are due among them."""
    if (own := own_rows(state)) is None:
        yield from queries
        return
    me = state.task.annotator
    latest = next((step for step in reversed(state.steps) if step.annotator == me), None)
    head = list(islice(queries, 2))
    is_newcomer = latest is None and me != state.joined[0]
    if head and (is_newcomer or (not own[head[0].row] and preferred[head[-1].row])):
        head.reverse()  # the best row may be on a colleague's card already
    queries = chain(head, queries)
    # Someone who joins late gets the backlog in turn with new rows, not all at once.
    takes_turns = state.task.overlap <= 0.5
    if takes_turns and latest and any(row in state.shared for row in latest.rows):
        yield from islice(queries, 1)
    for row in _second_opinions(state):
        yield Query(row, OVERLAP, SECOND_OPINION)
        yield from islice(queries, int(takes_turns))
    yield from queries


def hidden_rows(state: State) -> set[int]:
    """The rows whose answers no view may show this person, who owes a second opinion on them."""
    return set() if own_rows(state) is None else set(_second_opinions(state))


def _second_opinions(state: State) -> Iterator[int]:
    """With an overlap of 0.1, every tenth row that a person answers goes to one colleague too."""
    me, overlap = state.task.annotator, state.task.overlap
    counts: Counter[str] = Counter()
    seen: set[int] = set()
    for step in state.steps:
        name = step.annotator
        for row in step.rows if step.kind == "answer" and name not in ("", me) else ():
            if row in seen or step.bulk:
                continue
            counts[name] += 1
            due, before = (math.floor((counts[name] - i) * overlap + 1e-9) for i in (0, 1))
            if due > before and _is_for_me(state, row, name):
                yield row
        seen.update(() if step.bulk else step.rows)


def _is_for_me(state: State, row: int, first: str) -> bool:
    if row in state.shared or row in state.overruled or not awaits_opinion(state, row):
        return False
    others = [name for name in state.joined if name != first]
    is_mine = others[_owners(np.array([row]), others)[0]] == state.task.annotator
    return bool(is_mine and state.task.pool[row])


def _owners(rows: Ints, team: Sequence[str]) -> Ints:
    """Rendezvous hashing: when someone joins, no row passes from one old hand to another."""
    draws = np.empty((len(team), len(rows)), dtype=np.uint32)
    for draw, name in zip(draws, team, strict=True):
        seed = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest())
        stream = np.random.PCG64(seed).random_raw(int(rows.max()) + 1)
        draw[:] = np.asarray(stream)[rows] >> np.uint64(32)
    return np.asarray(draws.argmax(axis=0))
