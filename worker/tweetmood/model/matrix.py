"""A tile of 8-bit vectors times an LSTM's weights: how they are laid out, and the code that reads
them. Columns go by block of `lanes` units, then by gate, then by unit."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.core import cgutils
from numpy.typing import NDArray

from tweetmood.model.instructions import Form
from tweetmood.model.network import Floats, quantised
from tweetmood.model.vectors import F32, I32, Vectors

TILE = 4
GATES = 4  # Input, candidate, forget and output: the order in which a step needs them.

_GATES_IN_KERAS = [0, 2, 1, 3]
_GROUP_LIMIT = 128  # 255 times this is the most that 16 bits hold.


class Matrix(NamedTuple):
    weights: NDArray[np.int32]  # [block, dot product, gate, word, unit]
    offsets: NDArray[np.int32]  # [column]: takes the form's offset out of the sums again.
    scales: Floats  # [column]: turns sums back into the weights' own units.


def columns(weights: Floats, form: Form) -> Floats:
    """From Keras's [row, gate * unit]. Added units have no weights, and so stay at 0."""
    gates = padded(weights.reshape(len(weights), GATES, -1)[:, _GATES_IN_KERAS], form, axis=2)
    blocks = gates.reshape(len(weights), GATES, -1, form.lanes).swapaxes(1, 2)
    return blocks.reshape(len(weights), -1)


def packed(weights: Floats, form: Form) -> Matrix:
    by_column = padded(columns(weights, form), form, axis=0).T
    if form.words > 1:
        words, whole, scales = _grouped(by_column, form)
    else:
        whole, scales = quantised(by_column)
        words = whole.astype(form.integer, order="C").view(np.int32)
    blocks = words.reshape(-1, GATES, form.lanes, len(whole.T) // form.depth, form.weight_words)
    ordered = aligned((blocks.size,), np.int32)
    ordered[:] = blocks.transpose(0, 3, 1, 4, 2).ravel()
    return Matrix(ordered, whole.sum(axis=1, dtype=np.int32) * np.int32(-form.offset), scales)


def _grouped(by_column: Floats, form: Form) -> tuple[NDArray[np.int32], NDArray[Any], Floats]:
    """Each column's words, the whole weights that they stand for, and its scale.

    A group is the weights whose products meet in one 16-bit sum. Each has a step of its own, so
    large that neither its positive nor its negative weights can overflow that sum.
    """
    groups = by_column.reshape(len(by_column), -1, form.words, 2, 2)  # [.., word, group, pair]
    sides = [np.maximum(sign * groups, 0).sum(axis=(2, 4), keepdims=True) for sign in (1, -1)]
    steps = np.maximum(*sides) / (_GROUP_LIMIT - form.words)  # Rounding adds up to 1 for a pair.
    largest = (2**16 - 1) // steps[0].size  # So that a column's whole sum fits 32 bits.
    scales = np.maximum(steps.max(axis=(1, 3), keepdims=True), 1e-12) / largest
    multipliers = np.ceil(steps / scales).clip(1, largest)
    small = np.rint(groups / (multipliers * scales))
    words = [
        part.astype(integer, order="C").reshape(*part.shape[:3], -1).view(np.int32)
        for part, integer in ((small, np.int8), (multipliers, np.int16))
    ]
    whole = (small * multipliers).astype(np.int32).reshape(by_column.shape)
    return np.concatenate(words, axis=2), whole, scales.ravel()


def padded(weights: Floats, form: Form, axis: int) -> Floats:
    extra = [(0, form.padded(n) - n if each == axis else 0) for each, n in enumerate(weights.shape)]
    return np.pad(weights, extra)


def aligned(shape: tuple[int, ...], dtype: type[np.generic]) -> NDArray[Any]:
    """An array that starts a cache line: a vector that straddles two costs two loads."""
    size = np.dtype(dtype).itemsize * math.prod(shape)
    raw = np.empty(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def row_of(builder: Any, array: Any, index: Any) -> Any:
    """A pointer into one of numba's arrays."""
    start = builder.mul(index, builder.extract_value(array.strides, 0))
    return cgutils.pointer_add(builder, array.data, start)


def tile(builder: Any, array: Any) -> list[Any]:
    return [row_of(builder, array, cgutils.intp_t(row)) for row in range(TILE)]


class Product:
    """`matrix` and `factors` are pointers: to a `Matrix`'s arrays, and to each vector of a tile.

    A `size` of 0 stands for vectors of zeros, and reads none of them.
    """

    def __init__(
        self, code: Vectors, form: Form, matrix: Sequence[Any], factors: Sequence[Any], size: Any
    ) -> None:
        self._code, self._form, self._matrix = code, form, Matrix(*matrix)
        self._factors, self._dots = factors, code.divided(size, form.depth)

    def block(self, block: Any) -> Iterator[tuple[Any, Any, Any]]:
        """For each gate: its column, and as floats the whole tile's sums and their scales.

        A gate's code is written when it is asked for, so the gate before can leave the registers.
        """
        code = self._code
        for first in range(0, GATES, self._form.gates_at_once):
            gates = range(first, first + self._form.gates_at_once)
            sums = self._sums(block, gates)
            for gate in gates:
                column = code.index(block, GATES, gate)
                whole = code.joined([sums[row, gate] for row in range(TILE)])
                scales = code.gather([self._matrix.scales] * TILE, F32, column)
                yield column, code.floats(whole), scales

    def _sums(self, block: Any, gates: range) -> dict[tuple[int, int], Any]:
        """They stay in registers, and each load of weights serves the whole tile."""
        code, form, builder = self._code, self._form, self._code.builder
        sums: dict[tuple[int, int], Any] = {}
        for gate in gates:
            offsets = code.load(self._matrix.offsets, I32, code.index(block, GATES, gate))
            start = builder.select(
                cgutils.is_null(builder, self._dots), offsets.type(None), offsets
            )
            sums |= {(row, gate): cgutils.alloca_once_value(builder, start) for row in range(TILE)}
        with cgutils.for_range(builder, self._dots) as dots:
            weights = [self._weights(code.index(block, self._dots, dots.index), g) for g in gates]
            for row, vector in enumerate(self._factors):
                factors = [
                    code.spread(vector, I32, code.index(dots.index, form.words, word))
                    for word in range(form.words)
                ]
                for gate, words in zip(gates, weights, strict=True):
                    total = sums[row, gate]
                    builder.store(form.dot(builder, builder.load(total), factors, words), total)
        return {key: builder.load(total) for key, total in sums.items()}

    def _weights(self, dot: Any, gate: int) -> list[Any]:
        code, count = self._code, self._form.weight_words
        first = code.index(dot, GATES, gate)
        return [
            code.load(self._matrix.weights, I32, code.index(first, count, word))
            for word in range(count)
        ]
