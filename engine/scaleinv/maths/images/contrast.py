"""From luminance to contrast, and back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from scaleinv.cancelling import checkpoint
from scaleinv.errors import ImageError
from scaleinv.maths.arrays import Array, blocks, energy, floor_power_of_two, strips

LOG_FLOOR = 0.001
FOURIER_SIDE = 5000
MOST_LOGS_KEPT = 4_000_000
KERNEL_TYPES = ("uint8", "uint16", "float32", "float64")
# Contrast is held in single precision, so a coefficient this small cannot be told from zero.
ROUNDING = 5e-7


@dataclass(frozen=True, eq=False)
class Origin:
    """How a field came from its image."""

    left_out: Mapping[str, float] = field(default_factory=dict)  # the share of the pixels, by cause
    colour_map: str = ""  # from which the values were read back
    filled: float = 0.0  # the share of the scene that stands in for narrow gaps
    extent: list[tuple[int, int]] | None = None  # of the scene before they were filled
    aspect: float = 1.0  # a pixel's width over its height
    silhouette_at: tuple[int, int] | None = None  # where its region lies, if it is that region's shape alone


@dataclass(frozen=True, eq=False)
class Field:
    """An image's contrast. Masked pixels hold 0, because the compiled kernels assume no NaN."""

    values: Array
    mask: Array | None = None
    offset: float = 0.0
    gain: float = 1.0
    log_floor: float | None = None
    origin: Origin = field(default_factory=Origin)
    lowest: float = np.nan  # the least luminance, exactly; NaN once the image has been altered

    @cached_property
    def extent(self) -> list[tuple[int, int]]:
        """The first and past-the-last row, and column, that have an unmasked pixel."""
        return [(0, length) for length in self.values.shape] if self.mask is None else unmarked_extent(self.mask)

    @cached_property
    def energy(self) -> float:
        return energy(self.values)

    @property
    def deviation(self) -> float:
        return float(np.sqrt(self.energy / _used(self.values, self.mask)))

    @property
    def short_side(self) -> float:
        return min(*(end - start for start, end in self.extent), _used(self.values, self.mask) ** 0.5 * 1.1)

    def with_nan(self, values: Array | None = None) -> Array:
        """The contrast, or another image of its shape, with NaN on the masked pixels."""
        checkpoint()
        values = self.values if values is None else values
        return values if self.mask is None else np.where(self.mask, np.nan, values)

    def to_luminance(self, contrast: Array) -> Array:
        luminance = np.empty(contrast.shape)
        for rows in strips(contrast):
            restored = contrast[rows].astype(np.float64) * self.gain + self.offset
            luminance[rows] = restored if self.log_floor is None else np.exp(restored) - self.log_floor
            if self.mask is not None:
                luminance[rows][self.mask[rows]] = np.nan
        return luminance


def unmarked_extent(marks: Array) -> list[tuple[int, int]]:
    used = (np.flatnonzero(~marks.all(axis=axis)) for axis in (1, 0))
    return [(int(places[0]), int(places[-1]) + 1) if len(places) else (0, 0) for places in used]


def centre_window(luminance: Array, size: int) -> Array:
    """The largest centred power-of-two square, block-averaged to size×size if it is larger."""
    side = floor_power_of_two(min(luminance.shape))
    top, left = (luminance.shape[0] - side) // 2, (luminance.shape[1] - side) // 2
    square = luminance[top : top + side, left : left + side]
    return blocks(square, max(side // size, 1)).mean(axis=(1, 3), dtype=np.float64)


def grey_step(values: Array, fewest_levels: int = 2) -> float:
    """The usual gap between the grey levels in use; 0 for continuous data, or with too few levels."""
    sample = values.ravel()[:: values.size // 30_000 | 1]
    levels, counts = np.unique(sample, return_counts=True)
    if not fewest_levels <= len(levels) <= len(sample) / 2:
        return 0.0
    gaps = np.gradient(levels)
    order = np.argsort(gaps, kind="stable")  # far quicker with so many ties
    return float(gaps[order][np.searchsorted(np.cumsum(counts[order]), len(sample) / 2)])


def fourier_crop(image: Array) -> Array:
    """The centre of a very large image: transforming it whole would take several times its size in memory."""
    top, left = (max(length - FOURIER_SIDE, 0) // 2 for length in image.shape)
    return image[top : top + FOURIER_SIDE, left : left + FOURIER_SIDE] if image.size > FOURIER_SIDE**2 else image


def take_contrast(luminance: Array, kind: str = "linear", dtype: DTypeLike = np.float32) -> Field:
    """`linear`: mean 0 and variance 1. `log`: ln(I + 0.001·mean I) less its mean. NaN is masked."""
    low, high = float(luminance.min()), float(luminance.max())
    mask = None
    if np.isnan(low):
        checkpoint()
        mask = np.isnan(luminance)
        if mask.all():
            raise ImageError("every pixel is masked or NaN")
        low, high = float(np.nanmin(luminance)), float(np.nanmax(luminance))
    if high - low <= 1e-14 * abs(high):
        raise ImageError("the image is constant, so it has no contrast")
    if kind == "log" and low < 0:
        raise ImageError("it has negative values, which have no log contrast; use linear contrast")

    from scaleinv.maths import kernels

    if luminance.dtype.name not in KERNEL_TYPES or not luminance.dtype.isnative:
        luminance = luminance.astype(np.result_type(luminance.dtype, np.float32).newbyteorder("="))
    count, values = _used(luminance, mask), np.empty(luminance.shape, dtype)
    checkpoint()
    # Summing on a 0…1 scale keeps a large offset or an extreme unit from costing precision.
    mean, square = np.array(kernels.deviation_sums(luminance.ravel(), low, 1 / (high - low))) / count
    offset, gain = float(low + (high - low) * mean), float((high - low) * np.sqrt(square - mean**2))
    checkpoint()
    if kind == "linear":
        for rows in strips(luminance, 1 << 21):
            kernels.standardise(luminance[rows].ravel(), offset, 1 / gain, values[rows].ravel())
        return Field(values, mask, offset, gain, lowest=low)

    floor = LOG_FLOOR * offset

    def logs(rows: slice) -> Array:
        floored = np.add(luminance[rows], floor, dtype=np.float64)
        return np.log(floored, out=floored).ravel()

    # A large image's logarithms are taken twice, since they would take twice the memory of the result.
    kept = [logs(rows) for rows in strips(luminance)] if luminance.size <= MOST_LOGS_KEPT else None
    offset = sum(kernels.deviation_sums(part, 0.0, 1.0)[0] for part in kept or map(logs, strips(luminance))) / count
    for rows, part in zip(strips(luminance), kept or map(logs, strips(luminance)), strict=True):
        kernels.standardise(part, offset, 1.0, values[rows].ravel())
    return Field(values, mask, offset, 1.0, floor, lowest=low)


def _used(luminance: Array, mask: Array | None) -> int:
    return luminance.size - (0 if mask is None else int(np.count_nonzero(mask)))


def rounding_step(field: Field) -> float:
    """With very few levels an image is a drawing, and not a rounded measurement."""
    return grey_step(field.values if field.mask is None else field.values[::3][~field.mask[::3]], fewest_levels=8)
