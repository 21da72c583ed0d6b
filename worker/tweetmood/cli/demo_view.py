"""What the demo shows: a live screen on a terminal, and plain lines anywhere else."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator

from rich import box
from rich.bar import Bar
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from tweetmood.cli.terminal import printable
from tweetmood.store import keys, streams
from tweetmood.store.connection import Store
from tweetmood.store.reading import Result, latest, parse_result
from tweetmood.store.statistics import Stats, read_stats
from tweetmood.wording import counted

_FRAME_SECONDS = 0.1
_MOST_ROWS = 14
_LINES_AROUND_THE_ROWS = 6
_MOST_TERMS = 5
_BAR_WIDTH = 40
_COLOURS = {"negative": "red", "neutral": "blue", "positive": "green"}
_OTHER_COLOUR = "cyan"


def throttled(draw: Callable[[], None]) -> Callable[[], None]:
    """`draw`, passed over while the last frame is fresh."""
    due = 0.0

    def draw_if_due() -> None:
        nonlocal due
        if time.monotonic() >= due:
            draw()
            due = time.monotonic() + _FRAME_SECONDS

    return draw_if_due


def screen(store: Store, console: Console) -> RenderableType:
    stats = read_stats(store)
    below = Padding(summary(stats), (0, 1))
    room = console.height - len(console.render_lines(below)) - _LINES_AROUND_THE_ROWS
    results = map(parse_result, latest(store, min(_MOST_ROWS, max(room, 1))))
    return Group(_results_table(results), below)


def summary(stats: Stats) -> RenderableType:
    bars = Table.grid(Column(), Column(), Column(justify="right"), padding=(0, 2))
    for label, count in stats.labels.items():
        bar = Bar(stats.scored or 1, 0, count, width=_BAR_WIDTH, color=_colour(label))
        bars.add_row(_label(label), bar, f"{count / (stats.scored or 1):.0%}")
    return Group(bars, *_terms(stats), "", _agreement(stats), _counts(stats))


class Lines:
    """Prints every result once."""

    def __init__(self, store: Store, after: str = streams.BEGINNING) -> None:
        self._store = store
        self._shown = after

    def print_new(self) -> None:
        entries = streams.newest_first(self._store, keys.RESULTS, page=100)
        for entry in reversed(list(itertools.takewhile(lambda e: e.id != self._shown, entries))):
            print(_line(parse_result(entry.fields[b"json"])))
            self._shown = entry.id
        print(end="", flush=True)


def _line(result: Result) -> str:
    if result.word2vec and result.glove:
        word2vec, glove = printable(result.word2vec.label), printable(result.glove.label)
        verdict = f"word2vec {word2vec:8} {'=' if result.agree else '≠'} glove {glove:8}"
    else:
        verdict = f"unscored ({result.reason})"
    return f"{verdict:34}  {printable(result.text)}"


def _results_table(results: Iterable[Result]) -> Table:
    table = Table(
        Column("Tweet", ratio=1, no_wrap=True), Column("Word2Vec", min_width=8), Column(width=1),
        Column("GloVe", min_width=8), Column("Together", min_width=13),
        box=box.HORIZONTALS, border_style="dim", expand=True, pad_edge=False,
    )  # fmt: skip
    for result in results:
        table.add_row(Text(printable(result.text, 300)), *_verdict(result))
    return table


def _verdict(result: Result) -> list[Text]:
    if not (result.label and result.word2vec and result.glove):
        return [Text(), Text(), Text(), Text(f"({result.reason})", "dim")]
    sign = Text("=", "dim") if result.agree else Text("≠", "bold yellow")
    together = Text.assemble(_label(result.label), (f" {result.confidence:.0%}", "dim"))
    return [_label(result.word2vec.label), sign, _label(result.glove.label), together]


def _terms(stats: Stats) -> Iterator[Text]:
    busiest = sorted(stats.terms.items(), key=lambda term: -sum(term[1].values()))
    for term, labels in busiest[:_MOST_TERMS]:
        counts = (Text.assemble(f"{count:,} ", _label(label)) for label, count in labels.items())
        yield Text.assemble((f"{printable(term)}: ", "bold"), Text(", ").join(counts))


def _agreement(stats: Stats) -> Text:
    scored, agreed, rate, kappa = stats.agreement
    if not scored:
        return Text("No tweet has been scored.")
    return Text.assemble(
        f"Agreement: {agreed:,} of {counted(scored, 'tweet')} (", (f"{rate:.1%}", "bold"),
        "), kappa ", (f"{kappa:.2f}", "bold"),
    )  # fmt: skip


def _counts(stats: Stats) -> Text:
    counts = [f"{stats.scored:,} scored"]
    for kind, reasons in stats.reasons.items():
        if reasons := {reason: count for reason, count in reasons.items() if count}:
            causes = ", ".join(f"{reason} {count:,}" for reason, count in reasons.items())
            total = sum(reasons.values())
            some = counted(total, "dead letter") if kind == "dead_letters" else f"{total:,} {kind}"
            counts.append(f"{some} ({causes})")
    return Text(", ".join(counts), "dim")


def _label(label: str) -> Text:
    return Text(printable(label), _colour(label))


def _colour(label: str) -> str:
    return _COLOURS.get(label.lower(), _OTHER_COLOUR)
