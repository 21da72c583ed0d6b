"""Scoring with no Kafka or Redis: blocks of records in, lines of JSON out, in order."""

import itertools
import multiprocessing
import os
import re
import signal
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import NamedTuple

import msgspec

from tweetmood.errors import TweetmoodError
from tweetmood.model.bundle import Bundle
from tweetmood.pipeline import Pipeline
from tweetmood.records.documents import Records
from tweetmood.results.batch import Counted, ResultBatch

RECORDS_BEFORE_PROCESSES = 10_000  # Fewer are done before a pool would have started.
MAX_DEFAULT_PROCESSES = 8  # One process reads and writes for all, and keeps about as many busy.

# JSON leaves these raw, but terminals obey them and many readers take them for line ends.
_CONTROLS = [
    re.compile(pattern)  # Apart, since a pattern that opens with fixed bytes is found far faster.
    for pattern in (rb"\x7f", rb"\xc2[\x80-\x9f]", rb"\xe2(?:\x80[\xa8-\xae]|\x81[\xa6-\xa9])")
]
_pipeline: Pipeline  # In a pool's process.


class Scored(NamedTuple):
    output: bytes
    totals: Counter[Counted]


def score_records(
    blocks: Iterable[Records],
    bundle: Bundle,
    write: Callable[[bytes], None],
    *,
    track: str = "",
    processes: int | None = None,
) -> Counter[Counted]:
    """Each block is written as soon as it is scored, also while the next is awaited."""
    totals: Counter[Counted] = Counter()

    def finish(scored: Scored) -> None:
        write(scored.output)
        totals.update(scored.totals)

    processes = processes or min(_cores(), MAX_DEFAULT_PROCESSES)
    pipeline, remaining, done = Pipeline(bundle, track), iter(blocks), 0
    for block in remaining:
        if processes > 1 and done >= RECORDS_BEFORE_PROCESSES:
            _score_in_pool(itertools.chain([block], remaining), pipeline, track, processes, finish)
            break
        finish(_score(pipeline, block))
        done += len(block.values)
    return totals


def _score(pipeline: Pipeline, block: Records) -> Scored:
    batch = pipeline.process(block.values, list(map(str, block.lines)))
    has_notes = batch.skips or batch.refusals
    output = b"\n".join([*_in_order(batch, block), b""]) if has_notes else batch.lines
    for controls in _CONTROLS:
        output = controls.sub(lambda raw: b"\\u%04x" % ord(raw[0].decode()), output)
    return Scored(output, batch.totals())


def _in_order(batch: ResultBatch, block: Records) -> Iterator[bytes]:
    """The results, with a line for each skip and refusal where its record or element stood."""
    notes = sorted(
        (end.record, end.element, kind, end.reason)
        for kind, ends in (("skipped", batch.skips), ("error", batch.refusals))
        for end in ends
    )
    results, result, last_record, elements = batch.results, 0, -1, 0
    for record, element, kind, reason in notes:
        elements = elements if record == last_record else 0
        while result < len(results) and (batch.records[result], elements) < (record, element):
            elements += batch.records[result] == record
            yield results[result]
            result += 1
        yield msgspec.json.encode({kind: reason, "line": block.lines[record]})
        last_record, elements = record, elements + 1
    yield from results[result:]


def _score_in_pool(
    blocks: Iterator[Records],
    pipeline: Pipeline,
    track: str,
    processes: int,
    finish: Callable[[Scored], None],
) -> None:
    # A forked process shares the tables and the compiled code; elsewhere forking is not safe.
    forks = sys.platform == "linux"
    context = multiprocessing.get_context("fork" if forks else "spawn")
    source = pipeline if forks else (pipeline.bundle, track)
    unwritten: deque[Future[None]] = deque()
    try:
        with (
            ProcessPoolExecutor(processes, context, _start_process, (source,)) as pool,
            ThreadPoolExecutor(1) as writer,
        ):
            for block in blocks:
                scoring = pool.submit(_score_in_process, block)
                unwritten.append(writer.submit(lambda done: finish(done.result()), scoring))
                while unwritten and (unwritten[0].done() or len(unwritten) > 2 * processes):
                    unwritten.popleft().result()
            for written in unwritten:
                written.result()
    except BrokenExecutor:
        raise TweetmoodError(
            "A scoring process was killed, so the output is not whole. If memory ran out, "
            "lower --processes."
        ) from None


def _start_process(source: Pipeline | tuple[Bundle, str]) -> None:
    global _pipeline
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _pipeline = source if isinstance(source, Pipeline) else Pipeline(*source)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score_in_process(block: Records) -> Scored:
    return _score(_pipeline, block)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
