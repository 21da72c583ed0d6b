"""Kafka to Redis: the worker beside the other pipelines, and how it grows."""

import dataclasses
import statistics
from collections.abc import Callable
from pathlib import Path

from benchmarks import tweets
from benchmarks.draining import FIRST_SHARE, LAST_SHARE, LONGEST_WARM_UP, Run, drain
from benchmarks.markdown import table
from benchmarks.rig import DISTINCT_TWEETS, QUIX_PYTHON, Record, Rig, log
from tests.bundles import random_network
from tweetmood.model.bundle import MODELS

ROUNDS = 3
WIDE_UNITS = 384
FULL_RECORDS = 100_000
TWEETS_A_DAY = 500_000_000

_COLUMNS = (
    "pipeline",
    "CPU µs a tweet",
    "wall µs a tweet",
    "CPU, × tweetmood's",
    "wall, × tweetmood's",
    "peak MB",
)
_STAGES = ("fetch", "decode", "clean", "score", "encode", "write")

Runs = dict[str, list[Run]]


def short(rig: Rig) -> None:
    _compare(rig, "Kafka to Redis", rig.count(DISTINCT_TWEETS), tweets.short_record)


def full(rig: Rig) -> None:
    _compare(rig, "Kafka to Redis, full v1.1 records", rig.count(FULL_RECORDS), tweets.full_record)


def others(rig: Rig) -> None:
    total, seconds = rig.count(DISTINCT_TWEETS), rig.seconds(5)
    topic = rig.backlog(total)
    runs = {"tweetmood": [drain(rig, rig.worker(topic), total)]}
    if QUIX_PYTHON.exists():
        runs["Quix Streams, ONNX Runtime int8"] = [
            drain(rig, rig.peer(topic, "quix"), total, seconds)
        ]
    else:
        log.warning("Leaving out Quix Streams: `make bench` installs it in %s.", QUIX_PYTHON)
    faust = drain(rig, rig.peer(topic, "faust_keras"), total, seconds)
    runs["Faust, Keras on each tweet"] = [faust]
    method = f"One run each, of at most {seconds:g} s. Keras is called by `predict_on_batch`."
    table("For scale", method, _COLUMNS, _rows(runs))
    rig.charted["short records"] = _cpu(runs) | rig.charted.get("short records", {})


def growth(rig: Rig) -> None:
    small = rig.count(DISTINCT_TWEETS)
    large = 10 * small
    first = drain(rig, rig.worker(rig.backlog(small)), small)
    topic = rig.backlog(large)
    trimming = drain(rig, rig.worker(topic, max_results=small // 2), large, 300)
    table(
        "Memory",
        f"Resident memory. The larger run keeps {small // 2:,} results, so its writes also trim.",
        ("backlog", "peak MB", "CPU µs a tweet"),
        [(small, first.megabytes, first.cpu), (large, trimming.megabytes, trimming.cpu)],
    )
    _redis(first, trimming)


def processes(rig: Rig) -> None:
    kept, rows = rig.count(DISTINCT_TWEETS) // 2, []
    total = 20 * kept
    for name, model in (("the bundle's", rig.model), (f"{WIDE_UNITS} units", _wide_model(rig))):
        runs: dict[int, list[Run]] = {1: [], 2: []}
        for count in [*runs] * _rounds(rig):
            worker = rig.worker(rig.backlog(total), count, max_results=kept, model=model)
            runs[count].append(drain(rig, worker, total, rig.seconds(3)))
        one, two = (_median_run(each, lambda run: run.wall) for each in runs.values())
        rows += [
            (name, n, 1e6 / r.wall, one.wall / r.wall, r.cpu / r.wall, r.redis_cpu / r.wall)
            for n, r in ((1, one), (2, two))
        ]
    table(
        "More processes",
        f"`worker --processes N`, the median of {_rounds(rig)} alternating runs. Kafka and Redis "
        "share the same cores. The wider LSTMs have random weights: they only make the worker's "
        "part so large that the servers leave room.",
        ("LSTMs", "processes", "tweets a second", "× one", "cores busy: worker", "and Redis"),
        rows,
    )


def _wide_model(rig: Rig) -> Path:
    shape = len(rig.bundle.words), len(rig.bundle.labels)
    networks = dict.fromkeys(MODELS, random_network(*shape, units=WIDE_UNITS))
    dataclasses.replace(rig.bundle, networks=networks).save(folder := rig.folder / "wide")
    return folder


def _compare(rig: Rig, title: str, total: int, record: Record) -> None:
    topic = rig.backlog(total, record)
    runs: Runs = {"tweetmood": [], "the peer": []}
    for _ in range(_rounds(rig)):
        runs["tweetmood"].append(drain(rig, rig.worker(topic), total))
        runs["the peer"].append(drain(rig, rig.peer(topic), total))
    ours, theirs = (each[0].labels for each in runs.values())
    same = [label == theirs[id] for id, label in ours.items() if label and id in theirs]
    sizes = [len(record(n, text)) for n, text in enumerate(rig.texts(2000))]
    spreads = (
        f"{min(r.cpu for r in rs):.1f} to {max(r.cpu for r in rs):.1f}" for rs in runs.values()
    )
    method = (
        f"{total:,} records of {min(sizes):,} to {max(sizes):,} bytes (mean "
        f"{statistics.mean(sizes):,.0f}), timed from {FIRST_SHARE:.0%} stored (or "
        f"{LONGEST_WARM_UP:g} s in) to {LAST_SHARE:.0%}. Median of {len(runs['the peer'])} "
        f"alternating runs, whose CPU times span {' and '.join(spreads)} µs. With their different "
        f"tokenisers, the two give one label to {sum(same):,} of {len(same):,} tweets."
    )
    table(title, method, _COLUMNS, _rows(runs))
    _stage_costs(title, runs["tweetmood"])
    kind = "short records" if record is tweets.short_record else "full v1.1 records"
    rig.charted[kind] = rig.charted.get(kind, {}) | _cpu(runs)


def _rows(runs: Runs) -> list[tuple[object, ...]]:
    cpu, wall = _cpu(runs), {name: _median(each, lambda r: r.wall) for name, each in runs.items()}
    return [
        (
            name, cpu[name], wall[name], cpu[name] / cpu["tweetmood"],
            wall[name] / wall["tweetmood"], max(run.megabytes for run in each),
        )
        for name, each in runs.items()
    ]  # fmt: skip


def _stage_costs(title: str, runs: list[Run]) -> None:
    run = _median_run(runs, lambda run: run.cpu)
    costs = [run.stages.get(stage, 0.0) for stage in _STAGES]
    table(
        f"{title}: each stage",
        "CPU µs a tweet in the median run, from the worker's `tweetmood_stage_seconds_total`.",
        (*_STAGES, "the rest"),
        [(*costs, run.cpu - sum(costs))],
    )


def _redis(filling: Run, trimming: Run) -> None:
    a_second = TWEETS_A_DAY / 86_400
    table(
        "Redis",
        f"From its own `INFO`. A day of {TWEETS_A_DAY:,} tweets is {a_second:,.0f} a second. The "
        "rows after the third are worked out, from the CPU times while trimming.",
        ("what", "value"),
        [
            ("CPU µs a tweet, while filling", filling.redis_cpu),
            ("CPU µs a tweet, while trimming too", trimming.redis_cpu),
            ("bytes a result, in the streams and the look-up", filling.redis_bytes),
            ("tweets a second that fill one Redis's core", 1e6 / trimming.redis_cpu),
            ("busy workers that one Redis carries", trimming.cpu / trimming.redis_cpu),
            ("the day: worker cores", a_second * trimming.cpu / 1e6),
            ("the day: Redis cores", a_second * trimming.redis_cpu / 1e6),
            (
                "the day: GB to keep one hour of results",
                a_second * 3600 * filling.redis_bytes / 1e9,
            ),
            ("the day: GB to keep every result", TWEETS_A_DAY * filling.redis_bytes / 1e9),
        ],
    )


def _cpu(runs: Runs) -> dict[str, float]:
    return {name: _median(each, lambda run: run.cpu) for name, each in runs.items()}


def _median(runs: list[Run], figure: Callable[[Run], float]) -> float:
    return figure(_median_run(runs, figure))


def _median_run(runs: list[Run], figure: Callable[[Run], float]) -> Run:
    return sorted(runs, key=figure)[len(runs) // 2]


def _rounds(rig: Rig) -> int:
    return ROUNDS if rig.scale >= 1 else 1
