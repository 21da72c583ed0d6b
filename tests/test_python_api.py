import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import tweetmood
from tests.batches import result, unscored
from tests.bundles import small_bundle
from tests.waiting import wait_until
from tweetmood import Results, Scorer, TweetmoodError, parse_result
from tweetmood.local.worker_process import environment_with
from tweetmood.pipeline import Pipeline
from tweetmood.store.retention import drop_reader

ROOT = Path(__file__).parent.parent


@pytest.fixture
def scorer(tmp_path):
    small_bundle().save(tmp_path)
    return Scorer(tmp_path, track="app")


def test_scorer_gives_the_workers_results(scorer):
    texts = ["love the new app", "bad &amp; sad", "@someone", ""]
    records = [json.dumps({"text": text}).encode() for text in texts]
    expected = Pipeline(small_bundle(), "app").process(records, list("0123")).results
    results = scorer.score(iter(texts))
    for found, stored in zip(results, map(parse_result, expected), strict=True):
        assert (found.id, found.text, found.glove) == (stored.id, stored.text, stored.glove)
    assert [each.reason for each in results] == [None, None, "empty", "empty"]
    assert (results[0].terms, results[0].model) == (("app",), scorer.model)


def test_scorer_takes_any_text_as_text(scorer):
    texts = ['{"delete": {}}', "{'text': 1}", '"good"', "good\0day"]
    assert [each.text for each in scorer.score(texts)] == texts
    assert scorer.score(["good \ud83d"])[0].label
    assert scorer.score([]) == []
    assert [each.id for each in scorer.score(["good"] * 5000)] == list(map(str, range(5000)))


def test_scorer_names_the_text_that_it_cannot_take(scorer):
    with pytest.raises(TypeError, match="list of texts"):
        scorer.score("good")
    with pytest.raises(TypeError, match="Text 1 is a float"):
        scorer.score(["good", float("nan")])
    with pytest.raises(TweetmoodError, match="text 1: too_large"):
        scorer.score(["good", "x" * 100_001])


def test_results_reads_what_is_stored(feed, redis_options):
    feed.add([result(1, terms=["apple"]), result(2, "meh", "neutral", "negative"), unscored(3)])
    with Results(redis_options["redis_url"], redis_options["redis_prefix"]) as results:
        assert results.get(2).glove.label == "negative"
        assert results.get("4") is None
        assert [each.id for each in results.latest(2)] == ["2", "3"]
        assert [each.id for each in results.latest(term="Apple")] == ["1"]
        assert results.stats().labels == {"negative": 0, "neutral": 1, "positive": 1}
        [hour] = results.timeline(timedelta(hours=2), by="hour").values()
        assert hour.terms["apple"]["positive"] == 1

        arriving = results.follow(label="negative")
        feed.add([result(4), result(5, "bad", "negative")])
        assert next(arriving).id == "5"


def test_timeline_takes_a_date_as_its_midnight_in_utc(feed, redis_options):
    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(3)
    feed.add([result(1)], at=midnight.timestamp() - 1)
    feed.add([result(2)], at=midnight.timestamp())
    with Results(redis_options["redis_url"], redis_options["redis_prefix"]) as results:
        assert list(results.timeline(midnight.date(), by="hour")) == [midnight]


def test_reading_needs_no_heavy_package():
    code = (
        "import sys, tweetmood, tweetmood.cli.get, tweetmood.cli.stats, tweetmood.cli.tail\n"
        "tweetmood.Results\n"
        "print({'numpy', 'numba', 'kafka', 'faust'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert all(getattr(tweetmood, name) for name in tweetmood.__all__)


def on_test_servers(example, options):
    for written, actual in (
        ("127.0.0.1:9092", options["kafka_brokers"]),
        ("redis://127.0.0.1:6379/0", options["redis_url"]),
        ('"tweets"', repr(options["topic"])),
        ('"tweetmood:', f'"{options["redis_prefix"]}:'),
    ):
        example = example.replace(written, actual)
    # Left to its defaults, an example would reach whatever runs on this machine.
    assert "KafkaProducer(" not in example or options["kafka_brokers"] in example
    assert "Redis" not in example or options["redis_url"] in example
    return example


def test_examples_in_the_docs_run(options, start_worker, feed, tmp_path):
    start_worker()
    for page in ("docs/python.md", "README.md"):
        examples = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
        assert examples or page == "README.md"
        for example in examples:
            stored = len(feed.stream())
            ran = subprocess.run(
                [sys.executable, "-c", on_test_servers(example, options)],
                env=environment_with(options), cwd=tmp_path, capture_output=True, text=True,
            )  # fmt: skip
            assert ran.returncode == 0, f"{page}:\n{example}\n{ran.stderr}"
            if "KafkaProducer(" in example:
                wait_until(lambda before=stored: feed.stream()[before:], "the example's result")
            else:
                assert "positive" in ran.stdout, f"{page}:\n{example}\n{ran.stdout}"
            for reader in feed.writer.trim().readers:
                assert reader.backlog == 0
                drop_reader(feed.store, reader.name)
