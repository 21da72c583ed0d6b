"""One model's weights: word vectors, an LSTM in one or both directions, max pooling and a head."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_DIRECTIONS = ("forward", "backward")
_MOST_DIMENSIONS = 2048  # Far above any word vectors in use.
_LARGEST_WEIGHT = 1e6  # Far above any trained one, and far below what could overflow.


class Lstm(NamedTuple):
    """As Keras holds it: [dimension, 4 * units], [units, 4 * units] and [4 * units]."""

    input: Floats
    recurrent: Floats
    bias: Floats


@dataclass(frozen=True, eq=False)
class Network:
    word_vectors: NDArray[np.int8]  # [word, dimension], each row in units of its scale.
    word_scales: Floats
    directions: tuple[Lstm, ...]
    head: Floats  # [direction * unit, class]
    head_bias: Floats

    @property
    def units(self) -> int:
        return len(self.directions[0].recurrent)

    @property
    def vectors(self) -> Floats:
        return np.multiply(self.word_vectors, self.word_scales[:, None], dtype=np.float32)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays = {name: value for name, value in vars(self).items() if name != "directions"}
        for direction, lstm in zip(_DIRECTIONS, self.directions, strict=False):
            arrays |= {f"{direction}.{name}": value for name, value in lstm._asdict().items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], words: int, classes: int) -> Self:
        """Raises ValueError unless every array is as the kernel, which checks nothing, needs it."""

        def checked(name: str, *shape: int | None, dtype: type = np.float32) -> NDArray[Any]:
            array = arrays.get(name)
            if array is None or array.dtype != dtype or array.ndim != len(shape) or not array.size:
                raise ValueError(f"the array {name} is missing or of the wrong kind")
            if any(size not in (None, has) for size, has in zip(shape, array.shape, strict=True)):
                raise ValueError(f"the array {name} does not fit the words, labels or other arrays")
            if dtype is np.float32 and not np.abs(array).max() < _LARGEST_WEIGHT:
                raise ValueError(f"the array {name} holds values that are no weights")
            return array

        vectors = checked("word_vectors", words, None, dtype=np.int8)
        if vectors.shape[1] > _MOST_DIMENSIONS:
            raise ValueError(f"its vectors have over {_MOST_DIMENSIONS} dimensions")
        units = len(checked("forward.recurrent", None, None))
        directions = tuple(
            Lstm(
                checked(f"{direction}.input", vectors.shape[1], 4 * units),
                checked(f"{direction}.recurrent", units, 4 * units),
                checked(f"{direction}.bias", 4 * units),
            )
            for direction in _DIRECTIONS
            if f"{direction}.recurrent" in arrays
        )
        head = checked("head", len(directions) * units, classes)
        scales = checked("word_scales", words)
        return cls(vectors, scales, directions, head, checked("head_bias", classes))


def quantised(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Each row as 8-bit integers, and the scale that turns them back."""
    scales = np.maximum(np.abs(rows).max(axis=1), np.float32(1e-12)) / np.float32(127)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales
