"""One LSTM step for a tile of tweets, written as vector instructions for any `Form`.

The step works on one vector of units at a time, from their gates' sums to their new state.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils

from tweetmood.model.instructions import Form
from tweetmood.model.matrix import GATES, Product
from tweetmood.model.vectors import F32, I8, I16, I32, Vectors, call

STATE_SCALE = 127  # A state lies in (-1, 1), so one scale serves every tweet in every batch.
GATE_SCALE = 1024  # Gates are held as 16-bit integers in these units.

# tanh(x) = x * P(x²) / Q(x²) within 5e-5 up to the limit, where it stays under 1.
_TANH_LIMIT = 5.0
_TANH_P = (0.9998104294583462, 0.10172736370618442, 0.0006550626124231388)
_TANH_Q = (1.0, 0.4345089993114276, 0.012640413829947605)


class Operands(NamedTuple):
    """Pointers: to the arrays of a `Matrix`, and then one for each tweet of the tile."""

    recurrent: Sequence[Any]
    inputs: Sequence[Any]  # Its word's row of the gate table.
    next_inputs: Sequence[Any]
    states: Sequence[Any]
    next_states: Sequence[Any]
    cells: Sequence[Any]
    peaks: Sequence[Any]  # The largest value that each state has had.


class Step:
    def __init__(
        self, builder: Any, form: Form, units: Any, is_first: Any, operands: Operands
    ) -> None:
        self._builder, self._form, self._operands = builder, form, operands
        self._code = Vectors(builder, form.lanes)
        self._blocks = self._code.divided(units, form.lanes)
        size = builder.select(is_first, units.type(0), units)  # The first state is all zeros.
        self._recurrent = Product(self._code, form, operands.recurrent, operands.states, size)

    def emit(self) -> None:
        with cgutils.for_range(self._builder, self._blocks) as blocks:
            self._update(blocks.index, self._gates(blocks.index))
            self._prefetch(blocks.index)

    def _gates(self, block: Any) -> Iterator[Any]:
        for column, sums, scales in self._recurrent.block(block):
            inputs = self._code.gather(self._operands.inputs, I16, column)
            yield self._code.multiply_add(sums, scales, self._code.floats(inputs))

    def _update(self, block: Any, gates: Iterator[Any]) -> None:
        code, operands = self._code, self._operands
        admitted = self._product(self._sigmoid(next(gates)), self._tanh(next(gates), GATE_SCALE))
        kept = self._builder.fdiv(*self._sigmoid(next(gates)))
        cells = code.multiply_add(kept, code.gather(operands.cells, F32, block), admitted)
        code.scatter(operands.cells, block, cells)
        states = self._product(self._tanh(cells, 1), self._sigmoid(next(gates)))
        peaks = code.bound(">", code.gather(operands.peaks, F32, block), states)
        integer = ir.IntType(32 // self._form.packed)
        whole = code.rounded(states, integer, STATE_SCALE, self._form.offset)
        code.scatter(operands.peaks, block, peaks)
        code.scatter(operands.next_states, block, whole)

    def _tanh(self, x: Any, unit: float) -> tuple[Any, Any]:
        """`tanh(x / unit)` as a fraction, so that two of them can share a division."""
        x, above, below = self._terms(x, unit)
        return self._builder.fmul(x, above), below

    def _sigmoid(self, x: Any) -> tuple[Any, Any]:
        x, above, below = self._terms(x, 2 * GATE_SCALE)
        return self._code.multiply_add(x, above, below), self._code.add(below, below)

    def _terms(self, x: Any, unit: float) -> tuple[Any, Any, Any]:
        """x, P and Q, so scaled that Q opens with an addition: multipliers are what runs short."""
        code, gain = self._code, unit**4 / _TANH_Q[2]
        p, q = (
            [term * scale / unit ** (2 * power) for power, term in enumerate(terms)]
            for terms, scale in ((_TANH_P, gain / unit), (_TANH_Q, gain))
        )
        x = code.clamped(x, _TANH_LIMIT * unit)
        square = self._builder.fmul(x, x)
        above = code.multiply_add(code.multiply_add(square, p[2], p[1]), square, p[0])
        return x, above, code.multiply_add(code.add(square, q[1]), square, q[0])

    def _product(self, first: tuple[Any, Any], second: tuple[Any, Any]) -> Any:
        return self._builder.fdiv(*map(self._builder.fmul, first, second))

    def _prefetch(self, block: Any) -> None:
        """The gate table is far larger than the caches, so ask for the next words' rows now."""
        for row in self._operands.next_inputs:
            for gate in range(0, GATES, 32 // self._form.lanes):
                line = self._code.address(row, I16, self._code.index(block, GATES, gate))
                byte = self._builder.bitcast(line, I8.as_pointer())
                call(self._builder, "llvm.prefetch.p0", ir.VoidType(), byte, I32(0), I32(3), I32(1))
