"""A network in int8: token ids in, logits out."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from tweetmood.compiling import arguments, compiled, inner
from tweetmood.model.cell import GATE_SCALE, STATE_SCALE, Operands, Step
from tweetmood.model.gates import InputGates, Rows
from tweetmood.model.instructions import FORMS, available_forms
from tweetmood.model.matrix import TILE, Matrix, aligned, packed, padded, row_of, tile
from tweetmood.model.network import Floats, Network
from tweetmood.model.vectors import F32, I32, Vectors
from tweetmood.text.vocabulary import Encoded, Ids

Indexes = NDArray[np.intp]


class Direction(NamedTuple):
    inputs: InputGates
    recurrent: Matrix  # Its products are in the units of the inputs.
    head: Floats  # [class, unit]


class Kernel:
    def __init__(self, network: Network, form: str | None = None) -> None:
        self.form = form or available_forms()[0]
        self._run, shape = _runner(self.form), FORMS[self.form]
        heads = np.split(network.head, len(network.directions))
        self._directions = [
            Direction(
                InputGates(network, lstm, self.form),
                packed(lstm.recurrent * (GATE_SCALE / STATE_SCALE), shape),
                padded(head, shape, axis=0).T.copy(),
            )
            for lstm, head in zip(network.directions, heads, strict=True)
        ]
        self._units, self._words = shape.padded(network.units), len(network.word_scales)
        self._head_bias = network.head_bias

    def logits(self, encoded: Encoded, order: Indexes) -> Floats:
        """For the texts in `order`, which lists non-empty ones from shortest to longest."""
        logits = np.tile(self._head_bias, (len(encoded.states), 1))
        states = aligned((2, TILE, self._units), FORMS[self.form].integer)
        memory = aligned((2, TILE, self._units), np.float32)
        ids, common = encoded.ids.copy(), len(self._directions[0].inputs.table)
        rare = np.empty_like(ids)
        rare = rare[: _renumber(ids, common, np.zeros(self._words, np.int32), rare)]
        for backward, (inputs, recurrent, head) in enumerate(self._directions):
            self._run(
                inputs.table, inputs.rows(rare), recurrent, head,
                ids, encoded.bounds, order, backward, states, memory, logits,
            )  # fmt: skip
        return logits


@compiled
def _renumber(ids: Ids, common: int, numbers: Ids, rare: Ids) -> int:
    """Number the rare words among `ids` on from the common ones, list them, and count them."""
    count = 0
    for at, word in enumerate(ids):
        if word >= common:
            if not numbers[word]:
                numbers[word], rare[count], count = common + count, word, count + 1
            ids[at] = numbers[word]
    return count


@functools.cache
def _runner(form: str) -> Callable[..., None]:
    def run(
        common: Rows, rare: Rows, recurrent: Matrix, head: Floats, ids: Ids, bounds: Indexes,
        order: Indexes, backward: int, states: NDArray[Any], memory: Floats, logits: Floats,
    ) -> None:  # fmt: skip
        """Add one direction's share to the logits."""
        cells, peaks = memory[0], memory[1]
        for first in range(0, len(order), TILE):
            tweets, last = order[first : first + TILE], len(order) - 1
            next_tweets = order[min(first + TILE, last) : first + 2 * TILE]
            steps = bounds[tweets[-1] + 1] - bounds[tweets[-1]]
            cells[:], peaks[:] = 0, -1
            words, step = _words(ids, bounds, tweets, backward, 0), 0
            for row, tweet in enumerate(tweets):
                # Each tweet is read off as it ends, and idles until the longest has.
                while step < bounds[tweet + 1] - bounds[tweet]:
                    if step + 1 < steps:
                        following = _words(ids, bounds, tweets, backward, step + 1)
                    else:
                        following = _words(ids, bounds, next_tweets, backward, 0)
                    held = states[step & 1], states[~step & 1], cells, peaks
                    _step(form, recurrent, (common, rare), words, following, held, step == 0)
                    words, step = following, step + 1
                for label in range(len(head)):
                    logits[tweet, label] += _weighted_sum(head[label], peaks[row])

    return compiled(run, form)


@inner
def _words(
    ids: Ids, bounds: Indexes, tweets: Indexes, backward: int, step: int
) -> tuple[int, int, int, int]:
    last = len(tweets) - 1
    return (
        _word(ids, bounds, tweets[0], backward, step),
        _word(ids, bounds, tweets[min(1, last)], backward, step),
        _word(ids, bounds, tweets[min(2, last)], backward, step),
        _word(ids, bounds, tweets[last], backward, step),
    )


@inner
def _word(ids: Ids, bounds: Indexes, tweet: int, backward: int, step: int) -> int:
    first, last = bounds[tweet], bounds[tweet + 1] - 1
    return int(np.intp(ids[max(last - step, first) if backward else min(first + step, last)]))


@intrinsic  # type: ignore[untyped-decorator]
def _weighted_sum(typing: Any, weights: Any, values: Any) -> Any:
    """In a fixed order, which numba's own loop would keep only by not using vectors."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        first, second = arguments(context, builder, signature, given)
        code = Vectors(builder, 4)
        total = cgutils.alloca_once_value(builder, ir.VectorType(F32, code.lanes)(None))
        with cgutils.for_range(builder, code.divided(first.nitems, code.lanes)) as loop:
            weight, value = (code.load(each.data, F32, loop.index) for each in (first, second))
            builder.store(code.multiply_add(weight, value, builder.load(total)), total)
        lanes = (builder.extract_element(builder.load(total), I32(n)) for n in range(code.lanes))
        return functools.reduce(builder.fadd, lanes)

    return types.float32(weights, values), emit


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _step(
    typing: Any, form: Any, recurrent: Any, tables: Any, words: Any, following: Any, held: Any,
    is_first: Any,
) -> Any:  # fmt: skip
    """Hands `run`'s arrays to `cell.Step`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _, recurrent, (common, rare), *words, held, is_first = arguments(
            context, builder, signature, values
        )

        def inputs(word: Any) -> Any:
            number = builder.sub(word, builder.extract_value(common.shape, 0))
            is_common = builder.icmp_signed("<", number, number.type(0))
            rows = row_of(builder, common, word), row_of(builder, rare, number)
            return builder.select(is_common, *rows)

        operands = Operands(
            [array.data for array in recurrent],
            *([*map(inputs, each)] for each in words),
            *(tile(builder, array) for array in held),
        )
        units = builder.extract_value(held[0].shape, 1)
        Step(builder, FORMS[form.literal_value], units, is_first, operands).emit()

    return types.void(form, recurrent, tables, words, following, held, is_first), emit
