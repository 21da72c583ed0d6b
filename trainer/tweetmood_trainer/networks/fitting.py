"""The training loop: class weights, early stopping, progress, and a checkpoint every epoch."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from rich.console import Console
from rich.progress import Progress

from tweetmood.model.network import Floats
from tweetmood.model.pair import softmax
from tweetmood.saving import replacing
from tweetmood.text.vocabulary import UNKNOWN
from tweetmood_trainer.networks.epochs import Epoch
from tweetmood_trainer.networks.optimizer import Optimizer
from tweetmood_trainer.networks.sequences import Sequences

_WARM_UP_SHARE = 0.03
_PREDICTED_AT_ONCE = 256

logger = logging.getLogger(__name__)


class Lessons(NamedTuple):
    """Texts and what to say of them: [text, class], one-hot or a teacher's probabilities."""

    sequences: Sequences
    targets: Floats


@dataclass(frozen=True)
class FitOptions:
    epochs: int = 6
    patience: int | None = 2  # With None, every epoch runs and the last is kept.
    tolerance: float = 0.0  # A later epoch is kept unless its loss is this share above the lowest.
    batch_size: int | None = None  # With None, it grows with the data, from 16 to 256.
    learning_rate: float = 4e-3
    vector_rate: float = 0.1
    decay: bool = True  # Both rates fall to 0 in a straight line, which averages the last steps.
    balanced: bool = True
    word_dropout: float = 0.03  # Teaches the network to read around an unknown word.
    longest: int = 400
    seed: int = 0


def fit(
    model: Any,
    training: Lessons,
    validation: Lessons,
    options: FitOptions,
    name: str = "LSTM",
    checkpoint: Path | None = None,
) -> list[Epoch]:
    """Train any model of `lstm`'s kind, and leave it as it was at its best epoch."""
    optimizer = Optimizer(model, options.learning_rate, options.vector_rate)
    epochs, best = _resume(checkpoint, optimizer)
    infer = _inference(model)
    while len(epochs) < options.epochs and not _has_stalled(epochs, options):
        title = f"{name}, epoch {len(epochs) + 1}/{options.epochs}"
        trained = _train_epoch(optimizer, training, options, len(epochs), title)
        predicted = softmax(_logits(infer, validation.sequences, options.longest))
        epochs.append(Epoch(*trained, *_figures(predicted, validation.targets, options.balanced)))
        logger.info(
            "%s: loss %.3f, accuracy %.3f; validation loss %.3f, accuracy %.3f", title, *epochs[-1]
        )
        if options.patience is None or _best(epochs, options) == len(epochs) - 1:
            best = model.get_weights()
        if checkpoint:
            _save(checkpoint, optimizer, epochs, best)
    model.set_weights(best)
    return epochs


def predict(model: Any, sequences: Sequences, longest: int | None = None) -> Floats:
    """The model's output for each text."""
    return _logits(_inference(model), sequences, longest)


def class_weights(targets: Floats) -> Floats:
    """Weights under which every class counts the same."""
    return np.asarray(1 / targets.shape[1] / np.maximum(targets.mean(axis=0), 1e-6), np.float32)


def _train_epoch(
    optimizer: Optimizer, lessons: Lessons, options: FitOptions, epoch: int, title: str
) -> tuple[float, float]:
    random = np.random.default_rng([options.seed, epoch])
    size = options.batch_size or int(np.clip(len(lessons.targets) // 200, 16, 256))
    batches = lessons.sequences.batches(size, random)
    weights = class_weights(lessons.targets) if options.balanced else np.float32(1)
    logits = np.zeros_like(lessons.targets)
    with Progress(console=Console(stderr=True), transient=True) as progress:
        steps = progress.track(batches, description=title)
        for rows, pace in zip(steps, _paces(options, epoch, len(batches)), strict=True):
            ids = lessons.sequences.padded(rows, options.longest)
            ids[(random.random(ids.shape) < options.word_dropout) & (ids >= 0)] = UNKNOWN
            logits[rows] = optimizer.step(ids, lessons.targets[rows] * weights, pace)
    return _figures(softmax(logits), lessons.targets, options.balanced)


def _paces(options: FitOptions, epoch: int, steps: int) -> Iterator[np.float32]:
    done = (epoch + (np.arange(steps) + 0.5) / steps) / options.epochs
    paces = np.minimum(done / _WARM_UP_SHARE, 1 - done) if options.decay else np.ones(steps)
    return iter(paces.astype(np.float32))


def _figures(probabilities: Floats, targets: Floats, balanced: bool) -> tuple[float, float]:
    weighted = targets * class_weights(targets) if balanced else targets
    loss = -(weighted * np.log(np.maximum(probabilities, 1e-9))).sum() / weighted.sum()
    return float(loss), float((probabilities.argmax(axis=1) == targets.argmax(axis=1)).mean())


def _inference(model: Any) -> Any:
    return tf.function(
        model, input_signature=[tf.TensorSpec((None, None), tf.int32)], autograph=False
    )


def _logits(infer: Any, sequences: Sequences, longest: int | None) -> Floats:
    batches = sequences.batches(_PREDICTED_AT_ONCE)
    outputs = np.concatenate([infer(sequences.padded(rows, longest)).numpy() for rows in batches])
    return np.asarray(outputs[np.concatenate(batches).argsort()], np.float32)


def _best(epochs: list[Epoch], options: FitOptions) -> int:
    losses = np.array([epoch.validation_loss for epoch in epochs])
    return int(np.flatnonzero(losses <= losses.min() * (1 + options.tolerance))[-1])


def _has_stalled(epochs: list[Epoch], options: FitOptions) -> bool:
    if not epochs or options.patience is None:
        return False
    return len(epochs) - 1 - _best(epochs, options) >= options.patience


def _save(checkpoint: Path, optimizer: Optimizer, epochs: list[Epoch], best: list[Any]) -> None:
    with replacing(checkpoint) as partial:
        np.savez(partial, np.array(epochs), *(each.numpy() for each in optimizer.variables), *best)


def _resume(checkpoint: Path | None, optimizer: Optimizer) -> tuple[list[Epoch], list[Any]]:
    if not (checkpoint and checkpoint.exists()):
        return [], []
    with np.load(checkpoint) as saved:
        figures, *arrays = saved.values()
    for variable, value in zip(optimizer.variables, arrays, strict=False):
        variable.assign(value)
    logger.info("Going on after epoch %d of an earlier run.", len(figures))
    return [Epoch(*row) for row in figures.tolist()], arrays[len(optimizer.variables) :]
