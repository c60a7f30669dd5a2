"""8-bit pixels, and what they cost without the wavelet: by their histogram, and in standard lossless formats."""

from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.context import WHITE
from scaleinv.maths.images.contrast import grey_step

CLIPPED = 0.001  # at each end, so that a few highlights do not leave the rest dark
FORMATS = {"png": "PNG", "jpeg_ls": "JPEG-LS", "jpeg_xl": "JPEG XL"}


@dataclass(frozen=True)
class GreyScale:
    black: float
    step: float

    @classmethod
    def of(cls, values: Array) -> "GreyScale":
        """The values' own grey levels if 256 hold them all. It never has finer steps than they do."""
        own, least = grey_step(values), float(values.min())
        if np.ptp(values) < (WHITE + 0.5) * own:
            return cls(least, own)
        low, high = np.quantile(values, [CLIPPED, 1 - CLIPPED])
        return cls(float(low), max(float(high - low) / WHITE, own) or float(np.ptp(values)) / WHITE or 1.0)

    def pixels(self, values: Array) -> Array:
        return np.rint((values - self.black) / self.step).clip(0, WHITE).astype(np.uint8)


def eight_bit(values: Array) -> Array:
    return GreyScale.of(values).pixels(values)


def histogram_bits(pixels: Array) -> float:
    """A pixel's mean cost if its probability is (its count so far + ½) / (all so far + 128).

    That is the code of Krichevsky & Trofimov (1981), which pays for learning the histogram.
    """
    from scipy.special import gammaln

    counts, prior = np.bincount(pixels.ravel(), minlength=WHITE + 1), (WHITE + 1) / 2
    nats = gammaln(pixels.size + prior) - gammaln(prior) - np.sum(gammaln(counts + 0.5) - gammaln(0.5))
    return float(nats / np.log(2) / pixels.size)


def format_bits(pixels: Array, effort: int = 7) -> dict[str, float]:
    """Bits a pixel of each whole file. JPEG XL's usual effort is 7."""
    import imagecodecs

    files = {
        "png": imagecodecs.png_encode(pixels),
        "jpeg_ls": imagecodecs.jpegls_encode(pixels, out=4 * pixels.size + 1024),  # noise grows
        "jpeg_xl": imagecodecs.jpegxl_encode(pixels, lossless=True, effort=effort, numthreads=1),
    }
    return {name: 8 * len(file) / pixels.size for name, file in files.items()}


def border_steps(images: Array, side: int) -> float:
    """The mean step between pixels across the borders of blocks of this side, over the mean step elsewhere."""
    values = images.astype(np.float32)
    steps = sum(np.abs(np.diff(one, axis=1)).mean(axis=(0, 2)) for one in (values, values.swapaxes(1, 2)))
    steps = np.asarray(steps)
    across = np.arange(1, len(steps) + 1) % side == 0
    return float(steps[across].mean() / steps[~across].mean()) if across.any() and steps[~across].any() else np.nan
