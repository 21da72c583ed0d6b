import json
import random
import time

import pytest
from sklearn.metrics import cohen_kappa_score

from tests.batches import LABELS, batch_of, result, unscored
from tweetmood.store.errors import StoreRefusedError
from tweetmood.store.marks import Mark
from tweetmood.store.statistics import read_stats
from tweetmood.store.writer import Span

DAY = 86_400


def test_one_write_fills_every_key(feed):
    differing = result(2, "meh 🙃", "negative", "neutral", terms=["apple"])
    results = [result(1), differing, unscored(3)]
    now = int(time.time())
    feed.add(results, [("invalid_utf8", b"\xff\x00"), ("no_text", b"{}")], skipped=4, at=now)

    assert feed.stream() == results
    assert feed.look_up() == {each["id"]: each for each in results}
    assert feed.stream("disagreements") == [differing]
    counts = {
        "scored": 2, "label:positive": 1, "label:negative": 1, "term:apple:negative": 1,
        "pair:positive:positive": 1, "pair:negative:neutral": 1,
        "unscored": 1, "unscored:empty": 1, "skipped": 4, "skipped:delete": 4,
        "dead_letters": 2, "dead_letters:invalid_utf8": 1, "dead_letters:no_text": 1,
    }  # fmt: skip
    assert feed.numbers() == counts | {"trimmed": 0}
    for name, seconds in (("minute", 60), ("hour", 3600), ("day", DAY)):
        assert feed.numbers(f"{name}:{now - now % seconds}") == counts
    place = {b"topic": b"tweets", b"partition": b"0"}
    assert [fields for _, fields in feed.redis.xrange(feed.key("dead-letters"))] == [
        place | {b"reason": b"invalid_utf8", b"offset": b"0", b"key": b"", b"value": b"\xff\x00"},
        place | {b"reason": b"no_text", b"offset": b"1", b"key": b"key", b"value": b"{}"},
    ]
    assert feed.writer.marks.read() == {0: Mark(1000, "uuid")}


def test_agreement_is_that_of_all_results(feed):
    chance = random.Random(1)
    first = chance.choices(LABELS, (5, 2, 1), k=600)
    second = [label if chance.random() < 0.6 else chance.choice(LABELS) for label in first]
    results = [result(i, "", *pair) for i, pair in enumerate(zip(first, second, strict=True))]
    for start in range(0, 600, 200):
        feed.add(results[start : start + 200])

    agreed = sum(each["agree"] for each in results)
    expected = {"scored": 600, "agreed": agreed, "rate": agreed / 600}
    expected["kappa"] = cohen_kappa_score(first, second)
    assert feed.numbers("agreement") == pytest.approx(expected, abs=1e-12)
    assert read_stats(feed.store).agreement._asdict() == pytest.approx(expected)


@pytest.mark.parametrize("results", [[unscored(1)], [result(1), result(2)]])
def test_agreement_is_a_number_where_kappa_is_undefined(feed, results):
    feed.add(results)
    assert feed.numbers("agreement") == read_stats(feed.store).agreement._asdict()


def test_write_sent_again_is_stored_once_and_says_so(feed):
    write = feed.prepare([result(1)])
    feed.writer.write(write)
    before = feed.everything()
    assert feed.writer.write(write).stored
    assert feed.everything() == before


def test_second_worker_with_the_same_records_stores_nothing(feed):
    late = feed.prepare([result(1)])
    feed.add([result(1)])
    outcome = feed.writer.write(late)
    assert (outcome.stored, outcome.marks) == (False, {0: Mark(1000, "uuid")})
    assert feed.numbers()["scored"] == 1


@pytest.mark.parametrize("standing", [None, Mark(6, "uuid"), Mark(5, "remade")])
def test_one_wrong_mark_stops_every_partition(feed, standing):
    if standing:
        feed.writer.marks.move(1, None, standing)
    spans = {0: Span(Mark(0, "uuid"), 3), 1: Span(Mark(5, "uuid"), 9)}
    before = feed.everything()
    outcome = feed.writer.write(feed.writer.prepare(batch_of([result(1)]), spans, None))
    assert (outcome.stored, outcome.marks) == (False, {0: Mark(0, "uuid"), 1: standing})
    assert feed.everything() == before


def test_span_without_records_moves_its_mark(feed):
    far = 2**62 + 1  # Past what Lua's numbers hold exactly.
    feed.writer.write(feed.writer.prepare(batch_of(), {0: Span(Mark(0, "uuid"), far)}, None))
    assert feed.writer.marks.read() == {0: Mark(far, "uuid")}


def test_expired_offsets_count_once_among_racing_workers(feed):
    for _ in range(2):
        assert feed.writer.marks.move(0, Mark(0, "uuid"), Mark(70, "uuid"), 70) == Mark(70, "uuid")
    assert feed.writer.marks.move(0, None, Mark(0, "uuid")) == Mark(70, "uuid")
    assert feed.numbers()["expired"] == 70


def test_huge_page_is_stored_whole(feed):
    results = [result(i, "", "positive", "neutral", terms=[f"t{i}"]) for i in range(9000)]
    feed.add(results, [("no_text", b"1")] * 9000)
    streams = ("results", "disagreements", "dead-letters")
    assert [feed.redis.xlen(feed.key(name)) for name in streams] == [9000] * 3
    assert json.loads(feed.redis.hget(feed.key("by-id"), "8999")) == results[-1]
    assert len(read_stats(feed.store).terms) == 9000


def test_large_totals_stay_integers(feed):
    feed.redis.hset(feed.key("totals"), "scored", 10**14 - 1)
    feed.add([result(1)])
    assert feed.redis.hget(feed.key("totals"), "scored") == b"%d" % 10**14


def test_key_of_another_type_stops_the_write_before_it_begins(make_feed):
    feed = make_feed(max_results=2)
    results = [result(1, "", "positive", "neutral")] * 4
    now = time.time()
    feed.add(results, [("no_text", b"{}")], at=now)
    write = feed.prepare(results, [("no_text", b"{}")], at=now)
    keys = feed.everything()
    assert len(keys) == 16
    for key in keys:
        feed.redis.rename(key, feed.key("aside"))
        feed.redis.set(key, "another program's")
        before = feed.everything()
        with pytest.raises(StoreRefusedError, match=f"another program's data at {key.decode()}"):
            feed.writer.write(write)
        assert feed.everything() == before
        feed.redis.rename(feed.key("aside"), key)
    assert feed.writer.write(write).stored


@pytest.mark.parametrize("field", ["scored", "trimmed", "dead_letters_trimmed"])
def test_counter_that_is_no_number_stops_the_write_before_it_begins(feed, field):
    feed.redis.hset(feed.key("totals"), field, "many")
    before = feed.everything()
    with pytest.raises(StoreRefusedError, match="totals"):
        feed.add([result(1)])
    assert feed.everything() == before


def test_prefix_keeps_one_set_of_classes(feed):
    feed.writer.claim(LABELS)
    feed.writer.claim(LABELS[::-1])
    with pytest.raises(StoreRefusedError, match=r"neutral.*TWEETMOOD_REDIS_PREFIX"):
        feed.writer.claim(("spam", "ham"))
    with pytest.raises(StoreRefusedError, match="other classes"):
        feed.add(labels=("spam", "ham"))


def test_newer_format_is_refused(make_feed):
    feed = make_feed()
    feed.redis.hset(feed.key("meta"), "format", 2)
    for use in (make_feed, feed.add, feed.writer.trim):
        with pytest.raises(StoreRefusedError, match=r"format 2.*Upgrade"):
            use()


@pytest.mark.parametrize(
    ("days_ago", "kept"), [(0, "day hour minute"), (3, "day hour"), (91, "day"), (7000, "day")]
)
def test_periods_expire_by_their_own_time(feed, days_ago, kept):
    at = int(time.time()) - days_ago * DAY
    feed.add([result(1)], at=at)
    minute, hour = at - at % 60, at - at % 3600
    expiries = {
        "minute": (minute, minute + 60 + 2 * DAY),
        "hour": (hour, hour + 3600 + 90 * DAY),
        "day": (at - at % DAY, -1),
    }
    for name, (start, expiry) in expiries.items():
        found = feed.redis.expiretime(feed.key(f"{name}:{start}"))
        assert found == (expiry if name in kept else -2)


def test_impossible_times_count_as_now(feed):
    started = time.time()
    for at in (-(10**11), 0, 600, started + 2 * DAY, 253_402_300_799):
        feed.add([result(1)], at=at)
    for period in ("minute", "hour", "day"):
        starts = [int(key.split(b":")[-1]) for key in feed.redis.keys(feed.key(f"{period}:*"))]
        assert all(started - DAY <= start <= time.time() for start in starts)
        assert sum(feed.numbers(f"{period}:{start}")["scored"] for start in starts) == 5
