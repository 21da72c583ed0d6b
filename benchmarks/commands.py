"""The commands that users call, each as a whole process, start-up included."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from benchmarks.draining import drain
from benchmarks.markdown import table
from benchmarks.rig import DISTINCT_TWEETS, ROOT, Rig
from benchmarks.usage import Watch
from tweetmood.local.worker_process import environment_with

TWEETMOOD = (sys.executable, "-m", "tweetmood")
PLAIN = (sys.executable, ROOT / "benchmarks/peers/plain.py")

_LOOK_SECONDS = 0.25


class Finished(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    said: str


def start(rig: Rig) -> None:
    total = rig.count(DISTINCT_TWEETS)
    worker, prefix = rig.worker(rig.backlog(total))
    drain(rig, (worker, prefix), total)
    stored = rig.redis.hrandfield(f"{prefix}:by-id").decode()
    settings = {"redis_url": rig.redis_url, "redis_prefix": prefix, "model": rig.model}
    one_text = (*TWEETMOOD, "score", "--text", "love the new update")
    commands = {
        "for reference: `python -c pass`": (sys.executable, "-c", "pass"),
        "`--help`": (*TWEETMOOD, "--help"),
        "`get ID`": (*TWEETMOOD, "get", stored),
        "`stats`": (*TWEETMOOD, "stats"),
        "for reference: `python -c 'import numba'`": (sys.executable, "-c", "import numba"),
        "`score --text`": one_text,
    }
    rows = [
        (name, statistics.median(_run(rig, command, settings).seconds for _ in range(5)))
        for name, command in commands.items()
    ]
    first = _run(rig, one_text, settings, NUMBA_CACHE_DIR=str(rig.folder / "empty-cache"))
    notice = "says" if "Compiling" in first.said else "does NOT say"
    rows.append(
        (f"`score --text` the first time, once; it {notice} that it compiles", first.seconds)
    )
    table("Start", "Wall time, the median of five.", ("command", "seconds"), rows)


def score(rig: Rig) -> None:
    large, small = rig.count(1_000_000), rig.count(100_000)
    files = {count: _lines_file(rig, count) for count in (small, large)}
    command = (*TWEETMOOD, "score", "--model", rig.model)
    _run(rig, (*command, "--text", "compiled before the clock starts"))
    cases = [(small, 1), (large, 1), (large, 2)]
    rounds = [
        [_run(rig, (*command, files[count], "--processes", n)) for count, n in cases]
        for _ in range(3)
    ]
    runs = [
        (f"`score --processes {n}`", count, sorted(each, key=lambda run: run.seconds)[1])
        for (count, n), *each in zip(cases, *rounds, strict=True)
    ]
    plain = _run(rig, (*PLAIN, "echo", files[large]))
    runs.append(("for reference: `json.dumps` of each line", large, plain))
    gain = runs[1][2].seconds / runs[2][2].seconds
    table(
        "`score`",
        "A text file in, the output discarded; start-up included, and the median of three. Two "
        f"processes give {gain:.2f} times one. Memory is the sum over processes, which counts "
        "shared pages in each. A line from a pipe is answered in "
        f"{_answer_ms(rig, command):.1f} ms (median).",
        ("command", "lines", "seconds", "lines a second", "CPU µs a line", "peak MB"),
        [
            (name, n, r.seconds, n / r.seconds, r.cpu_seconds * 1e6 / n, r.megabytes)
            for name, n, r in runs
        ],
    )


def produce(rig: Rig) -> None:
    count = rig.count(150_000)
    file = _lines_file(rig, count)
    settings = {"kafka_brokers": rig.brokers, "topic": rig.new_topic()}
    runs = {
        "`produce`": _run(rig, (*TWEETMOOD, "produce", file), settings),
        "for reference: a loop over kafka-python's `send`": _run(
            rig, (*PLAIN, "produce", file, rig.brokers, rig.new_topic())
        ),
    }
    table(
        "`produce`",
        f"{count:,} lines until the last is acknowledged; start-up included.",
        ("command", "records a second", "peak MB"),
        [(name, count / run.seconds, run.megabytes) for name, run in runs.items()],
    )


def _lines_file(rig: Rig, count: int) -> Path:
    path = rig.folder / f"{count}-tweets.txt"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(text.split()) + "\n" for text in rig.texts(count))
    return path


def _run(
    rig: Rig,
    command: tuple[object, ...],
    settings: dict[str, object] | None = None,
    **variables: str,
) -> Finished:
    environment = environment_with(settings or {}) | variables
    before, began = os.times(), time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(
            list(map(str, command)),
            env=environment,
            cwd=rig.folder,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        ) as process,
        ThreadPoolExecutor(1) as waiter,
    ):
        watch, peak = Watch(process.pid), 0.0
        ending = waiter.submit(lambda: (process.wait(), time.perf_counter()))
        # Seldom, since a command that uses every core pays for each look.
        while wait([ending], _LOOK_SECONDS).not_done:
            watch.find_children()
            peak = max(peak, watch.usage().megabytes)
        seconds, after = ending.result()[1] - began, os.times()
        errors.seek(0)
        said = errors.read()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{said[-2000:]}")
    return Finished(seconds, sum(after[2:4]) - sum(before[2:4]), peak, said)


def _answer_ms(rig: Rig, command: tuple[object, ...]) -> float:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    seconds = []
    with subprocess.Popen([*map(str, command), "-"], env=environment_with({}), **pipes) as process:
        for text in rig.texts(50):
            began = time.perf_counter()
            process.stdin.write(" ".join(text.split()).encode() + b"\n")
            process.stdin.flush()
            if not process.stdout.readline():
                raise RuntimeError("`score` ended before it answered.")
            seconds.append(time.perf_counter() - began)
    return 1000 * statistics.median(seconds)
