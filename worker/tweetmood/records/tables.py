"""Rows under named columns, whatever kind of file they came from."""

import itertools
import logging
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tweetmood.errors import InputError
from tweetmood.records import columns
from tweetmood.records.columns import Cells

SAMPLE_ROWS = 200
_MOST_SUMMARY_ROWS = 8

log = logging.getLogger(__name__)


class Row(NamedTuple):
    line: int
    cells: Cells
    unreadable: bytes = b""  # JSON that is no object, as it came.


@dataclass
class Table:
    name: str
    columns: list[str]  # Empty strings where the file names none.
    sample: list[Cells]
    blocks: Iterator[list[Row]]
    separator: str = ""

    def column(self, asked: str, flag: str) -> int:
        """By its name or its number, from 1."""
        if asked in self.columns:
            return self.columns.index(asked)
        if asked.isdecimal() and 1 <= int(asked) <= len(self.columns):
            return int(asked) - 1
        names = [columns.plain_name(name) for name in self.columns]
        if (name := columns.plain_name(asked)) and name in names:
            return names.index(name)
        raise InputError(f"{flag}: {self.name} has no column {asked!r}. It has {self.listed()}.")

    def named(self, role: str) -> int | None:
        return next(iter(columns.named_for(role, self.columns)), None)

    def text_column(self, asked: str | None) -> int:
        if asked:
            return self.column(asked, "--text-column")
        found = columns.named_for("text", self.columns)
        if len(found) != 1 and len(self.columns) > 1:
            unnamed = [
                c for c, name in enumerate(self.columns) if not columns.known_names([name], ())
            ]
            found = columns.wordiest(found or unnamed, self.sample) or found
        elif not found and not columns.known_names(self.columns, ()):
            found = [0]
        return self.only(found, "text")

    def only(self, found: Sequence[int], role: str) -> int:
        if len(found) == 1:
            return found[0]
        problem = (
            f"Cannot tell which column of {self.name} holds the {role}: {self.listed(found)}."
            if found
            else f"Cannot find a {role} column in {self.name}, which has {self.listed()}."
        )
        raise InputError(f"{problem} Name it with --{role}-column.")

    def listed(self, indexes: Sequence[int] = ()) -> str:
        def described(index: int) -> str:
            if name := self.columns[index]:
                return repr(name[:40])
            example = next(iter(columns.column_of(self.sample, index)), "")
            return f"column {index + 1} ({example[:30]!r})"

        return ", ".join(map(described, (indexes or range(len(self.columns)))[:40]))

    def rows(self, text: int) -> Iterator[list[Row]]:
        """Blocks of rows, each with a cell for every column."""
        width = len(self.columns)
        for block in self.blocks:
            yield [row if len(row.cells) == width else self._fitted(row, text) for row in block]

    def _fitted(self, row: Row, text: int) -> Row:
        """Surplus cells come of separators in a text that was not quoted, and go back into it."""
        cells, width = row.cells, len(self.columns)
        end = len(cells)
        while end > width and not cells[end - 1].strip():
            end -= 1
        if end > width and self.separator:
            after = text + 1 + end - width
            cells = [*cells[:text], self.separator.join(cells[text:after]), *cells[after:]]
        return row._replace(cells=(cells + [""] * width)[:width])


def table_of(
    name: str, blocks: Iterator[list[Row]], asked: Collection[str], separator: str = ""
) -> Table:
    """Finds the header, if any, and leaves out titles and totals. No row may be empty."""
    blocks = _without_totals(name, blocks)
    head = _head(blocks, asked)
    top = [row.cells for row in head[:SAMPLE_ROWS]]
    header = columns.named_header(top, asked)
    start = columns.titles(top) if header is None else header
    if header is None and top and columns.looks_like_header(top[start], top[start + 1 :]):
        header = start
    if header is None:
        names = [""] * usual_width(top[start:])
        return Table(name, names, top[start:], itertools.chain([head[start:]], blocks), separator)
    body = itertools.chain([head[header + 1 :]], blocks)
    # Files that were joined end to end repeat their header.
    body_rows = ([row for row in block if row.cells != top[header]] for block in body)
    names = [cell.strip() for cell in top[header]]
    table = Table(name, names, top[header + 1 :], body_rows, separator)
    _check_width(table)
    return table


def usual_width(rows: Sequence[Cells]) -> int:
    widths = Counter(map(len, rows))
    return min(widths, key=lambda width: (-widths[width], width), default=1)


def _without_totals(name: str, blocks: Iterator[list[Row]]) -> Iterator[list[Row]]:
    """Rows that read like totals are held back until another row shows them to be data."""
    held: list[Row] = []
    for block in blocks:
        rows = held + block
        end = len(rows)
        for index in reversed(range(len(rows))[-_MOST_SUMMARY_ROWS:]):
            if not columns.is_summary(rows[index].cells, below_totals=True):
                break
            if columns.is_summary(rows[index].cells, below_totals=False):
                end = index
        held = rows[end:]
        yield rows[:end]
    if held:
        log.info("%s: leaving out the totals, from line %d.", name, held[0].line)


def _head(blocks: Iterator[list[Row]], asked: Collection[str]) -> list[Row]:
    """Enough rows to judge by. A pipe is not kept waiting once its header has come."""
    head: list[Row] = []
    for block in blocks:
        head += block
        if len(head) >= SAMPLE_ROWS or any(columns.known_names(r.cells, asked) > 1 for r in head):
            break
    return head


def _check_width(table: Table) -> None:
    width, widths = len(table.columns), {len(cells) for cells in table.sample}
    if not (table.separator and width > 1 and len(table.sample) > 4 and len(widths) == 1):
        return
    if (found := widths.pop()) > width and columns.column_of(table.sample, found - 1):
        raise InputError(
            f"The header of {table.name} names {width} columns ({table.listed()}), but its rows "
            f"have {found}. Add the missing name, or put each text in double quotes."
        )
