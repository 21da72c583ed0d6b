"""The Faust agent, and the life of one worker process around it."""

import asyncio
import contextlib
import functools
import logging
import os
import signal
import sys
import threading
from collections.abc import AsyncIterable, Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import uvloop

from tweetmood.errors import InputError, TweetmoodError
from tweetmood.pipeline import Origin
from tweetmood.results.batch import ResultBatch
from tweetmood.settings import Settings
from tweetmood.stream.batch import RecordBatch
from tweetmood.stream.delivery import Delivery
from tweetmood.stream.fetching import explain_failure
from tweetmood.stream.patience import GaveUpError, Patience
from tweetmood.stream.recorder import Recorder
from tweetmood.stream.report import STARTING, Wait
from tweetmood.stream.starting import Prepared, prepare
from tweetmood.stream.transport import BatchApp
from tweetmood.stream.upkeep import Upkeep

_UPKEEP_SECONDS = 1.0
_BETWEEN_SEEKS_SECONDS = 0.1
_STOP_SECONDS = 8.0  # Docker kills after 10.

log = logging.getLogger(__name__)


def work(settings: Settings, recorder: Recorder) -> None:
    """Score the topic until SIGTERM or SIGINT."""
    _schedule_as_batch_work()
    patience = Patience(recorder.waits)
    prepared = prepare(settings, recorder, patience)

    async def run() -> None:
        await Worker(settings, prepared, recorder, patience).run()

    uvloop.run(run())


def _schedule_as_batch_work() -> None:
    """Else Linux stops a running thread for each of ours that wakes, only to wait for the GIL."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # Some sandboxes refuse it.
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


class Worker:
    """Three threads overlap: Faust's fetches a batch, one scores another, one stores a third."""

    def __init__(
        self, settings: Settings, prepared: Prepared, recorder: Recorder, patience: Patience
    ) -> None:
        self._settings = settings
        self._serving = prepared.serving
        self._waits = recorder.waits
        self._patience = patience
        self._delivery = Delivery(
            prepared.writer, prepared.topic, settings.start, recorder, patience
        )
        self._loop = asyncio.get_running_loop()
        self._scoring = ThreadPoolExecutor(1, "scoring")
        self._storing = ThreadPoolExecutor(1, "storing")
        self._in_hand = asyncio.Lock()
        self._last_write: asyncio.Task[None] | None = None
        self._astray = asyncio.Event()  # Set when the consumer must be told where to read.
        self._stopping = asyncio.Event()
        self._failure: BaseException | None = None
        self._app = BatchApp(settings, self._on_kafka_failure)
        self._app.agent(self._app.batches, name="score")(self._agent)
        self._app.on_rebalance_complete.connect(self._on_rebalance)
        self._upkeep = Upkeep(self._app, prepared, recorder, patience)

    async def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self._stopping.set)
        joining = Wait("group", f"Joining the group {self._settings.group}.", is_fault=False)
        self._waits.begin(STARTING, joining)
        duties = [
            self._app.serve(),
            self._follow_marks(),
            _repeat(self._app.check),
            _repeat(self._upkeep.report_progress),
            _repeat(self._upkeep.trim),
            _repeat(functools.partial(self._upkeep.follow_model, self._scoring)),
        ]
        tasks = [asyncio.create_task(self._guarded(duty)) for duty in duties]
        await self._stopping.wait()
        await self._stop(tasks)
        if self._failure:
            raise self._failure

    async def _agent(self, batches: AsyncIterable[RecordBatch]) -> None:
        async for batch in batches:
            self._app.batch_taken.set()
            async with self._in_hand:
                if batch.epoch == self._delivery.epoch and not self._stopping.is_set():
                    await self._guarded(self._handle(batch))

    async def _handle(self, batch: RecordBatch) -> None:
        results = await self._loop.run_in_executor(self._scoring, self._score, batch)
        if self._last_write:
            await self._last_write
        self._last_write = asyncio.create_task(self._guarded(self._store(batch, results)))

    def _score(self, batch: RecordBatch) -> ResultBatch:
        origin = Origin(batch.keys, batch.timestamps)
        results = self._serving.pipeline.process(batch.values, batch.places, origin)
        batch.values = []  # Most of its memory, which the write does not need.
        return results

    async def _store(self, batch: RecordBatch, results: ResultBatch) -> None:
        if not await self._loop.run_in_executor(
            self._storing, self._delivery.store, batch, results
        ):
            self._astray.set()

    async def _follow_marks(self) -> None:
        await self._astray.wait()
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._astray.wait(), _UPKEEP_SECONDS)
            if not self._astray.is_set():
                self._waits.end(self._app)
                if await self._loop.run_in_executor(self._storing, self._delivery.is_aligned):
                    continue
            await self._seek_to_marks()
            await asyncio.sleep(_BETWEEN_SEEKS_SECONDS)

    async def _seek_to_marks(self) -> None:
        self._astray.clear()
        assigned = self._app.partitions()
        offsets = await self._loop.run_in_executor(self._storing, self._delivery.align, assigned)
        epoch = self._delivery.epoch
        if await self._app.kafka(lambda kafka: kafka.follow(offsets, epoch)):
            self._waits.end(STARTING)
        else:
            self._astray.set()

    async def _on_rebalance(self, *_: Any, **__: Any) -> None:
        partitions = ", ".join(map(str, self._app.partitions())) or "none"
        log.info("Reading these partitions of %s: %s.", self._settings.topic, partitions)
        self._astray.set()

    def _on_kafka_failure(self, error: Exception) -> None:
        problem = explain_failure(error, self._settings)
        if isinstance(problem, InputError):
            self._fail(problem)
        elif problem:
            self._waits.begin(self._app, Wait("kafka", str(problem)))
        self._astray.set()

    async def _guarded(self, duty: Coroutine[Any, Any, None]) -> None:
        """Faust would restart an agent that raises, and carry on without its batch."""
        try:
            await duty
        except GaveUpError:
            pass
        except Exception as error:
            self._fail(error)

    def _fail(self, error: BaseException) -> None:
        if not self._stopping.is_set():
            self._failure = error
            self._stopping.set()

    async def _stop(self, tasks: list[asyncio.Task[None]]) -> None:
        """Store the batches in hand, commit, and leave the group."""
        deadline = threading.Timer(_STOP_SECONDS, self._abandon)
        deadline.daemon = True
        deadline.start()
        self._patience.give_up()
        for task in tasks:
            task.cancel()
        async with self._in_hand:
            if self._last_write:
                await self._last_write
        await self._guarded(self._upkeep.commit())
        await self._app.leave()
        log.info("Stopped.")

    def _abandon(self) -> None:
        """The marks make it safe to end at any moment, so a server that hangs is not waited for."""
        log.warning("Stopped without an answer from Kafka or Redis. %s", self._failure or "")
        failure = self._failure
        os._exit(failure.exit_code if isinstance(failure, TweetmoodError) else int(bool(failure)))


async def _repeat(chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        await chore()
        await asyncio.sleep(_UPKEEP_SECONDS)
