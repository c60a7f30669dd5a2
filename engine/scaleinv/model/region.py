"""A part of an image to analyse: an outline, a found object, one label of a label image, or what a mask marks."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from scaleinv import io
from scaleinv.errors import ImageError
from scaleinv.maths.arrays import Array
from scaleinv.maths.scene import regions
from scaleinv.maths.scene.regions import Box, Corners, largest_square
from scaleinv.memory import key_of
from scaleinv.model.label_image import label_image, mask_pixels

Ring: TypeAlias = tuple[tuple[float, float], ...]  # (x, y) in pixels


@dataclass(frozen=True)
class Region:
    corners: Ring = ()
    mask_path: str = ""  # a mask, or with `label` a label image
    stamp: tuple[int, int] = (0, 0)  # that file's size and time when it was opened
    square: int = 0  # the largest window that fits inside
    rings: tuple[Ring, ...] = ()  # further outlines: holes, and separate parts
    ellipse: bool = False  # whether it is the ellipse within its corners
    label: int = 0
    label_page: int = 0
    label_box: Box = (0, 0, 0, 0)
    problem: str = ""  # why an image has none of the regions that it was meant to have
    drawn_on: tuple[int, int] = (0, 0)  # the shape that an outline's image had, while it has another
    pixels: str = ""  # a found object's, within `label_box`: one bit each, as base64
    found_by: str = ""  # the key of the search for objects that gave it

    @classmethod
    def found(cls, inside: Array, left: int, top: int, found_by: str) -> "Region":
        box = left, top, left + inside.shape[1], top + inside.shape[0]
        pixels = base64.b64encode(np.packbits(inside).tobytes()).decode()
        return cls(square=largest_square(inside), label_box=box, pixels=pixels, found_by=found_by)

    @classmethod
    def polygon(cls, corners: Corners, *rings: Corners) -> "Region":
        return cls(_ring(corners), rings=tuple(map(_ring, rings)))._with_square()

    @classmethod
    def rectangle(cls, x0: float, y0: float, x1: float, y1: float) -> "Region":
        x0, y0, x1, y1 = (round(value) for value in (x0, y0, x1, y1))
        return cls(_ring([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]), square=min(abs(x1 - x0), abs(y1 - y0)))

    @classmethod
    def oval(cls, bounds: Corners) -> "Region":
        return cls(_ring(bounds), ellipse=True)._with_square()

    @classmethod
    def mask(cls, path: str) -> "Region":
        region = cls(mask_path=path, stamp=io.stamp(path))
        return replace(region, square=largest_square(region._mask()))

    def reloaded(self) -> "Region":
        """From its file as that is now. If that fails, `inside` gives the reason."""
        region = replace(self, stamp=io.stamp(self.mask_path))
        with suppress(ImageError):
            if not self.label:
                return replace(region, square=largest_square(self._mask()))
            labels = label_image(self.mask_path, self.label_page)
            if box := labels.boxes.get(self.label):
                return replace(region, label_box=box, square=largest_square(labels.inside(self.label)))
        return region

    def carried(self, old: tuple[int, int], new: tuple[int, int]) -> "Region":
        """An outline marks nothing on an image of another shape, so it is set aside until the shape is back."""
        drawn_on = self.drawn_on if any(self.drawn_on) else old
        if not (self.corners and any(drawn_on)) or old == new:
            return self
        if drawn_on == new:
            return replace(self, problem="", drawn_on=(0, 0))
        problem = f"it is now {new[1]}×{new[0]}, but its region was drawn when it was {drawn_on[1]}×{drawn_on[0]}"
        return replace(self, problem=problem, drawn_on=drawn_on)

    @cached_property
    def identity(self) -> str:
        return key_of(self.geometry, self.mask_path, self.stamp, self.square, self.problem)

    @cached_property
    def geometry(self) -> str:
        """Tells it from any other region that uses the same file, or none."""
        if self.pixels:
            return key_of(self.pixels, repr(self.label_box))
        rings = tuple(np.array(ring, float) for ring in (self.corners, *self.rings))
        return key_of(rings, self.ellipse, self.label, self.label_page, self.label_box)

    def __hash__(self) -> int:
        return hash((self.corners[:3], self.mask_path, self.label, self.pixels and self.label_box))

    @cached_property
    def bounds(self) -> Box | None:
        """None for a plain mask, which keeps its image's frame."""
        if self.corners:
            return regions.pixel_box([corner for ring in (self.corners, *self.rings) for corner in ring])
        return self.label_box if self.label or self.pixels else None

    def fits(self, shape: tuple[int, ...]) -> bool:
        return self.box(shape) == self.bounds

    def box(self, shape: tuple[int, ...]) -> Box:
        """The part of an image of this shape that is analysed for it."""
        rows, columns = shape
        left, top, right, bottom = self.bounds or (0, 0, columns, rows)
        left, top = min(max(left, 0), columns), min(max(top, 0), rows)
        return left, top, max(min(right, columns), left), max(min(bottom, rows), top)

    def inside(self, shape: tuple[int, ...]) -> Array:
        """Which pixels of its box it holds."""
        if self.problem:
            raise ImageError(self.problem)
        if self.pixels:
            if not self.fits(shape):
                raise ImageError("its object was found in an image of another size")
            left, top, right, bottom = self.label_box
            bits = np.frombuffer(base64.b64decode(self.pixels), np.uint8)
            return np.unpackbits(bits, count=(bottom - top) * (right - left)).view(bool).reshape(bottom - top, -1)
        if self.corners:
            inside = self._within(self.box(shape))
            if not inside.any():
                raise ImageError(f"its region holds no pixel of the {shape[1]}×{shape[0]} image")
            return inside
        kind, changed = "label image" if self.label else "mask", False
        if self.label:
            try:
                labels = label_image(self.mask_path, self.label_page)
            except ImageError as error:
                raise ImageError(f"the label image {self.mask_path}: {error}") from error
            if self.label not in labels.boxes:
                raise ImageError(f"its label image no longer has the label {labels.name(self.label)}")
            marks, changed = labels.values, labels.boxes.get(self.label) != self.label_box
        else:
            marks = self._mask()
        if changed or io.stamp(self.mask_path) != self.stamp:
            raise ImageError(f"its {kind} has changed since it was loaded; load it again")
        if marks.shape != shape:
            raise ImageError(other_shape(shape, kind, marks.shape))
        return labels.inside(self.label) if self.label else marks

    def outlines(self, shape: tuple[int, ...]) -> Sequence[Array]:
        if self.ellipse:
            return [regions.ellipse_ring(self.corners)]
        if self.corners:
            return [np.array(ring, float) for ring in (self.corners, *self.rings)]
        return regions.traced_rings(self.inside(shape), *self.box(shape)[:2])

    def moved(self, across: int, down: int) -> "Region":
        corners, *rings = (_ring(np.add(ring, (across, down))) for ring in (self.corners, *self.rings))
        return replace(self, corners=corners, rings=tuple(rings))

    def as_data(self) -> dict[str, Any]:
        """All that defines it, for JSON."""
        names = {"mask_path": "mask", "square": "window"}
        changed = (item.name for item in fields(self) if getattr(self, item.name) != item.default)
        return {names.get(name, name): getattr(self, name) for name in changed if name != "stamp"}

    def _within(self, box: Box) -> Array:
        if self.ellipse:
            return regions.inside_ellipse(self.corners, box)
        return regions.inside_rings([self.corners, *self.rings], box)

    def _with_square(self) -> "Region":
        # A coarse copy gives the window size quickly, however large the outline is.
        left, top, right, bottom = self.bounds or (0, 0, 0, 0)
        step = 1 << max(max(right - left, bottom - top) // 256, 1).bit_length() - 1
        coarse = self
        if step > 1:
            corners, *rings = (_ring(np.divide(ring, step)) for ring in (self.corners, *self.rings))
            coarse = replace(self, corners=corners, rings=tuple(rings))
        box = max(left, 0) // step, max(top, 0) // step, max(right, 0) // step + 1, max(bottom, 0) // step + 1
        return replace(self, square=step * largest_square(coarse._within(box)))

    def _mask(self) -> Array:
        try:
            return mask_pixels(self.mask_path)
        except ImageError as error:
            raise ImageError(f"the mask {self.mask_path}: {error}") from error


def other_shape(shape: tuple[int, ...], kind: str, marked: tuple[int, ...]) -> str:
    return f"it is {shape[1]}×{shape[0]}, but its {kind} is {marked[1]}×{marked[0]}"


def _ring(corners: Corners) -> Ring:
    return tuple(map(tuple, np.asarray(corners, float).tolist()))
