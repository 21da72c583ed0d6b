"""The forms of the kernel. They differ only in vector width and in the integer dot product."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba.core.registry import cpu_target

from tweetmood.model.vectors import I8, I16, I32, call

# (builder, sums, factors, weights), in vectors of 32-bit lanes. Each lane of the factors and the
# weights packs several small integers; the products of a lane are added to its sum.
Dot = Callable[[Any, Any, Sequence[Any], Sequence[Any]], Any]


@dataclass(frozen=True)
class Form:
    feature: str | None  # What the processor must have, by LLVM's name.
    lanes: int
    integer: type[np.int8] | type[np.int16]  # How factors and weights are held.
    dot: Dot
    gates_at_once: int  # As many as leave the sums of a tile in registers.
    offset: int = 0  # Added to factors where the instruction takes them unsigned.
    # Vectors of factors that `dot` takes. Several are first summed in 16 bits, and their weights
    # are followed by a vector of multipliers for those sums: see `matrix._grouped`.
    words: int = 1

    @property
    def packed(self) -> int:
        return 4 // np.dtype(self.integer).itemsize

    @property
    def depth(self) -> int:
        """How many products one `dot` adds to each sum."""
        return self.packed * self.words

    @property
    def weight_words(self) -> int:
        return self.words + (self.words > 1)

    def padded(self, count: int) -> int:
        """The next size that fills whole vectors and whole dot products."""
        return count + -count % max(self.lanes, self.depth)


def _unpacked(builder: Any, vector: Any, integer: Any) -> Any:
    return builder.bitcast(vector, ir.VectorType(integer, vector.type.count * 32 // integer.width))


def _byte_dot(name: str) -> Dot:
    def dot(builder: Any, sums: Any, factors: Sequence[Any], weights: Sequence[Any]) -> Any:
        octets = (_unpacked(builder, each, I8) for each in (*factors, *weights))
        return call(builder, name, sums.type, sums, *octets)

    return dot


def _avx2_dot(builder: Any, sums: Any, factors: Sequence[Any], weights: Sequence[Any]) -> Any:
    multipliers = _unpacked(builder, weights[-1], I16)
    pairs = (
        call(
            builder, "llvm.x86.avx2.pmadd.ub.sw", multipliers.type,
            *(_unpacked(builder, each, I8) for each in words),
        )
        for words in zip(factors, weights[:-1], strict=True)
    )  # fmt: skip
    groups = functools.reduce(builder.add, pairs)
    wide = call(builder, "llvm.x86.avx2.pmadd.wd", sums.type, groups, multipliers)
    return builder.add(sums, wide)


def _portable_dot(builder: Any, sums: Any, factors: Sequence[Any], weights: Sequence[Any]) -> Any:
    lanes = sums.type.count
    wide = ir.VectorType(I32, 2 * lanes)
    halves = (builder.sext(_unpacked(builder, each, I16), wide) for each in (*factors, *weights))
    products = builder.mul(*halves)
    even, odd = (
        builder.shuffle_vector(products, products, sums.type(list(range(first, 2 * lanes, 2))))
        for first in (0, 1)
    )
    return builder.add(sums, builder.add(even, odd))


# Fastest first.
FORMS = {
    "avx512-vnni": Form(
        "avx512vnni", 16, np.int8, _byte_dot("llvm.x86.avx512.vpdpbusd.512"), 4, 128
    ),
    "avx-vnni": Form("avxvnni", 8, np.int8, _byte_dot("llvm.x86.avx512.vpdpbusd.256"), 2, 128),
    "avx2": Form("avx2", 8, np.int8, _avx2_dot, 1, 128, words=4),
    "neon": Form("dotprod", 4, np.int8, _byte_dot("llvm.aarch64.neon.sdot.v4i32.v16i8"), 4),
    "portable": Form(None, 4, np.int16, _portable_dot, 2),
}


def available_forms() -> list[str]:
    """The forms that numba's target can run. It is also the key of numba's cache."""
    triple, processor, listed = cpu_target.target_context.codegen().magic_tuple()
    features = {None, *(name[1:] for name in listed.split(",") if name.startswith("+"))}
    if triple.startswith(("aarch64", "arm64")) and has_arm_dot(triple, processor, listed):
        features.add("dotprod")
    return [name for name, form in FORMS.items() if form.feature in features]


def has_arm_dot(triple: str, processor: str, features: str) -> bool:
    """LLVM knows this by the processor's name, and does not list it. So see whether it uses it."""
    vector, module = ir.VectorType(I8, 16), ir.Module()
    function = ir.Function(module, ir.FunctionType(I32, [vector, vector]), "dot")
    builder = ir.IRBuilder(function.append_basic_block())
    products = builder.mul(*(builder.sext(each, ir.VectorType(I32, 16)) for each in function.args))
    builder.ret(call(builder, "llvm.vector.reduce.add.v16i32", I32, products))
    machine = binding.Target.from_triple(triple).create_target_machine(processor, features)
    return "sdot" in machine.emit_assembly(binding.parse_assembly(str(module)))
