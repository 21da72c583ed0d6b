"""`tweetmood score`."""

import gc
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from tweetmood.cli.file_options import Encoding, FormatFlag, IdColumn, TextColumn
from tweetmood.cli.options import new_app, with_settings
from tweetmood.errors import InputError
from tweetmood.records.documents import Records
from tweetmood.records.feed import read_records
from tweetmood.records.files import FileOptions, Format
from tweetmood.records.lines import STDIN
from tweetmood.records.shapes import OPENS_LIKE_JSON
from tweetmood.results.batch import Counted
from tweetmood.settings import Settings
from tweetmood.wording import counted

app = new_app()

_HINTS = {
    "invalid_utf8": "If the file is not UTF-8, name its encoding, as in --encoding cp1252.",
    "too_large": "Give a JSON document of over 16 MiB as one tweet a line, as `jq -c '.[]'` does.",
    "no_text": "If the text is in a field of your own, name it with --text-column.",
}


@app.command()
@with_settings("model", "track")
def score(
    settings: Settings,
    file: Annotated[Path | None, typer.Argument(help="A file, or - for standard input.")] = None,
    text: Annotated[str | None, typer.Option(help="Score this one text.")] = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    format: FormatFlag = Format.AUTO,
    processes: Annotated[
        int | None, typer.Option(min=1, max=256, help="For large input. [default: one a core]")
    ] = None,
) -> None:
    """Score tweets as the worker would, and print a line of JSON for each, in order.

    FILE holds one tweet or JSON record a line, or is a CSV, TSV or xlsx table.

    \b
    Examples:
      tweetmood score --text "love the new update"
      tweetmood score tweets.csv > results.jsonl
    """
    if text is not None and file is not None:
        raise InputError("Give a file or --text, not both.")
    if text is None and file is None and sys.stdin.isatty():
        raise InputError('Nothing to score. Give a file, --text "…", or - to type tweets.')
    gc.disable()  # Loading numba makes no garbage, and looking for some is a third of the start.
    from tweetmood.model.bundle import load_bundle
    from tweetmood.offline import score_records
    from tweetmood.pipeline import Pipeline

    pipeline = Pipeline(load_bundle(settings.model), settings.track)
    gc.freeze()
    gc.enable()
    if text is not None:
        score_records([Records([_as_record(text)], [1])], pipeline, _write)
        return
    blocks = read_records(file or STDIN, FileOptions(format, encoding, text_column), id_column)
    totals = score_records(blocks, pipeline, _write, processes)
    print(_summary(totals), file=sys.stderr)


def _as_record(text: str) -> bytes:
    value = os.fsencode(text)
    if OPENS_LIKE_JSON.match(value):
        return value
    return msgspec.json.encode({"text": value.decode(errors="replace")})


def _write(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _summary(totals: Counter[Counted]) -> str:
    scored = sum(count for what, count in totals.items() if what[0] == "label")
    sentences = [f"Scored {counted(scored, 'tweet')}."]
    headings = {"unscored": "No label", "skipped": "Skipped", "dead_letters": "Errors"}
    for kind, heading in headings.items():
        if counts := [f"{n:,} {c[1]}" for c, n in sorted(totals.items()) if c[0] == kind]:
            sentences.append(f"{heading}: {', '.join(counts)}.")
    sentences += [hint for reason, hint in _HINTS.items() if totals["dead_letters", reason]]
    return " ".join(sentences)
