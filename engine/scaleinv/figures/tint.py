"""A picture's colour, kept apart from its values so that it can never change one."""

from dataclasses import dataclass

import numpy as np

from scaleinv.io.colour import rec709
from scaleinv.maths.arrays import Array, halve, strips


@dataclass(frozen=True, eq=False)
class Tint:
    """What is added to each grey to give its red, green and blue, in 8-bit levels. It has no luminance of its own."""

    copies: tuple[Array, ...]  # as [row, column, primary], each half the size of the last
    side: int = 1  # how many of the picture's values lie along a cell of the first

    @classmethod
    def of(cls, colours: Array, side: int = 1) -> "Tint":
        """From 8-bit [row, column, primary]."""
        copies = [np.empty(colours.shape, np.int16)]
        for rows in strips(colours):
            part = colours[rows].astype(np.float32)
            copies[0][rows] = np.rint(part - rec709(*np.moveaxis(part, 2, 0))[..., None])
        while min(copies[-1].shape[:2]) >= 2:
            means = halve(np.moveaxis(copies[-1], 2, 0))
            copies.append(np.moveaxis(np.rint(means), 0, 2).astype(np.int16, order="C"))
        return cls(tuple(copies), side)

    def averaged(self, side: int) -> "Tint":
        """Over blocks of this many values, which is a power of two."""
        octaves = min(max(side // self.side, 1).bit_length(), len(self.copies)) - 1
        return Tint(self.copies[octaves:], self.side << octaves)

    def only(self, inside: Array) -> "Tint":
        """Grey wherever a mask of the picture's shape is false."""
        copies = []
        for octave, cells in enumerate(self.copies):
            step = self.side << octave
            copies.append(cells * inside[::step, ::step][: cells.shape[0], : cells.shape[1], None])
        return Tint(tuple(copies), self.side)

    def added_to(self, greys: Array, step: int = 1, top: int = 0, left: int = 0) -> Array:
        """8-bit colours, from 8-bit greys that each stand for step × step values and start at (top, left)."""
        tint = self.averaged(step)
        cells = tint.copies[0]
        for axis, start in enumerate((top, left)):
            places = (start + np.arange(greys.shape[axis])) * step // tint.side
            cells = cells.take(places, axis, mode="clip")
        for primary in range(3):  # far quicker than broadcasting along the short axis
            cells[..., primary] += greys
        return cells.clip(0, 255, out=cells).astype(np.uint8)
