"""Which row of a table names its columns, and which column holds what."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from tweetmood.records.times import unix_seconds

Cells = list[str]

# For each role, its usual names in ranks. Two columns of one rank are ambiguous.
_NAMES = {
    "text": (
        "fulltext",
        "text tweet tweettext tweetcontent originaltweet reviewtext sentimenttext rawcontent",
        "tweets texts content body message review reviews comment comments commenttext sentence "
        "phrase post posttext feedback reviewbody textcontent",
    ),
    "label": (
        "label labels sentiment class polarity target sentimentlabel",
        "labeltext labelname category emotion mood rating overall stars starrating score",
    ),
    "id": ("idstr", "tweetid statusid postid", "id", "textid itemid ids"),
    "entity": ("entity",),
    "lang": ("lang", "language"),
    "created_at": ("createdat", "created tweetcreated datetime timestamp postedat", "date"),
}
_RANKS = {role: [frozenset(rank.split()) for rank in ranks] for role, ranks in _NAMES.items()}
_KNOWN = frozenset(name for ranks in _RANKS.values() for rank in ranks for name in rank)
_ROWS_ABOVE_HEADER = 20
_WORD = re.compile(r"(?<![\w/.])[^\W\d_]+\b")
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?")
_TOTALS = re.compile(r"(grand)?(totals?|totaal|totale|sum|summe|gesamt|итого|合计|总计|合計)")
_UNDER_TOTALS = re.compile(r"average|avg|mean|median|count|min|max")
_FIGURE = re.compile(r"\W{0,2}\d[\d\W]*+\w*|-|#DIV/0!")  # As in $1,200 and 18 reviews.


def plain_name(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def named_for(role: str, columns: Sequence[str]) -> list[int]:
    """The columns with the best rank of name for `role`."""
    names = [plain_name(column) for column in columns]
    for rank in _RANKS[role]:
        if found := [index for index, name in enumerate(names) if name in rank]:
            return found
    return []


def known_names(cells: Cells, asked: Collection[str]) -> int:
    wanted = _KNOWN | {plain_name(name) for name in asked if not name.isdigit()}
    return len(wanted.intersection(plain_name(cell) for cell in cells if len(cell) < 100) - {""})


def named_header(rows: Sequence[Cells], asked: Collection[str]) -> int | None:
    """The row with most of the usual or asked-for names, if all above it could be a title."""
    top = rows[: _ROWS_ABOVE_HEADER + 1]
    counts = [known_names(cells, asked) for cells in top]
    ranked = sorted(range(len(top)), key=lambda row: (-counts[row], -_filled(top[row])))
    for row in ranked:
        if counts[row] >= 2:
            return row
        if counts[row] == 1 and row <= titles(rows) and not _is_data(row, rows):
            return row
    return None


def titles(rows: Sequence[Cells]) -> int:
    """How many rows at the top hold one cell or a comment, in a table that is wider."""
    for row, cells in enumerate(rows[:_ROWS_ABOVE_HEADER]):
        is_comment = cells[0].startswith("# ") and len(cells) != len(rows[-1])
        if _filled(cells) > 1 and not is_comment:
            return row if sum(_filled(below) > 1 for below in rows) * 2 >= len(rows) else 0
    return 0


def looks_like_header(first: Cells, below: Sequence[Cells]) -> bool:
    """For names that we do not know: a word above numbers, or above other words that repeat."""
    if any(_NUMBER.fullmatch(cell.strip()) or len(cell.split()) > 3 for cell in first):
        return False
    for column, name in enumerate(first):
        values = Counter(plain_name(cell) for cell in column_of(below, column))
        numeric = all(map(str.isdigit, values))
        repeating = min(values.values(), default=0) > 1
        if values and name.strip() and plain_name(name) not in values and (numeric or repeating):
            return True
    return False


def wordiest(candidates: Sequence[int], rows: Sequence[Cells]) -> list[int]:
    """Those with at least half the words of the best, not counting repeats and dates."""
    words = {
        column: sum(
            len(_WORD.findall(cell[:1000])) if cell.isascii() else 1 + len(cell[:1000]) // 6
            for cell in set(column_of(rows, column))
            if unix_seconds(cell) is None
        )
        for column in candidates
    }
    most = max(words.values(), default=0)
    return [column for column in candidates if words[column] * 2 > most]


def is_summary(cells: Cells, below_totals: bool) -> bool:
    """A word such as "Total:" with only figures beside it. "Average" alone may be a review."""
    first, *others = filter(None, map(str.strip, cells))
    name = plain_name(first[:100].partition("(")[0])
    is_named = _TOTALS.fullmatch(name) or (below_totals and _UNDER_TOTALS.fullmatch(name))
    return bool(is_named) and len(cells) > 1 and all(map(_FIGURE.fullmatch, others))


def column_of(rows: Sequence[Cells], column: int) -> list[str]:
    """The column's cells that are not blank."""
    return [cell for cells in rows if column < len(cells) and (cell := cells[column].strip())]


def _is_data(row: int, rows: Sequence[Cells]) -> bool:
    cells = rows[row]
    if _filled(cells) == 1:  # A title such as "Tweets", when what follows names the columns.
        return row < titles(rows) and looks_like_header(
            rows[titles(rows)], rows[titles(rows) + 1 :]
        )
    return any(
        _NUMBER.fullmatch(cell) or cell.strip() in column_of(rows[row + 1 :], column)
        for column, cell in enumerate(cells)
        if not known_names([cell], ())
    )


def _filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)
