"""LLVM's vector instructions, spelt shortly."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

I8, I16, I32, F32 = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.FloatType()

_ROUNDING = 1.5 * 2**23  # Adding this leaves a float's nearest integer in its lowest bits.


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's intrinsic functions."""
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


class Vectors:
    """Writes code that reads and writes `lanes` items at a time. An index counts whole vectors.

    Arithmetic takes vectors of any length. LLVM cuts a long one into registers and takes their
    instructions in turn, so that none waits for the one before.
    """

    def __init__(self, builder: Any, lanes: int) -> None:
        self.builder, self.lanes = builder, lanes

    def load(self, array: Any, element: Any, index: Any) -> Any:
        return self.builder.load(self.address(array, element, index), align=1)

    def store(self, array: Any, index: Any, vector: Any) -> None:
        self.builder.store(vector, self.address(array, vector.type.element, index), align=1)

    def gather(self, arrays: Sequence[Any], element: Any, index: Any) -> Any:
        return self.joined([self.load(array, element, index) for array in arrays])

    def scatter(self, arrays: Sequence[Any], index: Any, joined: Any) -> None:
        for number, array in enumerate(arrays):
            lanes = range(number * self.lanes, (number + 1) * self.lanes)
            self.store(array, index, self.picked(joined, joined, lanes))

    def spread(self, array: Any, element: Any, index: Any) -> Any:
        """The item at `index` in every lane."""
        item = Vectors(self.builder, 1).load(array, element, index)
        return self.picked(item, item, [0] * self.lanes)

    def joined(self, vectors: Sequence[Any]) -> Any:
        if len(vectors) == 1:
            return vectors[0]
        half = len(vectors) // 2
        first, second = self.joined(vectors[:half]), self.joined(vectors[half:])
        return self.picked(first, second, range(2 * first.type.count))

    def picked(self, first: Any, second: Any, lanes: Sequence[int]) -> Any:
        return self.builder.shuffle_vector(first, second, ir.VectorType(I32, len(lanes))([*lanes]))

    def address(self, array: Any, element: Any, index: Any) -> Any:
        vector = ir.VectorType(element, self.lanes)
        pointer = self.builder.bitcast(array, vector.as_pointer())
        return self.builder.gep(pointer, [index], source_etype=vector)

    def index(self, row: Any, width: Any, column: Any) -> Any:
        width, column = (row.type(n) if isinstance(n, int) else n for n in (width, column))
        return self.builder.add(self.builder.mul(row, width), column)

    def divided(self, count: Any, size: int) -> Any:
        return self.builder.udiv(count, count.type(size))

    def floats(self, integers: Any) -> Any:
        return self.builder.sitofp(integers, ir.VectorType(F32, integers.type.count))

    def add(self, value: Any, term: Any) -> Any:
        return self.builder.fadd(value, _like(value, term))

    def multiply_add(self, value: Any, factor: Any, term: Any) -> Any:
        name = f"llvm.fmuladd.v{value.type.count}f32"
        return call(self.builder, name, value.type, value, _like(value, factor), _like(value, term))

    def bound(self, comparison: str, value: Any, limit: Any) -> Any:
        limit = _like(value, limit)
        within = self.builder.fcmp_ordered(comparison, value, limit, flags=("nnan", "nsz"))
        return self.builder.select(within, value, limit, flags=("nnan", "nsz"))

    def clamped(self, value: Any, limit: float) -> Any:
        return self.bound(">", self.bound("<", value, limit), -limit)

    def rounded(self, value: Any, integer: Any, scale: float = 1, offset: int = 0) -> Any:
        """The integers nearest to `value * scale + offset`."""
        shifted, count = self.multiply_add(value, scale, _ROUNDING + offset), value.type.count
        bits = self.builder.bitcast(shifted, ir.VectorType(I32, count))
        return self.builder.trunc(bits, ir.VectorType(integer, count))


def _like(vector: Any, value: Any) -> Any:
    return value if isinstance(value, ir.Value) else vector.type(F32(float(value)))
