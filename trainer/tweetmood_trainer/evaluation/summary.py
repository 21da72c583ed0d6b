"""An evaluation as a table and a few sentences, for the terminal and the report alike."""

from typing import NamedTuple

from tweetmood.wording import counted
from tweetmood_trainer.evaluation.pair import NAMES, Evaluation


class Grid(NamedTuple):
    """A table of text. The first `names` columns say what a row is, and the rest are figures."""

    headings: list[str]
    rows: list[list[str]]
    names: int = 1


def headline(evaluation: Evaluation) -> Grid:
    headings = ["Model", "Accuracy", "Macro recall", "Macro F1", "Loss", "Calibration error"]
    rows = [
        [
            NAMES[key],
            *(f"{share:.1%}" for share in (f.accuracy, f.macro_recall, f.macro_f1)),
            *(f"{number:.3f}" for number in (f.loss, f.calibration_error)),
        ]
        for key, f in evaluation.figures.items()
    ]
    return Grid(headings, rows)


def remarks(evaluation: Evaluation) -> list[str]:
    return [_on_rows(evaluation), *_on_agreement(evaluation), *_on_overlap(evaluation)]


def _on_rows(evaluation: Evaluation) -> str:
    rows, unscored = len(evaluation.truth), evaluation.unscored
    if not unscored:
        return f"Scored {rows:,} of {counted(rows, 'row')}."
    reasons = ", ".join(f"{reason}: {count:,}" for reason, count in unscored.most_common())
    return (
        f"Of {counted(rows, 'row')}, {unscored.total():,} went unscored ({reasons}). "
        "An unscored row counts as a miss."
    )


def _on_agreement(evaluation: Evaluation) -> list[str]:
    agreement = evaluation.agreement
    if not agreement.scored:
        return []
    accuracies = [
        f"{accuracy:.1%} where they {verb}"
        for verb, rows in (("agree", evaluation.agreed), ("differ", evaluation.differed))
        if (accuracy := evaluation.accuracy_on(rows)) is not None
    ]
    return [
        f"The models agree on {agreement.rate:.1%} of scored rows (kappa {agreement.kappa:.3f}).",
        f"Accuracy is {', and '.join(accuracies)}.",
    ]


def _on_overlap(evaluation: Evaluation) -> list[str]:
    if evaluation.overlap is None:
        return []
    if not evaluation.overlap:
        return ["No row occurs in the training data."]
    if evaluation.clean is None:
        return ["Every row occurs in the training data, so these figures say nothing of new text."]
    return [
        f"The training data has {counted(evaluation.overlap, 'row')} of these too, which flatters "
        f"the figures. The next table has the other {len(evaluation.clean.truth):,} alone."
    ]
