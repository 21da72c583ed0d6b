"""Training speed: GloVe beside gensim's skip-gram, and our loop beside a plain Keras `fit`."""

import time
from collections.abc import Callable

import numpy as np

from benchmarks.markdown import table
from benchmarks.rig import Rig
from tweetmood.model.pair import Pair
from tweetmood.text.cleaner import Cleaner

EPOCHS = 2
BATCH_SIZE = 128


def vectors(rig: Rig) -> None:
    from tweetmood_trainer.embeddings.glove import train_glove
    from tweetmood_trainer.embeddings.options import GloveOptions, Word2VecOptions
    from tweetmood_trainer.embeddings.word2vec import train_word2vec

    sentences = Cleaner(rig.bundle.cleaner).tokens(list(rig.texts(rig.count(60_000))))
    train_glove(sentences[:500], GloveOptions(epochs=1, min_count=1))  # Compiles.
    glove, skip_gram = GloveOptions(), Word2VecOptions()
    _compare(
        "Training word vectors",
        f"{sum(map(len, sentences)):,} tokens, {glove.dimensions} dimensions, {glove.threads} "
        "threads, each method with its default window and epochs; counting included.",
        {
            f"GloVe, {glove.epochs} epochs": lambda: train_glove(sentences, glove),
            f"gensim's skip-gram, {skip_gram.epochs} epochs": lambda: train_word2vec(
                sentences, skip_gram
            ),
        },
    )


def lstm(rig: Rig) -> None:
    from tweetmood_trainer.networks.fitting import FitOptions, Lessons, fit
    from tweetmood_trainer.networks.lstm import LstmShape, build_network
    from tweetmood_trainer.networks.sequences import Sequences

    network, classes = rig.bundle.networks["word2vec"], len(rig.bundle.labels)
    shape = LstmShape(network.units, len(network.directions) == 2)
    pair, texts = Pair(rig.bundle), list(rig.texts(rig.count(20_000) + BATCH_SIZE))
    training, validation = (
        Lessons(Sequences(encoded.ids, encoded.bounds), pair.score(encoded).combined)
        for encoded in (pair.encode(texts[BATCH_SIZE:]), pair.encode(texts[:BATCH_SIZE]))
    )
    padded = training.sequences.padded(np.arange(len(training.targets))) + 1
    options = FitOptions(epochs=EPOCHS, patience=None, batch_size=BATCH_SIZE)

    def plain() -> None:
        import keras
        from keras import layers

        recurrent = layers.LSTM(shape.units, return_sequences=True)
        model = keras.Sequential([
            layers.Embedding(len(network.word_scales) + 1, network.word_vectors.shape[1]),
            layers.SpatialDropout1D(shape.spatial_dropout),
            layers.Bidirectional(recurrent) if shape.bidirectional else recurrent,
            layers.GlobalMaxPooling1D(),
            layers.Dropout(shape.dropout),
            layers.Dense(classes, activation="softmax"),
        ])  # fmt: skip
        model.compile("adam", "categorical_crossentropy")
        model.fit(padded, training.targets, BATCH_SIZE, EPOCHS, verbose=0)

    _compare(
        "Training an LSTM",
        f"The bundle's shape, {len(padded):,} tweets, {EPOCHS} epochs in batches of {BATCH_SIZE}, "
        "vectors tuned; building the graph included.",
        {
            "tweetmood": lambda: fit(
                build_network(shape, network.vectors, classes), training, validation, options
            ),
            f"Keras `fit`, padded to the longest ({padded.shape[1]} tokens)": plain,
        },
    )


def _compare(title: str, method: str, jobs: dict[str, Callable[[], object]]) -> None:
    rounds = [[_timed(job) for job in jobs.values()] for _ in range(3)]
    rows = [(name, *sorted(times)[1]) for name, *times in zip(jobs, *rounds, strict=True)]
    header = ("training", "seconds", "CPU seconds", "seconds, × the first")
    method += " The median of three alternating runs."
    table(title, method, header, [(*row, row[1] / rows[0][1]) for row in rows])


def _timed(job: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - wall, time.process_time() - cpu
