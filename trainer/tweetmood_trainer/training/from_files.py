"""`tweetmood train`, from the user's files to a bundle and its report."""

import contextlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tweetmood.errors import InputError
from tweetmood.model.bundle import Bundle, load_bundle
from tweetmood.text.cleaner import Cleaner
from tweetmood.wording import counted
from tweetmood_trainer.data.examples import Examples, ReadOptions, read_examples, read_texts
from tweetmood_trainer.data.splits import split, without_overlap
from tweetmood_trainer.evaluation.pair import Evaluation, class_indexes
from tweetmood_trainer.report.training import write_report
from tweetmood_trainer.training.material import classes_of, gather, taught, unseen
from tweetmood_trainer.training.options import TrainOptions

FEWEST_ROWS = 10

_SMALL = 2000  # Below this many rows, a tenth is too little to validate on.
_ENGLISH_SHARE = 0.85  # English tweets have about 0.97 of their tokens among the shipped words.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    training: Sequence[Path]
    validation: Sequence[Path]
    test: Sequence[Path]
    unlabelled: Sequence[Path]
    reading: ReadOptions


def train_files(
    sources: Sources, out: Path, options: TrainOptions, base: Bundle | None, teacher: str | None
) -> Evaluation:
    training, validation, test = _examples(sources, options.seed)
    held_out = [*validation.texts, *(test.texts if test else ())]
    plain = ReadOptions(encoding=sources.reading.encoding)
    unlabelled = unseen(read_texts(sources.unlabelled, plain), [*held_out, *training.texts])
    options = replace(options, languages=options.languages or _languages(training.texts))
    work = _work_folder(out)
    material = gather(training, validation, unlabelled)
    if teacher:
        material = taught(material, training, unlabelled, teacher, work, options.seed)

    # TensorFlow takes seconds to load, so faults in the input are reported before it is.
    from tweetmood_trainer.training.run import Run

    run = Run(material, options, work)
    bundle, epochs = run.best(base)
    bundle.save(out)
    measured_on = (test, "test data") if test else (validation, "validation data")
    evaluation = write_report(
        out / "report.html", bundle, training, measured_on[0], epochs, measured_on[1]
    )
    run.forget()
    with contextlib.suppress(OSError):  # A teacher stays, for the next run.
        work.rmdir()
    return evaluation


def _examples(sources: Sources, seed: int) -> tuple[Examples, Examples, Examples | None]:
    training = read_examples(sources.training, sources.reading)
    classes = classes_of(training)
    if len(training) < FEWEST_ROWS:
        raise InputError(f"Training needs {FEWEST_ROWS} rows or more, and got {len(training)}.")
    others = replace(sources.reading, labels_file=None)
    test = read_examples(sources.test, others) if sources.test else None
    if sources.validation:
        validation = read_examples(sources.validation, others)
        rows, training = len(training), without_overlap(training, validation)
        shared = counted(rows - len(training), "row")
        logger.info("Left out %s that the validation data has too.", shared)
    else:
        share = 0.2 if len(training) < _SMALL else 0.1
        training, validation = split(training, [1 - share, share], seed)
    if lost := set(classes) - set(training.labels):
        raise InputError(
            f"The validation data holds every row of the class {min(lost)[:40]!r}. "
            "Add other rows of it, or leave it out with --label-map."
        )
    for each in filter(None, (validation, test)):
        class_indexes(each.labels, classes)
    sizes = ", ".join(f"{label!r} {n:,}" for label, n in Counter(training.labels).most_common())
    logger.info("Training on %s; validating on %s.", sizes, counted(len(validation), "row"))
    return training, validation, test


def _languages(texts: list[str]) -> tuple[str, ...]:
    """English if the texts are. Otherwise none, under which no language is refused."""
    english = set(load_bundle().words)
    sample = Cleaner().tokens(texts[:: len(texts) // _SMALL + 1])
    known = [token in english for tokens in sample for token in tokens if token.isalpha()]
    return ("en",) if sum(known) > _ENGLISH_SHARE * len(known) else ()


def _work_folder(out: Path) -> Path:
    work = out / "checkpoints"
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {out} ({error.strerror}). Name another --out.") from None
    return work
