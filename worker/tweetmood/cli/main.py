"""The `tweetmood` program: finds a command by name and loads that one alone."""

import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tweetmood.errors import InputError, TweetmoodError

COMMANDS = {
    "demo": "Run everything on this machine and watch sample tweets being scored.",
    "worker": "Score tweets from Kafka into Redis and Prometheus.",
    "produce": "Send tweets from files to Kafka.",
    "score": "Score a file or a text, with no Kafka or Redis.",
    "get": "Show one tweet's result.",
    "tail": "Show the latest results.",
    "stats": "Show totals, agreement and the mood over time.",
    "dead-letters": "List refused records, or send them again.",
    "disagreements": "Export the tweets on which the models differ, to label them.",
    "readers": "List or drop the reader groups of the results stream.",
    "positions": "Show or move where the workers read the topic.",
    "model": "Describe a bundle, or change the model of running workers.",
}
TRAINER_COMMANDS = {
    "train": "Build both embeddings and both LSTMs from labelled files.",
    "evaluate": "Measure a bundle on a labelled file.",
    "compare": "Run the experiment in a recipe.",
    "embed": "Train word vectors alone.",
    "neighbours": "Show a word's nearest words in both embeddings.",
}
_EXTRA_OF_PACKAGE = {
    **dict.fromkeys(
        ("gensim", "jinja2", "keras", "matplotlib", "scipy", "simplemma", "sklearn", "tensorflow"),
        "train",
    ),
    **dict.fromkeys(("torch", "transformers"), "teacher"),
}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every locale has emoji.
        sys.stdout.reconfigure(errors="backslashreplace")
    with reporting_failures():
        _run(*sys.argv[1:])


@contextmanager
def reporting_failures() -> Iterator[None]:
    """Log to standard error, and end an expected failure with its message and exit code."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%H:%M:%S")
    for package in ("tweetmood", "tweetmood_trainer"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        yield
    except TweetmoodError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # As in `tweetmood tail | head`.
            advice = "Check the free space and the permissions."
            print(f"Stopped by a failed read or write ({error}). {advice}", file=sys.stderr)
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Else the exit tries again.
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run(name: str = "--help", *arguments: str) -> None:
    if name in ("-h", "--help"):
        print(_usage())
    elif name == "--version":
        print(importlib.import_module("importlib.metadata").version("tweetmood"))
    elif name in COMMANDS or name in TRAINER_COMMANDS:
        _run_command(name, arguments)
    else:
        raise InputError(f"There is no command {name!r}.\n\n{_usage()}")


def _run_command(name: str, arguments: tuple[str, ...]) -> None:
    package = "tweetmood" if name in COMMANDS else "tweetmood_trainer"
    if name in COMMANDS:
        _keep_serving_light()
    try:
        module = importlib.import_module(f"{package}.cli.{name.replace('-', '_')}")
        module.app(list(arguments), prog_name=f"tweetmood {name}")
    except ModuleNotFoundError as error:
        if (extra := _EXTRA_OF_PACKAGE.get((error.name or "").partition(".")[0])) is None:
            raise
        raise TweetmoodError(
            f"`tweetmood {name}` needs the `{extra}` extra, which is not installed. "
            f"In tweetmood's folder, run: pip install '.[{extra}]'"
        ) from None


def _keep_serving_light() -> None:
    # OpenBLAS's idle threads spin, and its work here is too small to share.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # numba loads SciPy if it is installed, which serving has no use for: 25 MB and 0.3 s.
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]


def _usage() -> str:
    def listed(commands: dict[str, str]) -> str:
        return "\n".join(f"  {name:<15}{summary}" for name, summary in commands.items())

    return (
        "Usage: tweetmood COMMAND [ARGS]...\n\n"
        f"Commands:\n{listed(COMMANDS)}\n\n"
        f"With the `train` extra:\n{listed(TRAINER_COMMANDS)}\n\n"
        "`tweetmood COMMAND --help` shows a command's options and an example."
    )
