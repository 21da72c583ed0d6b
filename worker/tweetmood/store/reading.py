"""Results, read back from Redis."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import msgspec

from tweetmood.errors import TweetmoodError
from tweetmood.store import keys, streams
from tweetmood.store.connection import Store


class Opinion(msgspec.Struct, frozen=True):
    """What one of the two models says."""

    label: str
    scores: dict[str, float]


class Result(msgspec.Struct, frozen=True, kw_only=True):
    """One tweet's result. Where `label` is None, `reason` says why and there are no scores."""

    id: str
    text: str
    label: str | None
    confidence: float | None = None
    agree: bool | None = None
    word2vec: Opinion | None = None
    glove: Opinion | None = None
    reason: str | None = None
    terms: tuple[str, ...] = ()
    entity: str | None = None
    lang: str | None = None
    created_at: str | None = None
    repost_of: str | None = None
    key: str | None = None
    source: str | None = None
    model: str
    scored_at: str


class Filter(NamedTuple):
    """A result must meet all that is given. Letter case does not matter."""

    term: str | None = None
    label: str | None = None
    disagree: bool = False

    def accepts(self, result: Result) -> bool:
        return (
            (not self.disagree or result.agree is False)
            and (not self.label or self.label.casefold() == (result.label or "").casefold())
            and (not self.term or self.term.casefold() in map(str.casefold, result.terms))
        )


EVERYTHING = Filter()
_DECODER = msgspec.json.Decoder(Result)


def parse_result(json: bytes | str) -> Result:
    try:
        return _DECODER.decode(json)
    except msgspec.DecodeError as error:
        raise TweetmoodError(f"This is not a result of tweetmood's ({error}).") from None


def look_up(store: Store, tweet_id: str) -> bytes | None:
    """The JSON of the last result with this id, while it is kept."""
    with store.calling() as client:
        json: bytes | None = client.hget(store.key(keys.BY_ID), tweet_id.encode(errors="replace"))
    return json


def latest(store: Store, count: int, wanted: Filter = EVERYTHING, top: str = "+") -> list[bytes]:
    """The JSON of the last results up to the stream id `top`, oldest first."""
    entries = streams.newest_first(store, keys.RESULTS, top)
    return list(islice(_matching(entries, wanted), count))[::-1]


def follow(
    store: Store, wanted: Filter = EVERYTHING, backlog: int = 0, patient: bool = False
) -> Iterator[bytes]:
    """The last `backlog` results as of this call, and then each new one, with no gap between."""
    top = streams.last_id(store, keys.RESULTS)

    def results() -> Iterator[bytes]:
        yield from latest(store, backlog, wanted, top)
        yield from _matching(streams.arriving(store, keys.RESULTS, top, patient), wanted)

    return results()


def disagreements(store: Store, wanted: Filter = EVERYTHING) -> Iterator[Result]:
    """The newest first, and each text once: a retweet need not be labelled again."""
    seen = set()
    for json in _matching(streams.newest_first(store, keys.DISAGREEMENTS), wanted):
        result = parse_result(json)
        if result.text not in seen:
            seen.add(result.text)
            yield result


def _matching(entries: Iterable[streams.Entry], wanted: Filter) -> Iterator[bytes]:
    for entry in entries:
        json = entry.fields.get(b"json")
        if json and (wanted == EVERYTHING or wanted.accepts(parse_result(json))):
            yield json
