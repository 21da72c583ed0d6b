"""Both LSTMs alone, on the same token ids: the kernel, ONNX Runtime and Keras."""

import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from benchmarks.markdown import table
from benchmarks.peak import peak_rate
from benchmarks.peers.steps import Steps
from benchmarks.rig import Rig
from tweetmood.model.bundle import MODELS, Bundle
from tweetmood.model.instructions import FORMS, available_forms
from tweetmood.model.pair import Pair, softmax
from tweetmood.text.vocabulary import READABLE, Encoded

BATCH = 2000
LEAST_AGREEMENT = 0.97


def kernel(rig: Rig) -> None:
    pair, texts = Pair(rig.bundle), list(rig.texts(rig.count(10_000)))
    texts = [
        text for text, s in zip(texts, pair.encode(texts).states, strict=True) if s == READABLE
    ]
    batches = [pair.encode(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]
    lists = [[b.ids[start:end].tolist() for start, end in pairwise(b.bounds)] for b in batches]
    keras_time, reference = _keras(rig.bundle, batches)
    steps = Steps(rig.model)
    onnx_time, onnx_scores = _timed(steps.scores, lists)

    def row(name: str, seconds: float, scores: np.ndarray, peak: str = "") -> tuple[object, ...]:
        same = _agreement(scores, reference)
        return name, seconds * 1e6 / len(texts), onnx_time / seconds, peak, f"{same:.2%}"

    form, tokens = available_forms()[0], sum(len(batch.ids) for batch in batches)
    seconds, scores = _timed(lambda batch: np.stack(pair.score(batch)[:2]), batches)
    rate, peak = tokens * _products_a_token(rig.bundle) / seconds, peak_rate(FORMS[form])
    rows = [
        row(f"kernel, {form}", seconds, scores, f"{rate / peak:.0%} of {peak / 1e9:.0f} G/s"),
        row("ONNX Runtime int8", onnx_time, onnx_scores),
        row("Keras, by length", keras_time, reference),
    ]
    peer_tokens = sum(len(steps.ids(text)) for text in texts)
    table(
        "The kernel alone",
        f"{len(texts):,} tweets of {tokens / len(texts):.1f} tokens (the peer's own tokeniser "
        f"makes {peer_tokens / len(texts):.1f}), {BATCH:,} at a time; the best of three. The "
        "peak is of multiply-adds, measured with the kernel's own instructions on "
        "registers alone; the share counts the recurrent products only.",
        (
            "scorer",
            "CPU µs a tweet",
            "× as fast as ONNX Runtime",
            "share of the peak",
            "labels as Keras's",
        ),
        rows,
    )
    if _agreement(onnx_scores, reference) < LEAST_AGREEMENT:
        raise RuntimeError("The peer's model does not compute what ours does.")


def _timed(score: Callable[[Any], np.ndarray], batches: Sequence[Any]) -> tuple[float, np.ndarray]:
    """The CPU time of all batches, and their scores as [model, text, class]."""
    score(batches[0])
    seconds = []
    for _ in range(3):
        start = time.process_time()
        scores = [score(batch) for batch in batches]
        seconds.append(time.process_time() - start)
    return min(seconds), np.concatenate(scores, axis=1)


def _keras(bundle: Bundle, batches: list[Encoded]) -> tuple[float, np.ndarray]:
    from tweetmood_trainer.networks.lstm import from_served
    from tweetmood_trainer.networks.sequences import Sequences

    models = [from_served(bundle.networks[name]) for name in MODELS]

    def score(batch: Encoded) -> np.ndarray:
        sequences = Sequences(batch.ids, batch.bounds)
        scores = np.empty((len(models), len(sequences), len(bundle.labels)), np.float32)
        for rows in sequences.batches(256):
            scores[:, rows] = [softmax(m.predict_on_batch(sequences.padded(rows))) for m in models]
        return scores

    return _timed(score, batches)


def _agreement(scores: np.ndarray, reference: np.ndarray) -> float:
    return float((scores.argmax(axis=2) == reference.argmax(axis=2)).mean())


def _products_a_token(bundle: Bundle) -> int:
    return sum(lstm.recurrent.size for each in bundle.networks.values() for lstm in each.directions)
