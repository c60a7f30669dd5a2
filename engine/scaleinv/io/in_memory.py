"""Arrays that are already in memory, read by the same rules as a .npy file."""

import numpy as np
import xxhash
from numpy.typing import ArrayLike

from scaleinv.io.false_colour import reading as false_colour
from scaleinv.io.formats.arrays import numpy_image_array
from scaleinv.io.luminance import luminance, primaries
from scaleinv.io.quiet import quietly


class ArrayImage:
    """A private copy of one image. Equal pixels compare equal, so it can key a cache."""

    def __init__(self, samples: np.ndarray) -> None:
        self._samples = np.array(samples, order="C")
        self._layout = numpy_image_array("", samples.dtype, samples.shape)
        self.header = self._layout.headers("array")[0]
        self._digest = f"{samples.dtype}{samples.shape}{xxhash.xxh3_128_hexdigest(self._samples.data)}"

    def luminance(self, channel: str = "luminance", srgb: bool = False) -> np.ndarray:
        return luminance(self._layout.raster(self._samples.copy()), channel, srgb)

    def primaries(self, step: int = 1) -> np.ndarray | None:
        return primaries(self._layout.raster(self._samples), step)

    def values(self, channel: str = "luminance", srgb: bool = False) -> tuple[np.ndarray, str]:
        """As `read_values` does for a file."""
        with quietly():
            return false_colour.values(self._layout.raster(self._samples.copy()), channel, srgb)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ArrayImage) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)

    def __repr__(self) -> str:
        return f"ArrayImage({self._digest})"


def array_images(array: ArrayLike) -> list[ArrayImage]:
    """One for each image of a stack. A masked array's mask becomes NaN."""
    values = np.ma.filled(array.astype(float), np.nan) if np.ma.isMaskedArray(array) else np.asarray(array)
    stack = numpy_image_array("", values.dtype, values.shape).stack
    return [ArrayImage(values[index]) for index in np.ndindex(stack)]
