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


def _whole_or_part(context: Any, builder: Any, count: Any, given: Any) -> Any:
    """The two branches. Without AVX-512, a mask costs far more than a branch does."""
    count = context.cast(builder, count, given, types.intp)
    return builder.if_else(builder.icmp_signed(">=", count, count.type(WIDTH)))


def _whole(builder: Any, address: Any) -> Any:
    return builder.bitcast(address, _FLOATS.as_pointer())


@intrinsic
def load(typing: Any, array: Any, position: Any, count: Any) -> Any:
    """`count` floats from a flat position on, and zeros after them."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, count = _address(context, builder, signature, values), values[2]
        result = cgutils.alloca_once(builder, _FLOATS)
        with _whole_or_part(context, builder, count, signature.args[2]) as (whole, part):
            with whole:
                builder.store(builder.load(_whole(builder, address), align=4), result)
            with part:
                mask = _first(context, builder, count, signature.args[2])
                arguments = address, _INT32(4), mask, _FLOATS(None)
                builder.store(
                    _call(builder, "llvm.masked.load.v16f32.p0", _FLOATS, *arguments), result
                )
        return builder.load(result)

    return _FLOAT_PACK(array, position, count), lower


@intrinsic
def store(typing: Any, array: Any, position: Any, count: Any, pack: Any) -> Any:
    """Write a pack's first `count` floats from a flat position on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, count = _address(context, builder, signature, values), values[2]
        with _whole_or_part(context, builder, count, signature.args[2]) as (whole, part):
            with whole:
                builder.store(values[3], _whole(builder, address), align=4)
            with part:
                mask = _first(context, builder, count, signature.args[2])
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
        packs = _floats(context, builder, signature, values)
        return _call(builder, "llvm.fmuladd.v16f32", _FLOATS, *packs)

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


def _adding_neighbours(span: int) -> Any:
    """In each run of `4 * span` positions: the sums of neighbouring spans, left pack first."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        firsts = [
            run + side + span * pair + k
            for run in range(0, WIDTH, 4 * span)
            for side in (0, WIDTH)
            for pair in (0, 2)
            for k in range(span)
        ]
        picks = (_INTS([first + shift for first in firsts]) for shift in (0, span))
        return builder.fadd(*(builder.shuffle_vector(*values, pick) for pick in picks))

    def neighbours(typing: Any, left: Any, right: Any) -> Any:
        return _FLOAT_PACK(left, right), lower

    neighbours.__name__ += str(span)
    return intrinsic(neighbours)


add_neighbours, add_neighbouring_fours = _adding_neighbours(1), _adding_neighbours(4)
"""Two rounds of the first, then two of the second, take 16 packs to the pack of their sums."""


def _floats(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    pairs = zip(values, signature.args, strict=True)
    return [_spread(context, builder, value, given, _FLOAT_PACK) for value, given in pairs]
