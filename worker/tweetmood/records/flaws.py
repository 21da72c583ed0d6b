"""What a parser that skips unused fields would let through: bad UTF-8 and deep nesting."""

import numpy as np

from tweetmood.compiling import brief, inner
from tweetmood.records.limits import MAX_DEPTH

_QUOTE, _BACKSLASH, _OPENS, _CLOSES = b'"\\{}'
_SQUARE_TO_CURLY = ord("{") - ord("[")  # One bit, which also turns "]" into "}".


def flaw(json: bytes, levels_above: int = 0) -> str | None:
    """The reason to refuse the JSON, if there is one."""
    is_ascii, is_too_deep = _survey(json, MAX_DEPTH - levels_above)
    if not is_ascii:
        try:
            json.decode()
        except UnicodeDecodeError:
            return "invalid_utf8"
    return "too_deep" if is_too_deep else None


@brief
def _survey(json: bytes, levels: int) -> tuple[bool, bool]:
    """Narrow types throughout, so that it runs on vector instructions."""
    bits, opened = np.uint8(0), np.int32(0)
    for at in range(len(json)):
        bits = np.uint8(bits | json[at])
        opened = np.int32(opened + (np.uint8(json[at] | _SQUARE_TO_CURLY) == np.uint8(_OPENS)))
    # Only the largest tweets have that many brackets.
    return bool(bits < 128), bool(opened > levels) and _deeper_than(json, levels)


@inner
def _deeper_than(json: bytes, levels: int) -> bool:
    depth, in_string, escaped = 0, False, False
    for byte in json:
        if in_string:
            in_string = escaped or byte != _QUOTE
            escaped = byte == _BACKSLASH and not escaped
        elif byte == _QUOTE:
            in_string = True
        elif byte | _SQUARE_TO_CURLY == _CLOSES:
            depth -= 1
        elif byte | _SQUARE_TO_CURLY == _OPENS and (depth := depth + 1) > levels:
            return True
    return False
