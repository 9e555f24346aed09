"""The vector type, and the pieces of LLVM from which `simd` and `bfloat16` make operations."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
"""Of the processor that numba compiles for."""
FLOAT, INT = ir.FloatType(), ir.IntType(32)


class VectorType(types.Type):
    """Some float32 lanes. A wide one takes several registers."""

    def __init__(self, lanes: int):
        self.lanes = lanes
        self.llvm = ir.VectorType(FLOAT, lanes)
        super().__init__(f"float32x{lanes}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType):
        super().__init__(manager, vector, vector.llvm)


def broadcast(context: Any, builder: Any, value: Any, source: Any, vector: VectorType) -> Any:
    """A number of type `source` in every lane, or a vector as it is."""
    if isinstance(source, VectorType):
        return value
    scalar = context.cast(builder, value, source, types.float32)
    first = builder.insert_element(vector.llvm(ir.Undefined), scalar, INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT, vector.lanes)(None))


def call(builder: Any, name: str, result: Any, *arguments: Any, flags: tuple = ()) -> Any:
    """Call one of LLVM's own functions."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, arguments, fastmath=flags)


def address(
    context: Any, builder: Any, kinds: Any, arguments: Any, vector: VectorType, down: int = 0
) -> Any:
    """Where a vector lies. The first arguments are a matrix, a row and a column."""
    matrix = context.make_array(kinds[0])(context, builder, arguments[0])
    row, column = (context.cast(builder, arguments[n], kinds[n], types.intp) for n in (1, 2))
    index = [builder.add(row, row.type(down)), column]
    element = cgutils.get_item_pointer(context, builder, kinds[0], matrix, index)
    return builder.bitcast(element, vector.llvm.as_pointer())


def shuffle(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    """Some lanes of two vectors, which are numbered end to end."""
    chosen = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(INT, len(chosen))(chosen))


def bits(builder: Any, vector: Any) -> Any:
    """A vector's lanes as integers."""
    return builder.bitcast(vector, ir.VectorType(INT, vector.type.count))
