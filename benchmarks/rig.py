"""What the sections share: the bundle, the tweets, the servers and the pipelines to run."""

import contextlib
import itertools
import logging
import sys
import uuid
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import redis
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic

from benchmarks import avx2, onnx_pair, tweets
from tests.servers.kafka import KafkaServer
from tweetmood.broker.topic import PARTITIONS
from tweetmood.local.process import ServerProcess
from tweetmood.local.redis_server import RedisServer
from tweetmood.local.worker_process import WorkerProcess, environment_with
from tweetmood.model.bundle import Bundle
from tweetmood_trainer.data.examples import read_texts

ROOT = Path(__file__).parent.parent
QUIX_PYTHON = ROOT / "build/quix/bin/python"
DISTINCT_TWEETS = 200_000

Record = Callable[[int, str], bytes]

log = logging.getLogger("benchmarks")


class Script(ServerProcess):
    """One of `peers`."""

    def __init__(self, folder: Path, python: str | Path, module: str, *arguments: object) -> None:
        super().__init__(folder)
        self.name = module
        modules = ["benchmarks.avx2"] * avx2.is_imposed() + [f"benchmarks.peers.{module}"]
        self._command = [str(python), "-m", *modules, *map(str, arguments)]

    def command(self) -> list[str]:
        return self._command

    def environment(self) -> dict[str, str]:
        return environment_with({}) | {"PYTHONPATH": str(ROOT)}

    def is_ready(self) -> bool:
        return True


class Worker(WorkerProcess):
    processes = 1

    def command(self) -> list[str]:
        return [*super().command(), "--processes", str(self.processes)]


class Rig(contextlib.ExitStack):
    """Everything is made on first use. `scale` shrinks every count and duration."""

    def __init__(
        self, folder: Path, bundle: Bundle, tweet_files: list[Path], scale: float, kafka: str | None
    ) -> None:
        super().__init__()
        self.folder, self.bundle, self.scale = folder, bundle, scale
        self.tweet_files, self._running_kafka = tweet_files, kafka
        self._backlogs: dict[tuple[int, Record], str] = {}
        self.charted: dict[str, dict[str, float]] = {}  # CPU µs a tweet, by records and pipeline.

    def count(self, full: int) -> int:
        return max(int(full * self.scale), 20)

    def seconds(self, full: float) -> float:
        return max(full * self.scale, 1.0)

    def texts(self, count: int) -> Iterator[str]:
        """Past the distinct ones they come round again. No pipeline keeps anything by text."""
        return itertools.islice(itertools.cycle(self.distinct), count)

    @cached_property
    def distinct(self) -> list[str]:
        if self.tweet_files:
            return read_texts(self.tweet_files)
        made = tweets.generated(self.bundle.words)
        return list(itertools.islice(made, self.count(DISTINCT_TWEETS)))

    @cached_property
    def model(self) -> Path:
        """A folder with the bundle, and with the peers' form of it."""
        folder = self.folder / "model"
        self.bundle.save(folder)
        onnx_pair.export(self.bundle, folder)
        return folder

    @cached_property
    def brokers(self) -> str:
        return self._running_kafka or self.enter_context(KafkaServer(self.folder / "kafka")).address

    @cached_property
    def redis_url(self) -> str:
        return self.enter_context(RedisServer(self.folder / "redis")).url

    @cached_property
    def redis(self) -> redis.Redis:
        return self.enter_context(redis.Redis.from_url(self.redis_url, socket_timeout=60))

    def producer(self, linger_ms: int) -> Producer:
        return Producer({"bootstrap.servers": self.brokers, "linger.ms": linger_ms, "log_level": 3})

    def new_topic(self) -> str:
        name = _unique()
        admin = AdminClient({"bootstrap.servers": self.brokers})
        admin.create_topics([NewTopic(name, PARTITIONS)])[name].result()
        if self._running_kafka:
            self.callback(lambda: admin.delete_topics([name])[name].result())
        return name

    def backlog(self, count: int, record: Record = tweets.short_record) -> str:
        """A topic that holds that many records."""
        if (count, record) not in self._backlogs:
            log.info("Sending %s records.", f"{count:,}")
            topic, producer = self.new_topic(), self.producer(linger_ms=50)
            for number, text in enumerate(self.texts(count)):
                producer.produce(topic, record(number, text), partition=number % PARTITIONS)
                if number % 20_000 == 19_999:
                    producer.flush()
            if producer.flush(60):
                raise RuntimeError("Kafka did not take the whole backlog.")
            self._backlogs[count, record] = topic
        return self._backlogs[count, record]

    def worker(self, topic: str, processes: int = 1, **settings: object) -> tuple[Worker, str]:
        """The process, not yet started, and its Redis prefix."""
        name = _unique()
        own = {"topic": topic, "group": name, "redis_prefix": name, "model": self.model}
        servers = {"kafka_brokers": self.brokers, "redis_url": self.redis_url}
        worker = Worker(self.folder / name, own | servers | settings)
        worker.processes = processes
        return worker, name

    def peer(self, topic: str, module: str = "batches") -> tuple[Script, str]:
        name, python = _unique(), QUIX_PYTHON if module == "quix" else sys.executable
        arguments = self.model, self.brokers, topic, self.redis_url, name
        return Script(self.folder / name, python, module, *arguments), name

    def stored(self, prefix: str) -> int:
        """How many results have been added, trimmed ones included."""
        with contextlib.suppress(redis.ResponseError):  # The stream does not exist yet.
            return int(self.redis.xinfo_stream(f"{prefix}:results")["entries-added"])
        return 0


def _unique() -> str:
    return f"bench-{uuid.uuid4().hex[:8]}"
