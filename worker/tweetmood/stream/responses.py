"""Receives a broker's responses straight into one buffer.

asyncio's reader copies a response three times, and takes the GIL for every 256 KB of it.
"""

import asyncio
from typing import Any

_GROWTH_BYTES = 2**16
_KEPT_BYTES = 4 * 2**20  # A buffer that one huge record has grown past this is given back.


class Responses(asyncio.BufferedProtocol):
    """Stands in for aiokafka's protocol. It needs no flow control, since a broker only answers."""

    def __init__(self, closed: asyncio.Future[None], reader: Any, loop: object) -> None:
        self._closed, self._reader = closed, reader
        reader.readexactly = self._read_exactly
        self._buffer = bytearray()
        self._start = self._end = self._wanted = 0
        self._news = asyncio.Event()

    def get_buffer(self, sizehint: int) -> memoryview:
        # It grows with what arrives: a server that is not Kafka may announce any length.
        if self._end == len(self._buffer):
            held = self._buffer[self._start :]
            self._buffer = held + bytes(len(held) // 4 + _GROWTH_BYTES)
            self._start, self._end = 0, len(held)
        return memoryview(self._buffer)[self._end :]

    def buffer_updated(self, nbytes: int) -> None:
        self._end += nbytes
        if self._end - self._start >= self._wanted:
            self._news.set()

    def connection_lost(self, error: Exception | None) -> None:
        self._reader.feed_eof()
        self._reader.set_exception(error or EOFError("The broker closed the connection."))
        self._news.set()
        if not self._closed.cancelled():
            self._closed.set_result(None)

    async def _drain_helper(self) -> None:
        """Asked for by asyncio's writer. A consumer's requests are too small to wait for."""

    async def _read_exactly(self, size: int) -> bytes:
        self._wanted = size
        while self._end - self._start < size:
            if failure := self._reader.exception():
                raise failure
            self._news.clear()
            await self._news.wait()
        taken = bytes(memoryview(self._buffer)[self._start : self._start + size])
        self._start += size
        if self._start == self._end:
            self._start = self._end = 0
            if len(self._buffer) > _KEPT_BYTES:
                self._buffer = bytearray()
        return taken
