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
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.context import BaseContext
from typing import NamedTuple

import msgspec

from tweetmood.errors import TweetmoodError
from tweetmood.pipeline import Pipeline
from tweetmood.records.documents import Records
from tweetmood.results.batch import Counted, ResultBatch

RECORDS_BEFORE_PROCESSES = 10_000  # Fewer are done before a pool would have started.
MAX_DEFAULT_PROCESSES = 8  # One process reads for all, and they take turns to write.

# JSON leaves these raw, but terminals obey them and many readers take them for line ends.
_CONTROLS = [
    re.compile(pattern)  # Apart, since a pattern that opens with fixed bytes is found far faster.
    for pattern in (rb"\x7f", rb"\xc2[\x80-\x9f]", rb"\xe2(?:\x80[\xa8-\xae]|\x81[\xa6-\xa9])")
]
_FAILED = -1

Write = Callable[[bytes], None]


class Scored(NamedTuple):
    output: bytes
    totals: Counter[Counted]


class _Turns:
    """Lets a pool's processes write in the order of their blocks, and none after a failure."""

    def __init__(self, context: BaseContext, write: Write) -> None:
        self._write = write
        self._changed, self._next = context.Condition(), context.RawValue("q", 0)

    def take(self, number: int, output: bytes | None) -> None:
        """None says that the block could not be scored."""
        with self._changed:
            self._changed.wait_for(lambda: self._next.value in (number, _FAILED))
            self._changed.notify_all()  # They wake once this turn is over.
            is_due, self._next.value = self._next.value == number, _FAILED
            if is_due and output is not None:
                self._write(output)
                self._next.value = number + 1


_pipeline: Pipeline  # These two in a pool's process.
_turns: _Turns


def score_records(
    blocks: Iterable[Records], pipeline: Pipeline, write: Write, processes: int | None = None
) -> Counter[Counted]:
    """Each block is written as soon as it is scored, by the process that scored it."""
    processes = processes or min(_cores(), MAX_DEFAULT_PROCESSES)
    totals: Counter[Counted] = Counter()
    remaining, done = iter(blocks), 0
    for block in remaining:
        if processes > 1 and done >= RECORDS_BEFORE_PROCESSES:
            rest = itertools.chain([block], remaining)
            return totals + _score_in_pool(rest, pipeline, write, processes)
        scored = _score(pipeline, block)
        write(scored.output)
        totals.update(scored.totals)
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
    blocks: Iterator[Records], pipeline: Pipeline, write: Write, processes: int
) -> Counter[Counted]:
    # A forked process shares the tables and the compiled code; elsewhere forking is not safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    shared = pipeline, _Turns(context, write)
    totals: Counter[Counted] = Counter()
    pending: deque[Future[Counter[Counted]]] = deque()
    try:
        with (
            ProcessPoolExecutor(processes, context, _start_process, shared) as pool,
            _no_waiting_on_ctrl_c(),
        ):
            for number, block in enumerate(blocks):
                pending.append(pool.submit(_score_in_process, number, block))
                while pending and (pending[0].done() or len(pending) > 2 * processes):
                    totals.update(pending.popleft().result())
            return sum((future.result() for future in pending), totals)
    except BrokenExecutor:
        raise TweetmoodError(
            "A scoring process was killed, so the output is not whole. If memory ran out, "
            "lower --processes."
        ) from None


@contextmanager
def _no_waiting_on_ctrl_c() -> Iterator[None]:
    """A pool waits for its processes, and they may be waiting for a reader that has paused."""
    try:
        yield
    except KeyboardInterrupt:
        for process in multiprocessing.active_children():
            process.kill()
        raise


def _start_process(pipeline: Pipeline, turns: _Turns) -> None:
    global _pipeline, _turns
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _pipeline, _turns = pipeline, turns


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _score_in_process(number: int, block: Records) -> Counter[Counted]:
    output = None
    try:
        output, totals = _score(_pipeline, block)
    finally:
        _turns.take(number, output)
    return totals


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
