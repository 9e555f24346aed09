"""A vector of float32 lanes as a numba type, with arithmetic.

Numba vectorizes simple loops by itself, but it cannot keep a tile of sums in registers or
vectorize `exp`. With this type kernels say what they mean, and LLVM maps it to the processor's
own instructions. Only this file, `bfloat16` and `llvm` speak LLVM; the kernels are arithmetic.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from cogmodel.training.kernels import llvm
from cogmodel.training.kernels.llvm import FLOAT, INT, VectorType

Vector = Any
"""In annotations: a value of `VectorType`, which exists only in compiled code."""

LANES = 16 if "+avx512f" in llvm.FEATURES else 8

_FLUSH_DENORMALS = 0x8040  # the FTZ and DAZ bits of x86's MXCSR register


def padded(size: int) -> int:
    """A size rounded up to whole vectors."""
    return -(-size // LANES) * LANES


def aligned_zeros(rows: int, columns: int) -> np.ndarray:
    """A float32 matrix that starts on a cache line, so that no vector straddles two."""
    buffer = np.zeros(rows * columns + 16, dtype=np.float32)
    start = -buffer.ctypes.data % 64 // buffer.itemsize
    return buffer[start : start + rows * columns].reshape(rows, columns)


def _is_matrix(matrix: Any) -> bool:
    return (matrix.dtype, matrix.ndim, matrix.layout) == (types.float32, 2, "C")


@intrinsic(prefer_literal=True)
def load_lanes(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`matrix[row, column : column + lanes]`, unchecked. `lanes` is a constant."""
    if not (_is_matrix(matrix) and isinstance(lanes, types.IntegerLiteral)):
        return None
    vector = VectorType(lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = llvm.address(context, builder, signature.args, arguments, vector)
        return builder.load(address, align=4, typ=vector.llvm)

    return vector(matrix, row, column, lanes), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Write a vector into a row of a matrix, from `column` on, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = llvm.address(context, builder, signature.args, arguments, vector)
        builder.store(arguments[3], address, align=4)

    return (types.void(matrix, row, column, vector), emit) if _is_matrix(matrix) else None


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Ask for a number's cache line, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = llvm.address(context, builder, signature.args, arguments, VectorType(LANES))
        address = builder.bitcast(address, cgutils.voidptr_t)
        to_read, to_keep, data = INT(0), INT(3), INT(1)
        llvm.call(builder, "llvm.prefetch.p0", ir.VoidType(), address, to_read, to_keep, data)

    return (types.void(matrix, row, column), emit) if _is_matrix(matrix) else None


@intrinsic(prefer_literal=True)
def zeros(_: Any, lanes: Any) -> Any:
    """A vector of zeros. `lanes` is a constant."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = VectorType(lanes.literal_value)
    return vector(lanes), lambda *_: vector.llvm(None)


def _lanewise(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    """An operation on two vectors, or on a vector and a number."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, VectorType) else right

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            a, b = (
                llvm.broadcast(context, builder, value, source, vector)
                for value, source in zip(arguments, signature.args, strict=True)
            )
            return instruction(builder, a, b)

        return vector(left, right), emit

    return apply


def _define_operator(name: str, instruction: str) -> None:
    # "contract" lets a product and a sum fuse. Nothing may be reordered, which `exp` relies on.
    apply = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))

    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        on_vectors = isinstance(left, VectorType) or isinstance(right, VectorType)
        return implementation if on_vectors else None

    for spelling in (name, f"i{name}"):
        overload(getattr(operator, spelling), jit_options={"forceinline": True})(choose)


_define_operator("add", "fadd")
_define_operator("sub", "fsub")
_define_operator("mul", "fmul")
_define_operator("truediv", "fdiv")

# Both return their second argument if it is NaN.
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
# The second argument where the first is above zero, and zero elsewhere.
if_positive = _lanewise(
    lambda builder, a, b: builder.select(
        builder.fcmp_ordered(">", a, a.type(None)), b, b.type(None)
    )
)


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    """The square root of each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return llvm.call(builder, f"llvm.sqrt.v{vector.lanes}f32", vector.llvm, arguments[0])

    return vector(vector), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{vector.lanes}f32"
        return llvm.call(builder, name, FLOAT, FLOAT(-0.0), arguments[0], flags=("reassoc",))

    return types.float32(vector), emit


@intrinsic
def join(_: Any, first: Any, second: Any) -> Any:
    """Two vectors of one width, end to end."""
    vector = VectorType(2 * first.lanes)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return llvm.shuffle(builder, arguments[0], arguments[1], range(vector.lanes))

    return vector(first, first), emit


@intrinsic
def totals(_: Any, vector: Any) -> Any:
    """The sum of each `LANES` lanes of a joined vector, as a short vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, half = arguments[0], LANES // 2
        while half:
            low = [lane for lane in range(sums.type.count) if not lane & half]
            high = [lane + half for lane in low]
            sums = builder.fadd(
                *(llvm.shuffle(builder, sums, sums, lanes) for lanes in (low, high))
            )
            half //= 2
        return sums

    return VectorType(vector.lanes // LANES)(vector), emit


@intrinsic(prefer_literal=True)
def fold(_: Any, vector: Any, lanes: Any) -> Any:
    """Cut a vector into pieces of `lanes`, a constant, and add them up."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    result = VectorType(lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        while (count := sums.type.count) > result.lanes:
            halves = range(count // 2), range(count // 2, count)
            sums = builder.fadd(*(llvm.shuffle(builder, sums, sums, half) for half in halves))
        return sums

    return result(vector, lanes), emit


@intrinsic(prefer_literal=True)
def repeat(_: Any, vector: Any, lanes: Any) -> Any:
    """Copies of a vector, end to end, that fill `lanes`, a constant."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    result = VectorType(lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = (lane % vector.lanes for lane in range(result.lanes))
        return llvm.shuffle(builder, arguments[0], arguments[0], chosen)

    return result(vector, lanes), emit


@intrinsic
def copy_transposed(
    _: Any, to: Any, to_row: Any, to_column: Any, source: Any, row: Any, column: Any
) -> Any:
    """Copy a square of `LANES` by `LANES` numbers, with its rows as columns, unchecked."""
    vector, half = VectorType(LANES), LANES // 2
    zipped = [lane for first in range(LANES) for lane in (first, LANES + first)]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def row_address(first: int, down: int) -> Any:
            kinds, place = signature.args[first:], arguments[first:]
            return llvm.address(context, builder, kinds, place, vector, down)

        rows = [builder.load(row_address(3, n), align=4, typ=vector.llvm) for n in range(LANES)]
        for _ in range(half.bit_length()):  # Each riffle moves one bit from the row to the lane.
            rows = [
                llvm.shuffle(builder, rows[n], rows[half + n], lanes)
                for n in range(half)
                for lanes in (zipped[:LANES], zipped[LANES:])
            ]
        for n, value in enumerate(rows):
            builder.store(value, row_address(0, n), align=4)

    signature = types.void(to, to_row, to_column, source, row, column)
    return (signature, emit) if _is_matrix(to) and _is_matrix(source) else None


@intrinsic
def low_bits_as_exponent(_: Any, vector: Any) -> Any:
    """The floats whose exponent fields are the lowest bits of these."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = llvm.bits(builder, arguments[0])
        return builder.bitcast(builder.shl(bits, bits.type(23)), vector.llvm)

    return vector(vector), emit


def _swap_float_mode(builder: Any, change: Callable[[Any], Any]) -> Any:
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return INT(0)
    slot = cgutils.alloca_once(builder, INT)
    address = builder.bitcast(slot, cgutils.voidptr_t)
    llvm.call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), address)
    before = builder.load(slot)
    builder.store(change(before), slot)
    llvm.call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), address)
    return before


@intrinsic
def flush_denormals(_: Any) -> Any:
    """Treat denormals, which are slow on x86, as zero. Returns the mode to restore."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _swap_float_mode(builder, lambda mode: builder.or_(mode, INT(_FLUSH_DENORMALS)))

    return types.int32(), emit


@intrinsic
def restore_denormals(_: Any, mode: Any) -> Any:
    """Undo `flush_denormals`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        _swap_float_mode(builder, lambda _: arguments[0])

    return types.void(types.int32), emit
