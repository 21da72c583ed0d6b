"""`tweetmood tail`"""

import shutil
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from tweetmood.cli.options import REDIS, AsJson, new_app, with_settings
from tweetmood.cli.terminal import note, print_json, printable
from tweetmood.errors import InputError
from tweetmood.settings import Settings
from tweetmood.store import reading
from tweetmood.store.connection import connect
from tweetmood.store.reading import Filter, Result
from tweetmood.store.statistics import read_classes

app = new_app()

_ID_WIDTH = 19  # A tweet's. A longer id pushes its line along, since `get` needs all of it.
_NARROWEST_TEXT = 30


@app.command()
@with_settings(*REDIS)
def tail(
    settings: Settings,
    count: Annotated[int, typer.Option("-n", "--count", min=0, help="How many to show.")] = 20,
    follow: Annotated[bool, typer.Option("-f", "--follow", help="Then wait for more.")] = False,
    term: Annotated[str | None, typer.Option(help="Only those with this tracked term.")] = None,
    label: Annotated[str | None, typer.Option(help="Only those with this label.")] = None,
    disagree: Annotated[
        bool, typer.Option("--disagree", help="Only those on which the models differ.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the latest results, oldest first, one a line.

    Example: tweetmood tail -f --term apple --label negative
    """
    wanted = Filter(term, label, disagree)
    with connect(settings) as store:
        classes = read_classes(store)
        if label and classes and label.casefold() not in map(str.casefold, classes):
            raise InputError(f"There is no label {label!r}. Choose from {', '.join(classes)}.")
        if follow:
            _show(reading.follow(store, wanted, count, patient=True), classes, as_json)
        elif results := reading.latest(store, count, wanted):
            _show(results, classes, as_json)
        elif count:
            some = "results" if wanted == reading.EVERYTHING else "such results"
            note(f"There are no {some} under the prefix {settings.redis_prefix!r}.")


def _show(results: Iterable[bytes], classes: list[str], as_json: bool) -> None:
    width = max(map(len, [*classes, "word2vec"]))
    if not as_json:
        print(_line(width, "id", "label", "conf.", "word2vec", "glove", "text"), flush=True)
    for json in results:
        if as_json:
            print_json(json)
        else:
            print(_line(width, *_cells(reading.parse_result(json))))
        sys.stdout.flush()


def _cells(result: Result) -> tuple[str, ...]:
    if not (result.label and result.word2vec and result.glove):
        return result.id, "-", "-", "-", "-", f"({result.reason}) {result.text}"
    labels = result.word2vec.label, result.glove.label
    return result.id, result.label, f"{result.confidence:.3f}", *labels, result.text


def _line(width: int, *cells: str) -> str:
    """The text is cut only for a terminal."""
    tweet_id, label, confidence, word2vec, glove = map(printable, cells[:-1])
    start = f"{tweet_id:{_ID_WIDTH}}  {label:{width}}  {confidence:5}  "
    start += f"{word2vec:{width}}  {glove:{width}}  "
    room = max(shutil.get_terminal_size().columns - len(start), _NARROWEST_TEXT)
    return start + printable(cells[-1], room if sys.stdout.isatty() else None)
