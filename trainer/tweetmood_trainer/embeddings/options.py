"""What both ways of training vectors take."""

import os
from dataclasses import dataclass, field
from typing import Literal

from tweetmood.errors import InputError
from tweetmood.wording import counted

Method = Literal["skipgram", "cbow", "glove"]
Format = Literal["text", "binary", "glove"]


@dataclass(frozen=True)
class VectorOptions:
    dimensions: int = 100
    window: int = 5  # Words on each side.
    min_count: int = 3
    epochs: int = 5
    seed: int = 0
    threads: int = field(default_factory=lambda: os.cpu_count() or 1)


@dataclass(frozen=True)
class Word2VecOptions(VectorOptions):
    """A seed repeats a run only on one thread: gensim's threads share weights without locks."""

    skip_gram: bool = True  # Otherwise CBOW.
    negatives: int = 5


@dataclass(frozen=True)
class GloveOptions(VectorOptions):
    """A seed repeats a run on any number of threads."""

    window: int = 10
    epochs: int = 15
    learning_rate: float = 0.3
    full_weight_count: float = 10.0  # The paper's x_max, lowered for millions of words.
    max_cells: int = 64_000_000  # Of the matrix, 12 bytes each. Past it the weakest are dropped.


def too_little_text(options: VectorOptions) -> InputError:
    return InputError(
        f"Cannot train word vectors: no word occurs {counted(options.min_count, 'time')} or more. "
        "Give more text, or a lower minimum count."
    )
