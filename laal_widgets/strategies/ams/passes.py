"""The compiled passes of `PanelGradients`. Importing this module loads or compiles them.

A *panel* is an (n, 8) array of eight columns. One of its rows fills a cache line and is held in
vector registers, so that eight columns cost little more than one. The columns never mix, and so a
column's result is the same, bit for bit, whatever shares its panel.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from laal_widgets.arrays import Floats, Ints
from laal_widgets.strategies.ams.precision import TINY

F = TypeVar("F", bound=Callable[..., Any])
Triangle: TypeAlias = tuple[Ints, Ints, Floats]
"""A CSR matrix's `indptr`, `indices` and `data`."""

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _Row(types.Type):
    """A panel's row as an LLVM vector, with +, − and ×. numba won't vectorise so short a loop."""


_ROW = _Row("panel row")
register_model(_Row)(partial(models.PrimitiveModel, be_type=_VECTOR))


def _define(operation: Any, instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, rows: Any) -> Any:
        return getattr(builder, instruction)(*rows)

    cast(Any, type_callable)(operation)(lambda _: lambda a, b: _ROW if a == b == _ROW else None)
    cast(Any, lower_builtin)(operation, _Row, _Row)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    panel = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(builder.bitcast(panel.data, _VECTOR.as_pointer()), [arguments[1]])


def _load(_: Any, panel: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _ROW(panel, types.int64), generate


def _store(_: Any, panel: Any, row: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.none(panel, types.int64, _ROW), generate


def _repeat(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _ROW(types.float64), generate


load, store, repeat = (cast(Any, intrinsic)(one) for one in (_load, _store, _repeat))


def _compiled(function: F) -> F:
    try:
        return cast(F, numba.njit(nogil=True, cache=True)(function))
    except (RuntimeError, OSError):  # there is nowhere to write the cache
        return cast(F, numba.njit(nogil=True)(function))


@_compiled
def pivots(lower: Triangle, least: float) -> Floats:
    """The P for which (P − L) P⁻¹ (P − Lᵀ) has ones on its diagonal."""
    pointers, tails, weights = lower
    found = np.ones(len(pointers) - 1)
    for row in range(len(found)):
        for edge in range(pointers[row], pointers[row + 1]):
            found[row] -= weights[edge] ** 2 / found[tails[edge]]
        found[row] = max(found[row], least)
    return found


@_compiled
def pack(
    columns: Floats, place: Ints, roots: Floats, start: int, stop: int, panel: Floats
) -> Floats:
    """Copy some columns into a panel, reordered and scaled. Returns each one's largest entry."""
    sizes = np.zeros(WIDTH)
    for row in range(len(place)):
        for lane in range(stop - start):
            panel[place[row], lane] = columns[row, start + lane]
            sizes[lane] = max(sizes[lane], abs(columns[row, start + lane]))
    for row in range(len(place)):
        for lane in range(WIDTH):
            # Without TINY, the values of a pass would decay into subnormal numbers.
            panel[row, lane] = panel[row, lane] / (sizes[lane] or 1.0) * roots[row] + TINY
    return sizes


@_compiled
def unpack(
    panel: Floats, sizes: Floats, place: Ints, roots: Floats, start: int, stop: int, columns: Floats
) -> None:
    """The reverse of `pack`. Rows that received nothing but TINY go back to zero."""
    for row in range(len(place)):
        for lane in range(stop - start):
            value = panel[place[row], lane] * roots[place[row]]
            columns[row, start + lane] = value * sizes[lane] if abs(value) > TINY**0.5 else 0.0


@_compiled
def backward(
    upper: Triangle, residual: Floats, kept: Floats, direction: Floats, step: Floats
) -> None:
    """direction ← residual + kept × direction, and then step ← (I − Lᵀ)⁻¹ direction."""
    pointers, tails, weights = upper
    share = load(kept, 0)
    for row in range(len(step) - 1, -1, -1):
        total = load(residual, row) + share * load(direction, row)
        store(direction, row, total)
        for edge in range(pointers[row], pointers[row + 1]):
            total = total + repeat(weights[edge]) * load(step, tails[edge])
        store(step, row, total)


@_compiled
def forward(
    lower: Triangle, excess: Floats, direction: Floats, step: Floats, rest: Floats
) -> Floats:
    """rest ← (I − L)⁻¹(direction − excess × step). Returns each direction · (step + rest)."""
    pointers, tails, weights = lower
    product, products = repeat(0.0), np.empty(WIDTH)
    for row in range(len(step)):
        total = load(direction, row) - repeat(excess[row]) * load(step, row)
        for edge in range(pointers[row], pointers[row + 1]):
            total = total + repeat(weights[edge]) * load(rest, tails[edge])
        store(rest, row, total)
        product = product + load(direction, row) * (load(step, row) + total)
    store(products, 0, product)
    return products


@_compiled
def advance(
    lengths: Floats, step: Floats, rest: Floats, solution: Floats, residual: Floats
) -> Floats:
    """Move each column by its length. Returns the residuals' squared norms."""
    length, error = load(lengths, 0), repeat(0.0)
    for row in range(len(step)):
        store(solution, row, load(solution, row) + length * load(step, row))
        left = load(residual, row) - length * (load(step, row) + load(rest, row))
        store(residual, row, left)
        error = error + left * left
    errors = np.empty(WIDTH)
    store(errors, 0, error)
    return errors
