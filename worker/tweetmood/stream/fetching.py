"""aiokafka's consumer, handing over batches. Every private name of aiokafka is used here."""

import asyncio
import functools
import itertools
import time
from collections.abc import Mapping
from typing import Any

import aiokafka.client
import aiokafka.conn
import aiokafka.consumer.fetcher
from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.consumer.fetcher import FetchError
from aiokafka.protocol.metadata import MetadataRequest

from tweetmood.broker.credentials import client_options
from tweetmood.errors import InputError, TweetmoodError
from tweetmood.settings import Settings
from tweetmood.stream.batch import BATCH_BYTES, BATCH_RECORDS, RecordBatch
from tweetmood.stream.checksums import checked_records
from tweetmood.stream.responses import Responses

FETCH_BYTES = 2 * 2**20  # From each broker.
_NEXT_FETCH_SECONDS = 0.02
_COMMIT_SECONDS = 2.0
_NEVER_MS = 2**31 - 1

# Otherwise a running worker has a deleted topic made again at once, with the broker's defaults.
aiokafka.client.MetadataRequest = functools.partial(
    MetadataRequest, allow_auto_topic_creation=False
)
aiokafka.consumer.fetcher.MemoryRecords = checked_records
aiokafka.conn.AIOKafkaProtocol = Responses


class BatchConsumer(AIOKafkaConsumer):  # type: ignore[misc]
    """Reads nothing after an assignment or a failure until `follow` says from where."""

    def __init__(self, settings: Settings) -> None:
        session_ms = int(settings.kafka_session_seconds * 1000)
        super().__init__(
            **client_options(settings),
            client_id="tweetmood",
            group_id=settings.group,
            enable_auto_commit=False,
            auto_offset_reset="none",
            isolation_level="read_committed",
            check_crcs=False,  # `checked_records` does.
            fetch_max_bytes=FETCH_BYTES,
            max_partition_fetch_bytes=FETCH_BYTES,
            fetch_max_wait_ms=250,  # The embedded broker always waits this long.
            consumer_timeout_ms=1000,
            metadata_max_age_ms=3000,  # How soon new partitions are seen.
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(1000, session_ms // 3),
            rebalance_timeout_ms=session_ms,
            request_timeout_ms=session_ms + 10_000,
            max_poll_interval_ms=_NEVER_MS,  # A worker that waits for Redis stays in its group.
        )
        self._topic = settings.topic
        self._epoch = 0
        self._cpu_counted = 0.0
        self._followed: Any = None

    async def start(self) -> None:
        while self._fetcher is None:
            try:
                await super().start()
            except errors.KafkaConnectionError:
                await asyncio.sleep(1)
        # Ask a broker again only once its last answer is used up, which bounds memory.
        self._fetcher._prefetch_backoff = 3600.0

    async def follow(self, positions: Mapping[int, int], epoch: int) -> bool:
        """Read from these offsets. False if they are no longer for the assigned partitions."""
        assigned = self.assignment()
        if {place.partition for place in assigned} != positions.keys():
            return False
        for place in assigned:
            self.seek(place, positions[place.partition])
        self.resume(*assigned)
        self._epoch, self._followed = epoch, self._assignment()
        return True

    async def next_batch(self) -> RecordBatch | None:
        """None if there is nothing within a second.

        Under a backlog of large records a batch takes several fetches, to share its fixed costs.
        """
        await self._wait_for_fetch(1)
        batch = RecordBatch(self._epoch)
        while self._is_following() and self._fetcher._records and batch.epoch == self._epoch:
            self._cut(batch)
            if batch.is_full() or batch.size < FETCH_BYTES // 4:
                break
            await self._wait_for_fetch(_NEXT_FETCH_SECONDS)
        now = time.thread_time()
        batch.seconds, self._cpu_counted = now - self._cpu_counted, now
        return batch if batch.spans else None

    async def try_commit(self, positions: Mapping[int, int]) -> bool:
        offsets = {TopicPartition(self._topic, p): offset for p, offset in positions.items()}
        try:
            await asyncio.wait_for(self.commit(offsets), _COMMIT_SECONDS)
        except (errors.KafkaError, TimeoutError):
            return False
        return True

    async def take_failure(self) -> Exception | None:
        """What aiokafka's own tasks met. They go on only once it is taken. Raises if one died."""
        for task in (self._fetcher.error_future, self._coordinator._coordination_task):
            if task.done():
                task.result()
        try:
            self._coordinator.check_errors()
        except Exception as error:
            self._coordinator.request_rejoin()  # Nothing else restarts a failed heartbeat.
            return error
        return None

    def _assignment(self) -> Any:
        return self._subscription.subscription and self._subscription.subscription.assignment

    def _is_following(self) -> bool:
        return self._followed is not None and self._followed is self._assignment()

    async def _wait_for_fetch(self, seconds: float) -> None:
        if not (self._is_following() and self._fetcher._records):
            waiter = self._fetcher._create_fetch_waiter()
            await asyncio.wait([waiter], timeout=seconds)
            waiter.cancel()

    def _cut(self, batch: RecordBatch) -> None:
        followed, self._followed = self._followed, None  # It stays so if anything here raises.
        for place, fetched in list(self._fetcher._records.items()):
            if isinstance(fetched, FetchError):
                fetched.check_raise()
            if fetched.check_assignment(place):
                _fill(batch, place, fetched)
            if batch.is_full():
                break
            del self._fetcher._records[place]
            self._fetcher._notify(self._fetcher._wait_consume_future)
        self._followed = followed


def explain_failure(error: Exception, settings: Settings) -> TweetmoodError | None:
    """An `InputError` where waiting will not help, and None where a seek to the marks mends it."""
    kafka, name = f"Kafka at {settings.kafka_brokers}", type(error).__name__
    match error:
        case errors.OffsetOutOfRangeError() | errors.NoOffsetForPartitionError():
            return None
        case errors.GroupAuthorizationFailedError() | errors.TopicAuthorizationFailedError():
            return InputError(
                f"{kafka} denies access ({name}). Let this user read the topic {settings.topic} "
                f"and the group {settings.group}, or set TWEETMOOD_TOPIC and TWEETMOOD_GROUP."
            )
        case errors.InvalidSessionTimeoutError():
            return InputError(
                f"{kafka} refuses a session of {settings.kafka_session_seconds:g} s. Set "
                "TWEETMOOD_KAFKA_SESSION_SECONDS to one that it allows, by default 6 or more."
            )
        case errors.InconsistentGroupProtocolError():
            return InputError(
                f"Another program uses the group {settings.group}. Set TWEETMOOD_GROUP."
            )
    return TweetmoodError(f"Cannot read {settings.topic} from {kafka} ({error!r}).")


def _fill(batch: RecordBatch, place: TopicPartition, fetched: Any) -> None:
    """Move one partition's fetched records into the batch, until they end or it is full."""
    source = fetched._partition_records
    source._consumer_record = _as_parsed
    start, _ = batch.spans.get(place.partition, (source.next_fetch_offset, 0))
    records, size = [], batch.size
    for record in itertools.islice(source._records_iterator, BATCH_RECORDS - len(batch.values)):
        records.append(record)
        size += len(record.value or b"")
        if size >= BATCH_BYTES:
            break
    fetched._update_position()
    prefix = f"{place.topic}:{place.partition}:"
    batch.places += [f"{prefix}{record.offset}" for record in records]
    batch.keys += [record.key for record in records]
    batch.values += [record.value for record in records]
    batch.timestamps += [record.timestamp for record in records]
    batch.size = size
    batch.fetched_at = max(batch.fetched_at, fetched._created)
    if source.next_fetch_offset > start:
        batch.spans[place.partition] = (start, source.next_fetch_offset)


def _as_parsed(_: TopicPartition, record: Any) -> Any:
    """In place of a ConsumerRecord, which costs more to build than the record did to parse."""
    return record
