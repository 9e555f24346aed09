"""Vectors whose lanes each hold a pair of bfloat16 numbers, which are float32's upper halves.

Numba takes them for float32, so they are loaded and stored as any others are.
"""

from typing import Any

from numba.extending import intrinsic

from cogmodel.training.kernels import llvm
from cogmodel.training.kernels.simd import LANES

IN_HARDWARE = LANES == 16 and "+avx512bf16" in llvm.FEATURES
"""Whether one instruction multiplies pairs. Elsewhere, float32 gives the same two products."""
_UPPER_HALF = -(2**16)


@intrinsic
def pair(_: Any, first: Any, second: Any) -> Any:
    """Round two vectors to bfloat16, with ties to even, and put both into one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        low, high = (_rounded(builder, llvm.bits(builder, vector)) for vector in arguments)
        low, high = builder.lshr(low, low.type(16)), builder.and_(high, high.type(_UPPER_HALF))
        return builder.bitcast(builder.or_(low, high), first.llvm)

    return first(first, first), emit


def _rounded(builder: Any, bits: Any) -> Any:
    """The upper half is the result. The NaNs that arithmetic makes stay NaN."""
    odd = builder.and_(builder.lshr(bits, bits.type(16)), bits.type(1))
    return builder.add(builder.add(bits, odd), bits.type(0x7FFF))


@intrinsic
def add_pair_products(_: Any, sums: Any, a: Any, b: Any) -> Any:
    """Add both products of each lane's pairs to float32 sums. `a` may be one pair for all lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        before, left, right = arguments
        left = llvm.broadcast(context, builder, left, a, sums)
        add = _add_at_once if IN_HARDWARE else _add_by_halves
        return add(builder, before, llvm.bits(builder, left), llvm.bits(builder, right))

    return sums(sums, a, b), emit


def _add_at_once(builder: Any, sums: Any, a: Any, b: Any) -> Any:
    """The instruction takes one register, so a wide vector is cut up and joined again."""
    parts = []
    for start in range(0, sums.type.count, LANES):
        own = [llvm.shuffle(builder, x, x, range(start, start + LANES)) for x in (sums, a, b)]
        parts.append(llvm.call(builder, "llvm.x86.avx512bf16.dpbf16ps.512", own[0].type, *own))
    while len(parts) > 1:
        lanes = range(2 * parts[0].type.count)
        parts = [
            llvm.shuffle(builder, parts[n], parts[n + 1], lanes) for n in range(0, len(parts), 2)
        ]
    return parts[0]


def _add_by_halves(builder: Any, sums: Any, a: Any, b: Any) -> Any:
    high = [builder.and_(pairs, pairs.type(_UPPER_HALF)) for pairs in (a, b)]
    low = [builder.shl(pairs, pairs.type(16)) for pairs in (a, b)]
    for halves in (high, low):
        x, y = (builder.bitcast(half, sums.type) for half in halves)
        sums = builder.fadd(sums, builder.fmul(x, y, flags=["contract"]), flags=["contract"])
    return sums
