import base64
import json
import random
from itertools import islice

import pytest
from kafka import KafkaAdminClient, KafkaConsumer

from tweetmood.broker.topic import Topic
from tweetmood.errors import TweetmoodError
from tweetmood.replaying import replay_dead_letters
from tweetmood.store.dead_letters import read_dead_letters

REFUSED = [("invalid_utf8", b"\xff\x1b[2J"), ("no_text", b'{"a": 1}'), ("no_text", b"{}")]


def test_list_shows_every_byte_safely(feed, run_tweetmood, redis_options):
    feed.add(refused=REFUSED)
    listed = run_tweetmood("dead-letters", "list", "--json", settings=redis_options).stdout
    first, second, _ = map(json.loads, listed.splitlines())
    assert base64.b64decode(first["value_base64"]) == REFUSED[0][1]
    assert (first["key"], second["key"], second["value"]) == (None, "key", '{"a": 1}')
    table = run_tweetmood("dead-letters", "list", settings=redis_options).stdout
    assert table.splitlines()[1].split() == ["invalid_utf8", "tweets:0:0", "5", "\\xff\\u001b[2J"]


def test_a_mistyped_reason_is_not_taken_for_no_letters(feed, run_tweetmood, redis_options):
    feed.add(refused=REFUSED)
    listed = run_tweetmood("dead-letters", "list", "--reason", "No-Text", settings=redis_options)
    assert [line.split()[0] for line in listed.stdout.splitlines()[1:]] == ["no_text"] * 2
    ran = run_tweetmood("dead-letters", "replay", "--reason", "notext", settings=redis_options)
    assert ran.returncode == 2
    assert "Choose from invalid_utf8, invalid_json, no_text" in ran.stderr


def test_reading_ends_although_new_letters_arrive(feed):
    feed.add(refused=REFUSED * 400)
    letters = read_dead_letters(feed.store)
    next(letters)
    feed.add(refused=REFUSED)
    assert len(list(letters)) == 1199


def test_replay_removes_only_what_kafka_has(apache_kafka, make_feed, run_tweetmood, options):
    feed = make_feed(topic=options["topic"])
    admin = KafkaAdminClient(bootstrap_servers=options["kafka_brokers"])
    admin.create_topics({options["topic"]: {"configs": {"max.message.bytes": "500000"}}})
    admin.close()
    too_large = ("no_text", random.Random(0).randbytes(600_000))
    feed.add(refused=[*REFUSED, too_large, ("no_text", b"last")])
    elsewhere = options | {"topic": f"{options['topic']}-other"}
    ran = run_tweetmood("dead-letters", "replay", "--reason", "no_text", settings=elsewhere)

    assert ran.returncode == 1
    assert "Sent 3 dead letters again, and kept 1" in ran.stderr
    kept = [(letter.reason, letter.value) for letter in read_dead_letters(feed.store)]
    assert kept == [REFUSED[0], too_large]
    consumer = KafkaConsumer(
        options["topic"], bootstrap_servers=options["kafka_brokers"],
        auto_offset_reset="earliest", consumer_timeout_ms=30_000,
    )  # fmt: skip
    arrived = {(record.key, record.value) for record in islice(consumer, 3)}
    consumer.close()
    assert arrived == {(b"key", b'{"a": 1}'), (None, b"{}"), (None, b"last")}


def test_replay_that_fails_midway_keeps_no_letter_that_was_sent(apache_kafka, make_feed, settings):
    with KafkaAdminClient(bootstrap_servers=settings.kafka_brokers) as admin:
        needs_keys = {"num_partitions": 1, "configs": {"cleanup.policy": "compact"}}
        admin.create_topics({settings.topic: needs_keys}, wait_for_metadata=True)
    feed = make_feed(settings)
    feed.add(refused=[("no_text", bytes([n]) * 300_000) for n in range(4)])  # A batch each.
    no_key, first, _, last = read_dead_letters(feed.store)
    with pytest.raises(TweetmoodError, match="Kafka refused a record"):
        replay_dead_letters(feed.store, settings, [first, no_key, last])

    with Topic(settings) as topic:
        sent = topic.ends([0])[0]
    kept = [letter.offset for letter in read_dead_letters(feed.store)]
    assert (sent, kept) in [(2, [0, 2]), (1, [0, 2, 3])]  # The refusal may take the last with it.
