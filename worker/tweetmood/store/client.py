"""Reading results from Redis, for users' programs."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, Self

from tweetmood.settings import load_settings
from tweetmood.store import reading
from tweetmood.store.connection import connect
from tweetmood.store.reading import Filter, Result, parse_result
from tweetmood.store.statistics import Stats, read_stats, read_timeline


class Results:
    """What workers have stored. An argument left out comes from the TWEETMOOD_REDIS_ settings."""

    def __init__(self, url: str | None = None, prefix: str | None = None) -> None:
        self._store = connect(load_settings(redis_url=url, redis_prefix=prefix))

    def get(self, tweet_id: str | int) -> Result | None:
        json = reading.look_up(self._store, str(tweet_id))
        return parse_result(json) if json else None

    def latest(
        self, count: int = 20, *,
        term: str | None = None, label: str | None = None, disagree: bool = False,
    ) -> list[Result]:  # fmt: skip
        """Oldest first."""
        wanted = Filter(term, label, disagree)
        return list(map(parse_result, reading.latest(self._store, count, wanted)))

    def follow(
        self, *, term: str | None = None, label: str | None = None, disagree: bool = False
    ) -> Iterator[Result]:
        """Each result stored after this call, as it arrives. This holds back no trimming."""
        return map(parse_result, reading.follow(self._store, Filter(term, label, disagree)))

    def stats(self) -> Stats:
        return read_stats(self._store)

    def timeline(
        self, since: date | timedelta, by: Literal["minute", "hour", "day"] | None = None
    ) -> dict[datetime, Stats]:
        """The periods with any record, by their start, from a time, a UTC day or so long ago."""
        if isinstance(since, timedelta):
            since = datetime.now(UTC) - since
        elif not isinstance(since, datetime):
            since = datetime.combine(since, time.min, UTC)
        periods = read_timeline(self._store, since.timestamp(), by=by).periods
        return {datetime.fromtimestamp(at, UTC): figures for at, figures in periods.items()}

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
