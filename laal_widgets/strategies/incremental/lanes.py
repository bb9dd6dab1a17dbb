"""The innermost loop of a diffusion step, in vector registers.

numba won't vectorise it: the loop over a row's edges must keep its order, and the loop over a
few classes is too short. Written with LLVM's vector type, eight classes cost about as much as one.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _weighted_sum(lanes: int) -> Any:
    """A compiled function of `(kernel, tails, first, end, before, after, row, column)` that does

    columns = slice(column, column + lanes)
    total = sum(kernel[e] * before[tails[e], columns] for e in range(first, end))
    differs, after[row, columns] = any(total != after[row, columns]), total
    return differs
    """
    vector, index = ir.VectorType(ir.DoubleType(), lanes), ir.IntType(64)
    lane_zero = ir.Constant(ir.VectorType(ir.IntType(32), lanes), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kernel, tails, first, end, before, after, row, column = (
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.int64)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        width = builder.extract_value(before.shape, 1)

        def address(table: Any, row: Any) -> Any:
            cell = builder.gep(table.data, [builder.add(builder.mul(row, width), column)])
            return builder.bitcast(cell, vector.as_pointer())

        total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, end, start=first) as loop:
            tail = builder.zext(builder.load(builder.gep(tails.data, [loop.index])), index)
            weight = builder.load(builder.gep(kernel.data, [loop.index]))
            weights = builder.insert_element(ir.Constant(vector, None), weight, index(0))
            weights = builder.shuffle_vector(weights, weights, lane_zero)
            term = builder.fmul(weights, builder.load(address(before, tail), align=8))
            builder.store(builder.fadd(builder.load(total), term), total)
        target, result = address(after, row), builder.load(total)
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


sum_2, sum_4, sum_8, sum_32 = map(_weighted_sum, (2, 4, 8, 32))
