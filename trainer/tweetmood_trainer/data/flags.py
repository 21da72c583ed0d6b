"""Flags for `ReadOptions`, shared by the trainer's commands."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from tweetmood.cli.file_options import Encoding, FormatFlag, TextColumn
from tweetmood.cli.options import Command, with_flags
from tweetmood_trainer.data.sheets import ReadOptions


def _flag(kind: type, name: str, metavar: str, help: str) -> Any:
    return Annotated[kind | None, typer.Option(name, metavar=metavar, help=help)]


_TEXT_FLAGS = {"text_column": TextColumn, "encoding": Encoding, "format": FormatFlag}
_LABEL_FLAGS = {
    "label_column": _flag(str, "--label-column", "COLUMN", "The labels' column."),
    "labels_file": _flag(Path, "--labels", "FILE", "A file of labels, row for row with the texts."),
    "label_map": _flag(str, "--label-map", "MAP", "Class names, as in 1-2=bad,3=,4-5=good."),
    "group_column": _flag(str, "--group-column", "COLUMN", "Rows that share it are never split."),
}


def with_read_options(labelled: bool = True) -> Callable[[Command], Command]:
    """Replace a command's parameter `reading: ReadOptions` with a flag for each option."""
    flags = _TEXT_FLAGS | _LABEL_FLAGS if labelled else _TEXT_FLAGS
    defaults = ReadOptions()
    return with_flags(
        "reading", ReadOptions, {name: (flags[name], getattr(defaults, name)) for name in flags}
    )
