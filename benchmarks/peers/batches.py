"""The peer: confluent-kafka batches, ONNX Runtime int8, one Redis pipeline a batch."""

import gc
import sys
from pathlib import Path
from typing import TypedDict

import msgspec
import redis
from confluent_kafka import Consumer

from benchmarks.peers.steps import Steps, store, tweet_of

# By default a full queue stops fetching for a second, and the consumer runs dry.
CONSUMER = {"auto.offset.reset": "earliest", "fetch.queue.backoff.ms": 20}


class Extended(TypedDict):
    full_text: str


class Original(TypedDict, total=False):
    text: str
    extended_tweet: Extended


class Record(Original, total=False):
    id: int | str
    lang: str
    created_at: str
    retweeted_status: Original


# It skips the other fields unbuilt, in under half the time that orjson takes for a full record.
_decode = msgspec.json.Decoder(Record).decode


def main(folder: str, brokers: str, topic: str, redis_url: str, name: str) -> None:
    steps, client = Steps(Path(folder)), redis.Redis.from_url(redis_url)
    consumer = Consumer(
        {"bootstrap.servers": brokers, "group.id": name, "enable.auto.commit": False, **CONSUMER}
    )
    consumer.subscribe([topic])
    gc.disable()  # Nothing here makes cycles, and each batch's dicts would set off collections.
    while True:
        if messages := [m for m in consumer.consume(2000, timeout=0.05) if not m.error()]:
            tweets = [
                tweet_of(_decode(m.value()), f"{topic}:{m.partition()}:{m.offset()}")
                for m in messages
            ]
            store(client, name, steps.process(tweets))
            consumer.commit()


if __name__ == "__main__":
    main(*sys.argv[1:])
