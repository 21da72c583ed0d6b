"""Sending records, and knowing that the broker has them."""

import contextlib
import itertools
import random
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

from kafka import KafkaProducer, errors

from tweetmood.broker.failures import explain, explained
from tweetmood.broker.topic import Topic
from tweetmood.errors import InputError, TweetmoodError
from tweetmood.settings import Settings
from tweetmood.wording import counted

Record = tuple[bytes | None, bytes]  # Key and value.

_RUN = 200  # Keyless records that go to one partition together, so that they share a batch.
_UNACKNOWLEDGED_BYTES = 16 * 2**20
_BYTES_TO_TRACK_ONE = 1000
_LATENESS_TO_MAKE_UP = 0.1
_BATCH_BYTES = 2**18


class RecordsTooLargeError(InputError):
    """Some records were not sent for their size. Kafka has all the others."""


def produce(
    settings: Settings,
    records: Iterable[Record],
    *,
    rate: float | None = None,
    on_progress: Callable[[int], None] | None = None,
    on_acknowledged: Callable[[int], None] | None = None,
) -> int:
    """Send the records, at most `rate` a second, and return their number once all are acknowledged.

    A missing topic is made. `on_progress` is told now and then how many are acknowledged so far.
    `on_acknowledged` is told the index of each record that Kafka has, even if another one fails.
    A record too large for the topic does not hold up the others: it is reported at the end.
    """
    with Topic(settings) as topic:
        topic.create_if_missing()
        partitions, largest = topic.describe().partitions, topic.largest_record()
    with explained(settings):
        producer = KafkaProducer(
            **topic.client_options,
            # A record that the broker refused would take its partition's next batches with it.
            max_request_size=largest,
            batch_size=min(_BATCH_BYTES, largest),
            linger_ms=5,
            delivery_timeout_ms=60_000,
            metrics_enabled=False,
        )
    delivery = _Delivery(producer, settings, on_progress, on_acknowledged)
    try:
        paced = _paced(records, rate) if rate else records
        for (key, value), partition in zip(paced, _in_runs(partitions), strict=False):
            delivery.send(key, value, partition if key is None else None)
    finally:
        # Also when reading `records` fails, so that what came before the fault is all sent.
        delivery.finish()
    return delivery.acknowledged


class _Delivery:
    """Follows each record to its acknowledgement, and bounds the memory of those on their way."""

    def __init__(
        self, producer: KafkaProducer, settings: Settings,
        on_progress: Callable[[int], None] | None, on_acknowledged: Callable[[int], None] | None,
    ) -> None:  # fmt: skip
        self.acknowledged = 0
        self._producer = producer
        self._settings = settings
        self._on_progress = on_progress
        self._on_acknowledged = on_acknowledged
        self._has_failed = False
        self._sent = 0
        self._waiting: deque[tuple[Any, int, int]] = deque()
        self._waiting_bytes = 0
        self._too_large: list[int] = []

    def send(self, key: bytes | None, value: bytes, partition: int | None) -> None:
        self._sent += 1
        try:
            future = self._producer.send(self._settings.topic, value, key, partition=partition)
        except errors.MessageSizeTooLargeError:
            self._too_large.append(self._sent)
            return
        except errors.KafkaError as error:
            self._fail(self._sent, error)
        size = len(value) + _BYTES_TO_TRACK_ONE
        self._waiting.append((future, self._sent, size))
        self._waiting_bytes += size
        if self._waiting[0][0].is_done or self._waiting_bytes > _UNACKNOWLEDGED_BYTES:
            self._settle(_UNACKNOWLEDGED_BYTES)

    def finish(self) -> None:
        try:
            if not self._has_failed:
                self._settle(0)
        finally:
            # It times out only on records whose failure is being raised, with a better message.
            with contextlib.suppress(errors.KafkaTimeoutError):
                self._producer.close(timeout=1)
            for future, number, _ in self._waiting:  # Those behind a failure may have arrived.
                if future.succeeded():
                    self._acknowledge(number)
        if self._too_large:
            numbers = ", ".join(f"{number:,}" for number in self._too_large[:10])
            raise RecordsTooLargeError(
                f"The topic {self._settings.topic} takes records of up to "
                f"{self._producer.config['max_request_size']:,} bytes. Too large, and not sent: "
                f"{len(self._too_large):,} (number {numbers}). Kafka has the other "
                f"{self.acknowledged:,}. Shorten them, or raise the topic's max.message.bytes."
            )

    def _settle(self, room: int) -> None:
        """Take the answers that have come, and wait for more while over `room` bytes have none."""
        waiting = self._waiting
        while waiting and (waiting[0][0].is_done or self._waiting_bytes > room):
            future, number, size = waiting.popleft()
            self._waiting_bytes -= size
            try:
                future.get()
                self._acknowledge(number)
            except errors.KafkaError as error:
                self._fail(number, error)
        if self._on_progress:
            self._on_progress(self.acknowledged)

    def _acknowledge(self, number: int) -> None:
        self.acknowledged += 1
        if self._on_acknowledged:
            self._on_acknowledged(number - 1)

    def _fail(self, number: int, error: Exception) -> NoReturn:
        self._has_failed = True
        if isinstance(error, errors.InvalidRecordError | errors.MessageSizeTooLargeError):
            cause = TweetmoodError(f"Kafka refused a record ({error}). Check the topic's settings.")
        else:
            cause = explain(error, self._settings)
        raise type(cause)(
            f"{cause} It acknowledged {counted(self.acknowledged, 'record')} before "
            f"number {number:,} failed, and may have some later ones."
        ) from None


def _in_runs(partitions: list[int]) -> Iterator[int]:
    for partition in itertools.cycle(random.sample(partitions, len(partitions))):
        yield from itertools.repeat(partition, _RUN)


def _paced(records: Iterable[Record], rate: float) -> Iterator[Record]:
    due = time.monotonic()
    for record in records:
        now = time.monotonic()
        if due > now:
            time.sleep(due - now)
        yield record
        # A pause in the input earns no burst afterwards.
        due = max(due, now - _LATENESS_TO_MAKE_UP) + 1 / rate
