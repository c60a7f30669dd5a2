"""Stimuli made from a photograph. Each comes in two steps, so that a slider repeats only the quick one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scaleinv.maths.arrays import Array
from scaleinv.maths.images.surrogates import periodic_spectrum

RINGS_PER_OCTAVE = 4
FEWEST_IN_A_RING = 12  # with fewer, levelling a ring would change the picture's layout and not only its spectrum
SURROGATE_ROUNDS = 60


@dataclass(frozen=True, eq=False)
class Levelled:
    """An image's cosine transform with the same mean power in every ring. Mirrored borders do not become edges."""

    spectrum: Array
    log_frequency: Array

    @classmethod
    def of(cls, image: Array) -> "Levelled":
        """Divides the image's cosine transform by its own mean amplitude at each frequency."""
        from scipy import fft

        down, across = (np.arange(length) / length for length in image.shape)
        frequency = np.hypot(down[:, None], across)
        frequency[0, 0] = 1
        logs, spectrum = np.log(frequency), fft.dctn(image - image.mean(), norm="ortho")
        varying = logs.ravel()[1:]
        first = np.partition(varying, FEWEST_IN_A_RING)[FEWEST_IN_A_RING]
        rings = np.ceil(np.maximum(varying - first, 0) * RINGS_PER_OCTAVE / np.log(2)).astype(int)
        counts = np.bincount(rings)
        centres = np.bincount(rings, varying)[counts > 0] / counts[counts > 0]
        spectrum *= frequency  # nearly level already, which is how the coarsest ring is left
        spectrum[0, 0] = 0
        for _ in range(3):  # a gain that is smooth between rings does not level them at once
            power = np.bincount(rings, spectrum.ravel()[1:] ** 2)[counts > 0] / counts[counts > 0]
            # A ring that holds only the arithmetic's rounding is not raised into view.
            spectrum *= np.exp(-np.interp(logs, centres, np.log(np.maximum(power, 1e-16 * power.max()))) / 2)
        return cls(spectrum, logs)

    def sloped(self, hurst: float) -> Array:
        """With the spectrum f^−(2+2H), and its own phases and orientations."""
        from scipy import fft

        return fft.idctn(self.spectrum * np.exp((-1 - hurst) * self.log_frequency), norm="ortho")


@dataclass(frozen=True, eq=False)
class Phases:
    """An image's spectrum, and a random turn from −π to π for each phase."""

    spectrum: Array
    turns: Array
    smooth: Array  # the surface that holds the jumps between opposite borders, which would become streaks

    @classmethod
    def of(cls, image: Array, rng: np.random.Generator) -> "Phases":
        from scipy import fft

        spectrum, noise = periodic_spectrum(image), fft.rfft2(rng.standard_normal(image.shape))
        # The few terms that must stay real cannot be turned by a share.
        turns = np.where(np.abs(noise.imag) > 1e-9 * np.abs(noise.real), np.angle(noise), 0)
        return cls(spectrum, turns, image - fft.irfft2(spectrum, image.shape))

    def for_plane(self, plane: Array) -> "Phases":
        """The same turns for another plane of the picture."""
        from scipy import fft

        spectrum = periodic_spectrum(plane)
        return Phases(spectrum, self.turns, plane - fft.irfft2(spectrum, plane.shape))

    def mixed(self, share: float) -> Array:
        """The smooth surface fades as the rest of the picture does on average, so a share of 0 is the image."""
        from scipy import fft

        turned = self.spectrum * np.exp(1j * share * self.turns)
        return fft.irfft2(turned, self.smooth.shape) + np.sinc(share) * self.smooth


def surrogate(image: Array, rng: np.random.Generator, tick: Callable[[], None] = lambda: None) -> Array:
    """Exactly the image's values, in an order that gives nearly its spectrum: the two are imposed in turn."""
    from scipy import fft

    amplitudes, values = np.abs(periodic_spectrum(image - image.mean())), np.sort(image, axis=None)
    result = rng.standard_normal(image.shape)
    for _ in range(SURROGATE_ROUNDS):
        tick()
        spectrum = fft.rfft2(result)
        spectrum *= amplitudes / np.maximum(np.abs(spectrum), 1e-300)
        result.ravel()[np.argsort(fft.irfft2(spectrum, image.shape), axis=None)] = values
    return result


def turned_alike(plane: Array, image: Array, altered: Array) -> Array:
    """Another plane of a picture, with each phase turned as the image's was, so that colour stays with its shapes."""
    from scipy import fft

    turns = np.angle(fft.rfft2(altered)) - np.angle(periodic_spectrum(image))
    turns[0, 0] = 0
    return fft.irfft2(periodic_spectrum(plane) * np.exp(1j * turns), plane.shape)
