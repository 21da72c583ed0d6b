"""Figures for a bundle's two models, and for the pair, from the path that serves tweets."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from tweetmood.errors import InputError
from tweetmood.model.bundle import Bundle
from tweetmood.model.pair import Scores
from tweetmood.pipeline import Pipeline
from tweetmood.results.agreement import Agreement, agreement
from tweetmood.text.cleaner import Cleaner
from tweetmood.text.vocabulary import READABLE
from tweetmood.wording import counted
from tweetmood_trainer.data.examples import Examples
from tweetmood_trainer.data.splits import overlapping
from tweetmood_trainer.evaluation.baseline import linear_baseline
from tweetmood_trainer.evaluation.figures import Classes, Figures, Mask, measure

NAMES = {
    "word2vec": "Word2Vec-LSTM",
    "glove": "GloVe-LSTM",
    "combined": "Both together",
    "baseline": "Linear baseline",
}


@dataclass(frozen=True)
class Evaluation:
    model: str
    labels: tuple[str, ...]
    truth: Classes
    scores: Scores
    word2vec: Figures
    glove: Figures
    combined: Figures
    baseline: Figures | None = None
    overlap: int | None = None  # Rows that the training data has too, where that is known.
    clean: "Evaluation | None" = None  # Of the other rows, where there are both kinds.

    @property
    def figures(self) -> dict[str, Figures]:
        return {key: figures for key in NAMES if (figures := getattr(self, key))}

    @property
    def scored(self) -> Mask:
        return np.asarray(self.scores.states == READABLE)

    @property
    def unscored(self) -> Counter[str]:
        return Counter(filter(None, self.scores.reasons))

    @property
    def agreed(self) -> Mask:
        same: Mask = self.scores.word2vec.argmax(1) == self.scores.glove.argmax(1)
        return self.scored & same

    @property
    def differed(self) -> Mask:
        return self.scored & ~self.agreed

    @property
    def agreement(self) -> Agreement:
        first, second = (
            [self.labels[index] for index in scores[self.scored].argmax(1)]
            for scores in (self.scores.word2vec, self.scores.glove)
        )
        return agreement(Counter(zip(first, second, strict=True)))

    def accuracy_on(self, rows: Mask) -> float | None:
        right = self.scores.combined.argmax(1) == self.truth
        return float(right[rows].mean()) if rows.any() else None

    def to_json(self) -> dict[str, Any]:
        document = {
            "model": self.model,
            "labels": list(self.labels),
            "rows": len(self.truth),
            "unscored": self.unscored.total(),
            "unscored_reasons": dict(self.unscored),
            **{key: self._figures_json(figures) for key, figures in self.figures.items()},
            "agreement": {
                **self.agreement._asdict(),
                "accuracy_where_agreed": self.accuracy_on(self.agreed),
                "accuracy_where_differed": self.accuracy_on(self.differed),
            },
        }
        if self.overlap is not None:
            document["overlap"] = {
                "rows": self.overlap,
                "clean": self.clean and self.clean.to_json(),
            }
        return document

    def _figures_json(self, figures: Figures) -> dict[str, Any]:
        document = asdict(figures)
        return document | {"classes": dict(zip(self.labels, document["classes"], strict=True))}


def evaluate_bundle(
    bundle: Bundle, examples: Examples, trained_on: Examples | None = None
) -> Evaluation:
    """With `trained_on`, also a linear baseline fitted on it, and the rows that it shares."""
    truth = class_indexes(examples.labels, bundle.labels)
    scores = Pipeline(bundle).score(examples.texts)
    if trained_on is None:
        return _evaluation(bundle, truth, scores)
    tokens = Cleaner(bundle.cleaner).tokens
    targets = class_indexes(trained_on.labels, bundle.labels)
    baseline = linear_baseline(
        tokens(trained_on.texts), targets, tokens(examples.texts), len(bundle.labels)
    )

    def of(rows: Mask) -> Evaluation:
        part = _evaluation(bundle, truth[rows], Scores._make(column[rows] for column in scores))
        return replace(part, baseline=measure(baseline[rows], truth[rows]))

    seen = overlapping(examples, trained_on)
    clean = of(~seen) if seen.any() and not seen.all() else None
    return replace(of(np.ones_like(seen)), overlap=int(seen.sum()), clean=clean)


def class_indexes(labels: list[str], classes: tuple[str, ...]) -> Classes:
    """Letter case does not matter."""
    index_of = {name.casefold(): index for index, name in enumerate(classes)}
    unknown = Counter(label for label in labels if label.casefold() not in index_of)
    if unknown:
        listed = ", ".join(f"{label[:40]!r} ({rows:,})" for label, rows in unknown.most_common(8))
        first = min(unknown)[:40]
        raise InputError(
            f"The model does not give the label of {counted(unknown.total(), 'row')}: {listed}. "
            f"Its classes are {', '.join(map(repr, classes))}. Rename a label with --label-map "
            f"{f'{first}={classes[0]}'!r}, or leave its rows out with --label-map {f'{first}='!r}."
        )
    return np.array([index_of[label.casefold()] for label in labels])


def _evaluation(bundle: Bundle, truth: Classes, scores: Scores) -> Evaluation:
    word2vec, glove, combined = (
        measure(probabilities, truth, scores.states == READABLE)
        for probabilities in (scores.word2vec, scores.glove, scores.combined)
    )
    return Evaluation(bundle.id, bundle.labels, truth, scores, word2vec, glove, combined)
