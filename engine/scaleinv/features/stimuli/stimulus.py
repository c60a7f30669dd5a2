"""What is asked of one stimulus, and of a batch."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar

from scaleinv.errors import ScaleinvError
from scaleinv.maths.images import synthetic
from scaleinv.maths.images.display import require_possible
from scaleinv.maths.images.screen import Screen, require_readings
from scaleinv.maths.images.synthetic import BASES, LIMITS, SIDES, Recipe
from scaleinv.maths.images.viewing import Band, subtended
from scaleinv.model.document import Controls
from scaleinv.model.label_numbers import typed_number
from scaleinv.model.options import checked, option, options_of, refuse_unknown, require, require_within

FROM_A_PHOTOGRAPH = {
    "sloped": "Photograph, new slope",
    "phase-mixed": "Photograph, mixed phase",
    "surrogate": "Photograph, surrogate",
    "equated": "Photographs, equated",
}
KINDS = synthetic.KINDS | FROM_A_PHOTOGRAPH
PARAMETERS = synthetic.PARAMETERS | {"sloped": ("hurst",), "phase-mixed": ("share",), "equated": ("equate",)}
EQUATED = {
    "contrast": "Mean and contrast only",
    "histogram": "Histograms",
    "spectrum": "Spectra",
    "both": "Histograms and spectra",
}
DISPLAY = (
    *("side", "width", "height", "aperture", "distance", "pitch", "band_low", "band_high"),
    *("display_gamma", "gamma_table", "bits"),
)
COMMON = ("seed", "mean", "rms", *DISPLAY)
READING = ("channel", "srgb")  # the settings that concern a photograph
MOST_SEEDS = 1000
MOST_FILES = 10_000
MOST_PIXELS = 2**32  # in a batch


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Stimulus(Controls):
    name: ClassVar = "stimulus"
    is_work: ClassVar = True
    kind: str = option("brownian", "Kind", "What to make.", choices=KINDS)
    hurst: float = option(
        Recipe.hurst, "H", "Higher is smoother. Power falls as 1/f^(2H+2): -1 is white noise, and 0 is 1/f in "
        "amplitude.", limits=LIMITS["hurst"], placeholder="H")
    c1: float = option(Recipe.c1, "c₁", "The most common local exponent.", limits=LIMITS["c1"])
    c2: float = option(
        Recipe.c2, "c₂", "How much the exponent varies from place to place; 0 is a single fractal.",
        limits=LIMITS["c2"])
    gamma: float = option(
        Recipe.gamma, "γ", "The exponent of a cascade's most singular points.", limits=LIMITS["gamma"])
    beta: float = option(
        Recipe.beta, "β", "The factor by which each random event shrinks a coefficient.", limits=LIMITS["beta"])
    dimension: float = option(
        Recipe.dimension, "D∞", "The dimension of the most singular set; 1 for lines.", limits=LIMITS["dimension"])
    basis: str = option(Recipe.basis, "Built on", "A cascade's wavelet.", choices={name: name for name in BASES})
    radius: float = option(
        Recipe.radius, "Smallest", "The radius of the smallest leaf, in pixels.", limits=LIMITS["radius"],
        placeholder="PIXELS")
    stretch: float = option(
        Recipe.stretch, "Stretch", "How much longer than wide the features are; 1 is isotropic.",
        limits=LIMITS["stretch"])
    angle: float = option(
        Recipe.angle, "Angle", "Of the stretch, in degrees anticlockwise from the x axis.", limits=LIMITS["angle"],
        placeholder="DEGREES")
    share: float = option(
        0.5, "Random", "Each phase is turned at random by up to this share of half a turn; 1 leaves no picture.",
        limits=(0, 1), placeholder="SHARE")
    equate: str = option(
        "both", "Equate", "What the photographs are to share, besides their mean and contrast.", choices=EQUATED)
    colour: str = option(
        "keep", "Colour", "Of a photograph that has any. Mean, contrast and spectrum are those of the luminance.",
        choices={"keep": "As the photograph", "grey": "Grey"})
    side: int | None = option(
        None, "Side", "Width and height at once, in pixels: by default 512, or the whole of a photograph.",
        limits=(SIDES[0], SIDES[-1]), placeholder="N")
    width: int | None = option(None, "Width", "In pixels.", limits=(SIDES[0], SIDES[-1]), placeholder="N")
    height: int | None = option(None, "Height", "In pixels.", limits=(SIDES[0], SIDES[-1]), placeholder="N")
    seed: int = option(
        0, "Seed", "Starts the random numbers. A batch counts up from it.", limits=(0, 2**31), placeholder="K")
    mean: float = option(
        0.5, "Mean", "The mean light, as a share of full scale.", limits=(0.001, 0.999), placeholder="M")
    rms: float = option(
        0.2, "Contrast", "RMS contrast: the deviation of the light over its mean, after clipping and rounding.",
        limits=(0.0001, 30), placeholder="R")
    aperture: float = option(
        0.0, "Aperture", "A round window that fades to the mean over this share of its radius; 0 is no window.",
        limits=(0, 1), placeholder="SHARE")
    distance: float = option(
        57.0, "Distance", "From the eye to the display, in cm.", limits=(1, 2000), placeholder="CM")
    pitch: float = option(
        0.25, "Pixel", "The width of one pixel of the display, in mm.", limits=(0.001, 20), placeholder="MM")
    band_low: float | None = option(
        None, "Band from", "Take out what is coarser than this, in cycles per degree.", limits=(0, 1000),
        placeholder="CPD")
    band_high: float | None = option(
        None, "Band to", "Take out what is finer than this, in cycles per degree.", limits=(0, 1000),
        placeholder="CPD")
    display_gamma: float = option(
        1.0, "Gamma", "The display's: it gives light as the grey level to this power. 1 is a linearised display.",
        limits=(0.5, 4), placeholder="G")
    gamma_table: tuple[tuple[float, float], ...] = option(
        (), "Measured", "A text file of grey levels and the luminance measured at each, in place of a gamma.",
        placeholder="FILE")
    bits: int = option(
        16, "Depth", "Of the PNG files. 8 bits are too few for the smoothest surfaces.",
        choices={8: "8 bits", 16: "16 bits"})
    # fmt: on

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gamma_table:
            require_readings(self.gamma_table)
        if self.kind.startswith("log-") or self.kind.endswith("gasket"):
            require(self.side in (None, *SIDES), f"the side of a {self.kind} must be a power of two, not {self.side}")

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of its kind's own."""
        return PARAMETERS.get(self.kind, ())

    @property
    def choices(self) -> tuple[str, ...]:
        """The names of all that its kind takes."""
        return (*self.parameters, *(("colour",) if self.kind in FROM_A_PHOTOGRAPH else ()), *COMMON)

    @property
    def size(self) -> tuple[int | None, int | None]:
        """The height and the width, where they are chosen."""
        return self.height or self.side, self.width or self.side

    @property
    def screen(self) -> Screen:
        return Screen(self.bits, self.display_gamma, self.gamma_table)

    @property
    def pixels_per_degree(self) -> float:
        return 1 / subtended(self.pitch, self.distance)

    @property
    def band(self) -> Band:
        """In cycles per pixel."""
        low, high = (end / self.pixels_per_degree if end else None for end in (self.band_low, self.band_high))
        return low, high

    @property
    def is_random(self) -> bool:
        return self.kind not in ("gasket", "sloped", "equated")

    @property
    def recipe(self) -> Recipe:
        """Of the least power of two that holds it."""
        side = min(side for side in SIDES if all(side >= (length or Recipe.side) for length in self.size))
        return Recipe(self.kind, side, self.seed, **{name: getattr(self, name) for name in self.parameters})

    @property
    def exponents(self) -> tuple[float, float]:
        """The H and c2 that it should have, or NaN."""
        jumps, nan = 2 - self.dimension, math.nan
        if any(self.band):
            return nan, nan
        return {
            "brownian": (self.hurst, 0.0),
            "multifractal": (self.hurst, self.c2),
            "noise": (-1.0, 0.0),
            "sloped": (self.hurst, nan),
            "log-normal": (self.c1 + self.c2, self.c2),
            "log-poisson": (self.gamma + jumps * (1 - self.beta**2) / 2, -jumps * math.log(self.beta) ** 2),
        }.get(self.kind, (nan, nan))

    @property
    def intermittency(self) -> float:
        """The τ₂ − 2τ₁ that it should have, or NaN."""
        if self.kind == "log-poisson" and not any(self.band):
            return -(2 - self.dimension) * (1 - self.beta) ** 2
        return self.exponents[1]


@dataclass(frozen=True)
class Seeds(Controls):
    name: ClassVar = "seeds"
    is_work: ClassVar = True
    count: int = option(16, help="How many unrounded images to analyse.", limits=(1, MOST_SEEDS))


def batch(kind: str, count: int, given: Mapping[str, Any]) -> list[Stimulus]:
    """Every combination of the values, of which any but the seed may be a list, each with `count` seeds."""
    refuse_unknown("kind", [kind], KINDS)
    first = Stimulus(kind=kind)
    refuse_unknown("parameter", given, [*list(options_of(Stimulus))[1:], "exponent"])
    if "exponent" in given:
        require("hurst" in first.parameters, f"{kind} takes no exponent")
        require("hurst" not in given, "give hurst or exponent, not both: the exponent is 2H + 2")
        given = dict(given)
        given["hurst"] = [hurst_for(one) for one in _listed(given.pop("exponent"))]
    for name in given:
        if name not in first.choices:
            own = f"its own are {', '.join(first.parameters)}" if first.parameters else "it has no parameters"
            hint = "; a display's gamma is display-gamma" if name == "gamma" else ""
            raise ScaleinvError(f"{kind} takes no {name}: {own}{hint}")
    require(not (given.get("gamma_table") and "display_gamma" in given), "give a gamma or a gamma table, not both")
    grid = {name: [value] if name == "gamma_table" else _listed(value) for name, value in given.items()}
    require(all(grid.values()), "a list of values is empty")
    require(len(grid.get("seed", ())) < 2, "give one seed: a batch counts up from it")
    require(hasattr(count, "__index__") and count >= 1, f"count must be a whole number from 1, not {count!r}")
    require(first.is_random or count == 1, f"{kind} is not random, so count must be 1")
    files = int(count) * math.prod(map(len, grid.values()))
    require(files <= MOST_FILES, f"a batch may hold {MOST_FILES:,} files, not {files:,}")
    conditions = [checked(first, **dict(zip(grid, values, strict=True))) for values in product(*grid.values())]
    for one in conditions:
        require_possible(one.mean, one.rms)
        require(one.stretch > 1 or not one.angle or "stretch" in given, "an angle needs a stretch above 1")
    return [replace(one, seed=one.seed + index) for one in dict.fromkeys(conditions) for index in range(count)]


def exponent_for(hurst: float) -> float:
    """Of the power spectrum."""
    return 2 * hurst + 2


def hurst_for(exponent: float) -> float:
    require(isinstance(exponent, int | float), f"exponent must be a number, not {exponent!r}")
    require_within("exponent", exponent, *map(exponent_for, LIMITS["hurst"]))
    return round(exponent / 2 - 1, 12)


def _listed(value: Any) -> Sequence[Any]:
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, list | tuple | range) else [value]


def numbers(text: str) -> list[float]:
    """From a list such as 0.2,0.5,0.8."""
    try:
        return [typed_number(part) for part in text.split(",")]
    except ValueError:
        raise ScaleinvError(f"expected numbers with commas between them, not {text!r}") from None
