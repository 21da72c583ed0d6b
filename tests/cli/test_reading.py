"""`get`, `tail`, `stats` and `readers`."""

import csv
import json
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest
from pydantic import SecretStr

from tests.batches import result, unscored
from tweetmood.errors import InputError
from tweetmood.local.redis_server import RedisServer
from tweetmood.local.worker_process import environment_with
from tweetmood.store.statistics import read_timeline

DAY = 86_400
HOSTILE = "\x1b]0;owned\x07[bold]hi\x9b2J\nthere"


@pytest.fixture
def run(run_tweetmood, redis_options):
    def run(*arguments, code=0):
        ran = run_tweetmood(*arguments, settings=redis_options)
        assert (ran.returncode, "Traceback" in ran.stderr) == (code, False), ran.stderr
        return ran.stderr if code else ran.stdout

    return run


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_get_shows_the_later_result_as_text(feed, run):
    later = result(7, HOSTILE, "negative", "neutral", entity=HOSTILE)
    feed.add([result(7), later])
    assert json.loads(run("get", "7", "--json")) == later
    table = run("get", "7")
    assert "\\u001b]0;owned\\u0007[bold]hi\\u009b2J there" in table
    assert "neutral (negative 0.100, neutral 0.800" in table
    assert "\x1b" not in table
    assert "No result has the id '8'" in run("get", "8", code=1)


def test_tail_finds_matches_far_back(feed, run):
    wanted = result("a", HOSTILE, "negative", "neutral", terms=["Apple"])
    near = [result("b", "", "negative", terms=["Apple"]), result("c", "", "negative", "neutral")]
    feed.add([wanted, *near, *map(result, range(1200)), unscored("z", HOSTILE)])
    filters = "--term", "apple", "--label", "Negative", "--disagree"
    assert lines(run("tail", "--json", *filters)) == [wanted]
    table = run("tail", "-n", "2")
    assert [line.split()[0] for line in table.splitlines()] == ["id", "1199", "z"]
    assert "(empty) \\u001b" in table
    assert "Choose from negative, neutral" in run("tail", "--label", "happy", code=2)


def test_tail_follows_without_a_gap(feed, redis_options):
    feed.add([result(1), result(2)])
    with subprocess.Popen(
        [sys.executable, "-m", "tweetmood", "tail", "-f", "-n", "1", "--json"],
        env=environment_with(redis_options), stdout=subprocess.PIPE, text=True,
    ) as tail:  # fmt: skip
        try:
            assert json.loads(tail.stdout.readline())["id"] == "2"
            feed.add([result(3), result(4)])
            assert [json.loads(tail.stdout.readline())["id"] for _ in range(2)] == ["3", "4"]
        finally:
            tail.terminate()


def test_tail_outlasts_a_restart_of_redis(start_server, make_feed, redis_settings):
    server = start_server(RedisServer, "--appendonly", "yes", "--appendfsync", "always")
    make_feed(redis_url=SecretStr(server.url)).add([result(1)])
    own = {"redis_url": server.url, "redis_prefix": redis_settings.redis_prefix}
    with subprocess.Popen(
        [sys.executable, "-m", "tweetmood", "tail", "-f", "--json"],
        env=environment_with(own), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
    ) as tail:  # fmt: skip
        try:
            assert json.loads(tail.stdout.readline())["id"] == "1"
            server.kill()
            assert "Waiting for it" in tail.stderr.readline()
            server.start()
            make_feed(redis_url=SecretStr(server.url)).add([result(2), result(3)])
            assert [json.loads(tail.stdout.readline())["id"] for _ in range(2)] == ["2", "3"]
            assert "Redis is back" in tail.stderr.readline()
        finally:
            tail.terminate()


def test_stats_shows_totals_agreement_and_terms(feed, run):
    assert json.loads(run("stats", "--json"))["scored"] == 0
    results = [result(1, terms=["a:b"]), result(2, "", "negative"), unscored(3)]
    feed.add([*results, result(4, "", "negative", "positive")], [("no_text", b"{}")], skipped=2)
    stats = json.loads(run("stats", "--json"))
    assert [stats[name] for name in ("scored", "unscored", "skipped", "dead_letters")] == [
        3,
        1,
        2,
        1,
    ]
    assert stats["agreement"] == pytest.approx(feed.numbers("agreement"))
    assert stats["pairs"]["negative"] == {"negative": 1, "neutral": 0, "positive": 1}
    assert stats["terms"] == {"a:b": {"negative": 0, "neutral": 0, "positive": 1}}
    table = " ".join(run("stats").split())
    assert "agree on 2 tweets (66.7%), kappa 0.400" in table
    assert "(all) 3 66.7% 0.0% 33.3% a:b 1 0.0% 0.0% 100.0%" in table


def test_stats_shows_each_terms_mood_over_time(feed, run):
    today = int(time.time()) // DAY * DAY
    first, second = (f"{datetime.fromtimestamp(today - n * DAY, UTC):%Y-%m-%d}" for n in (9, 1))
    feed.add([result(0, terms=["@delta"])], at=today - 40 * DAY)
    feed.add([result(1, terms=["@delta"]), result(2)], at=today - 9 * DAY)
    feed.add([result(3, "", "negative", "neutral", terms=["@delta"])], at=today - DAY)
    assert list(csv.reader(run("stats", "--since", "2w", "--csv").splitlines())) == [
        ["start", "term", "scored", "negative", "neutral", "positive", "agreement", "kappa"],
        [f"{first}T00:00:00Z", "(all)", "2", "0", "0", "2", "1.0", "1.0"],
        [f"{first}T00:00:00Z", "'@delta", "1", "0", "0", "1", "", ""],
        [f"{second}T00:00:00Z", "(all)", "1", "1", "0", "0", "0.0", "0.0"],
        [f"{second}T00:00:00Z", "'@delta", "1", "1", "0", "0", "", ""],
    ]
    table = " ".join(run("stats", "--since", "14 days", "--term", "@Delta").split())
    assert f"@delta {first} 1 0.0% 0.0% 100.0% @delta {second} 1 100.0%" in table
    window = json.loads(run("stats", "--since", first, "--until", second, "--by", "hour", "--json"))
    assert (window["by"], window["scored"], len(window["periods"])) == ("hour", 2, 1)
    assert "Cannot read the time" in run("stats", "--since", "01/02/2027", code=2)
    assert "'@delta'" in run("stats", "--term", "united", code=2)


@pytest.mark.parametrize(
    ("ago", "period"), [(3600, "minute"), (DAY, "hour"), (30 * DAY, "day"), (10**12, "day")]
)
def test_periods_fit_the_window(feed, ago, period):
    feed.add([result(1)])
    timeline = read_timeline(feed.store, time.time() - ago)
    assert (timeline.period.name, timeline.total.scored) == (period, 1)


def test_periods_that_have_expired_are_not_shown_as_empty(feed):
    since = time.time() - 3 * DAY
    assert read_timeline(feed.store, since, since + 600).period.name == "hour"
    with pytest.raises(InputError, match="kept for 2 days"):
        read_timeline(feed.store, since, by="minute")


def test_readers_are_listed_and_dropped(feed, run):
    feed.add([*map(result, range(8))])
    feed.redis.xgroup_create(feed.key("results"), "app", "0")
    [[_, entries]] = feed.redis.xreadgroup("app", "me", {feed.key("results"): ">"}, count=5)
    feed.redis.xack(feed.key("results"), "app", *(entry_id for entry_id, _ in entries[:3]))
    [reader] = lines(run("readers", "list", "--json", "--max-results", "10"))
    assert [reader[name] for name in ("name", "pending", "backlog", "share")] == ["app", 2, 5, 0.5]
    assert run("readers", "list").split()[-5:] == ["app", "1", "2", "5", "0.0%"]
    run("readers", "drop", "app")
    assert "no group 'app'" in run("readers", "drop", "app", code=2)
