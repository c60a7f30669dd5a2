"""Reads any part of a gzip file, without unpacking all that comes before it or holding the whole in memory."""

import io
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

BLOCK_BYTES = 1 << 22
CHUNK_BYTES = 1 << 16
STATE_BYTES = CHUNK_BYTES + (1 << 16)  # at most: zlib's window and tables, and its unread input
GZIP_FRAMING = 16 + zlib.MAX_WBITS


@dataclass(frozen=True, eq=False)
class GzipIndex:
    """For each block of the unpacked bytes, where it starts in the file and zlib's state there."""

    path: Path
    starts: list[tuple[int, Any]]
    size: int

    @property
    def nbytes(self) -> int:
        return STATE_BYTES * len(self.starts)


def index_of(path: Path) -> GzipIndex:
    """It goes through the whole file, and so verifies the checksum."""
    starts, size, state = [], 0, zlib.decompressobj(GZIP_FRAMING)
    with path.open("rb") as file:
        while True:
            starts.append((file.tell(), state.copy()))
            block, state = _next_block(file, state)
            size += len(block)
            if len(block) < BLOCK_BYTES:
                return GzipIndex(path, starts, size)


def _next_block(file: BinaryIO, state: Any) -> tuple[bytes, Any]:
    """With the state after it. The file is left at the first byte that was not used."""
    block = bytearray()
    while len(block) < BLOCK_BYTES:
        packed = file.read(CHUNK_BYTES)
        if state.eof:  # Another member may follow, perhaps after padding.
            if not packed:
                break
            if not (packed := packed.lstrip(b"\0")):
                continue
            state = zlib.decompressobj(GZIP_FRAMING)
        if not packed:
            raise EOFError("the gzip stream is cut short")
        block += state.decompress(packed, BLOCK_BYTES - len(block))
        file.seek(-len(state.unused_data if state.eof else state.unconsumed_tail), io.SEEK_CUR)
    return bytes(block), state


@lru_cache(maxsize=8)
def _block(index: GzipIndex, number: int) -> bytes:
    offset, state = index.starts[number]
    with index.path.open("rb") as file:
        file.seek(offset)
        return _next_block(file, state.copy())[0]


class Unpacked(io.RawIOBase):
    """The unpacked bytes, as a file."""

    def __init__(self, index: GzipIndex) -> None:
        self._index, self._place = index, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = max(offset + (0, self._place, self._index.size)[whence], 0)
        return self._place

    def readinto(self, buffer: Any) -> int:
        if self._place >= self._index.size:
            return 0
        number, start = divmod(self._place, BLOCK_BYTES)
        part = memoryview(_block(self._index, number))[start : start + len(buffer)]
        buffer[: len(part)] = part
        self._place += len(part)
        return len(part)
