"""The two innermost loops, in vector registers, and prefetching.

numba won't vectorise them: a loop over a row's edges must keep its order, and a loop over a few
classes is too short. Written with LLVM's vector type, eight classes cost about as much as one.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from laal_widgets.strategies.laal.incremental.ordered_graph import PREFETCHED_EDGES

# LLVM's levels of locality: keep the value in every cache, or let it displace nothing.
REUSED, READ_ONCE = 3, 0


def _weighted_sum(lanes: int, prefetches: bool = False) -> Any:
    """A compiled function of `(kernel, tails, first, end, before, after, row, column)` that does

    columns = slice(column, column + lanes)
    total = sum(kernel[e] * before[tails[e], columns] for e in range(first, end))
    differs, after[row, columns] = any(total != after[row, columns]), total
    return differs

    If it `prefetches`, it also starts to load the row of `before` that a later edge will need.
    """
    vector, index = ir.VectorType(ir.DoubleType(), lanes), ir.IntType(64)
    lane_zero = ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        unpacked = _unpack(context, builder, signature, arguments)
        kernel, tails, first, end, before, after, row, column = unpacked
        total = _zeros(builder, vector)

        def at_tail(edge: Any) -> Any:
            tail = builder.zext(builder.load(builder.gep(tails.data, [edge])), index)
            return _address(builder, before, tail, column, vector)

        with cgutils.for_range(builder, end, start=first) as loop:
            if prefetches:
                later = builder.add(loop.index, index(PREFETCHED_EDGES))
                _prefetch(builder, at_tail(later), REUSED)
            weight = builder.load(builder.gep(kernel.data, [loop.index]))
            weights = builder.insert_element(ir.Constant(vector, None), weight, index(0))
            weights = builder.shuffle_vector(weights, weights, lane_zero)
            term = builder.fmul(weights, builder.load(at_tail(loop.index), align=8))
            builder.store(builder.fadd(builder.load(total), term), total)
        target, result = _address(builder, after, row, column, vector), builder.load(total)
        differs = builder.fcmp_unordered("!=", result, builder.load(target, align=8))
        builder.store(result, target, align=8)
        bits = builder.bitcast(differs, ir.IntType(lanes))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    def typed(
        context: Any,
        kernel: Any,
        tails: Any,
        first: Any,
        end: Any,
        before: Any,
        after: Any,
        row: Any,
        column: Any,
    ) -> Any:
        return types.boolean(kernel, tails, first, end, before, after, row, column), generate

    return intrinsic(typed)


def _largest_gap(lanes: int) -> Any:
    """A compiled `max(abs(table[i] - table[j]))`, for a table whose width `lanes` divides."""
    vector, index = ir.VectorType(ir.DoubleType(), lanes), ir.IntType(64)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, i, j = _unpack(context, builder, signature, arguments)
        width = builder.extract_value(table.shape, 1)

        def larger(a: Any, b: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", a, b), a, b)

        largest = _zeros(builder, vector)
        with cgutils.for_range_slice(builder, index(0), width, index(lanes)) as (column, _):
            a, b = (
                builder.load(_address(builder, table, r, column, vector), align=8) for r in (i, j)
            )
            gaps = larger(builder.fsub(a, b), builder.fsub(b, a))
            builder.store(larger(gaps, builder.load(largest)), largest)
        gaps = builder.load(largest)
        return reduce(larger, (builder.extract_element(gaps, index(k)) for k in range(lanes)))

    def typed(context: Any, table: Any, i: Any, j: Any) -> Any:
        return types.float64(table, i, j), generate

    return intrinsic(typed)


def _prefetcher(locality: int) -> Any:
    """A compiled function of `(array, index)` that starts to load `array.flat[index]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, index = _unpack(context, builder, signature, arguments)
        _prefetch(builder, builder.gep(array.data, [index]), locality)
        return context.get_dummy_value()

    def typed(context: Any, array: Any, index: Any) -> Any:
        return types.void(array, index), generate

    return intrinsic(typed)


def _prefetch(builder: Any, address: Any, locality: int) -> None:
    """Only a hint to the CPU, so the address may lie beyond its array."""
    word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
    builder.call(function, [builder.bitcast(address, pointer), word(0), word(locality), word(1)])


def _unpack(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments as array structures and 64-bit integers."""
    return [
        context.make_array(kind)(context, builder, value)
        if isinstance(kind, types.Array)
        else context.cast(builder, value, kind, types.int64)
        for kind, value in zip(signature.args, arguments, strict=True)
    ]


def _zeros(builder: Any, vector: Any) -> Any:
    variable: Any = cgutils.alloca_once_value
    return variable(builder, ir.Constant(vector, None))


def _address(builder: Any, table: Any, row: Any, column: Any, vector: Any) -> Any:
    offset = builder.add(builder.mul(row, builder.extract_value(table.shape, 1)), column)
    return builder.bitcast(builder.gep(table.data, [offset]), vector.as_pointer())


gap_4, gap_8 = map(_largest_gap, (4, 8))
sum_2, sum_4, sum_8, sum_32 = map(_weighted_sum, (2, 4, 8, 32))
prefetching_sum_2, prefetching_sum_4, prefetching_sum_8 = (
    _weighted_sum(lanes, prefetches=True) for lanes in (2, 4, 8)
)
prefetch, prefetch_once = map(_prefetcher, (REUSED, READ_ONCE))
