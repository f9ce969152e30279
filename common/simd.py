"""Packs of 16 numbers that kernels compute on at once.

LLVM vectorises a long loop well, but an observation is a short one: its set-up and remainder
cost more than its body. A pack needs neither. LLVM splits it to fit any processor's registers.

Packs hold float32 or uint32. `+ * /` (float32) and `+ * ^ >>` (uint32) take a pack on the left,
and a pack or a plain number on the right. Nothing here checks an index.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from .jit import Array

WIDTH = 16
Pack = Any
"""The annotation of a pack in a kernel."""

# An intrinsic's callers leave out its first parameter, which numba's annotations do not say.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic

_INT32 = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_INT32, WIDTH)


def aligned_zeros(*shape: int) -> Array:
    """A float32 array that starts on a cache line. A pack that straddles two costs double."""
    padded = np.zeros(prod(shape) + WIDTH, np.float32)
    skipped = -padded.ctypes.data // padded.itemsize % WIDTH
    return padded[skipped : skipped + prod(shape)].reshape(shape)


class _PackType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.vector = _FLOATS if dtype == types.float32 else _INTS
        super().__init__(f"Pack({dtype})")


@register_model(_PackType)
class _PackModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pack: _PackType) -> None:
        super().__init__(manager, pack, pack.vector)  # type: ignore[no-untyped-call]


_FLOAT_PACK, _BITS_PACK = _PackType(types.float32), _PackType(types.uint32)


def _spread(context: Any, builder: Any, value: Any, given: Any, pack: _PackType) -> Any:
    """A pack as it is, or a number in every position."""
    if isinstance(given, _PackType):
        return value
    number = context.cast(builder, value, given, pack.dtype)
    first = builder.insert_element(pack.vector(ir.Undefined), number, _INT32(0))
    return builder.shuffle_vector(first, first, _INTS([0] * WIDTH))


def _define(operation: Any, on_floats: str | None, on_bits: str | None) -> None:
    @type_callable(operation)
    def result_type(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, _PackType) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pack, right = signature.args
        instruction = getattr(builder, str(on_floats if pack == _FLOAT_PACK else on_bits))
        return instruction(values[0], _spread(context, builder, values[1], right, pack))

    for right in (_PackType, types.Number):
        lower_builtin(operation, _PackType, right)(lower)


_define(operator.add, "fadd", "add")
_define(operator.mul, "fmul", "mul")
_define(operator.truediv, "fdiv", None)
_define(operator.xor, None, "xor")
_define(operator.rshift, None, "lshr")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Of the pack at flat position `values[1]` of the C-contiguous float32 array `values[0]`."""
    array, position = signature.args[:2]
    if array.layout != "C" or array.dtype != types.float32:
        raise TypeError(f"packs need a C-contiguous float32 array, got {array}")
    data = context.make_array(array)(context, builder, values[0]).data
    return builder.gep(data, [context.cast(builder, values[1], position, types.intp)])


def _first(context: Any, builder: Any, count: Any, given: Any) -> Any:
    """The mask of the first `count` positions."""
    counts = _spread(context, builder, count, given, _BITS_PACK)
    return builder.icmp_signed("<", _INTS(list(range(WIDTH))), counts)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _load(builder: Any, address: Any, mask: Any) -> Any:
    name = "llvm.masked.load.v16f32.p0"
    return _call(builder, name, _FLOATS, address, _INT32(4), mask, _FLOATS(None))


def _fused(builder: Any, *packs: Any) -> Any:
    return _call(builder, "llvm.fmuladd.v16f32", _FLOATS, *packs)


@intrinsic
def load(typing: Any, array: Any, position: Any, count: Any) -> Any:
    """`count` floats from a flat position on, and zeros after them."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values)
        return _load(builder, address, _first(context, builder, values[2], signature.args[2]))

    return _FLOAT_PACK(array, position, count), lower


@intrinsic
def store(typing: Any, array: Any, position: Any, count: Any, pack: Any) -> Any:
    """Write a pack's first `count` floats from a flat position on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        mask = _first(context, builder, values[2], signature.args[2])
        name = "llvm.masked.store.v16f32.p0"
        _call(builder, name, ir.VoidType(), values[3], address, _INT32(4), mask)

    return types.void(array, position, count, pack), lower


@intrinsic
def full(typing: Any, number: Any) -> Any:
    """A pack of one float."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], signature.args[0], _FLOAT_PACK)

    return _FLOAT_PACK(number), lower


@intrinsic
def positions(typing: Any) -> Any:
    """The uint32 pack 0, 1, ..., 15."""
    return _BITS_PACK(), lambda *_: _INTS(list(range(WIDTH)))


@intrinsic
def signed_floats(typing: Any, bits: Any) -> Any:
    """A uint32 pack, read as int32 and converted to floats."""
    return _FLOAT_PACK(bits), lambda _, builder, __, values: builder.sitofp(values[0], _FLOATS)


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """`left * right + addend`, in one instruction where there is one."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _fused(builder, *_floats(context, builder, signature, values))

    return _FLOAT_PACK(left, right, addend), lower


@intrinsic
def if_greater(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`then if left > right else otherwise`, at each position."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right, then, otherwise = _floats(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered(">", left, right), then, otherwise)

    return _FLOAT_PACK(left, right, then, otherwise), lower


@intrinsic
def nonzero_bits(typing: Any, pack: Any) -> Any:
    """An integer whose bit i says that position i is not zero."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.fcmp_unordered("!=", values[0], _FLOATS(None))
        return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(pack), lower


@intrinsic
def row_dots(typing: Any, matrix: Any, first: Any, wanted: Any, vectors: Any, which: Any) -> Any:
    """The dot product of row `which` of `vectors` with 16 rows of `matrix`, from `first` on.

    Only rows with a bit set in `wanted` are read, and only their positions mean anything.
    A row of `vectors` is at least as long as one of `matrix`, and a whole number of packs.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        matrix, first, wanted, vectors, which = (
            context.make_array(given)(context, builder, value)
            if isinstance(given, types.Array)
            else context.cast(builder, value, given, types.intp)
            for given, value in pairs
        )
        length, stride = (builder.extract_value(array.shape, 1) for array in (matrix, vectors))
        rows = builder.gep(matrix.data, [builder.mul(first, length)])
        vector = builder.gep(vectors.data, [builder.mul(which, stride)])
        number = length.type
        sums = [cgutils.alloca_once_value(builder, _FLOATS(None)) for _ in range(WIDTH)]

        def accumulate(starts: list[Any], totals: list[Any]) -> None:
            with cgutils.for_range_slice(builder, number(0), length, number(WIDTH)) as (done, _):
                mask = _first(context, builder, builder.sub(length, done), types.intp)
                weights = _load(builder, builder.gep(vector, [done]), mask)
                for start, total in zip(starts, totals, strict=True):
                    part = _load(builder, builder.gep(start, [done]), mask)
                    builder.store(_fused(builder, part, weights, builder.load(total)), total)

        starts = [builder.gep(rows, [builder.mul(number(r), length)]) for r in range(WIDTH)]
        with builder.if_else(builder.icmp_signed("==", wanted, number(2**WIDTH - 1))) as cases:
            with cases[0]:
                accumulate(starts, sums)
            with cases[1]:
                for r in range(WIDTH):
                    with builder.if_then(
                        cgutils.is_true(builder, builder.and_(wanted, number(1 << r)))
                    ):
                        accumulate(starts[r : r + 1], sums[r : r + 1])

        packs = [builder.load(total) for total in sums]
        while len(packs) > 1:  # each round adds neighbours, and joins two packs into one
            picks = [_INTS(list(range(start, 2 * WIDTH, 2))) for start in (0, 1)]
            packs = [
                builder.fadd(*(builder.shuffle_vector(*packs[at : at + 2], pick) for pick in picks))
                for at in range(0, len(packs), 2)
            ]
        return packs[0]

    return _FLOAT_PACK(matrix, first, wanted, vectors, which), lower


def _floats(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    pairs = zip(values, signature.args, strict=True)
    return [_spread(context, builder, value, given, _FLOAT_PACK) for value, given in pairs]
