"""What one run learns from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tweetmood.errors import InputError
from tweetmood.model.bundle import MOST_LABELS
from tweetmood.model.network import Floats
from tweetmood_trainer.data.examples import Examples
from tweetmood_trainer.data.splits import duplicate_key
from tweetmood_trainer.evaluation.pair import class_indexes
from tweetmood_trainer.fingerprints import fingerprint

TEACHER_SHARE = (
    0.7  # Of a labelled text's target. People's labels are noisy; the teacher's less so.
)


@dataclass(frozen=True)
class Material:
    labels: tuple[str, ...]
    texts: list[str]  # What the LSTMs learn from.
    targets: Floats  # [text, class]
    corpus: list[str]  # What the word vectors learn from.
    validation: Examples
    words: list[str] = field(default_factory=list)  # In the vocabulary, however rare.

    def with_lessons(self, texts: Sequence[str], targets: Floats) -> "Material":
        joined = np.concatenate([self.targets, targets], dtype=np.float32)
        return replace(self, texts=[*self.texts, *texts], targets=joined)


def classes_of(examples: Examples) -> tuple[str, ...]:
    counts = Counter(examples.labels)
    if not 2 <= len(counts) <= MOST_LABELS:
        some = ", ".join(repr(label[:40]) for label, _ in counts.most_common(5))
        raise InputError(
            f"Training needs 2 to {MOST_LABELS} classes; the data has {len(counts):,} ({some}). "
            "Name the labels' column with --label-column, or merge classes with --label-map."
        )
    return tuple(sorted(counts))


def gather(training: Examples, validation: Examples, unlabelled: Sequence[str]) -> Material:
    labels = classes_of(training)
    targets = one_hot(training.labels, labels)
    return Material(labels, training.texts, targets, [*training.texts, *unlabelled], validation)


def taught(
    material: Material, training: Examples, more: Sequence[str], name: str, work: Path, seed: int
) -> Material:
    """With a teacher's view of the `training` examples, of `more` texts, and of its own words."""
    from tweetmood_trainer.teacher.soft_labels import Teacher

    folder = work / f"teacher-{fingerprint([name, seed, *training.texts, *training.labels])}"
    teacher = Teacher(name, training, material.labels, folder, seed)
    words = teacher.words()
    own, others = np.split(teacher.probabilities([*training.texts, *more, *words]), [len(training)])
    blended = TEACHER_SHARE * own + (1 - TEACHER_SHARE) * one_hot(training.labels, material.labels)
    material = replace(material, texts=training.texts, targets=blended, words=words)
    return material.with_lessons([*more, *words], others)


def unseen(texts: Iterable[str], held_out: Iterable[str]) -> list[str]:
    """Each text once, and none that is held out."""
    seen = set(map(duplicate_key, held_out))
    kept = []
    for text in texts:
        if (key := duplicate_key(text)) not in seen:
            seen.add(key)
            kept.append(text)
    return kept


def one_hot(names: list[str], labels: tuple[str, ...]) -> Floats:
    return np.eye(len(labels), dtype=np.float32)[class_indexes(names, labels)]
