"""Stratified splits that keep duplicates, and the rows of one group, on one side."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tweetmood.errors import InputError
from tweetmood.wording import counted
from tweetmood_trainer.data.examples import Examples

_INCIDENTAL = re.compile(r"https?://\S+|www\.\S+|@\w+|^\W*rt\b")
_NOT_A_WORD = re.compile(r"[\W_]+")


def duplicate_key(text: str) -> str:
    """Equal for texts that differ only in case, punctuation, spacing, mentions, links or "RT"."""
    folded = unicodedata.normalize("NFKC", html.unescape(text)).casefold()
    bare = _INCIDENTAL.sub("", folded)
    return _NOT_A_WORD.sub("", bare) or "".join(bare.split()) or folded


def split(examples: Examples, shares: Sequence[float], seed: int) -> list[Examples]:
    """One part for each share, with each class divided in those shares."""
    sides = _sides(examples, shares, seed)
    return [examples.take(np.flatnonzero(sides == side).tolist()) for side in range(len(shares))]


def k_fold(examples: Examples, folds: int, seed: int) -> list[tuple[Examples, Examples]]:
    """(training, test) pairs in which each example is tested once."""
    sides = _sides(examples, [1.0] * folds, seed)
    return [
        (
            examples.take(np.flatnonzero(sides != fold).tolist()),
            examples.take(np.flatnonzero(sides == fold).tolist()),
        )
        for fold in range(folds)
    ]


def overlapping(examples: Examples, seen: Examples | Iterable[str]) -> NDArray[np.bool_]:
    """For each example, whether its text or its group is also in `seen`."""
    texts, groups = (seen.texts, seen.groups) if isinstance(seen, Examples) else (seen, None)
    keys, seen_groups = set(map(duplicate_key, texts)), set(groups or ()) - {""}
    rows = zip(examples.texts, examples.groups or [""] * len(examples), strict=True)
    return np.array([g in seen_groups or duplicate_key(t) in keys for t, g in rows], dtype=bool)


def without_overlap(examples: Examples, seen: Examples | Iterable[str]) -> Examples:
    return examples.take(np.flatnonzero(~overlapping(examples, seen)).tolist())


def _sides(examples: Examples, shares: Sequence[float], seed: int) -> NDArray[np.intp]:
    """Deals whole clusters, each to the side that is furthest short of its share of their class."""
    clusters = _clusters(examples)
    sizes = np.bincount(clusters)
    open_sides = [side for side, share in enumerate(shares) if share > 0]
    if len(sizes) < len(open_sides):
        raise InputError(
            f"Cannot split {counted(len(examples), 'row')} into {len(open_sides)} parts: "
            f"duplicates and groups stay together, which leaves {len(sizes)} to deal out. "
            "Add rows, or name another --group-column."
        )
    _, classes = np.unique(examples.labels, return_inverse=True)
    counts = coo_array((np.ones(len(clusters)), (clusters, classes))).tocsr()
    main_class = counts.argmax(axis=1).tolist()
    bounds, labels, rows = counts.indptr.tolist(), counts.indices.tolist(), counts.data.tolist()
    order = np.random.default_rng(seed).permutation(len(sizes))
    # Only clusters that could unbalance a side go first: sorting all would sort out the sides too.
    large = np.where(sizes > 0.01 * len(clusters), sizes, 0)
    held = [[0.0] * len(shares) for _ in range(counts.shape[1])]
    sides = np.zeros(len(sizes), np.intp)
    for cluster in order[np.argsort(-large[order], kind="stable")].tolist():
        of_class = held[main_class[cluster]]
        side = min(open_sides, key=lambda s: (of_class[s] / shares[s], -shares[s]))
        sides[cluster] = side
        for entry in range(bounds[cluster], bounds[cluster + 1]):
            held[labels[entry]][side] += rows[entry]
    return sides[clusters]


def _clusters(examples: Examples) -> NDArray[np.intp]:
    """A number for each row, shared with every row that a text or a group links it to."""
    first: dict[tuple[str, str], int] = {}
    keys = [(row, ("text", duplicate_key(text))) for row, text in enumerate(examples.texts)]
    keys += [(row, ("group", group)) for row, group in enumerate(examples.groups or ()) if group]
    links = np.array([(row, first.setdefault(key, row)) for row, key in keys], int).reshape(-1, 2)
    graph = coo_array((np.ones(len(links)), links.T), shape=(len(examples), len(examples)))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)
