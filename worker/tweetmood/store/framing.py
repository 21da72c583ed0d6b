"""A command in Redis's protocol, with the lines of one text among its arguments.

Cutting a batch's results apart for hiredis to join again would cost as much as encoding them.
"""

from collections.abc import Sequence
from typing import Any

import hiredis
import numpy as np
from numpy.typing import NDArray

from tweetmood.compiling import compiled, inner

Bytes = NDArray[np.uint8]

_DOLLAR, _ZERO, _RETURN, _LINE_END = b"$0\r\n"
_MOST_ADDED = len(f"${2**32}\r\n\r")  # To a line.


def framed(before: Sequence[Any], lines: bytes, after: Sequence[bytes]) -> memoryview:
    text = np.frombuffer(lines, np.uint8)
    ends = np.flatnonzero(text == _LINE_END)
    head = b"*%d\r\n%b" % (len(before) + len(ends) + len(after), _arguments(before))
    tail = _arguments(after)
    out = np.empty(len(head) + len(text) + _MOST_ADDED * len(ends) + len(tail), np.uint8)
    end = len(head) + _frame_lines(text, ends, out[len(head) :])
    out.data[: len(head)], out.data[end : end + len(tail)] = head, tail
    return out.data[: end + len(tail)]


def _arguments(values: Sequence[Any]) -> bytes:
    return hiredis.pack_command(tuple(values)).partition(b"\n")[2] if values else b""


@compiled
def _frame_lines(text: Bytes, ends: NDArray[np.intp], out: Bytes) -> int:
    start = written = 0
    for end in ends:
        written += _frame(text[start:end], out[written:])
        start = end + 1
    return written


@inner
def _frame(line: Bytes, out: Bytes) -> int:
    digits = 1
    while len(line) >= 10**digits:
        digits += 1
    out[0], rest = _DOLLAR, len(line)
    for place in range(digits, 0, -1):
        out[place], rest = _ZERO + rest % 10, rest // 10
    body = out[digits + 3 :]
    for at in range(len(line)):
        body[at] = line[at]
    out[digits + 1] = body[len(line)] = _RETURN
    out[digits + 2] = body[len(line) + 1] = _LINE_END
    return digits + len(line) + 5
