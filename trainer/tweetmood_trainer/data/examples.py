"""Labelled files to examples, with an account of every row that is left out."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tweetmood.errors import InputError
from tweetmood.records.limits import MAX_TEXT_CHARACTERS
from tweetmood.wording import counted
from tweetmood_trainer.data import label_files
from tweetmood_trainer.data.labels import (
    SENTIMENT_WORDS,
    LabelMap,
    one_spelling_each,
    spelling,
    strays,
)
from tweetmood_trainer.data.repair import repaired
from tweetmood_trainer.data.sheets import ReadOptions, Sheet, read_as_table, read_sheet

__all__ = ["Examples", "ReadOptions", "read_examples", "read_texts"]

log = logging.getLogger(__name__)


@dataclass
class Examples:
    texts: list[str]
    labels: list[str]
    groups: list[str] | None = None  # An empty string is no group.

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, indexes: Iterable[int]) -> "Examples":
        chosen = list(indexes)
        groups = self.groups and [self.groups[i] for i in chosen]
        return Examples([self.texts[i] for i in chosen], [self.labels[i] for i in chosen], groups)


def joined(parts: Sequence[Examples]) -> Examples:
    groups = [group for part in parts for group in part.groups or [""] * len(part)]
    return Examples(
        [text for part in parts for text in part.texts],
        one_spelling_each([label for part in parts for label in part.labels]),
        groups if any(groups) else None,
    )


def read_examples(paths: Sequence[Path], options: ReadOptions | None = None) -> Examples:
    """Labels come from a column, a parallel file or, with one file a class, the file's name."""
    options = options or ReadOptions()
    label_map = LabelMap.parse(options.label_map or "")
    given = _files(paths)
    files = [
        path
        for path in given
        if path != options.labels_file
        and not any(label_files.holds_labels_of(path, other) and _is_bare(path) for other in given)
    ]
    if options.labels_file and len(files) != 1:
        raise InputError("--labels goes with exactly one file of texts.")
    read = [_labelled(path, given, options) for path in files]
    all_are_classes = len(read) > 1 and all(s.is_lines and not labels for s, labels in read)
    parts = []
    for path, (sheet, labels) in zip(files, read, strict=True):
        if labels is None:
            labels = [_class_of(path, sheet, label_map, all_are_classes)] * len(sheet.rows)
        parts.append(_examples(sheet, labels, label_map, options.group_column))
    return joined(parts)


def read_texts(paths: Sequence[Path], options: ReadOptions | None = None) -> list[str]:
    """The texts alone, of files with or without labels."""
    texts = []
    for path in _files(paths):
        sheet = read_sheet(path, options or ReadOptions())
        found = [repaired(text) for text in sheet.cells(sheet.text)]
        faults = [
            _text_fault(text, row.unreadable) for text, row in zip(found, sheet.rows, strict=True)
        ]
        texts += [found[row] for row in _usable(sheet, faults)]
    return texts


def _files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in map(Path, paths):
        inside = sorted(path.iterdir()) if path.is_dir() else []
        ignored = (".", "readme", "licen", label_files.MAPPING_FILE)
        files += [f for f in inside if f.is_file() and not f.name.lower().startswith(ignored)] or [
            path
        ]
    return files


def _is_bare(path: Path) -> bool:
    """Whether a file that is named like a list of labels has no texts of its own."""
    try:
        sheet = read_sheet(path, ReadOptions())
    except InputError:
        return True
    texts = sheet.cells(sheet.text)
    return sum(len(text.split()) for text in texts) <= 2 * len(texts)


def _labelled(
    path: Path, given: list[Path], options: ReadOptions
) -> tuple[Sheet, list[str] | None]:
    sheet = read_sheet(path, options)
    if not sheet.rows:
        raise InputError(f"{sheet.table.name} holds no rows.")
    parallel = options.labels_file
    if parallel is None and (sheet.is_lines or sheet.table.named("label") is None):
        beside = label_files.labels_beside(path, given)
        parallel = beside if beside and _is_bare(beside) else None
    if parallel:
        log.info("%s: its labels are in %s.", path, parallel)
        return sheet, label_files.read_labels(parallel, sheet, options)
    if sheet.is_lines and _stem(path).casefold() not in SENTIMENT_WORDS:
        sheet = read_as_table(path, options, sheet) or sheet
    column = sheet.label_column(options.label_column)
    return sheet, None if column is None else sheet.cells(column)


def _class_of(path: Path, sheet: Sheet, label_map: LabelMap, all_are_classes: bool) -> str:
    stem = _stem(path)
    if all_are_classes or stem.casefold() in SENTIMENT_WORDS.union(label_map.names):
        log.info("%s: every row has the label %r, from the file's name.", path, stem)
        return stem
    if not sheet.is_lines:
        sheet.table.only([], "label")
    raise InputError(
        f"{sheet.table.name} holds texts but no labels. Name a file of labels, one a line, with "
        "--labels, or give one file for each class, such as happy.txt and cross.txt."
    )


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def _examples(
    sheet: Sheet, written: list[str], label_map: LabelMap, group_column: str | None
) -> Examples:
    texts = [repaired(text) for text in sheet.cells(sheet.text)]
    spelled = {label: spelling(label) for label in set(written)}
    plain = [spelled[label] for label in written]
    names = {label: label and label_map.name(label) for label in spelled.values()}
    labels = [names[label] for label in plain]
    unusable = _label_faults(names, strays(labels))
    faults = [
        _text_fault(text, row.unreadable) or unusable.get(label)
        for text, label, row in zip(texts, plain, sheet.rows, strict=True)
    ]
    return Examples(texts, labels, sheet.groups(group_column, plain)).take(_usable(sheet, faults))


def _label_faults(names: dict[str, str], among_numbers: set[str]) -> dict[str, str]:
    faults = {"": "with no label"}
    for label, name in names.items():
        if label and (not name or name in among_numbers):
            cause = "is no number as the others are" if name else "--label-map leaves out"
            faults[label] = f"with the label {label[:40]!r}, which {cause}"
    return faults


def _text_fault(text: str, unreadable: bytes) -> str | None:
    if len(text) > MAX_TEXT_CHARACTERS:
        return f"with a text over {MAX_TEXT_CHARACTERS:,} characters"
    if not text:
        return "with no readable JSON object" if unreadable else "with no text"
    return None


def _usable(sheet: Sheet, faults: Sequence[str | None]) -> list[int]:
    """Says how many rows are used, and why any are not."""
    usable = [row for row, fault in enumerate(faults) if fault is None]
    account = f"{sheet.table.name}: using {len(usable):,} of {counted(len(faults), 'row')}."
    left_out = [
        f"{count:,} {fault} (first on line {sheet.rows[faults.index(fault)].line})"
        for fault, count in Counter(filter(None, faults)).most_common(8)
    ]
    if left_out:
        account += f" Left out: {'; '.join(left_out)}."
    if not usable:
        raise InputError(account)
    log.info("%s", account)
    return usable
