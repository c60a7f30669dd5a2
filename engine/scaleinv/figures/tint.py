"""A picture's colour, kept apart from its values so that it can never change one."""

from dataclasses import dataclass

import numpy as np

from scaleinv.io.colour import rec709
from scaleinv.maths.arrays import Array, halve, strips


@dataclass(frozen=True, eq=False)
class Tint:
    """What is added to each grey to give its red, green and blue, in 8-bit levels. It has no luminance of its own."""

    copies: tuple[Array, ...]  # as [primary, row, column], each half the size of the last
    side: int = 1  # how many of the picture's values lie along a cell of the first

    @classmethod
    def of(cls, colours: Array, side: int = 1) -> "Tint":
        """From 8-bit [row, column, primary]."""
        copies = [np.empty((3, *colours.shape[:2]), np.int16)]
        for rows in strips(colours):
            planes = np.moveaxis(colours[rows], 2, 0).astype(np.float32, order="C")
            copies[0][:, rows] = np.rint(planes - rec709(*planes))
        while min(copies[-1].shape[1:]) >= 2:
            copies.append(np.rint(halve(copies[-1])).astype(np.int16))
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
            copies.append(cells * inside[::step, ::step][: cells.shape[1], : cells.shape[2]])
        return Tint(tuple(copies), self.side)

    def within(self, top: int, left: int, side: int) -> "Tint":
        """Of a square part of the picture."""
        cells = self.copies[0]
        rows, columns = (
            np.minimum(np.arange(start, start + side) // self.side, length - 1)
            for start, length in zip((top, left), cells.shape[1:], strict=True)
        )
        return Tint((cells.take(rows, axis=1).take(columns, axis=2),))

    def added_to(self, greys: Array, step: int = 1, top: int = 0, left: int = 0) -> Array:
        """8-bit colours, from 8-bit greys that each stand for step × step values and start at (top, left)."""
        tint = self.averaged(step)
        cells = tint.copies[0]
        rows, columns = (
            np.minimum((start + np.arange(count)) * step // tint.side, length - 1)
            for start, count, length in zip((top, left), greys.shape, cells.shape[1:], strict=True)
        )
        cells = cells[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        if cells.shape[1:] != greys.shape:
            cells = cells.take(columns - columns[0], axis=2).take(rows - rows[0], axis=1)
        colours = np.empty((*greys.shape, 3), np.uint8)
        for primary, plane in enumerate(cells):
            colours[..., primary] = (greys + plane).clip(np.int16(0), np.int16(255))
        return colours
