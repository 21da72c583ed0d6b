"""`tweetmood stats`"""

import re
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
import typer

from tweetmood.cli.options import REDIS, AsJson, new_app, with_settings
from tweetmood.cli.terminal import note, print_json, print_table, write_csv
from tweetmood.errors import InputError
from tweetmood.records.times import unix_seconds
from tweetmood.settings import Settings
from tweetmood.store.connection import connect
from tweetmood.store.statistics import Stats, Timeline, read_stats, read_timeline
from tweetmood.wording import counted

app = new_app()

_AGO = re.compile(r"(\d{1,9}(?:\.\d+)?) ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)s?")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_ALL = "(all)"

Row = list[object]


@app.command()
@with_settings(*REDIS)
def stats(
    settings: Settings,
    since: Annotated[
        str | None, typer.Option(help="Show the mood over time: from 90m, 6h, 7d or 2027-01-02.")
    ] = None,
    until: Annotated[str | None, typer.Option(help="Up to this time, written likewise.")] = None,
    by: Annotated[str | None, typer.Option(help="minute, hour or day. [default: to fit]")] = None,
    term: Annotated[str | None, typer.Option(help="Show this tracked term alone.")] = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show totals, agreement and the mood of each tracked term. Times are UTC.

    Example: tweetmood stats --since 7d --by day --term apple --csv
    """
    if as_csv and as_json:
        raise InputError("Choose one of --csv and --json.")
    if not since and (until or by):
        raise InputError("--until and --by need --since, as in --since 24h.")
    with connect(settings) as store:
        total, timeline = read_stats(store), None
        term = term and _known_term(term, total)
        if since:
            timeline = read_timeline(store, _time(since), _time(until) if until else None, by)
    if timeline and total.scored and not timeline.periods:
        note("Nothing in that time. A tweet counts at its own created_at, where it has one.")
    if as_json:
        print_json(_timeline_json(timeline, term) if timeline else _json(total, term))
    elif as_csv:
        write_csv(sys.stdout, _csv_rows(total, timeline, term))
    else:
        _print_summary(timeline.total if timeline else total, term)
        if timeline and timeline.periods:
            _print_timeline(timeline, term)


def _time(text: str) -> float:
    if ago := _AGO.fullmatch(text.strip().lower()):
        return time.time() - float(ago[1]) * _SECONDS[ago[2][0]]
    if (seconds := unix_seconds(text.strip())) is None:
        raise InputError(
            f"Cannot read the time {text!r}. Write how long ago, as in 90m, 6h, 7d or 4w, "
            "or a time in UTC, as in 2027-01-02 or 2027-01-02T10:15."
        )
    return seconds


def _known_term(term: str, total: Stats) -> str:
    for known in (term, *total.terms):
        if known in total.terms and known.casefold() == term.casefold():
            return known
    listed = ", ".join(map(repr, list(total.terms)[:20])) or "none"
    raise InputError(
        f"No tweet has been counted for the term {term!r} (terms so far: {listed}). "
        "Workers count the terms in TWEETMOOD_TRACK."
    )


def _iso(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _terms(figures: Stats, term: str | None) -> dict[str, dict[str, int]]:
    return {name: labels for name, labels in figures.terms.items() if term in (None, name)}


def _moods(figures: Stats, term: str | None) -> dict[str, dict[str, int]]:
    return _terms(figures, term) if term else {_ALL: figures.labels, **figures.terms}


def _json(figures: Stats, term: str | None) -> dict[str, Any]:
    changes = {"agreement": figures.agreement._asdict(), "terms": _terms(figures, term)}
    return msgspec.structs.asdict(figures) | changes


def _timeline_json(timeline: Timeline, term: str | None) -> dict[str, Any]:
    def windowed(figures: Stats) -> dict[str, Any]:
        for_all_time = ("trimmed", "dead_letters_trimmed", "expired")
        return {name: v for name, v in _json(figures, term).items() if name not in for_all_time}

    periods = [{"start": _iso(at), **windowed(each)} for at, each in timeline.periods.items()]
    window = {"since": _iso(timeline.since), "by": timeline.period.name}
    return window | windowed(timeline.total) | {"periods": periods}


def _csv_rows(total: Stats, timeline: Timeline | None, term: str | None) -> Iterator[Row]:
    periods = {_iso(at): each for at, each in timeline.periods.items()} if timeline else {"": total}
    yield ["start", "term", "scored", *total.labels, "agreement", "kappa"]
    for start, figures in periods.items():
        _, _, rate, kappa = figures.agreement
        for name, labels in _moods(figures, term).items():
            known = name == _ALL and figures.scored
            agreement = (round(rate, 4), round(kappa, 4)) if known else ("", "")
            yield [start, name, sum(labels.values()), *labels.values(), *agreement]


def _print_summary(figures: Stats, term: str | None) -> None:
    print_table(_count_rows(figures), right=[1])
    if not figures.scored:
        return
    _, agreed, rate, kappa = figures.agreement
    print(f"\nThe models agree on {counted(agreed, 'tweet')} ({rate:.1%}), kappa {kappa:.3f}.\n")
    matrix = [[label, *(f"{n:,}" for n in row.values())] for label, row in figures.pairs.items()]
    _print_figures([["word2vec \\ glove", *figures.labels], *matrix], 1)
    print()
    moods = [[name, *_shares(labels)] for name, labels in _moods(figures, term).items()]
    _print_figures([["term", "scored", *figures.labels], *moods], 1)


def _count_rows(figures: Stats) -> Iterator[Row]:
    yield ["scored", f"{figures.scored:,}", ""]
    for kind, reasons in figures.reasons.items():
        causes = ", ".join(f"{reason} {count:,}" for reason, count in reasons.items())
        yield [kind.replace("_", " "), f"{getattr(figures, kind):,}", causes and f"({causes})"]
    for name, count in (
        ("results trimmed", figures.trimmed),
        ("dead letters trimmed", figures.dead_letters_trimmed),
        ("offsets expired unread", figures.expired),
    ):
        if count:
            yield [name, f"{count:,}", ""]


def _print_timeline(timeline: Timeline, term: str | None) -> None:
    """Term by term, so that each one's course reads downwards."""
    period = timeline.period.name
    rows: dict[str, list[Row]] = {name: [] for name in _moods(timeline.total, term)}
    for start, figures in timeline.periods.items():
        when = _iso(start)[: 10 if period == "day" else 16].replace("T", " ")
        for name, labels in _moods(figures, term).items():
            agree = f"{figures.agreement.rate:.1%}" if name == _ALL and figures.scored else ""
            rows[name].append([name, when, *_shares(labels), agree])
    header: Row = ["term", f"{period} (UTC)", "scored", *timeline.total.labels, "agree"]
    print()
    _print_figures([header, *(row for course in rows.values() for row in course)], 2)


def _shares(labels: dict[str, int]) -> list[str]:
    scored = sum(labels.values())
    return [f"{scored:,}", *(f"{n / scored:.1%}" if scored else "-" for n in labels.values())]


def _print_figures(rows: list[Any], names: int) -> None:
    print_table(rows, right=range(names, len(rows[0])))
