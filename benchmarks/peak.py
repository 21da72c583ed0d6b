"""The most integer multiply-adds a second that one core does with a form's own instructions."""

import time
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from tweetmood.model.instructions import Form
from tweetmood.model.vectors import I32

_REGISTERS = 15  # As many sums as fit beside the weights, to hide the instructions' latency.
_ROUNDS = 10_000_000


def peak_rate(form: Form) -> float:
    @intrinsic
    def products(typing: Any, rounds: Any, seed: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _emit(form, builder, *arguments)

        return numba.int32(numba.intp, numba.int32), emit

    run = numba.njit(lambda rounds, seed: products(rounds, seed))
    run(1, 3)
    seconds = []
    for _ in range(3):
        start = time.thread_time()
        run(_ROUNDS, 3)
        seconds.append(time.thread_time() - start)
    return _ROUNDS * _sums(form) * form.lanes * form.depth / min(seconds)


def _sums(form: Form) -> int:
    return _REGISTERS - form.weight_words - (form.words > 1)


def _emit(form: Form, builder: Any, rounds: Any, seed: Any) -> Any:
    """Each sum feeds on itself and starts from a value of its own, so none can be left out."""
    vector = ir.VectorType(I32, form.lanes)

    def start(number: int) -> Any:
        return builder.insert_element(
            vector(list(range(form.lanes))), builder.add(seed, I32(number)), I32(0)
        )

    weights = [start(-1 - word) for word in range(form.weight_words)]
    sums = [cgutils.alloca_once_value(builder, start(number)) for number in range(_sums(form))]
    with cgutils.for_range(builder, rounds):
        for place in sums:
            value = builder.load(place)
            builder.store(form.dot(builder, value, [value] * form.words, weights), place)
    total = I32(0)
    for place in sums:
        for lane in range(form.lanes):
            total = builder.xor(total, builder.extract_element(builder.load(place), I32(lane)))
    return total
