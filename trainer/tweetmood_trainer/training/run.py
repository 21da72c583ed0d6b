"""Train a pair: from scratch, from an existing bundle, or both ways to keep the better."""

import logging
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from tweetmood.errors import InputError
from tweetmood.model.bundle import MODELS, Bundle
from tweetmood.model.network import Floats, quantised
from tweetmood.text.cleaner import Cleaner
from tweetmood.text.vocabulary import RESERVED
from tweetmood_trainer.evaluation.pair import NAMES, evaluate_bundle
from tweetmood_trainer.fingerprints import fingerprint
from tweetmood_trainer.networks import lstm
from tweetmood_trainer.networks.calibration import calibrated
from tweetmood_trainer.networks.epochs import Epoch
from tweetmood_trainer.networks.fitting import FitOptions, Lessons, fit, predict
from tweetmood_trainer.training.lexicon import Lexicon, choose_lexicon
from tweetmood_trainer.training.material import Material, one_hot
from tweetmood_trainer.training.options import TrainOptions
from tweetmood_trainer.training.vectors import extended, word_vectors

_FINE_TUNING: dict[str, Any] = {"learning_rate": 1.5e-3, "vector_rate": 0.05}
_TOLERANCE = 0.015  # Validation loss is this noisy, and the last, slow epochs settle the weights.

logger = logging.getLogger(__name__)


class Trained(NamedTuple):
    bundle: Bundle
    epochs: dict[str, list[Epoch]]


class Run:
    """Its checkpoints lie in a folder under `work`, where the same run finds them again."""

    def __init__(self, material: Material, options: TrainOptions, work: Path) -> None:
        self._material, self._options = material, options
        self._lexicon = choose_lexicon(Cleaner(), material, options.most_words)
        if len(self._lexicon.words) == len(RESERVED):
            raise InputError("No word occurs twice in the training texts. Give more rows.")
        inputs = [options, material.labels, material.targets.tobytes(), material.validation]
        self._folder = work / f"run-{fingerprint([*inputs, *material.texts, *material.corpus])}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def best(self, base: Bundle | None) -> Trained:
        """The better, on validation data, of starting from `base` and starting from scratch."""
        if base is None:
            return self.from_scratch()
        tried = {
            f"from model {base.id}": self.from_bundle(base),
            "from scratch": self.from_scratch(),
        }
        losses = {
            start: evaluate_bundle(trained.bundle, self._material.validation).combined.loss
            for start, trained in tried.items()
        }
        kept = min(losses, key=losses.__getitem__)
        listed = ", ".join(f"{loss:.3f} {start}" for start, loss in losses.items())
        logger.info("Validation loss: %s. Keeping the pair trained %s.", listed, kept)
        return tried[kept]

    def from_scratch(self) -> Trained:
        options = self._options
        shape = lstm.LstmShape(options.units, options.bidirectional, frozen=options.frozen)

        def start(model: str, _: Lessons) -> Any:
            return lstm.build_network(shape, self._vectors(model), len(self._material.labels))

        fitting = FitOptions(options.epochs, vector_rate=options.vector_rate)
        return self._pair("scratch", self._lexicon, start, fitting)

    def from_bundle(self, base: Bundle) -> Trained:
        own_words = self._lexicon.words
        lexicon = Lexicon(Cleaner(base.cleaner), list(dict.fromkeys([*base.words, *own_words])))

        def start(model: str, lessons: Lessons) -> Any:
            network = base.networks[model]
            known = dict(zip(base.words, network.vectors, strict=True))
            own = dict(zip(own_words, self._vectors(model), strict=True))
            vectors, scales = quantised(extended(known, own, lexicon.words))
            network = replace(network, word_vectors=vectors, word_scales=scales)
            head, bias = self._head(base, model, lstm.from_served(network), lessons)
            network = replace(network, head=head, head_bias=bias)
            return lstm.from_served(network, self._options.frozen)

        return self._pair(base.id, lexicon, start, FitOptions(self._options.epochs, **_FINE_TUNING))

    def forget(self) -> None:
        shutil.rmtree(self._folder)

    def _vectors(self, model: str) -> Floats:
        checkpoint = self._folder / f"{model}-vectors.npy"
        return word_vectors(model, self._lexicon, self._material.corpus, self._options, checkpoint)

    def _head(self, base: Bundle, model: str, body: Any, lessons: Lessons) -> tuple[Floats, Floats]:
        """The base's own head if it has these classes; else a new one, fitted to its features."""
        network, known = base.networks[model], [label.casefold() for label in base.labels]
        wanted = [label.casefold() for label in self._material.labels]
        if set(wanted) <= set(known):
            columns = list(map(known.index, wanted))
            return network.head[:, columns], network.head_bias[columns]
        features = predict(lstm.features_of(body), lessons.sequences, FitOptions.longest)
        probe = LogisticRegression(class_weight="balanced", max_iter=300)
        # One blank row for each class, since a teacher may never put a rare one first.
        blanks = np.tile(features.mean(axis=0), (len(wanted), 1))
        classes = np.append(lessons.targets.argmax(axis=1), range(len(wanted)))
        probe.fit(np.concatenate([features, blanks]), classes)
        signs = np.array([-0.5, 0.5]) if len(wanted) == 2 else 1  # Two classes get one column.
        head, bias = probe.coef_.T * signs, probe.intercept_ * signs
        return head.astype(np.float32), bias.astype(np.float32)

    def _pair(
        self, name: str, lexicon: Lexicon, start: Callable[[str, Lessons], Any], fitting: FitOptions
    ) -> Trained:
        material, held_out = self._material, self._material.validation
        training = Lessons(lexicon.sequences(material.texts), material.targets)
        validation = Lessons(
            lexicon.sequences(held_out.texts), one_hot(held_out.labels, material.labels)
        )
        networks, logits, epochs = {}, {}, {}
        for index, model in enumerate(MODELS):
            seed = len(MODELS) * self._options.seed + index
            lstm.seed_weights(seed)
            network = start(model, training)
            title, checkpoint = f"{NAMES[model]} from {name}", self._folder / f"{model}-{name}.npz"
            options = replace(fitting, seed=seed, tolerance=_TOLERANCE)
            epochs[model] = fit(network, training, validation, options, title, checkpoint)
            networks[model] = lstm.to_served(network)
            logits[model] = predict(network, validation.sequences, fitting.longest)
        networks = calibrated(networks, logits, validation.targets)
        languages, cleaner = self._options.languages, lexicon.cleaner.options
        return Trained(Bundle(material.labels, languages, cleaner, lexicon.words, networks), epochs)
