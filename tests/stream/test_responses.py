import asyncio
import random
import socket

import pytest
import uvloop

from tweetmood.stream.responses import Responses


async def read_back(pieces, sizes):
    """What a reader that asks for `sizes` gets of `pieces`, and whether it then saw the end."""
    loop, (ours, theirs) = asyncio.get_running_loop(), socket.socketpair()
    reader, closed = asyncio.StreamReader(), loop.create_future()
    await loop.create_connection(lambda: Responses(closed, reader, loop), sock=ours)

    def send():
        with theirs:
            for piece in pieces:
                theirs.sendall(piece)

    sending = asyncio.create_task(asyncio.to_thread(send))
    taken = [await reader.readexactly(size) for size in sizes]
    with pytest.raises(EOFError):
        await reader.readexactly(4)
    await asyncio.gather(sending, closed)
    return taken, reader.at_eof()


@pytest.mark.parametrize("seed", range(10))
def test_responses_come_whole_however_they_are_cut_and_a_cut_off_one_is_an_error(seed):
    chance = random.Random(seed)
    sizes = chance.choices([0, 1, 4, 4, 100, 65_536, 300_000, 5_000_000], k=12)
    responses = [chance.randbytes(size) for size in sizes]
    stream = b"".join(responses) + b"cut"
    cuts = sorted(chance.choices(range(len(stream)), k=20))
    pieces = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    assert uvloop.run(read_back(pieces, sizes)) == (responses, True)
