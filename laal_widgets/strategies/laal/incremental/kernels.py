"""The compiled loops. Importing this module compiles them, or loads them from numba's cache.

Each works on a list of rows and releases the GIL. Indices are unsigned, which spares numba its
check for negative ones. Nothing may reorder a sum: results must equal the plain path's.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np

from laal_widgets.arrays import Bools, Floats, Ints
from laal_widgets.graph.weights import SMALLEST_WEIGHT
from laal_widgets.strategies.laal.incremental import lanes
from laal_widgets.strategies.laal.incremental.ordered_graph import PREFETCHED_EDGES

F = TypeVar("F", bound=Callable[..., Any])

_TYPES = {
    "rows": "u4[::1]",
    "labels": "i4[::1]",
    "flags": "b1[::1]",
    "vector": "f8[::1]",
    "table": "f8[:, ::1]",
    "int": "i8",
    "float": "f8",
    "bool": "b1",
}
# Below every margin, so that even a row without edges is explored before any is refined.
LAST_EXPLORATION_COST = -5e-324
# How far ahead the edges themselves are fetched.
STREAMED_EDGES = 256
# A list of this share of the rows repays a pass over all of them, which puts it in order.
SORTED_FROM_ONE_IN = 32


def _compiled(arguments: str) -> Callable[[F], F]:
    signature = f"({', '.join(_TYPES[name] for name in arguments.split())},)"

    def decorate(function: F) -> F:
        jit = partial(numba.njit, signature, nogil=True, error_model="numpy")
        try:
            return cast(F, jit(cache=True)(function))
        except (RuntimeError, OSError):  # there is nowhere to write the cache
            return cast(F, jit()(function))

    return decorate


@_compiled("rows rows rows rows flags rows")
def widen(pointers: Ints, tails: Ints, rows: Ints, also: Ints, seen: Bools, out: Ints) -> int:
    """List in `out`, once each, `also` and the neighbours of `rows`. Returns how many."""
    count = 0
    for i in also:
        out[count] = i
        count += not seen[i]
        seen[i] = True
    for i in rows:
        for edge in range(pointers[i], pointers[i + 1]):
            j = tails[edge]
            out[count] = j
            count += not seen[j]
            seen[j] = True
    if count * SORTED_FROM_ONE_IN > len(seen):
        count = 0
        for i in range(len(seen)):
            out[count] = i
            count += seen[i]
    for position in range(count):
        seen[out[position]] = False
    return count


@_compiled("rows rows rows labels int rows flags")
def relax_hops(
    pointers: Ints, tails: Ints, hops: Ints, labels: Ints, far: int, rows: Ints, changed: Bools
) -> None:
    """One round towards each row's distance from the nearest answer, capped at `far`."""
    for position in range(len(rows)):
        i = rows[position]
        least = 0 if labels[i] >= 0 else far
        for edge in range(pointers[i], pointers[i + 1]):
            least = min(least, hops[tails[edge]] + 1)
        changed[position] = least != hops[i]
        hops[i] = least


@_compiled("rows rows vector rows labels int table table rows flags")
def average(
    pointers: Ints,
    tails: Ints,
    kernel: Floats,
    hops: Ints,
    labels: Ints,
    step: int,
    before: Floats,
    after: Floats,
    rows: Ints,
    changed: Bools,
) -> None:
    """Step number `step` of DiffuseLabels. The tables have 2, 4 or a multiple of 8 columns."""
    width = before.shape[1]
    for position in range(len(rows)):
        i = rows[position]
        differs = False
        if hops[i] == 0:
            for column in range(width):
                mark = 1.0 if column == labels[i] else 0.0
                differs |= after[i, column] != mark
                after[i, column] = mark
            changed[position] = differs
            continue
        first = pointers[i]
        end = pointers[i + 1] if hops[i] <= step else first  # no label has come this far yet
        if width == 2:
            differs = lanes.sum_2(kernel, tails, first, end, before, after, i, 0)
        elif width == 4:
            differs = lanes.sum_4(kernel, tails, first, end, before, after, i, 0)
        else:
            for column in range(0, width - 31, 32):
                differs |= lanes.sum_32(kernel, tails, first, end, before, after, i, column)
            for column in range(width - width % 32, width, 8):
                differs |= lanes.sum_8(kernel, tails, first, end, before, after, i, column)
        changed[position] = differs


@_compiled("rows rows vector bool table table int int")
def average_all(
    pointers: Ints,
    tails: Ints,
    kernel: Floats,
    fits_cache: bool,
    before: Floats,
    after: Floats,
    start: int,
    end: int,
) -> None:
    """`average` for a range of rows, without regard to answers, reach or what changed."""
    width, ends = before.shape[1], pointers[1:]
    rows = range(np.uint64(start), np.uint64(end))
    if width == 2 and fits_cache:
        for i in rows:
            lanes.sum_2(kernel, tails, pointers[i], ends[i], before, after, i, 0)
        return
    for i in rows:
        first, last = pointers[i], ends[i]
        # Each edge is read once, and must not push `before` out of the cache. A typical row's
        # weights fill up to three cache lines, and its tails two.
        for line in range(3):
            lanes.prefetch_once(kernel, first + STREAMED_EDGES + 8 * line)
        for line in range(2):
            lanes.prefetch_once(tails, first + STREAMED_EDGES + PREFETCHED_EDGES + 16 * line)
        if width == 2:
            lanes.prefetching_sum_2(kernel, tails, first, last, before, after, i, 0)
        elif width == 4:
            lanes.prefetching_sum_4(kernel, tails, first, last, before, after, i, 0)
        else:
            for column in range(0, width - 31, 32):
                lanes.sum_32(kernel, tails, first, last, before, after, i, column)
            for column in range(width - width % 32, width, 8):
                lanes.prefetching_sum_8(kernel, tails, first, last, before, after, i, column)


@_compiled("table int bool table rows")
def fill_guide(mass: Floats, classes: int, relative: bool, guide: Floats, rows: Ints) -> None:
    """χ̄, or χ̄ ÷ evidence if `relative`, in no more columns than `guide` has."""
    for i in rows:
        evidence = 0.0
        for column in range(classes):
            evidence += mass[i, column]
        for column in range(min(classes, guide.shape[1])):
            guide[i, column] = 2 * mass[i, column] - evidence
        if relative and evidence > 0:
            for column in range(guide.shape[1]):
                guide[i, column] /= evidence


@_compiled("rows rows")
def count_edges(pointers: Ints, rows: Ints) -> int:
    count = 0
    for i in rows:
        count += int(pointers[i + 1] - pointers[i])
    return count


@_compiled("rows rows bool table rows vector")
def squared_gaps(
    pointers: Ints, tails: Ints, fits_cache: bool, guide: Floats, rows: Ints, out: Floats
) -> int:
    """ρ₂² on the edges of `rows`, packed into `out`. Returns how many there are."""
    count, width = np.uint64(0), guide.shape[1]
    for i in rows:
        first, end = np.uint64(pointers[i]), np.uint64(pointers[i + 1])
        if width == 1:
            own = guide[i, 0]
            for edge in range(first, end):
                if not fits_cache:
                    lanes.prefetch(guide, tails[edge + np.uint64(PREFETCHED_EDGES)])
                out[count] = (own - guide[tails[edge], 0]) ** 2
                count += np.uint64(1)
        else:
            for edge in range(first, end):
                j = tails[edge]
                gap = lanes.gap_4(guide, i, j) if width == 4 else lanes.gap_8(guide, i, j)
                out[count] = gap * gap
                count += np.uint64(1)
    return int(count)


@_compiled("vector float")
def decay(squares: Floats, sigma2: float) -> None:
    """Overwrite each square with exp(x), x = −square / σ₂, or with x itself where exp must decide.

    Most x are tiny, and a short series is several times quicker than exp. It is trusted only where
    the sum lies so close to a float that any accurate exp must round to that float.
    """
    for edge in range(len(squares)):
        x = squares[edge] / -sigma2
        x2 = x * x
        high = (1 / 24 + x * (1 / 120)) + x2 * (1 / 720 + x * (1 / 5040) + x2 * (1 / 40320))
        rest = x + x2 * ((1 / 2 + x * (1 / 6)) + x2 * high)
        factor = 1 + rest
        # Floats below 1 are 2⁻⁵³ apart. The margin covers the errors of both the series and exp,
        # which grow with |x|. Beyond 1/16 it leaves nothing certain.
        is_certain = abs((1 - factor) + rest) < 2.0**-53 * (0.5 + 8 * x)
        squares[edge] = factor if is_certain else x


@_compiled("rows vector vector vector rows flags")
def reweight(
    pointers: Ints, weights: Floats, factors: Floats, kernel: Floats, rows: Ints, changed: Bools
) -> None:
    """Eq. 15 and Eq. 1, with the `factors` packed as by `squared_gaps`. It overwrites them."""
    offset = np.uint64(0)
    for position in range(len(rows)):
        first, end = np.uint64(pointers[rows[position]]), np.uint64(pointers[rows[position] + 1])
        degree = 0.0
        for k in range(end - first):
            weight = weights[first + k] * max(factors[offset + k], SMALLEST_WEIGHT)
            factors[offset + k] = weight
            degree += weight
        differs = False
        for k in range(end - first):
            value = factors[offset + k] / degree
            differs |= value != kernel[first + k]
            kernel[first + k] = value
        changed[position] = differs
        offset += end - first


@_compiled("table rows int vector bool rows table vector flags vector rows")
def publish(
    mass: Floats,
    hops: Ints,
    t: int,
    degrees: Floats,
    by_evidence: bool,
    order: Ints,
    scores: Floats,
    evidence: Floats,
    reached: Bools,
    costs: Floats,
    rows: Ints,
) -> None:
    """Write the belief in the data's own row `order`, and each row's cost as a query."""
    classes = scores.shape[1]
    for i in rows:
        row, total = order[i], 0.0
        for column in range(classes):
            total += mass[i, column]
        best = second = -np.inf
        for column in range(classes):
            score = scores[row, column] = 2 * mass[i, column] - total
            second = max(second, min(best, score))
            best = max(best, score)
        evidence[row], reached[row] = total, hops[i] <= t
        if hops[i] > t:
            costs[i] = min(-degrees[i], LAST_EXPLORATION_COST)
        else:
            costs[i] = total if by_evidence else (best - second) / 2


@_compiled("vector flags rows int vector rows rows")
def block_minima(
    costs: Floats, allowed: Bools, order: Ints, size: int, least: Floats, best: Ints, blocks: Ints
) -> None:
    """The cheapest allowed row in each of `blocks`, the earliest in the data on ties."""
    for block in blocks:
        cost, row = np.inf, order[0]
        for i in range(block * size, min((block + 1) * size, len(costs))):
            if costs[i] <= cost and allowed[i] and (costs[i] < cost or order[i] < row):
                cost, row = costs[i], order[i]
        least[block], best[block] = cost, row
