"""Kafka records as columns: what one Faust event carries."""

from dataclasses import dataclass, field

# Large enough to share a batch's fixed costs, and small enough that a write holds Redis for less
# than 10 ms.
BATCH_RECORDS = 1500
BATCH_BYTES = 7 * 2**20


@dataclass(slots=True)
class RecordBatch:
    """`spans` holds, by partition, the position read from and the one to read next.

    Offsets have gaps, so a span can be wider than its records, or hold none.
    """

    epoch: int  # Which seek it follows. A later seek makes it void.
    spans: dict[int, tuple[int, int]] = field(default_factory=dict)
    places: list[str] = field(default_factory=list)
    keys: list[bytes | None] = field(default_factory=list)
    values: list[bytes | None] = field(default_factory=list)
    timestamps: list[int] = field(default_factory=list)
    size: int = 0
    fetched_at: float = 0.0  # On the monotonic clock, for its newest record.
    seconds: float = 0.0

    def is_full(self) -> bool:
        return len(self.places) >= BATCH_RECORDS or self.size >= BATCH_BYTES
