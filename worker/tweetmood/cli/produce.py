"""`tweetmood produce`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tweetmood.cli.file_options import Encoding, FormatFlag, IdColumn, TextColumn
from tweetmood.cli.options import KAFKA, new_app, with_settings
from tweetmood.errors import InputError
from tweetmood.records.dates import DateOrder
from tweetmood.records.feed import values_to_send
from tweetmood.records.files import FileOptions, Format
from tweetmood.settings import Settings
from tweetmood.wording import counted

app = new_app()


@app.command()
@with_settings(*KAFKA)
def produce(
    settings: Settings,
    files: Annotated[list[Path], typer.Argument(help="Files, or - for standard input.")],
    rate: Annotated[float | None, typer.Option(help="At most this many records a second.")] = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    dates: Annotated[
        DateOrder, typer.Option(case_sensitive=False, help="How a table means 01/02/2027.")
    ] = DateOrder.AUTO,
    encoding: Encoding = None,
    format: FormatFlag = Format.AUTO,
) -> None:
    """Send one Kafka record for each line, table row or JSON document.

    It exits with 0 only once the broker has acknowledged every record.

    \b
    Examples:
      tweetmood produce tweets.jsonl.gz --rate 500
      echo "love the new update" | tweetmood produce -
    """
    if rate is not None and not rate > 0:
        raise InputError("--rate must be above 0. Leave it out to send at full speed.")
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn
    from rich.progress import TextColumn as Text

    from tweetmood.broker.producing import produce as send

    values = values_to_send(files, FileOptions(format, encoding, text_column), id_column, dates)
    # Typed input would be drawn over.
    quiet = not sys.stderr.isatty() or (Path("-") in files and sys.stdin.isatty())
    columns = SpinnerColumn(), Text("Records acknowledged: {task.completed:,}")
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=quiet) as bar:
        task = bar.add_task("")
        sent = send(
            settings,
            ((None, value) for value in values),
            rate=rate,
            on_progress=None if quiet else lambda count: bar.update(task, completed=count),
        )
    print(f"Sent {counted(sent, 'record')} to {settings.topic}.", file=sys.stderr)
