"""Faust, carrying one batch in each event. Every private name of Faust is used here.

Faust's path for one message costs more than scoring it with both models. Its offset tracking is
left idle too: the marks in Redis say where to read, and the Kafka commit follows them.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar, cast

import faust
import uvloop
from faust.tables import TableManager
from faust.transport.drivers import aiokafka as driver
from faust.types.tuples import TP, ConsumerMessage, Message

from tweetmood.settings import Settings
from tweetmood.stream.batch import RecordBatch
from tweetmood.stream.fetching import BatchConsumer

T = TypeVar("T")

# Under a trickle, batches this far apart share their fixed costs. A lone record does not wait.
_GATHER_SECONDS = 0.005
_LOOK_AGAIN_SECONDS = 0.5

# A crash is raised from `serve`; the rest is chatter. Faust logs under its subclasses' module too.
for _package in ("faust", "mode", __name__):
    logging.getLogger(_package).setLevel(logging.CRITICAL)


class BatchApp(faust.App):
    """`batches` is a topic whose values are `RecordBatch`es.

    The agent sets `batch_taken` for each. Only then is the next one read, which saves memory.
    """

    def __init__(self, settings: Settings, on_failure: Callable[[Exception], None]) -> None:
        super().__init__(
            "tweetmood",
            loop=asyncio.get_running_loop(),
            TableManager=_NoTables,
            stream_buffer_maxsize=1,
            stream_recovery_delay=0,
            topic_allow_declare=False,
            topic_disable_leader=True,
            web_enabled=False,
        )
        self.boot_strategy.enable_kafka_producer = False
        self.settings = settings
        self.batch_taken = asyncio.Event()
        self.on_failure = on_failure
        self.batches = self.topic(settings.topic, schema=_Untouched(), acks=False)

    async def kafka(self, call: Callable[[BatchConsumer], Coroutine[Any, Any, T]]) -> T:
        """Call the consumer, on the thread that Faust keeps for it."""
        thread = self._kafka_thread()
        running = asyncio.run_coroutine_threadsafe(call(thread._consumer), thread.thread_loop)
        return await asyncio.wrap_future(running)

    async def serve(self) -> None:
        """Join the group and feed the agent. Returns only by raising what made Faust crash."""
        await self.start()
        await self.wait_until_stopped()
        raise RuntimeError("Faust stopped") from self.crash_reason

    async def check(self) -> None:
        if self._is_connected() and (failure := await self.kafka(BatchConsumer.take_failure)):
            self.on_failure(failure)

    async def leave(self) -> None:
        if self._is_connected():
            # First, because a rebalance under way needs an answer from a Faust that still runs.
            await self.kafka(BatchConsumer.stop)
        await self.stop()

    def partitions(self) -> list[int]:
        assigned = self.consumer.assignment() if self._is_connected() else ()
        return sorted(place.partition for place in assigned)

    def _is_connected(self) -> bool:
        return bool(getattr(self._kafka_thread()._consumer, "_coordinator", None))

    def _kafka_thread(self) -> Any:
        return cast(_Consumer, self.consumer)._thread

    def _new_transport(self) -> driver.Transport:
        return _Transport(self.conf.broker_consumer, self)

    def _create_directories(self) -> None:
        """There is nothing to keep on disk."""

    async def _producer_flush(self, logger: Any) -> None:
        """There is no producer."""


class _Untouched(faust.Schema[Any, Any]):
    def loads_value(self, app: Any, message: Message, **_: Any) -> Any:
        return message.value


class _NoTables(TableManager):
    async def on_start(self) -> None:
        """The original first sleeps for a second, in case a table is yet to be declared."""
        await self._update_channels()
        await self.recovery.start()


class _Listener(driver.ConsumerRebalanceListener):
    async def on_partitions_assigned(self, assigned: Any) -> None:
        self._thread._ensure_consumer().pause(*assigned)  # Before it fetches from the Kafka commit.
        await super().on_partitions_assigned(assigned)


class _Thread(driver.AIOKafkaConsumerThread):
    app: BatchApp

    def _create_worker_consumer(self, transport: driver.Transport) -> BatchConsumer:
        return BatchConsumer(self.app.settings)


class _Consumer(driver.Consumer):
    app: BatchApp
    RebalanceListener = _Listener

    async def _drain_messages(self, fetcher: Any) -> None:
        """The original also tracks offsets, and starts several tasks for each message."""
        with contextlib.suppress(asyncio.CancelledError):
            while not (self.should_stop or fetcher.should_stop):
                await self.can_resume_flow.wait()
                try:
                    batch = await self.app.kafka(BatchConsumer.next_batch)
                except Exception as error:
                    self.app.on_failure(error)
                    continue
                if batch:
                    await self._pass_on(batch)

    async def _pass_on(self, batch: RecordBatch) -> None:
        """One that a rebalance overtakes is dropped, and fetched again from the marks."""
        gathered_at = time.monotonic() + _GATHER_SECONDS
        partition, (offset, _) = next(iter(batch.spans.items()))
        place = TP(self.app.settings.topic, partition)
        if self.flow_active and place in self._active_partitions:
            message = ConsumerMessage(
                *place, offset, time.time(), 0, None, None, cast(bytes, batch), None, 0,
                batch.size, place, generation_id=self.app.consumer_generation_id,
            )  # fmt: skip
            await self.callback(message)
            await self._wait_until_taken()
        if not batch.is_full() and (pause := gathered_at - time.monotonic()) > 0:
            await asyncio.sleep(pause)

    async def _wait_until_taken(self) -> None:
        while not all(channel.empty() for channel in self.app.topics):
            self.app.batch_taken.clear()
            with contextlib.suppress(TimeoutError):  # A rebalance empties the queue unannounced.
                await asyncio.wait_for(self.app.batch_taken.wait(), _LOOK_AGAIN_SECONDS)

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(
            self, loop=self.loop, beacon=self.beacon, thread_loop=uvloop.new_event_loop()
        )

    async def perform_seek(self) -> None:
        """The original seeks to the Kafka commit."""

    def on_buffer_full(self, tp: TP) -> None:
        """The queue blocks instead. The original leads to a sleep of a second."""

    def verify_event_path(self, now: float, tp: TP) -> None:
        """The original reports a stream as stuck when none of its events is acknowledged."""

    def close(self) -> None:
        """Called on a rebalance during shutdown. The original closes on the wrong thread."""


class _Transport(driver.Transport):
    Consumer = _Consumer
