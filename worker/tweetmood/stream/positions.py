"""Where a group reads its topic: the marks in Redis, held against what Kafka has.

Marks are always read before Kafka is asked, and changed by compare-and-set. So an answer from
Kafka is never older than the mark that it is compared with, whatever other workers do meanwhile.
"""

import logging
from typing import Literal, NamedTuple

from tweetmood.broker.topic import Description, Topic
from tweetmood.store.marks import Mark, Marks
from tweetmood.wording import counted

Start = Literal["earliest", "latest"]

log = logging.getLogger(__name__)


class Position(NamedTuple):
    partition: int
    position: int | None  # None until a worker or a move has made a mark.
    oldest: int
    end: int
    lag: int | None


class Settled(NamedTuple):
    marks: dict[int, Mark]
    topic_id: str
    expired: int


class Positions:
    def __init__(self, marks: Marks, topic: Topic) -> None:
        self._marks = marks
        self._topic = topic

    def show(self) -> list[Position]:
        marks = self._marks.read()
        topic_id, partitions = self._topic.describe()
        oldest, ends = self._topic.oldest(partitions), self._topic.readable_ends(partitions)
        rows = []
        for p in partitions:
            at = (marks[p].offset if _belongs(marks[p], topic_id) else 0) if p in marks else None
            lag = None if at is None else max(0, ends[p] - max(at, oldest[p]))
            rows.append(Position(p, at, oldest[p], ends[p], lag))
        return rows

    def move(self, to: Start) -> None:
        """Set every mark. Running workers follow, since their next write finds it changed."""
        marks = self._marks.read()
        topic_id, partitions = self._topic.describe()
        offsets = self._offsets(to, partitions)
        for partition in _in_marking_order(partitions, marks):
            seen, wanted = marks.get(partition), Mark(offsets[partition], topic_id)
            while (seen := self._marks.move(partition, seen, wanted)) != wanted:
                if to == "latest" and seen and seen.topic_id == topic_id and seen > wanted:
                    break  # A worker is past it already, and going back would repeat records.

    def settle(self, assigned: list[int], start: Start) -> Settled:
        """Marks for the assigned partitions, each at an offset that Kafka can serve."""
        while True:
            marks = self._marks.read()
            description = self._topic.describe()
            if not self._make_missing(marks, description, start):
                break
        own = {p: marks[p] for p in assigned if p in description.partitions}
        oldest, ends = self._topic.oldest(list(own)), self._topic.ends(list(own))
        expired = 0
        for partition, mark in own.items():
            offset = min(max(mark.offset, oldest[partition]), ends[partition])
            if offset != mark.offset and self._move_into_range(partition, mark, offset):
                own[partition] = mark._replace(offset=offset)
                expired += max(0, offset - mark.offset)
        return Settled(own, description.id, expired)

    def _make_missing(self, marks: dict[int, Mark], topic: Description, start: Start) -> bool:
        """Whether any partition had no mark, or one from an earlier topic of the same name."""
        missing = [
            p for p in topic.partitions if p not in marks or not _belongs(marks[p], topic.id)
        ]
        if any(partition in marks for partition in missing):
            log.warning(
                "The topic %s was deleted and made again. Reading the new one from its start; "
                "whatever was unread in the old one is gone.", self._topic.name,
            )  # fmt: skip
        # `start` is for the partitions that the group met at first. Later ones are read whole.
        first = [p for p in missing if p not in marks and (not marks or p < max(marks))]
        offsets = self._offsets(start, first)
        for p in _in_marking_order(missing, marks):
            self._marks.move(p, marks.get(p), Mark(offsets.get(p, 0), topic.id))
        return bool(missing)

    def _move_into_range(self, partition: int, mark: Mark, offset: int) -> bool:
        expired, wanted = max(0, offset - mark.offset), mark._replace(offset=offset)
        if self._marks.move(partition, mark, wanted, expired) != wanted:
            return False
        place = f"{self._topic.name}:{partition}"
        if expired:
            log.warning(
                "%s of %s (offsets %d to %d) expired before being read. "
                "Raise the topic's retention, or add workers.",
                counted(expired, "record"), place, mark.offset, offset - 1,
            )  # fmt: skip
        else:
            log.warning(
                "%s now ends at offset %d, though it was read up to %d: Kafka has lost records. "
                "Going on from its end.", place, offset, mark.offset,
            )  # fmt: skip
        return True

    def _offsets(self, at: Start, partitions: list[int]) -> dict[int, int]:
        ask = self._topic.oldest if at == "earliest" else self._topic.readable_ends
        return ask(partitions)


def _belongs(mark: Mark, topic_id: str) -> bool:
    return mark.topic_id == topic_id or not (mark.topic_id and topic_id)


def _in_marking_order(partitions: list[int], marks: dict[int, Mark]) -> list[int]:
    """The highest goes first of all, so that its mark tells which partitions came later."""
    return sorted(partitions, reverse=not marks)
