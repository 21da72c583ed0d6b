"""`tweetmood model`"""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from tweetmood.cli.options import REDIS, AsJson, new_app, with_settings
from tweetmood.cli.terminal import note, print_json, print_table
from tweetmood.settings import Settings
from tweetmood.store import models
from tweetmood.store.connection import connect
from tweetmood.wording import counted

app = new_app(
    "Describe a bundle, or change the model of running workers.\n\nExample: tweetmood model show"
)

_WORKERS_FOLLOW = "Workers without TWEETMOOD_MODEL change to it between two batches."


@app.command()
@with_settings()
def show(
    settings: Settings,
    path: Annotated[
        Path | None,
        typer.Argument(help="A bundle's folder. [default: TWEETMOOD_MODEL, else the shipped one]"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Describe a bundle: its id, classes, vocabulary and networks.

    Example: tweetmood model show my-model --json
    """
    from tweetmood.model.bundle import load_bundle

    facts = load_bundle(path or settings.model).describe()
    if as_json:
        print_json(facts)
    else:
        print_table(_rows(facts))


@app.command()
@with_settings(*REDIS)
def publish(
    settings: Settings,
    path: Annotated[Path, typer.Argument(help="A bundle's folder.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check and compare it, and change nothing.")
    ] = False,
) -> None:
    """Put a bundle in service. It is checked first, and compared with the serving one.

    Example: tweetmood model publish my-model
    """
    from tweetmood import publishing
    from tweetmood.model.bundle import load_bundle

    bundle = load_bundle(path)
    with connect(settings) as store:
        if comparison := publishing.check(store, bundle):
            serving, tweets, differing = comparison
            print(
                f"Model {bundle.id} differs from the serving {serving} on {differing:,} of "
                f"{counted(tweets, 'recent tweet')} ({differing / tweets:.1%})."
            )
        else:
            print(f"Model {bundle.id} loads and scores. There is nothing to compare it with.")
        if not dry_run:
            publishing.publish(store, bundle)
            print(f"Published {bundle.id}. {_WORKERS_FOLLOW}")


@app.command("list")
@with_settings(*REDIS)
def list_(settings: Settings, as_json: AsJson = False) -> None:
    """Show the published models, the serving one first. Each rollback goes one line down.

    Example: tweetmood model list
    """
    with connect(settings) as store:
        history = models.history(store)
    rows = [
        (each.id, f"{datetime.fromtimestamp(each.published_at, UTC):%Y-%m-%dT%H:%M:%SZ}", not place)
        for place, each in enumerate(history)
    ]
    if as_json:
        for row in rows:
            print_json(dict(zip(("id", "published_at", "serving"), row, strict=True)))
    elif rows:
        marked = [(bundle_id, at, "serving" if serving else "") for bundle_id, at, serving in rows]
        print_table([("model", "published", ""), *marked])
    else:
        note("No model is published. Workers without TWEETMOOD_MODEL serve the shipped one.")


@app.command()
@with_settings(*REDIS)
def rollback(settings: Settings) -> None:
    """Go back to the model before. The shipped one comes before all that are published.

    Example: tweetmood model rollback
    """
    from tweetmood.publishing import roll_back

    with connect(settings) as store:
        withdrawn, earlier = roll_back(store)
    print(f"Rolled back from {withdrawn} to {earlier.id}. {_WORKERS_FOLLOW}")


def _rows(facts: dict[str, Any]) -> list[tuple[str, str]]:
    def network(shape: dict[str, Any]) -> str:
        kind = "bidirectional LSTM" if shape["bidirectional"] else "LSTM"
        units = counted(shape["units"], "unit")
        return f"{shape['embedding_dim']}-dimension vectors, {kind} of {units}"

    return [
        ("id", facts["id"]),
        ("labels", ", ".join(facts["labels"])),
        ("languages", ", ".join(facts["languages"]) or "any"),
        ("words", f"{facts['words']:,}"),
        *((name, network(shape)) for name, shape in facts["models"].items()),
        ("cleaner", ", ".join(f"{name}={value}" for name, value in facts["cleaner"].items())),
    ]
