"""A file as the records that `score` scores and `produce` sends, in constant memory."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from tweetmood.errors import InputError
from tweetmood.records.columns import column_of
from tweetmood.records.dates import DateOrder, order_of, readable
from tweetmood.records.documents import Records
from tweetmood.records.files import FileOptions, Lines, open_file
from tweetmood.records.limits import MAX_RECORD_BYTES
from tweetmood.records.lines import STDIN, name_of
from tweetmood.records.tables import Row, Table
from tweetmood.wording import counted

_CARRIED = ("id", "entity", "lang", "created_at")
_NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "nat", "null", "none"})
_WHOLE_WITH_POINT = re.compile(r"\d+\.0")
_LANGUAGE_CODES = re.compile(r"([A-Za-z]{2,3}([-_][A-Za-z0-9-]{1,20})?(, ?|$))+")


def read_records(
    path: Path,
    options: FileOptions,
    id_column: str | None = None,
    dates: DateOrder = DateOrder.AS_TYPED,
) -> Iterator[Records]:
    """Lines and JSON documents go as they are. A table's row becomes {"id", "text", …}."""
    opened = open_file(path, options, [id_column])
    if isinstance(opened, Lines):
        if id_column:
            raise InputError(f"--id-column: {opened.name} is no table. Add --text-column.")
        return _without_last_blank_lines(opened.blocks)
    return _Rows(opened, options.text_column, id_column, dates).records()


def values_to_send(
    paths: Sequence[Path],
    options: FileOptions,
    id_column: str | None = None,
    dates: DateOrder = DateOrder.AUTO,
) -> Iterator[bytes]:
    """Every record but blank lines. Each file's start is checked now, before any is sent."""
    for path in paths:
        if path != STDIN and (path.is_file() or path.is_dir() or not path.exists()):
            next(read_records(path, options, id_column, dates), None)
    return _values((path, read_records(path, options, id_column, dates)) for path in paths)


def _values(files: Iterator[tuple[Path, Iterator[Records]]]) -> Iterator[bytes]:
    count, too_large = 0, []
    try:
        for path, blocks in files:
            for block in blocks:
                for value, line in zip(*block, strict=True):
                    if len(value) > MAX_RECORD_BYTES:
                        too_large.append(f"{name_of(path)}, line {line}")
                    elif value.strip():
                        count += 1
                        yield value
        if too_large:
            raise InputError(f"Left out records of over 16 MiB: {'; '.join(too_large)}.")
    except InputError as error:
        raise InputError(f"{error} Sent {counted(count, 'other record')}.") from None


def _without_last_blank_lines(blocks: Iterator[Records]) -> Iterator[Records]:
    """Blank lines are held back, as a range, until a line with something on it follows."""
    held = range(0)
    for values, lines in blocks:
        end = len(values)
        while end and not values[end - 1].strip():
            end -= 1
        if end:
            for start in range(0, len(held), 10_000):
                part = held[start : start + 10_000]
                yield Records([b""] * len(part), part)
            yield Records(values[:end], lines[:end])
            held = range(0)
        if end < len(values):
            held = range(held.start if held else lines[end], lines[-1] + 1)


class _Rows:
    def __init__(
        self, table: Table, text_column: str | None, id_column: str | None, dates: DateOrder
    ) -> None:
        self._table = table
        self._text = table.text_column(text_column)
        self._carried = {role: c for role in _CARRIED if (c := table.named(role)) is not None}
        if id_column:
            self._carried["id"] = table.column(id_column, "--id-column")
        self._dates = dates

    def records(self) -> Iterator[Records]:
        for rows in self._table.rows(self._text):
            if self._dates is DateOrder.AUTO and "created_at" in self._carried:
                cells = [row.cells for row in rows]
                self._dates = order_of(column_of(cells, self._carried["created_at"]))
            values = [row.unreadable or self._record(row) for row in rows]
            yield Records(values, [row.line for row in rows])

    def _record(self, row: Row) -> bytes:
        fields = {"text": row.cells[self._text].strip()}
        for role, column in self._carried.items():
            if (cell := row.cells[column].strip()).lower() not in _NO_VALUE:
                fields[role] = cell
        if "id" in fields and _WHOLE_WITH_POINT.fullmatch(fields["id"]):
            fields["id"] = fields["id"].removesuffix(".0")
        if "lang" in fields and (codes := _language_codes(fields.pop("lang"))):
            fields["lang"] = codes
        if "created_at" in fields:
            fields["created_at"] = self._date(fields["created_at"], row.line)
        return msgspec.json.encode(fields)

    def _date(self, date: str, line: int) -> str:
        try:
            return readable(date, self._dates)
        except ValueError as error:
            raise InputError(
                f"{self._table.name}, line {line}: {date[:40]!r} {error}. Give --dates day-first "
                "or month-first, or as-typed to count such tweets at the time they are sent."
            ) from None


def _language_codes(cell: str) -> str | None:
    """None for a name such as "Deutsch", which would read as a language that no bundle knows."""
    codes = unicodedata.normalize("NFKC", cell[:100]).rstrip(".")
    return codes if _LANGUAGE_CODES.fullmatch(codes) else None
