"""Stores scored batches exactly once, and notices when the worker reads from the wrong place."""

import logging
import time

from tweetmood.broker.topic import Topic
from tweetmood.results.batch import ResultBatch
from tweetmood.store.marks import Mark
from tweetmood.store.writer import Place, Span, Writer
from tweetmood.stream.batch import RecordBatch
from tweetmood.stream.patience import Patience
from tweetmood.stream.positions import Positions, Start
from tweetmood.stream.recorder import Recorder

# Fetches name the topic, not its id, so the id is checked after them. No topic is deleted, made
# again and refilled in this time.
_TOPIC_ID_SECONDS = 0.1

log = logging.getLogger(__name__)


class Delivery:
    """Belongs to one thread, so that marks are never compared while a write is unanswered."""

    def __init__(
        self, writer: Writer, topic: Topic, start: Start, recorder: Recorder, patience: Patience
    ) -> None:
        self.epoch = 0  # Batches fetched in another epoch are void.
        self._writer = writer
        self._topic = topic
        self._start = start
        self._recorder = recorder
        self._persist = patience.persist
        self._marks: dict[int, Mark] = {}
        self._topic_id = ""
        self._topic_id_seen_at = 0.0

    def align(self, assigned: list[int]) -> dict[int, int]:
        """Begin a new epoch, and return the offsets to read from."""
        self.epoch += 1
        positions = Positions(self._writer.marks, self._topic)
        settled = self._persist(lambda: positions.settle(assigned, self._start))
        self._marks, self._topic_id = settled.marks, settled.topic_id
        self._recorder.add({("expired_records",): settled.expired})
        return {partition: mark.offset for partition, mark in self._marks.items()}

    def store(self, batch: RecordBatch, results: ResultBatch) -> bool:
        """Waits for as long as that takes. False means that it is time to `align`."""
        if batch.epoch != self.epoch:
            return True
        started = time.thread_time()
        if not self._is_same_topic(batch.fetched_at):
            return self._end_epoch()
        spans = {
            partition: Span(self._marks[partition]._replace(offset=start), end)
            for partition, (start, end) in batch.spans.items()
        }
        write = self._writer.prepare(results, spans, lambda record: _place(batch, record))
        results.lines = b""  # The write holds a copy, and may have to wait.
        outcome = self._persist(lambda: self._writer.write(write))
        if not outcome.stored:
            self._report_moves(outcome.marks)
            return self._end_epoch()
        self._marks |= {p: start._replace(offset=end) for p, (start, end) in spans.items()}
        self._recorder.count_trimmed(outcome.trimmed)
        self._recorder.count_stored(batch, results, time.thread_time() - started)
        return True

    def is_aligned(self) -> bool:
        """So that a worker with nothing to write also learns that Redis or the topic changed."""
        found = self._persist(self._writer.marks.read)
        if self._report_moves({partition: found.get(partition) for partition in self._marks}):
            return self._end_epoch()
        return self._is_same_topic(time.monotonic() - 1) or self._end_epoch()

    def _end_epoch(self) -> bool:
        self.epoch += 1
        self._marks = {}
        return False

    def _is_same_topic(self, as_of: float) -> bool:
        if as_of > self._topic_id_seen_at + _TOPIC_ID_SECONDS:
            asked_at = time.monotonic()
            if self._persist(self._topic.describe).id != self._topic_id:
                return False
            self._topic_id_seen_at = asked_at
        return True

    def _report_moves(self, found: dict[int, Mark | None]) -> bool:
        """Whether any mark is not where this worker left it."""
        moved = {p: mark for p, mark in found.items() if mark != self._marks[p]}
        if any(mark is None or mark.offset < self._marks[p].offset for p, mark in moved.items()):
            self._recorder.add({("rewinds",): 1})
            log.warning(
                "The positions in Redis went back: it lost data, or they were moved. "
                "Reading again from there."
            )
        return bool(moved)


def _place(batch: RecordBatch, record: int) -> Place:
    _, partition, offset = batch.places[record].split(":")
    return Place(int(partition), int(offset), batch.keys[record])
