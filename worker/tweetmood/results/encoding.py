"""Result JSON. msgspec writes each tweet's own fields, and a template for each verdict; one
compiled pass joins them and fills in the numbers."""

import functools
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import msgspec
import numpy as np
from numpy.typing import NDArray

from tweetmood.compiling import compiled, inner
from tweetmood.model.pair import Scores
from tweetmood.records.outcomes import Tweet
from tweetmood.results.verdicts import Verdict, Verdicts

Bytes = NDArray[np.uint8]
Indexes = NDArray[np.intp]

# JSON holds neither a raw zero byte nor a raw line break, so they can mark numbers and ends.
_NUMBER = msgspec.Raw(b"\0.000")
_LINE_END, _ZERO = b"\n0"
_ENCODER = msgspec.json.Encoder()


def encode_results(
    tweets: Sequence[Tweet], scores: Scores, verdicts: Verdicts, labels: tuple[str, ...],
    model: str, parts: Iterable[slice],
) -> bytes:  # fmt: skip
    """A line for each tweet. They are written part by part, which bounds the buffers."""
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    ending = _ENCODER.encode({"model": model, "scored_at": now})[1:] + b"\n"
    templates = [_template(verdict, labels) + ending for verdict in verdicts.distinct]
    confidence = functools.reduce(np.maximum, scores.combined.T)
    numbers = np.column_stack((confidence, scores.word2vec, scores.glove))
    return b"".join(_lines(tweets[p], templates, verdicts.of_tweet[p], numbers[p]) for p in parts)


def _lines(
    tweets: Sequence[Tweet], templates: list[bytes], kinds: Indexes, numbers: NDArray[np.float32]
) -> memoryview:
    heads = np.frombuffer(_ENCODER.encode_lines(tweets), np.uint8)
    joined = np.frombuffer(b"".join(templates), np.uint8)
    template_bounds = np.cumsum([0, *map(len, templates)])
    out = np.empty(len(heads) + np.diff(template_bounds)[kinds].sum(), np.uint8)
    size = _join(
        heads, np.flatnonzero(heads == _LINE_END), joined, template_bounds,
        np.flatnonzero(joined == 0), kinds, numbers, out,
    )  # fmt: skip
    return out.data[:size]


@functools.lru_cache(maxsize=1024)
def _template(verdict: Verdict, labels: tuple[str, ...]) -> bytes:
    """The fields that follow a tweet's own, with a comma at each end."""
    scores = dict.fromkeys(labels, _NUMBER)
    scored = {
        "label": verdict.label,
        "confidence": _NUMBER,
        "agree": verdict.word2vec == verdict.glove,
        "word2vec": {"label": verdict.word2vec, "scores": scores},
        "glove": {"label": verdict.glove, "scores": scores},
    }
    fields = {"label": None, "reason": verdict.reason} if verdict.reason else scored
    return b",%b," % _ENCODER.encode(fields)[1:-1]


@compiled
def _join(
    heads: Bytes, head_ends: Indexes, templates: Bytes, template_bounds: Indexes, gaps: Indexes,
    kinds: Indexes, numbers: NDArray[np.float32], out: Bytes,
) -> int:  # fmt: skip
    first_gaps = np.searchsorted(gaps, template_bounds)
    head = written = 0
    for tweet, kind in enumerate(kinds):
        written += _copy(heads[head : head_ends[tweet] - 1], out[written:])  # Up to its brace.
        start, end = template_bounds[kind], template_bounds[kind + 1]
        _copy(templates[start:end], out[written:])
        for number, gap in enumerate(gaps[first_gaps[kind] : first_gaps[kind + 1]]):
            _write_number(numbers[tweet, number], out[written + gap - start :])
        head, written = head_ends[tweet] + 1, written + end - start
    return written


@inner
def _copy(source: Bytes, out: Bytes) -> int:
    for at in range(len(source)):
        out[at] = source[at]
    return len(source)


@inner
def _write_number(probability: float, out: Bytes) -> None:
    thousandths = np.uint32(probability * 1000 + 0.5)
    for place in (4, 3, 2, 0):
        out[place] = _ZERO + thousandths % np.uint32(10)
        thousandths //= np.uint32(10)
