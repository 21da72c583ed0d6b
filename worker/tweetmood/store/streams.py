"""Walks a Redis stream a page at a time, so that memory stays flat however long it is."""

import logging
import time
from collections.abc import Iterator
from typing import NamedTuple

from tweetmood.store.connection import Store
from tweetmood.store.errors import StoreUnavailableError

BEGINNING = "0-0"
_PAGE = 500
_BLOCK_MS = 2000
_PAUSE_SECONDS = 0.5

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    id: str
    fields: dict[bytes, bytes]


def last_id(store: Store, name: str) -> str:
    return next((entry.id for entry in newest_first(store, name, page=1)), BEGINNING)


def newest_first(store: Store, name: str, top: str = "+", page: int = _PAGE) -> Iterator[Entry]:
    while True:
        with store.calling() as client:
            entries = _entries(client.xrevrange(store.key(name), top, "-", count=page))
        yield from entries
        if len(entries) < page:
            return
        top = f"({entries[-1].id}"


def oldest_first(store: Store, name: str) -> Iterator[Entry]:
    """Ends at the entry that was last when it began."""
    after, top = BEGINNING, last_id(store, name)
    while after != top:
        with store.calling() as client:
            entries = _entries(client.xrange(store.key(name), f"({after}", top, count=_PAGE))
        yield from entries
        after = entries[-1].id if entries else top


def arriving(store: Store, name: str, after: str, patient: bool = False) -> Iterator[Entry]:
    """Waits for new entries for ever and, if `patient`, for a Redis that has gone away."""
    is_away = False
    while True:
        try:
            with store.calling() as client:
                streams = client.xread({store.key(name): after}, count=_PAGE, block=_BLOCK_MS)
        except StoreUnavailableError as error:
            if not patient:
                raise
            if not is_away:
                log.warning("%s Waiting for it.", error)
            is_away = True
            time.sleep(_PAUSE_SECONDS)
            continue
        if is_away:
            log.info("Redis is back.")
        is_away = False
        for entry in _entries(streams[0][1] if streams else []):
            yield entry
            after = entry.id


def _entries(reply: list[tuple[bytes, dict[bytes, bytes]]]) -> list[Entry]:
    return [Entry(entry_id.decode(), fields) for entry_id, fields in reply]
