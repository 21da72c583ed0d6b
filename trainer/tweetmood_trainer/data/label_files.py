"""Labels that are kept in a file of their own, row for row with the texts."""

import re
from pathlib import Path

from tweetmood.errors import InputError
from tweetmood.records import columns
from tweetmood.records.files import Lines, open_file
from tweetmood.records.tables import Table
from tweetmood.wording import counted
from tweetmood_trainer.data.labels import LabelMap, spelling
from tweetmood_trainer.data.sheets import ReadOptions, Sheet, all_lines

MAPPING_FILE = "mapping.txt"

_TEXT_WORDS = frozenset({"text", "texts", "tweets", "sentences", "x", "txt", "csv", "tsv", "gz"})
_LABEL_WORDS = frozenset({"label", "labels", "sentiment", "sentiments", "y"})


def holds_labels_of(candidate: Path, path: Path) -> bool:
    """By name alone: val_labels.txt for val_text.txt, or test_sentiment.csv for test.csv."""
    own, other = (set(re.findall(r"[^\W_]+", each.name.lower())) for each in (path, candidate))
    added = other - own - _TEXT_WORDS
    return bool(added) and added <= _LABEL_WORDS and own - other <= _TEXT_WORDS


def labels_beside(path: Path, given: list[Path]) -> Path | None:
    for candidates in (given, sorted(path.parent.iterdir())):
        for candidate in candidates:
            if holds_labels_of(candidate, path) and candidate.is_file():
                return candidate
    return None


def read_labels(path: Path, texts: Sheet, options: ReadOptions) -> list[str]:
    opened = open_file(path, ReadOptions(encoding=options.encoding), [options.label_column])
    if isinstance(opened, Lines):
        labels = all_lines(opened)
    else:
        labels = _from_table(opened, texts, options.label_column)
    if len(labels) != len(texts.rows):
        labels = _without_blank_rows(path, labels, texts)
    if options.label_map is None and (mapping := path.with_name(MAPPING_FILE)).is_file():
        return _named_by(mapping, labels)
    return labels


def _without_blank_rows(path: Path, labels: list[str], texts: Sheet) -> list[str]:
    """Blank lines in one file alone are no rows, provided that the two then agree in length."""
    present = [label for label in labels if label.strip()]
    if len(present) == len(texts.rows):
        return present
    rows = [row for row in texts.rows if row.cells[texts.text].strip()]
    if len(present) != len(rows):
        raise InputError(
            f"{texts.table.name} has {counted(len(texts.rows), 'text')} but {path} has "
            f"{counted(len(labels), 'label')}. They must match row for row; "
            "--labels names another file."
        )
    texts.rows = rows
    return present


def _from_table(table: Table, texts: Sheet, asked: str | None) -> list[str]:
    if asked:
        column = table.column(asked, "--label-column")
    else:
        named = columns.named_for("label", table.columns)
        column = table.only(named or range(len(table.columns)), "label")
    sheet = Sheet(table, [row for block in table.rows(column) for row in block], column)
    own_id, text_id = table.named("id"), texts.table.named("id")
    if own_id is None or text_id is None or sheet.cells(own_id) == texts.cells(text_id):
        return sheet.cells(column)
    by_id = dict(zip(sheet.cells(own_id), sheet.cells(column), strict=True))
    return [by_id.get(id, "") for id in texts.cells(text_id)]


def _named_by(mapping: Path, labels: list[str]) -> list[str]:
    """Each line of the mapping is a label, white space and its name."""
    names = LabelMap()
    opened = open_file(mapping, ReadOptions())
    for line in all_lines(opened) if isinstance(opened, Lines) else ():
        if len(cells := line.split("\t") if "\t" in line else line.split(maxsplit=1)) > 1:
            names.add(cells[:1], cells[1].strip())
    return [names.names.get(spelling(label).casefold(), label) for label in labels]
