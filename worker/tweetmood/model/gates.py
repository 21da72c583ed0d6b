"""A word's input to an LSTM's gates: its vector times the input weights, plus the bias.

It is worked out on load for the common words, so that reading one costs a look-up. The rare words,
which are most of the vocabulary and little of any text, are worked out as they turn up.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from tweetmood.compiling import arguments, compiled
from tweetmood.model.cell import GATE_SCALE
from tweetmood.model.instructions import FORMS
from tweetmood.model.matrix import GATES, TILE, Matrix, Product, aligned, columns, packed, tile
from tweetmood.model.network import Floats, Lstm, Network
from tweetmood.model.vectors import F32, I16, I32, Vectors
from tweetmood.text.vocabulary import Ids

Rows = NDArray[np.int16]

TABLE_BYTES = 4 * 2**20  # For each direction of each model.

_LARGEST_GATE = 2**15 - 1  # Three times the size at which a gate is fully open or shut.


class InputGates:
    def __init__(self, network: Network, lstm: Lstm, form: str) -> None:
        self._network, self._form, self._fill = network, FORMS[form], _filler(form)
        self._matrix = packed(lstm.input * GATE_SCALE, self._form)
        self._bias = columns(lstm.bias[None] * GATE_SCALE, self._form)[0]
        common = min(len(network.word_scales), TABLE_BYTES // (2 * len(self._bias)))
        self.table = self.rows(np.arange(common, dtype=np.int32))

    def rows(self, words: Ids) -> Rows:
        vectors, scales = self._network.word_vectors, self._network.word_scales
        rows = aligned((len(words) + -len(words) % TILE, len(self._bias)), np.int16)
        factors = np.zeros((TILE, self._form.padded(vectors.shape[1])), self._form.integer)
        self._fill(vectors, scales, self._matrix, self._bias, words, factors, rows)
        return rows[: len(words)]


@functools.cache
def _filler(form: str) -> Callable[..., None]:
    offset = FORMS[form].offset

    def fill(
        vectors: NDArray[np.int8], word_scales: Floats, matrix: Matrix, bias: Floats, words: Ids,
        factors: NDArray[Any], rows: Rows,
    ) -> None:  # fmt: skip
        scales = np.zeros(TILE, np.float32)
        for first in range(0, len(words), TILE):
            for row in range(min(TILE, len(words) - first)):
                word = words[first + row]
                scales[row] = word_scales[word]
                for at in range(vectors.shape[1]):
                    factors[row, at] = vectors[word, at] + offset
            _fill_tile(form, matrix, factors, scales, bias, rows[first:])

    return compiled(fill, form)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _fill_tile(
    typing: Any, form: Any, matrix: Any, factors: Any, scales: Any, bias: Any, rows: Any
) -> Any:
    shape = FORMS[form.literal_value]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _, matrix, factors, scales, bias, rows = arguments(context, builder, signature, values)
        code, size = Vectors(builder, shape.lanes), builder.extract_value(factors.shape, 1)
        product = Product(code, shape, [each.data for each in matrix], tile(builder, factors), size)
        word_scales = code.joined([code.spread(scales.data, F32, I32(row)) for row in range(TILE)])
        with cgutils.for_range(builder, code.divided(bias.nitems, GATES * shape.lanes)) as blocks:
            for column, *each in product.block(blocks.index):
                biases = code.gather([bias.data] * TILE, F32, column)
                gates = code.multiply_add(builder.fmul(*each), word_scales, biases)
                whole = code.rounded(code.clamped(gates, _LARGEST_GATE), I16)
                code.scatter(tile(builder, rows), column, whole)

    return types.void(form, matrix, factors, scales, bias, rows), emit
