"""`python -m benchmarks`: tables on standard output, progress on standard error."""

import logging
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import avx2, chart, commands, kernel, latency, throughput, training
from benchmarks.rig import ROOT, Rig, log
from tweetmood.cli.options import new_app
from tweetmood.errors import TweetmoodError
from tweetmood.model.bundle import load_bundle
from tweetmood.model.instructions import available_forms


def _with_avx2_alone(rig: Rig) -> None:
    """Three sections again, in a process that sees no newer instructions."""
    if obstacle := avx2.obstacle():
        log.info("Leaving out the section avx2: %s.", obstacle)
        return
    options = ["--model", rig.model, "--scale", rig.scale, "--kafka", rig.brokers]
    options += ["--chart", rig.folder / "unused.svg"]
    options += [part for path in rig.tweet_files for part in ("--tweets", path)]
    command = [sys.executable, "-m", "benchmarks.avx2", "benchmarks", "short", "full", "kernel"]
    print("\n# With AVX2 alone\n", flush=True)
    if subprocess.call([*command, *map(str, options)], env=os.environ | avx2.ENVIRONMENT):
        raise RuntimeError("See above.")


# Those that load TensorFlow into this process come last.
SECTIONS = {
    "short": throughput.short,
    "full": throughput.full,
    "others": throughput.others,
    "growth": throughput.growth,
    "processes": throughput.processes,
    "latency": latency.latency,
    "start": commands.start,
    "score": commands.score,
    "produce": commands.produce,
    "kernel": kernel.kernel,
    "vectors": training.vectors,
    "lstm": training.lstm,
    "avx2": _with_avx2_alone,
}
_PACKAGES = ("numba", "faust-streaming", "confluent-kafka", "onnxruntime", "keras", "gensim")

app = new_app()


@app.command()
def main(
    sections: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(SECTIONS)}.")] = None,
    tweets: Annotated[list[Path] | None, typer.Option(help="A file of real tweets to use.")] = None,
    model: Annotated[Path | None, typer.Option(help="A bundle other than the shipped one.")] = None,
    scale: Annotated[float, typer.Option(min=0.01, help="Multiplies every size.")] = 1.0,
    kafka: Annotated[str | None, typer.Option(help="A running Kafka to use.")] = None,
    chart_file: Annotated[Path, typer.Option("--chart", help="SVG or PNG.")] = ROOT
    / "build/cpu-per-tweet.svg",
) -> None:
    """Measure tweetmood and print Markdown tables. Run it on a machine that is otherwise idle.

    Example: make bench ARGS="short kernel --tweets my-tweets.txt"
    """
    if unknown := set(sections or ()) - set(SECTIONS):
        raise typer.BadParameter(f"No section {min(unknown)!r}. There are {', '.join(SECTIONS)}.")
    with (
        tempfile.TemporaryDirectory(prefix="tweetmood-bench-") as folder,
        Rig(Path(folder), load_bundle(model), tweets or [], scale, kafka) as rig,
    ):
        print(_conditions(rig), flush=True)
        failed = [name for name in sections or SECTIONS if not _succeeds(name, rig)]
        if rig.charted:
            chart.draw(rig.charted, chart_file)
            log.info("The chart is in %s.", chart_file)
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}.")


def _succeeds(name: str, rig: Rig) -> bool:
    began = time.monotonic()
    try:
        SECTIONS[name](rig)
    except (RuntimeError, TweetmoodError) as error:
        log.error("Section %s failed. %s", name, error)
        return False
    log.info("Section %s took %.0f s.", name, time.monotonic() - began)
    return True


def _conditions(rig: Rig) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text() if cpuinfo.exists() else "")
    shape = rig.bundle.describe()["models"]["word2vec"]
    kind = "real" if rig.tweet_files else "generated"
    characters = sum(map(len, rig.distinct)) / len(rig.distinct)
    return (
        f"{named[1] if named else platform.machine()} ({available_forms()[0]}), {os.cpu_count()} "
        f"cores, load {os.getloadavg()[0]:.1f} at the start; Python {platform.python_version()}, "
        f"{', '.join(f'{package} {version(package)}' for package in _PACKAGES)}. "
        f"Bundle {rig.bundle.id}: {len(rig.bundle.words):,} words of {shape['embedding_dim']} "
        f"dimensions, two {'Bi' * shape['bidirectional']}LSTMs of {shape['units']} units. "
        f"{len(set(rig.distinct)):,} distinct {kind} tweets of "
        f"{characters:.0f} characters on average, repeated where a backlog is longer."
    )


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    try:
        app(prog_name="python -m benchmarks")
    except TweetmoodError as error:
        sys.exit(str(error))
