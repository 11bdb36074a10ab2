"""A numba type for lanes, which LLVM maps to the processor's vectors. Importing it registers it.

Left to itself, the compiler keeps partial sums in memory and not in registers.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from softeval.compute.pairs.lanes import (
    larger,
    load,
    plus_product,
    root,
    smaller,
    spread,
    store,
    with_sign,
)
from softeval.compute.pairs.layout import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("softeval.lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _as_vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _arithmetic(function: Callable[..., Any], arity: int, emit: Callable[..., Any]) -> None:
    """Teach numba a function of lanes, any but one of which may be a plain number."""

    def result(*kinds: Any) -> Any:
        are_numbers = all(kind == _lanes or isinstance(kind, types.Number) for kind in kinds)
        return _lanes if are_numbers and (_lanes in kinds or function is spread) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(signature.args, values, strict=True)
        return emit(builder, *(_as_vector(context, builder, *operand) for operand in operands))

    # numba reads the number of arguments from the typer's signature.
    typers = {
        1: lambda a: result(a),
        2: lambda a, b: result(a, b),
        3: lambda a, b, c: result(a, b, c),
    }
    type_callable(function)(lambda context: typers[arity])
    for kinds in product([_LanesType, types.Number], repeat=arity):
        if _LanesType in kinds or function is spread:
            lower_builtin(function, *kinds)(lower)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(vectors))
        full_name = f"llvm.{name}.v{LANES}f64"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, full_name), vectors
        )

    return emit


def _choose(comparison: str) -> Callable[..., Any]:
    # One instruction, which llvm.minnum is not, since it looks out for NaN.
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


_arithmetic(operator.add, 2, ir.IRBuilder.fadd)
_arithmetic(operator.sub, 2, ir.IRBuilder.fsub)
_arithmetic(operator.mul, 2, ir.IRBuilder.fmul)
_arithmetic(abs, 1, _llvm("fabs"))
_arithmetic(root, 1, _llvm("sqrt"))
_arithmetic(with_sign, 2, _llvm("copysign"))
_arithmetic(smaller, 2, _choose("<"))
_arithmetic(larger, 2, _choose(">"))
_arithmetic(plus_product, 3, lambda builder, total, a, b: _llvm("fmuladd")(builder, a, b, total))
_arithmetic(spread, 1, lambda builder, vector: vector)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


def _lower_load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature, values), align=8)


def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[2], _address(context, builder, signature, values), align=8)
    return context.get_dummy_value()


type_callable(load)(lambda context: lambda array, place: _lanes)
type_callable(store)(lambda context: lambda array, place, lanes: types.none)
lower_builtin(load, types.Array, types.Integer)(_lower_load)
lower_builtin(store, types.Array, types.Integer, _LanesType)(_lower_store)
