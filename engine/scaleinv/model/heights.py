"""How a sample becomes heights in metres."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from scaleinv.errors import ImageError
from scaleinv.io.lengths import metres
from scaleinv.io.raster import Pixel
from scaleinv.maths.images.contrast import Field, Origin, unmarked_extent
from scaleinv.model.image import Image
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample
from scaleinv.model.settings import Settings

NO_UNIT = "its values are not known to be heights; give their unit as Heights in, or with --heights"
SMALLEST_SIDE = 4


def height_unit(image: Image, declared: str | None) -> float | None:
    """The metres that a value of 1 stands for. The file's own word comes first."""
    return image.height_unit or metres(declared or "")


def pixel_in_metres(image: Image, settings: Settings) -> Pixel | None:
    if not settings.pixel_size:
        return image.pixel
    side, aspect = settings.pixel_size * (metres(settings.unit) or 0), image.pixel_aspect
    return Pixel(side * min(aspect, 1), side / max(aspect, 1)) if side else None


@dataclass(frozen=True, eq=False)
class HeightField(Field):
    """Its values are metres, and no gap is filled."""

    pixel: Pixel | None = None


@dataclass(frozen=True)
class HeightPreparation(Preparation):
    """Heights are measured whole and as they were recorded, whatever is done to contrast."""

    units: Settings = Settings()  # noqa: RUF009 (it is frozen)

    @classmethod
    def for_heights(cls, settings: Settings) -> "HeightPreparation":
        reading = replace(Preparation.of(settings, 0).reading, srgb=False)
        units = Settings(heights=settings.heights, pixel_size=settings.pixel_size, unit=settings.unit)
        return cls(reading, "linear", "tiles", 0, False, None, units=units)

    def field(self, sample: Sample, dtype: DTypeLike = np.float64) -> HeightField:
        image, region = sample.image, sample.region
        if problem := image.problem or (region and region.problem):
            raise ImageError(problem)
        if not (unit := height_unit(image, self.units.heights)):
            raise ImageError(NO_UNIT)
        if min(sample.shape) < SMALLEST_SIDE:
            raise ImageError(f"it is under {SMALLEST_SIDE} pixels across")
        scene = self.reading.shared_scene(image).part(sample.cut) if sample.cut else self.reading.scene(image)
        if scene.colour_map:
            raise ImageError("it is a false-colour picture, whose colours give no heights; open the instrument's file")
        inside = region.inside(image.shape) if region else None
        mask = np.isnan(scene.values)
        if scene.clutter is not None:
            mask |= scene.clutter > 0
        if inside is not None:
            mask |= ~inside
        box = tuple(slice(*span) for span in unmarked_extent(mask))
        sides = np.multiply(mask[box].shape, (1 / max(image.pixel_aspect, 1), min(image.pixel_aspect, 1)))
        if sides.min() < SMALLEST_SIDE:
            raise ImageError(f"what is measured of it is under {SMALLEST_SIDE} pixels across")
        values = np.where(mask, 0, scene.values)[box].astype(dtype) * unit
        origin = Origin(scene.shares(inside), aspect=image.pixel_aspect)
        return HeightField(values, mask[box], origin=origin, pixel=pixel_in_metres(image, self.units))
