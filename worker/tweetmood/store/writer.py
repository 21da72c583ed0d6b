"""The one call that stores a batch: all of it or none, and only once."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from tweetmood.results.batch import ResultBatch
from tweetmood.settings import Settings
from tweetmood.store import keys, retention, scripts
from tweetmood.store.connection import Store, warn_of_eviction
from tweetmood.store.counts import increments
from tweetmood.store.errors import ReaderBehindError
from tweetmood.store.framing import framed
from tweetmood.store.marks import Mark, Marks


class Span(NamedTuple):
    """The part of a partition that a batch covers."""

    start: Mark  # Where it was fetched from, which may lie before its first record.
    end: int  # The offset after it.


class Place(NamedTuple):
    """Where a record is in Kafka."""

    partition: int
    offset: int
    key: bytes | None


class Outcome(NamedTuple):
    stored: bool  # If not, a mark was not at its span's start, and nothing at all was written.
    marks: dict[int, Mark | None]  # Of the batch's partitions, as they stand now.
    trimmed: dict[str, int]  # Entries that this call removed, by stream.


class Write(NamedTuple):
    """A batch ready to be sent. Sending it again, after any failure, is safe."""

    packed: memoryview
    partitions: tuple[int, ...]


class Writer:
    """`write` belongs to one thread at a time; the rest may be called from any."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._topic = settings.topic
        self._limits = retention.Limits.of(settings)
        self._connection: Any = store.pool.make_connection()
        self.marks = Marks(store, settings.group, settings.topic)

    def claim(self, labels: Sequence[str]) -> None:
        """Take the prefix for these classes, or raise `StoreRefusedError` if it holds others."""
        scripts.run(self._store, "claim", {}, {"classes": scripts.classes(labels)})
        warn_of_eviction(self._store)

    def prepare(
        self, batch: ResultBatch, spans: Mapping[int, Span], place_of: Callable[[int], Place]
    ) -> Write:
        """No I/O. `spans` is by partition, and `place_of` takes a refused record's index."""
        hashes = increments(batch.counts, time.time())
        names = {"marks": self.marks.key, "agreement": keys.AGREEMENT, **retention.NAMES}
        names |= {counts.key: counts.key for counts in hashes}
        request = {
            "token": secrets.token_hex(8),
            "classes": scripts.classes(batch.labels),
            "labels": batch.labels,
            "limits": self._limits._asdict(),
            "spans": [
                (str(partition), start.encode(), start._replace(offset=end).encode())
                for partition, (start, end) in spans.items()
            ],
            "counts": [(key, expiry or False, fields) for key, expiry, fields in hashes],
            "ids": batch.ids,
            "disagreements": batch.disagreements,
            "dead_letters": len(batch.refusals),
            "topic": self._topic,
        }
        command = scripts.command(self._store, "write", names, request)
        packed = framed(command, batch.lines, _dead_letter_values(batch, place_of))
        return Write(packed, tuple(spans))

    def write(self, write: Write) -> Outcome:
        try:
            with self._store.calling():
                self._connection.send_packed_command([write.packed])
                return _outcome(self._connection.read_response(), write)
        except BaseException:
            self._connection.disconnect()  # Its reply must not be taken for the next write's.
            raise

    def trim(self) -> retention.Trimmed:
        return retention.trim(self._store, self._limits)

    def close(self) -> None:
        self._connection.disconnect()


def _dead_letter_values(batch: ResultBatch, place_of: Callable[[int], Place]) -> list[bytes]:
    values: list[bytes] = []
    for refusal in batch.refusals:
        partition, offset, key = place_of(refusal.record)
        place = b"%d" % partition, b"%d" % offset, key or b""
        values += refusal.reason.encode(), *place, refusal.value
    return values


def _outcome(reply: Any, write: Write) -> Outcome:
    status, detail, trimmed = reply
    if status == b"held":
        raise ReaderBehindError(detail.decode(errors="backslashreplace"))
    marks = dict(zip(write.partitions, map(Mark.decode, detail), strict=True))
    return Outcome(status == b"stored", marks, retention.by_stream(trimmed))
