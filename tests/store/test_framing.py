import random

import hiredis
import pytest

from tweetmood.store.framing import framed


@pytest.mark.parametrize("seed", range(20))
def test_lines_are_framed_as_hiredis_would(seed):
    chance = random.Random(seed)
    sizes = [0, 1, 9, 10, 99, 100, 999, 1000, 100_000, *chance.choices(range(700), k=20)]
    lines = [chance.randbytes(n).replace(b"\n", b"\r") for n in chance.sample(sizes, seed)]
    before, after = ("EVAL", b"a\r\nb", 3), [b"\n", b""][: seed % 3]
    text = b"".join(line + b"\n" for line in lines)
    assert framed(before, text, after) == hiredis.pack_command((*before, *lines, *after))
