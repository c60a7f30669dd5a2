"""What the images of a fit have in common: the instrument allowed for, the pixels left out, and any break."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.fitting import Fit
from scaleinv.figures.parts import listed
from scaleinv.maths.exponents.power_law import Instrument, Measured
from scaleinv.maths.resampling import Estimate, mean_of, unit_means

ANISOTROPIC = "It is anisotropic, so one H does not describe every direction."


@dataclass(frozen=True)
class Break:
    scale: float  # in pixels
    fine: Estimate  # H on each side
    coarse: Estimate
    hump: bool


@dataclass(frozen=True)
class Allowance:
    """The median of the images in which each was found, and None if under half of them had it."""

    blur: float | None
    noise: float | None
    spoilt_below: float | None
    others: list[str]
    left_out: dict[str, float]  # the mean share of the pixels, by cause
    colour_maps: list[str]


def allowance(fit: Fit) -> Allowance:
    measurements = [one.measurement for one in fit.images]
    instruments = [one.law.instrument for one in measurements if one.law]

    def usual(values: list[float]) -> float | None:
        found = [value for value in values if value]
        return float(np.median(found)) if 2 * len(found) >= len(measurements) else None

    others = Counter(name for one in measurements for name in one.allowed)
    others["aliasing"] = sum(one.aliased for one in instruments)
    causes = dict.fromkeys(cause for one in measurements for cause in one.origin.left_out)
    return Allowance(
        usual([one.blur for one in instruments]),
        usual([one.noise for one in instruments]),
        usual([one.spoilt_below for one in instruments]),
        [name for name, count in others.items() if 2 * count >= len(measurements)],
        {cause: float(np.mean([one.origin.left_out.get(cause, 0) for one in measurements])) for cause in causes},
        sorted({one.origin.colour_map for one in measurements} - {""}),
    )


def allowed_text(study: Study, fit: Fit) -> str:
    """One or two sentences on what was allowed for and what was left out."""
    found, settings = allowance(fit), study.settings
    allowed = [
        found.blur and f"a blur of {'about ' if settings.blur is None else ''}{found.blur:.2g} px",
        found.noise and f"noise of {'about ' if settings.sensor_noise is None else ''}{100 * found.noise:.2g}%",
        found.spoilt_below and f"unreliable detail under {found.spoilt_below:.2g} px",
        *found.others,
        *(f"false colour ({name})" for name in found.colour_maps[:3]),
    ]
    sentences = [f"Allowed for {listed(words)}."] if (words := [one for one in allowed if one]) else []
    if not fit.estimator.grid_free:
        sentences.append("A named wavelet allows for no blur or noise.")
    elif not words:
        laws = [one.measurement.law for one in fit.images]
        some = any(law.instrument != Instrument() for law in laws if law)
        plain = settings.as_recorded or settings.blur == settings.sensor_noise == 0
        found_text = "Allowed for blur or noise in some of the images." if some else "No blur or noise was found."
        sentences.append("Measured as recorded." if plain else found_text)
    return " ".join([*sentences, left_out_text(found.left_out)]).strip()


def left_out_text(shares: Mapping[str, float]) -> str:
    words = [f"{cause} ({f'{share:.1%}' if share >= 0.001 else 'under 0.1%'})" for cause, share in shares.items()]
    return f"Left out {listed(words)}." if words else ""


def anisotropy_text(fit: Fit) -> str:
    """Or nothing, unless most of the images depend on direction."""
    tests = [test.fails for one in fit.images if (test := one.measurement.isotropy)]
    return ANISOTROPIC if 2 * sum(tests) > len(tests) else ""


def usual_break(fit: Fit, anywhere: bool) -> Break | None:
    """The one that most images have at one scale, within the fitted scales unless `anywhere`."""
    laws = ((one.measurement.law, unit) for one, unit in zip(fit.images, fit.members, strict=True) if unit >= 0)
    units = {law.broken: unit for law, unit in laws if law and law.broken}
    found = [one for one in units if anywhere or fit.fitted[0] < one.scale < fit.fitted[1]]
    middle = np.median([one.scale for one in found] or [1])
    found = [one for one in found if abs(np.log2(one.scale / middle)) < 0.4]
    if 2 * len(found) <= np.count_nonzero(fit.members >= 0):
        return None
    scale, hump = np.median([one.scale for one in found]), np.mean([one.hump for one in found]) > 0.5
    fine, coarse = (_mean({getattr(one, side): units[one] for one in found}) for side in ("fine", "coarse"))
    return Break(float(scale), fine, coarse, bool(hump))


def _mean(units: Mapping[Measured, int]) -> Estimate:
    """With one unit, it is as precise as one of its images."""
    if not (known := [one for one in units if np.isfinite(one[0])]):
        return Estimate(np.nan, np.nan, np.inf)
    values, errors = np.transpose(known)
    means = unit_means(values, np.array([units[one] for one in known]))
    return mean_of(means) if len(means) > 1 else Estimate(means[0], errors.mean(), np.inf)
