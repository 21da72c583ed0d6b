"""What the pipeline makes of one batch of records."""

from collections import Counter
from dataclasses import dataclass

from tweetmood.records.outcomes import Refusal, Skip

# One of ("label", label), ("pair", word2vec's label, GloVe's label), ("term", term, label),
# ("unscored", reason), ("skipped", reason) and ("dead_letters", reason).
Counted = tuple[str, ...]


@dataclass(slots=True)
class ResultBatch:
    """`ids`, `lines` and `records` have one item for each tweet, in record order."""

    model: str
    labels: tuple[str, ...]
    ids: list[str]
    lines: bytes  # JSON, and a line break after each.
    records: list[int]
    disagreements: list[int]  # Indexes into `results`.
    skips: list[Skip]
    refusals: list[Refusal]
    counts: Counter[tuple[int, Counted]]  # By the Unix time at which their minute starts.
    tokens: int
    unknown_tokens: int
    stage_seconds: dict[str, float]

    @property
    def results(self) -> list[bytes]:
        return self.lines.splitlines()

    def totals(self) -> Counter[Counted]:
        totals: Counter[Counted] = Counter()
        for (_, counted), count in self.counts.items():
            totals[counted] += count
        return totals
