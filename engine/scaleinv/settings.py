"""Everything that the user can set, as frozen values."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scaleinv.errors import ScaleinvError
from scaleinv.maths.exponents.ladder import LEADER_ORDERS
from scaleinv.maths.family import MAX_ORIENTATIONS

SIZES = (16, 32, 64, 128, 256, 512, 1024, 2048)
CONTRASTS = ("linear", "log")
WINDOWS = ("tiles", "centre")
ESTIMATORS = ("coefficients", "leaders")
AVERAGES = ("images", "pooled")
LEADERS = ("2", "1", "4", "plain")
NOISES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
SHIFTS = (0, 1, 2, 3, 4, 6, 8, 12, 16)
METHODS = ("projection", "least-squares")


@dataclass(frozen=True)
class Settings:
    """The choices that change a set's numbers. None stands for the default that suits the set."""

    contrast: str = "linear"
    window: str = "tiles"
    size: int | None = None
    align: bool = False
    eta: float = 0.5
    wavelet: str | None = None
    orientations: int = 2
    levels: tuple[int, int] | None = None
    scales: tuple[float, float] | None = None  # in `unit` if there is a pixel size, else in pixels
    orders: tuple[float, float] = (0.5, 6.0)
    estimator: str = "coefficients"
    leaders: str = "2"  # the p of p-leaders, or "plain"
    integration: float = 1.0  # the least γ; it is raised if the images are too rough for it
    average: str | None = None
    as_recorded: bool = False
    keep_clutter: bool = False
    blur: float | None = None  # the standard deviation of the instrument's spot, in pixels
    sensor_noise: float | None = None  # its standard deviation, as a share of the image's
    pixel_size: float | None = None
    unit: str = "mm"
    channel: str = "luminance"
    srgb: bool = False
    whiten: bool = False
    scramble: bool = False
    seed: int = 0

    @property
    def without_fit(self) -> "Settings":
        """With the choices that only concern the fit for τ_p put back to their defaults."""
        names: tuple[str, ...] = ("levels", "scales", "orders", "estimator", "leaders", "integration", "average")
        names += ("blur", "sensor_noise", "pixel_size", "unit")
        return replace(self, **{name: getattr(Settings, name) for name in names})

    @property
    def wavelet_file(self) -> str:
        return self.wavelet if self.wavelet and self.wavelet.lower().endswith(".npy") else ""

    def __post_init__(self) -> None:
        # Scripts give lists, paths and numbers; one spelling of each keeps settings hashable and comparable.
        for name, spelt in (
            ("levels", tuple),
            ("scales", tuple),
            ("orders", tuple),
            ("wavelet", os.fspath),
            ("leaders", str),
            ("channel", str),
        ):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, spelt(getattr(self, name)))
        if self.wavelet_file:
            object.__setattr__(self, "wavelet", str(Path(self.wavelet_file).absolute()))
        require(self.contrast in CONTRASTS, f"contrast must be linear or log, not {self.contrast!r}")
        require(self.window in WINDOWS, f"window must be tiles or centre, not {self.window!r}")
        require(self.size in (None, *SIZES), f"size must be a power of two from 16 to 2048, not {self.size}")
        require(0 <= self.eta <= 1, f"eta must be between 0 and 1, not {self.eta}")
        require(
            self.orientations in range(1, MAX_ORIENTATIONS + 1),
            f"orientations must be from 1 to {MAX_ORIENTATIONS}, not {self.orientations}",
        )
        low, high = self.orders
        require(
            low <= high and low in LEADER_ORDERS and high in LEADER_ORDERS,
            f"orders must run from low to high, with both ends among {', '.join(f'{p:g}' for p in LEADER_ORDERS)}",
        )
        require(self.estimator in ESTIMATORS, f"estimator must be coefficients or leaders, not {self.estimator!r}")
        require(self.leaders in LEADERS, f"leaders must be one of {', '.join(LEADERS)}, not {self.leaders!r}")
        require(1 <= self.integration <= 8, "integration must be from 1 to 8")
        require(self.pixel_size is None or 1e-30 < self.pixel_size < 1e30, "the pixel size must be a positive number")
        require(self.seed >= 0, "the seed must not be negative")
        require(self.average in (None, *AVERAGES), f"average must be images or pooled, not {self.average!r}")
        require(0 <= (self.blur or 0) <= 3, "the blur must be from 0 to 3 pixels; shrink an image that has more")
        require(0 <= (self.sensor_noise or 0) < 1, "the sensor noise must be a share of the deviation, under 1")
        require(not (self.levels and self.scales), "give the fit range as levels or as scales, not both")
        if self.scales is not None:
            finest, coarsest = self.scales
            require(0 < finest < coarsest < 1e30, "scales must be positive and run from fine to coarse, as in 4:64")
            require(coarsest >= 1.99 * finest, "too few scales: the coarsest must be at least twice the finest")
        if self.levels is not None:
            first, last = self.levels
            require(first <= last, "levels must run from coarse to fine, as in 3:7")
            require(last - first >= 2, f"too few scales: a fit needs three levels, not {first}:{last}")


def with_one_range(changes: dict[str, Any]) -> dict[str, Any]:
    """Changes of setting in which a fit range, given in either way, replaces the one that there was."""
    return {"levels": None, "scales": None, **changes} if changes.keys() & {"levels", "scales"} else changes


def require(condition: bool, message: str) -> None:
    if not condition:
        raise ScaleinvError(message)
