"""Decode, clean, score, encode: the one path that every record takes, whoever asks."""

import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from tweetmood.model.bundle import Bundle
from tweetmood.model.pair import Pair, Scores
from tweetmood.records.decoding import decode
from tweetmood.records.outcomes import Decoded, Refusal, Tweet
from tweetmood.records.times import unix_seconds
from tweetmood.results.batch import ResultBatch
from tweetmood.results.encoding import encode_results
from tweetmood.results.terms import Terms
from tweetmood.results.verdicts import decide

STAGES = ("decode", "clean", "score", "encode")

_CHARACTERS_AT_ONCE = 2**19  # Bounds the cleaner's and the encoder's buffers, whatever the batch.

logger = logging.getLogger(__name__)


class Origin(NamedTuple):
    """What Kafka knows of each record."""

    keys: Sequence[bytes | None]
    timestamps_ms: Sequence[int]


class Pipeline:
    def __init__(self, bundle: Bundle, track: str = "") -> None:
        self.bundle = bundle
        self.terms = Terms(track)
        self.pair = Pair(bundle)
        self._track = track

    def __reduce__(self) -> tuple[type["Pipeline"], tuple[Bundle, str]]:
        """Another process builds its own tables."""
        return Pipeline, (self.bundle, self._track)

    def warm_up(self) -> None:
        """Compile now, or load from the cache, what the first batch would wait for."""
        self.process([b"good", b'{"text": "good", "pad": "%b"}' % (b"{[" * 100)], ["1", "2"])

    def score(self, texts: Sequence[str], langs: Sequence[str | None] | None = None) -> Scores:
        return self._score(texts, langs, _parts(texts), _Meter())

    def process(
        self, values: Sequence[bytes | None], places: Sequence[str], origin: Origin | None = None
    ) -> ResultBatch:
        """`places` are the ids of tweets that have none and, with an `origin`, their sources."""
        meter = _Meter()
        with meter.stage("decode"):
            decoded = decode(values, places)
            minutes = _minutes(origin, len(values))
            if origin:
                _add_origin(decoded, places, origin.keys)
        try:
            return self._results(decoded, minutes, meter)
        except MemoryError:
            raise  # No tweet's fault: refusing them would only empty the topic into dead letters.
        except Exception:
            return self._results(self._without_faulty(decoded, values, places), minutes, meter)

    def _results(
        self, decoded: Decoded, minutes: NDArray[np.int64], meter: "_Meter"
    ) -> ResultBatch:
        tweets, labels = decoded.tweets, self.bundle.labels
        meter.tokens = meter.unknown_tokens = 0
        with meter.stage("clean"):
            texts, langs = [tweet.text for tweet in tweets], [tweet.lang for tweet in tweets]
            if self.terms:
                for tweet, terms in zip(tweets, self.terms.find(texts), strict=True):
                    tweet.terms = terms
            parts = _parts(texts)
        scores = self._score(texts, langs, parts, meter)
        with meter.stage("encode"):
            verdicts = decide(scores, labels)
            written = _minutes_written(tweets, minutes[decoded.records])
            counts = verdicts.tally(tweets, written, bool(self.terms))
            for kind, ends in (("skipped", decoded.skips), ("dead_letters", decoded.refusals)):
                counts.update((minutes.item(end.record), (kind, end.reason)) for end in ends)
            return ResultBatch(
                model=self.bundle.id,
                labels=labels,
                ids=[tweet.id for tweet in tweets],
                lines=encode_results(tweets, scores, verdicts, labels, self.bundle.id, parts),
                records=decoded.records,
                disagreements=verdicts.disagreements(),
                skips=decoded.skips,
                refusals=decoded.refusals,
                counts=counts,
                tokens=meter.tokens,
                unknown_tokens=meter.unknown_tokens,
                stage_seconds=meter.seconds,
            )

    def _score(
        self, texts: Sequence[str], langs: Sequence[str | None] | None, parts: list[slice],
        meter: "_Meter",
    ) -> Scores:  # fmt: skip
        scored = []
        for part in parts:
            with meter.stage("clean"):
                encoded = self.pair.encode(texts[part], langs[part] if langs else None)
            with meter.stage("score"):
                scored.append(self.pair.score(encoded))
            meter.tokens += encoded.tokens
            meter.unknown_tokens += encoded.unknown_tokens
        return Scores(*map(np.concatenate, zip(*scored, strict=True)))

    def _without_faulty(
        self, decoded: Decoded, values: Sequence[bytes | None], places: Sequence[str]
    ) -> Decoded:
        """Try each tweet alone, and refuse those that raise."""
        self.score(["good"])  # If even this raises, the fault is no tweet's.
        sound = Decoded(skips=decoded.skips, refusals=decoded.refusals)
        tweets_in = Counter(decoded.records)
        for tweet, record in zip(decoded.tweets, decoded.records, strict=True):
            try:
                self._results(Decoded([tweet], [0]), np.zeros(1, np.int64), _Meter())
            except Exception:
                logger.exception("Cannot score a tweet of record %s.", places[record])
                whole = values[record] if tweets_in[record] == 1 else None
                value = whole or msgspec.json.encode(tweet)
                sound.refusals.append(Refusal(record, "internal_error", value))
            else:
                sound.tweets.append(tweet)
                sound.records.append(record)
        sound.refusals.sort(key=lambda refusal: refusal.record)
        return sound


class _Meter:
    def __init__(self) -> None:
        self.seconds = dict.fromkeys(STAGES, 0.0)
        self.tokens = self.unknown_tokens = 0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = time.thread_time()
        yield
        self.seconds[name] += time.thread_time() - start


def _parts(texts: Sequence[str]) -> list[slice]:
    if sum(map(len, texts)) <= _CHARACTERS_AT_ONCE:
        return [slice(None)]
    part = np.cumsum(list(map(len, texts))) // _CHARACTERS_AT_ONCE
    starts = [0, *(np.flatnonzero(np.diff(part)) + 1).tolist()]
    return list(map(slice, starts, [*starts[1:], None]))


def _add_origin(decoded: Decoded, places: Sequence[str], keys: Sequence[bytes | None]) -> None:
    for tweet, record in zip(decoded.tweets, decoded.records, strict=True):
        tweet.source = places[record]
        if (key := keys[record]) is not None:
            tweet.key = key.decode(errors="backslashreplace")


def _minutes(origin: Origin | None, records: int) -> NDArray[np.int64]:
    """The start of each record's minute. Kafka gives -1 where a record has no timestamp."""
    stamps = np.asarray(origin.timestamps_ms, np.int64) if origin else np.full(records, -1)
    return np.where(stamps < 0, int(time.time()) // 60 * 60, stamps // 60_000 * 60)


def _minutes_written(tweets: Sequence[Tweet], minutes: NDArray[np.int64]) -> NDArray[np.int64]:
    """`minutes`, with a tweet's own time in place of Kafka's where it has one."""
    written = [tweet.created_at for tweet in tweets]
    if not any(written):
        return minutes
    known = {text: _unix_minute(text) for text in set(written)}
    own = np.fromiter(map(known.__getitem__, written), np.int64, len(written))
    return np.where(own < 0, minutes, own)


def _unix_minute(created_at: str | None) -> int:
    seconds = unix_seconds(created_at) if created_at else None
    return -1 if seconds is None else seconds - seconds % 60
