"""How a sample becomes contrast."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from scaleinv.cancelling import checkpoint
from scaleinv.errors import ImageError
from scaleinv.io.channels import CHROMATIC, OPPONENT
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import Field, Origin, centre_window, fourier_crop, take_contrast
from scaleinv.maths.images.surrogates import scramble, whiten
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.scene import find_clutter
from scaleinv.maths.scene.packed_marks import PackedMarks
from scaleinv.memory import MEMORY, key_of
from scaleinv.model.image import Image
from scaleinv.model.sample import Sample
from scaleinv.model.scene import Scene
from scaleinv.model.settings import Settings
from scaleinv.model.silhouette import frames_a_set, is_flat, silhouette

SMALLEST_MEASURED = 32  # the side that exponents need
SMALLEST_POOLED = 16  # and that a region needs to add anything to a pool


@dataclass(frozen=True)
class Reading:
    """The settings that decide an image's values and its scene."""

    channel: str
    srgb: bool
    reads_colour_maps: bool
    finds_clutter: bool

    def scene(self, image: Image) -> Scene:
        values, colour_map = image.values(self.channel, self.srgb, self.reads_colour_maps)
        checkpoint()
        searched = self.finds_clutter and not isinstance(image.made_from, Recipe)
        return Scene(values, self._clutter(image, values) if searched else None, colour_map)

    def _clutter(self, image: Image, values: Array) -> Array | None:
        """Searched for once, since no setting but these can change it."""
        # A white bar on black has no a* or b*, so the opponent channels all take the clutter of the luminance.
        is_opponent = self.channel in OPPONENT
        reading = replace(self, channel="lightness") if is_opponent else self
        key = key_of("clutter", reading, repr(image), image.opening)  # text, so that it keeps no array alive

        def search() -> PackedMarks | None:
            return PackedMarks.of(find_clutter(image.luminance() if is_opponent else values))

        marks = MEMORY.remember(key, search, checkpoint)
        return marks.unpacked() if marks else None

    def shared_scene(self, image: Image) -> Scene:
        """Read once for all of an image's regions, so it must not be changed."""

        def read() -> Scene | str:
            try:
                return self.scene(image)
            except ImageError as error:
                return str(error)

        # The image itself is in the key, since a worker may outlive the process that numbered the openings.
        scene = MEMORY.remember((self, image, image.opening), read, checkpoint)
        if isinstance(scene, str):
            raise ImageError(scene)
        return scene

    def luminance(self, sample: Sample) -> tuple[Array, Origin]:
        """Of the sample's shape, with NaN off its scene and its region."""
        image, region = sample.image, sample.region
        if region and sample.cut:
            return self.shared_scene(image).cut(sample.cut, region.inside(image.shape))
        scene = self.scene(image)
        return scene.only(region.inside(scene.values.shape) if region else None)


@dataclass(frozen=True)
class Preparation:
    reading: Reading
    contrast: str
    window: str
    size: int
    whiten: bool
    scramble_seed: int | None
    crop: int | None = None  # the side of the middle part to keep
    silhouettes: str = ""  # which regions give their shape for their values: "all", or the "unusable" ones

    @classmethod
    def of(cls, settings: Settings, size: int) -> "Preparation":
        corrected, seed = not settings.as_recorded, settings.seed if settings.scramble else None
        srgb = settings.srgb and settings.channel not in OPPONENT  # CIELAB always decodes it
        reading = Reading(settings.channel, srgb, corrected, corrected and not settings.keep_clutter)
        silhouettes = "unusable" if settings.shape else ""
        return cls(reading, settings.contrast, settings.window, size, settings.whiten, seed, None, silhouettes)

    def too_small(self, sample: Sample) -> str:
        """Why no window fits in an image that can be read, or nothing."""
        (rows, columns), size = sample.shape, self.size
        fits = sample.image.problem or min(rows, columns) >= size
        return "" if fits else f"at {columns}×{rows} it is smaller than the {size}×{size} window"

    def field(self, sample: Sample, dtype: DTypeLike = np.float32) -> Field:
        if sample.region and (sample.region.problem or 0 in sample.shape):
            raise ImageError(sample.image.problem or sample.region.problem or "its region lies outside the image")
        if self.contrast == "log" and self.reading.channel in CHROMATIC:
            raise ImageError(f"{self.reading.channel} is signed, so it has no log contrast; use linear contrast")
        pixel = sample.image.pixel
        aspect = pixel.width / pixel.height if pixel else sample.image.aspect
        if self.silhouettes and (shape_alone := self._silhouette(sample, aspect)):
            return shape_alone
        least = SMALLEST_POOLED if sample.cut else SMALLEST_MEASURED
        if (why := self.too_small(sample)) and min(sample.shape) < least:
            narrow = f"too small for exponents: under {least} pixels across"
            raise ImageError(narrow if sample.cut else f"{why}, and too small for exponents")
        luminance, origin = self.reading.luminance(sample)
        shape = luminance.shape
        checkpoint()
        if self.window == "centre":
            luminance = centre_window(luminance, self.size)
        if self.crop:
            luminance = _middle(luminance, self.crop)
        if self.whiten or self.scramble_seed is not None:
            luminance = fourier_crop(luminance)
        if luminance.shape != shape:
            origin = replace(origin, filled=0.0, extent=None)
        origin = replace(origin, aspect=aspect)
        field = take_contrast(luminance, self.contrast, dtype)
        del luminance
        checkpoint()
        if self.scramble_seed is not None:
            field = scramble(field, self.scramble_seed)
        return replace(whiten(field) if self.whiten else field, origin=origin)

    def _silhouette(self, sample: Sample, aspect: float) -> Field | None:
        if not sample.region:
            return None
        (rows, columns), inside = sample.image.shape, sample.region.inside(sample.image.shape)
        left, top, right, bottom = sample.region.box((rows, columns))
        # With a pixel more on each side, where the image has one.
        down, across = (min(top, 1), min(rows - bottom, 1)), (min(left, 1), min(columns - right, 1))
        box = np.s_[top - down[0] : bottom + down[1], left - across[0] : right + across[1]]
        values, inside = self.reading.shared_scene(sample.image).values[box], np.pad(inside, (down, across))
        if self.silhouettes == "all":
            return None if frames_a_set(values, inside) else silhouette(inside, (left, top), aspect)
        if is_flat(values[inside]) or min(sample.shape) < SMALLEST_POOLED:
            return silhouette(inside, (left, top), aspect, margin=SMALLEST_POOLED // 2)
        return None


def _middle(luminance: Array, side: int) -> Array:
    """Or the whole, if the middle is flat or partly masked."""
    top, left = (max(length - side, 0) // 2 for length in luminance.shape)
    middle = luminance[top : top + side, left : left + side]
    return middle if middle.max() > middle.min() else luminance
