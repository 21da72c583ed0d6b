"""Tokens to ids. An unknown word is read as a known spelling, stem or run of words if it can be."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tweetmood.compiling import compiled, inner
from tweetmood.text.characters import code_points
from tweetmood.text.scanner import LINK, LONGEST_WORD, NUMBER, TEXT_END, TOKEN_END, USER, Points

Ids = NDArray[np.int32]
Slots = NDArray[np.uint64]

# Every vocabulary opens with these, and goes on from its most frequent word to its rarest.
RESERVED = ("<unknown>", USER, LINK, ".", ",", "!", "?", "...", "#", "&", "$", "%", NUMBER)
UNKNOWN = 0
READABLE, EMPTY, NO_KNOWN_WORDS = range(3)

_ID_BITS = 20
LARGEST = 1 << _ID_BITS
_ID_MASK = np.uint64(LARGEST - 1)
_LAST_FILLER, _HASHTAG, _FIRST_WORD = RESERVED.index(","), RESERVED.index("#"), len(RESERVED)
_SHORT_PIECE_RANK = 300  # Only words as common as "a" and "to" may be a piece of 1 or 2 letters.
_SEED = np.uint64(0x243F6A8885A308D3)
_ZERO, _NINE = map(ord, "09")
_SUFFIXES = np.array([code_points(s.rjust(4, "\0")) for s in ("s", "ed", "ly", "ing", "ness")])


class Encoded(NamedTuple):
    """Text `i` is `ids[bounds[i]:bounds[i + 1]]`; `states[i]` is READABLE, or why it is not."""

    ids: Ids
    bounds: NDArray[np.intp]
    states: NDArray[np.int8]
    tokens: int
    unknown_tokens: int


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        # A slot holds a word's id under 44 bits of its hash, so a look-up reads one cache line.
        self._slots = np.zeros(1 << (2 * len(words)).bit_length(), np.uint64)
        _enter(code_points(" ".join(words) + " "), self._slots)

    def encode(self, cleaned: Points, texts: int) -> Encoded:
        """From what `Cleaner.clean` made of that many texts."""
        ids = np.empty(len(cleaned) + 1, np.int32)
        bounds, states = np.zeros(texts + 1, np.intp), np.empty(texts, np.int8)
        costs, steps = np.empty(LONGEST_WORD + 1), np.empty((LONGEST_WORD + 1, 2), np.intp)
        if len(cleaned) > len(self._slots) // 8:
            self._slots[::8].max()  # Into the cache in one sweep, not by a miss for each line.
        tokens, unknown = _encode(cleaned, self._slots, ids, bounds, states, costs, steps)
        return Encoded(ids[: bounds[-1]], bounds, states, tokens, unknown)


@compiled
def _enter(words: Points, slots: Slots) -> None:
    key, word = _SEED, 0
    for point in words:
        if point != TOKEN_END:
            key = _mix(key, point)
            continue
        slots[_slot(key, slots)] = key & ~_ID_MASK | np.uint64(word)
        key, word = _SEED, word + 1


@compiled
def _encode(
    cleaned: Points,
    slots: Slots,
    ids: Ids,
    bounds: NDArray[np.intp],
    states: NDArray[np.int8],
    costs: NDArray[np.float64],
    steps: NDArray[np.intp],
) -> tuple[int, int]:
    at = written = tokens = unknown_tokens = 0
    for text in range(len(states)):
        known = numerals = unknown = marks = previous = 0
        while cleaned[at] != TEXT_END:
            start, key = at, _SEED
            while cleaned[np.uintp(at)] != TOKEN_END:
                key, at = _mix(key, cleaned[np.uintp(at)]), at + 1
            found, pieces = _find(key, slots), 0
            if found == UNKNOWN:
                token = cleaned[start:at]
                found = _respelled(token, slots) or _stem(token, slots)
                if found == UNKNOWN:
                    pieces = _split(token, previous == _HASHTAG, slots, costs, steps, ids[written:])
            if pieces:
                written, known = written + pieces, known + 1
            else:
                ids[written] = found
                written += found != UNKNOWN or previous != UNKNOWN or written == bounds[text]
                is_numeral = _ZERO <= cleaned[start] <= _NINE
                known += found >= _FIRST_WORD and not is_numeral
                numerals += found >= _FIRST_WORD and is_numeral
                unknown += found == UNKNOWN
                marks += found > _LAST_FILLER
            at, tokens, previous = at + 1, tokens + 1, int(ids[written - 1])
        at, bounds[text + 1], unknown_tokens = at + 1, written, unknown_tokens + unknown
        if known or (numerals and not unknown):
            states[text] = READABLE
        else:
            states[text] = NO_KNOWN_WORDS if unknown or marks else EMPTY
    return tokens, unknown_tokens


@inner
def _respelled(token: Points, slots: Slots) -> int:
    """A known word with one doubled letter single ("loove"), or with all of them ("loovee")."""
    all_single, doubles = _mix(_SEED, token[0]), 0
    for double in range(1, len(token)):
        if token[double] != token[double - 1]:
            all_single = _mix(all_single, token[double])
            continue
        doubles += 1
        found = _find(_hash(_hash(_SEED, token[:double]), token[double + 1 :]), slots)
        if found != UNKNOWN:
            return found
    return _find(all_single, slots) if doubles > 1 else UNKNOWN


@inner
def _stem(token: Points, slots: Slots) -> int:
    for row in range(len(_SUFFIXES)):
        suffix, size = _SUFFIXES[row], 0
        while size < min(len(suffix), len(token)) and suffix[-1 - size] == token[-1 - size]:
            size += 1
        if (size == len(suffix) or suffix[-1 - size] == 0) and len(token) - size >= 4:
            return _find(_hash(_SEED, token[:-size]), slots)
    return UNKNOWN


@inner
def _split(
    token: Points,
    is_hashtag: bool,
    slots: Slots,
    costs: NDArray[np.float64],
    steps: NDArray[np.intp],
    ids: Ids,
) -> int:
    """Write the likeliest known words that spell the token, and return how many they are.

    A word's cost is the logarithm of its rank. Outside a hashtag, short pieces are more often
    an accident of a name's spelling than words.
    """
    shortest = 1 if is_hashtag else 4
    costs[len(token)] = 0
    for start in range(len(token) - 1, -1, -1):
        costs[start], key = np.inf, _SEED
        for end in range(start + 1, len(token) + 1):
            key = _mix(key, token[end - 1])
            if end - start < shortest or costs[end] == np.inf:
                continue
            found = _find(key, slots)
            if found >= _FIRST_WORD and (end - start > 2 or found < _SHORT_PIECE_RANK):
                cost = costs[end] + np.log(10.0 * found)
                if cost < costs[start]:
                    costs[start], steps[start, 0], steps[start, 1] = cost, found, end
    at = pieces = 0
    while at < len(token) and costs[0] < np.inf:
        ids[pieces], at, pieces = steps[at, 0], steps[at, 1], pieces + 1
    return pieces


@inner
def _find(key: np.uint64, slots: Slots) -> int:
    return int(np.intp(slots[_slot(key, slots)] & _ID_MASK))


@inner
def _slot(key: np.uint64, slots: Slots) -> np.uint64:
    """The slot that holds the key, or the empty one that would."""
    last = np.uint64(len(slots) - 1)
    slot = key >> np.uint64(40) & last
    while slots[slot] and (slots[slot] ^ key) > _ID_MASK:
        slot = slot + np.uint64(1) & last
    return slot


@inner
def _hash(key: np.uint64, points: Points) -> np.uint64:
    for point in points:
        key = _mix(key, point)
    return key


@inner
def _mix(key: np.uint64, point: np.uint32) -> np.uint64:
    return (key ^ key >> np.uint64(29) ^ np.uint64(point)) * np.uint64(0x9E3779B97F4A7C15)
