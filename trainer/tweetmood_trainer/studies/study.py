"""Run a recipe's rows: each on every seed and fold."""

import hashlib
import importlib
import logging
import time
from dataclasses import dataclass
from pathlib import Path

from gensim.models import KeyedVectors

from tweetmood.errors import InputError
from tweetmood.wording import counted
from tweetmood_trainer.data.examples import Examples, joined
from tweetmood_trainer.data.splits import overlapping
from tweetmood_trainer.embeddings.neighbours import WordMap, map_nearest
from tweetmood_trainer.embeddings.pretrained import coverage
from tweetmood_trainer.evaluation.figures import measure
from tweetmood_trainer.evaluation.pair import class_indexes
from tweetmood_trainer.studies.cache import Cache, keep, recall
from tweetmood_trainer.studies.cleaning import tokens_of
from tweetmood_trainer.studies.folds import Fold
from tweetmood_trainer.studies.materials import Materials
from tweetmood_trainer.studies.models import Labelled, Task, train_and_test
from tweetmood_trainer.studies.recipe import Augmentation, Cleaning, Model, Recipe, Row, Vectors
from tweetmood_trainer.studies.results import Result, Run

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scale:
    max_rows: int | None = None
    max_folds: int | None = None
    threads: int | None = None


class Study:
    def __init__(self, recipe: Recipe, data: Path, out: Path, scale: Scale) -> None:
        self.recipe, self._scale, self._cache = recipe, scale, Cache(out / "cache")
        self._materials = Materials(recipe, data, self._cache, scale.max_rows, scale.threads)

    def run(self, rows: list[Row]) -> list[Result]:
        for row in rows:
            self._check(row)
        results = []
        for number, row in enumerate(rows, 1):
            logger.info("Row %d of %d: %s.", number, len(rows), ", ".join(row))
            seeds = self.recipe.seeds
            runs = [self._run(row, fold, seed) for seed in seeds for fold in self._folds(row, seed)]
            results.append(Result(row, runs, self.recipe.published_for(row)))
        return results

    def word_maps(self, rows: list[Row]) -> dict[str, WordMap | None]:
        """The recipe's `neighbours`, in each set of vectors that the rows use."""
        if (wanted := self.recipe.neighbours) is None:
            return {}
        maps, seed = {}, self.recipe.seeds[0]
        for name, row in {row.vectors: row for row in rows}.items():
            vectors = self._vectors(row, self._folds(row, seed)[0], seed)
            if not isinstance(vectors, int):
                maps[name] = map_nearest(vectors, wanted.word, wanted.count)
        return maps

    def _check(self, row: Row) -> None:
        """A missing file or extra should stop the study now, not hours from now."""
        seed = self.recipe.seeds[0]
        fold = self._folds(row, seed)[0]
        if self.recipe.vectors.get(row.vectors, Vectors()).file:
            self._vectors(row, fold, seed)
        if row.augmentation in self.recipe.augmentation:
            importlib.import_module("tweetmood_trainer.studies.augmentation")

    def _folds(self, row: Row, seed: int) -> list[Fold]:
        return self._materials.folds(row.data, row.split, seed)[: self._scale.max_folds]

    def _cleaning(self, row: Row) -> Cleaning:
        return self.recipe.cleaning.get(row.cleaning, Cleaning())

    def _vectors(self, row: Row, fold: Fold, seed: int) -> KeyedVectors | int:
        if not self.recipe.model[row.model].needs_vectors:
            return 0
        vectors = self.recipe.vectors[row.vectors]
        return self._materials.vectors(vectors, self._cleaning(row), fold.training, seed)

    def _run(self, row: Row, fold: Fold, seed: int) -> Run:
        model, cleaning = self.recipe.model[row.model], self._cleaning(row)
        augmentation = self.recipe.augmentation.get(row.augmentation)
        vectors = self._vectors(row, fold, seed)
        digest = vectors if isinstance(vectors, int) else hashlib.sha256(vectors.vectors).digest()
        path = self._cache.path("run.json", model, cleaning, augmentation, digest, fold, seed)
        if (run := recall(path, Run)) is None:
            run = _measured(model, self._task(fold, cleaning, augmentation, vectors, seed), fold)
            keep(path, run)
        logger.info("Accuracy %.1f on %s.", 100 * run.accuracy, counted(run.test_rows, "test row"))
        return run

    def _task(
        self, fold: Fold, cleaning: Cleaning, augmentation: Augmentation | None,
        vectors: KeyedVectors | int, seed: int,
    ) -> Task:  # fmt: skip
        classes = tuple(sorted(set(joined([part for part in fold if part]).labels)))
        if len(set(fold.training.labels)) < 2:
            raise InputError(
                "The training rows have one class only. Raise --max-rows, or add data."
            )

        def labelled(rows: Examples) -> Labelled:
            return Labelled(tokens_of(rows.texts, cleaning), class_indexes(rows.labels, classes))

        training = fold.training
        if augmentation:
            training = self._materials.augmented(training, augmentation, seed)
        validation = labelled(fold.validation) if fold.validation else None
        return Task(
            labelled(training),
            validation,
            labelled(fold.test),
            len(classes),
            cleaning,
            vectors,
            seed,
        )


def _measured(model: Model, task: Task, fold: Fold) -> Run:
    start = time.process_time()
    probabilities, epochs = train_and_test(model, task)
    figures = measure(probabilities, task.test.targets)
    is_random = isinstance(task.vectors, int)
    return Run(
        seed=task.seed,
        training_rows=len(task.training.targets),
        test_rows=len(task.test.targets),
        accuracy=figures.accuracy,
        macro_recall=figures.macro_recall,
        macro_f1=figures.macro_f1,
        seen_in_training=float(overlapping(fold.test, fold.training).mean()),
        coverage=None if is_random else coverage(task.test.sentences, task.vectors).tokens,
        epochs=epochs,
        epochs_follow_test=task.validation is None,
        cpu_seconds=time.process_time() - start,
    )
