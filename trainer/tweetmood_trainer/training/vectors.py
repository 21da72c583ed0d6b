"""The word vectors that each LSTM starts from."""

import logging
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

from tweetmood.model.network import Floats
from tweetmood.saving import replacing
from tweetmood_trainer.embeddings.files import load_vectors
from tweetmood_trainer.embeddings.methods import train_vectors
from tweetmood_trainer.embeddings.options import Method
from tweetmood_trainer.embeddings.pretrained import coverage, table_for
from tweetmood_trainer.networks.lstm import standardised
from tweetmood_trainer.training.lexicon import Lexicon
from tweetmood_trainer.training.options import TrainOptions

_TRUSTED_COUNT = (
    10  # A word seen this often keeps half of its vector; a rarer one's is mostly noise.
)
_WORD2VEC_TOKENS = 4_000_000  # A small corpus is read more often, to see about this many.

logger = logging.getLogger(__name__)


def word_vectors(
    model: str, lexicon: Lexicon, corpus: list[str], options: TrainOptions, checkpoint: Path
) -> Floats:
    """A row for each of the lexicon's words: pretrained if the options name some, else trained."""
    if checkpoint.exists():
        return np.asarray(np.load(checkpoint))
    sentences = lexicon.sentences(corpus)
    if source := pretrained_source(model, options):
        vectors = load_vectors(source)
        logger.info("%s covers %s.", source, coverage(sentences, vectors))
        table = standardised(table_for(lexicon.words, vectors, options.seed))
    else:
        method: Method = "glove" if model == "glove" else options.word2vec
        table = _trained(method, lexicon.words, sentences, options)
    with replacing(checkpoint) as partial:
        np.save(partial, table)
    return table


def pretrained_source(model: str, options: TrainOptions) -> str | None:
    return options.glove_vectors if model == "glove" else options.word2vec_vectors


def extended(known: dict[str, Floats], own: dict[str, Floats], words: list[str]) -> Floats:
    """A row for each word: the `known` one, else its `own` mapped into the known ones' space."""
    shared = [word for word in own if word in known]
    mapping = Ridge(alpha=10).fit([own[word] for word in shared], [known[word] for word in shared])
    mapped = dict(zip(own, mapping.predict(list(own.values())), strict=True)) | known
    return np.array([mapped[word] for word in words], np.float32)


def _trained(
    method: Method, words: list[str], sentences: list[list[str]], options: TrainOptions
) -> Floats:
    counts = Counter(chain.from_iterable(sentences))
    passes = int(np.clip(_WORD2VEC_TOKENS // max(counts.total(), 1), 5, 30))
    vectors = train_vectors(
        sentences, method, dimensions=options.dimensions, min_count=1, seed=options.seed,
        epochs=None if method == "glove" else passes,
    )  # fmt: skip
    seen = np.array([counts[word] for word in words], np.float32)[:, None]
    table = standardised(table_for(words, vectors, options.seed))
    return np.asarray(table * seen / (seen + _TRUSTED_COUNT), np.float32)
