"""SIMD for numba: a row of floats as one value, and comparisons of them as the bits of one integer.

Left to itself, numba keeps such a sum in memory and counts comparisons one by one. LLVM splits these vectors to fit
whichever processor it compiles for.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic, models, register_model

_FEATURES = binding.get_host_cpu_features()
LANES = 32 if _FEATURES.get("avx2") and not _FEATURES.get("avx512f") else 64
"""AVX2's registers hold only 64 floats in all."""

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)  # type: ignore[no-untyped-call]


Typed = tuple[Any, Callable[..., Any]]


def _operation(typed: Callable[..., Typed]) -> Callable[..., Any]:
    """numba supplies the first argument, which its own type hints do not show."""
    return cast(Callable[..., Any], intrinsic(typed))


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _bits(builder: Any, comparison: str, lanes: Any, value: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(comparison, lanes, _splat(builder, value)), ir.IntType(LANES))
    return builder.zext(bits, ir.IntType(64))


@_operation
def zeros(typing: Any) -> Typed:
    return _lanes(), lambda context, builder, signature, arguments: _VECTOR(None)


@_operation
def load_row(typing: Any, matrix: Any, index: Any) -> Typed:
    """A row of a C-ordered float64 matrix that has `LANES` columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(matrix)(context, builder, arguments[0]).data
        return builder.load(builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]]), align=8)

    return _lanes(matrix, types.intp), generate


@_operation
def plus(typing: Any, left: Any, right: Any) -> Typed:
    return _lanes(_lanes, _lanes), lambda context, builder, signature, arguments: builder.fadd(*arguments)


@_operation
def minus(typing: Any, left: Any, right: Any) -> Typed:
    return _lanes(_lanes, _lanes), lambda context, builder, signature, arguments: builder.fsub(*arguments)


@_operation
def greater_than(typing: Any, lanes: Any, value: Any) -> Typed:
    signature = types.uint64(_lanes, types.float64)
    return signature, lambda context, builder, signature, arguments: _bits(builder, ">", *arguments)


@_operation
def at_least(typing: Any, lanes: Any, value: Any) -> Typed:
    signature = types.uint64(_lanes, types.float64)
    return signature, lambda context, builder, signature, arguments: _bits(builder, ">=", *arguments)


@_operation
def count_bits(typing: Any, bits: Any) -> Typed:
    return types.int64(types.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)
