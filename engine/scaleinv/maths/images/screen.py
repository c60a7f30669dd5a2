"""The light that a display gives for each grey level: a power law, or a photometer's readings."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array

Readings: TypeAlias = tuple[tuple[float, float], ...]  # (grey level, luminance), from black to white
WHITES = (1, 255, 1023, 4095, 65535)
LARGEST_DIP = 0.01  # of white; a photometer's noise explains no more


@dataclass(frozen=True)
class Screen:
    bits: int
    gamma: float = 1.0
    readings: Readings = ()  # which take the place of `gamma`

    @property
    def lights(self) -> Array:
        """Of every level, as a share of white's."""
        return _lights(self)

    @property
    def is_linear(self) -> bool:
        return self.gamma == 1 and not self.readings

    @property
    def black(self) -> float:
        return float(self.lights[0])

    @property
    def edges(self) -> Array:
        """The lights at which one level gives way to the next."""
        if self.readings:
            return (self.lights[:-1] + self.lights[1:]) / 2
        white = 2**self.bits - 1
        return ((np.arange(white) + 0.5) / white) ** self.gamma

    def levels(self, light: Array) -> Array:
        """The nearest to a light between black and white."""
        if self.readings:
            return np.searchsorted(self.edges, light).astype(f"uint{self.bits}")
        shares = light if self.gamma == 1 else light ** (1 / self.gamma)
        return np.rint(shares * (2**self.bits - 1)).astype(f"uint{self.bits}")

    def step(self, light: float) -> float:
        """From one level to the next, at that light."""
        if self.readings:
            return float(np.interp(light, self.edges, np.diff(self.lights)))
        return self.gamma * light ** (1 - 1 / self.gamma) / (2**self.bits - 1)


def require_readings(readings: Readings) -> None:
    if len(readings) < 3:
        raise ScaleinvError("a gamma table needs at least three rows, each a grey level and its luminance")
    levels, lights = np.transpose(readings)
    if not np.isfinite(readings).all() or lights.min() < 0:
        raise ScaleinvError("a gamma table's numbers must be finite, and no luminance negative")
    if levels[0] != 0 or levels[-1] not in WHITES or (np.diff(levels) <= 0).any():
        whites = ", ".join(map(str, WHITES))
        raise ScaleinvError(f"a gamma table's levels must rise from 0 to white, which is one of {whites}")
    if (np.maximum.accumulate(lights) - lights).max() > LARGEST_DIP * lights[-1] or lights[-1] < 2 * lights[0]:
        raise ScaleinvError("a gamma table's luminance must rise with the level, to at least twice that of black")
    if not ((lights > lights[0]) & (lights < lights[-1])).any():
        raise ScaleinvError("a gamma table needs a luminance between those of black and white")


@lru_cache(maxsize=8)
def _lights(screen: Screen) -> Array:
    """The light of each level, as a share of white's: by the readings, or else (level / white)^γ."""
    shares = np.arange(2**screen.bits) / (2**screen.bits - 1)
    return _through(screen.readings, shares) if screen.readings else shares**screen.gamma


def _through(readings: Readings, shares: Array) -> Array:
    """A rising curve through the readings. Their own gamma is taken out first, so that a few of them are enough."""
    from scipy.interpolate import PchipInterpolator

    levels, lights = np.transpose(readings)
    levels, lights = levels / levels[-1], np.minimum(np.maximum.accumulate(lights) / lights[-1], 1)
    black = lights[0]
    above = (lights - black) / (1 - black)
    between = (above > 0) & (above < 1)
    gamma = np.median(np.log(above[between]) / np.log(levels[between]))
    return black + (1 - black) * PchipInterpolator(levels, above ** (1 / gamma))(shares).clip(0, 1) ** gamma
