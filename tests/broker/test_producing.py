import socket
import time

import pytest
from kafka import KafkaAdminClient

from tests.servers.kafka import KafkaServer
from tests.waiting import wait_until
from tweetmood.broker.failures import KafkaUnavailableError
from tweetmood.broker.producing import produce
from tweetmood.broker.topic import Topic
from tweetmood.errors import InputError
from tweetmood.local.embedded_broker import embedded_broker
from tweetmood.local.process import LOOPBACK
from tweetmood.settings import Settings


def held(settings):
    with Topic(settings) as topic:
        return list(topic.ends(topic.describe().partitions).values())


def test_all_records_are_in_the_topic_on_return_and_spread_over_it(settings):
    progress = []
    assert produce(settings, [(None, b"x")] * 5000, on_progress=progress.append) == 5000
    assert sum(held(settings)) == progress[-1] == 5000
    assert all(held(settings))


def test_records_with_one_key_share_a_partition(settings):
    produce(settings, [(b"key", b"x")] * 1000)
    assert max(held(settings)) == 1000


def test_rate_is_not_exceeded(settings):
    times = []

    def records():
        for _ in range(31):
            yield None, b"x"
            times.append(time.monotonic())

    produce(settings, records(), rate=50)
    assert times[-1] - times[0] > 0.45


def test_record_too_large_is_named_and_the_others_arrive(apache_kafka, settings):
    with KafkaAdminClient(bootstrap_servers=settings.kafka_brokers) as admin:
        small = {"num_partitions": 1, "configs": {"max.message.bytes": "10000"}}
        admin.create_topics({settings.topic: small}, wait_for_metadata=True)
    records = [(None, b"x" * size) for size in [100] * 500 + [20_000] + [100] * 500]
    with pytest.raises(InputError, match=r"number 501\)\. Kafka has the other 1,000"):
        produce(settings, records)
    assert held(settings) == [1000]


def test_records_before_a_fault_in_the_input_arrive(settings):
    def records():
        yield from [(None, b"x")] * 10
        raise InputError("line 11")

    with pytest.raises(InputError, match="line 11"):
        produce(settings, records())
    assert sum(held(settings)) == 10


def test_embedded_broker_needs_no_setting(settings):
    with embedded_broker() as address:
        embedded = settings.model_copy(update={"kafka_brokers": address})
        assert produce(embedded, [(None, b"x")] * 10) == sum(held(embedded)) == 10


def test_one_broker_that_is_down_matters_only_if_it_is_the_only_one(settings):
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        down = f"{LOOPBACK}:{closed.getsockname()[1]}"
        both = settings.model_copy(update={"kafka_brokers": f"{down},{settings.kafka_brokers}"})
        for _ in range(4):
            assert produce(both, [(None, b"x")]) == 1
        with pytest.raises(KafkaUnavailableError, match=f"Cannot reach Kafka at {down}.*refused"):
            produce(settings.model_copy(update={"kafka_brokers": down}), [])


@pytest.mark.slow
def test_broker_that_dies_is_a_failure_that_says_how_far_it_came(start_server):
    kafka = start_server(KafkaServer)
    settings = Settings(_env_file=None, kafka_brokers=kafka.address)

    def records():
        yield from [(None, b"x")] * 10
        wait_until(lambda: sum(held(settings)) == 10, "the first records")
        kafka.kill()
        yield from [(None, b"x")] * 10

    with pytest.raises(KafkaUnavailableError, match=r"acknowledged \d+ records? before number"):
        produce(settings, records())
