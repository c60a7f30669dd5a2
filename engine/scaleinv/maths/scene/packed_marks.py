"""An image of marks, held small enough to keep one for every image of a large set."""

import zlib
from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array, strips

STRIP_PIXELS = 1 << 21


@dataclass(frozen=True, eq=False)
class PackedMarks:
    """Most rows are the same as the one above, so only the others are compressed."""

    shape: tuple[int, ...]
    parts: list[tuple[slice, bytes, bytes]]  # for each strip: its rows, which of them are new, and those

    @classmethod
    def of(cls, marks: Array | None) -> "PackedMarks | None":
        if marks is None:
            return None
        parts = []
        for rows in strips(marks, STRIP_PIXELS):
            strip = marks[rows]
            new = np.r_[True, (strip[1:] != strip[:-1]).any(axis=1)]
            parts.append((rows, new.tobytes(), zlib.compress(strip[new].tobytes(), 1)))
        return cls(marks.shape, parts)

    def unpacked(self) -> Array:
        marks = np.empty(self.shape, np.uint8)
        for rows, new, content in self.parts:
            distinct = np.frombuffer(zlib.decompress(content), np.uint8).reshape(-1, self.shape[1])
            marks[rows] = distinct[np.cumsum(np.frombuffer(new, bool)) - 1]
        return marks
