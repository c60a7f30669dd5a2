"""The one verdict on multiscaling: whether τ_p bends, and whether it bends as a cascade's does."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.allowance import is_rounded
from scaleinv.estimators.scaling.choice import coefficient_estimator, leader_estimator
from scaleinv.estimators.scaling.fitting import Fit, fit
from scaleinv.estimators.scaling.local_slopes import is_power_law
from scaleinv.figures.parts import counted, interval
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.lines import least_squares
from scaleinv.maths.exponents.scaling_function import BEYOND_TONE, VARIANCE
from scaleinv.maths.resampling import Estimate, far_from_the_rest
from scaleinv.model.sample import Sample

# Blur, noise and small sizes move a single fractal's τ₂ − 2τ₁ by less than this, so only a larger bend counts.
LEAST_BEND = 0.005
# An interval narrower than this rules out even a weak cascade.
NARROW = 0.03
SIGNIFICANCE = 0.025
# In a log-normal cascade c2 equals τ₂ − 2τ₁, and is the same in each half of the band. In a log-Poisson one it is
# larger, by (ln β/(1 − β))², which is this factor at β = 0.3.
CASCADE_FACTOR = 3
PLAIN_GROUND = 0.25  # the flat share past which there is one
CASCADE = "It is multifractal: the bend behaves as a cascade's."


@dataclass(frozen=True, eq=False)
class Verdict:
    """Whether a set is multiscaling.

    Attributes
    ----------
    intermittency : Estimate
        τ₂ − 2τ₁, as the mean of the images' own.
    multiscaling : bool
        Whether that is surely below 0, so that τ_p bends.
    multifractal : bool
        Whether it bends as a cascade's does.
    text : str
        The same in words.
    """

    intermittency: Estimate
    probability: float  # of so great a bend, were the images single fractals
    cause: str = ""  # of any bend
    wild: tuple[Sample, ...] = ()

    @property
    def multiscaling(self) -> bool:
        return self.probability < SIGNIFICANCE

    @property
    def multifractal(self) -> bool:
        return self.multiscaling and self.cause == CASCADE

    @property
    def text(self) -> str:
        found = self.intermittency
        quoted = f"τ₂ − 2τ₁ = {interval(found)}"
        if self.multiscaling:
            words = f"Multiscaling: {quoted}. {self.cause}".strip()
        elif np.isnan(self.probability):
            words = f"Too little data for an interval or a test: {quoted}."
        elif found.low > LEAST_BEND:
            words = f"Scaling fails: {quoted} is above 0, which no fractal allows."
        elif found.margin < NARROW:
            words = f"Not multiscaling: {quoted}, as for a single fractal."
        else:
            words = f"Not shown to be multiscaling: {quoted} may be 0."
        return f"{words} c₂ leaves out {counted(len(self.wild))} far from the rest." if self.wild else words


def intermittency_fit(study: Study, without: tuple[Sample, ...] = ()) -> Fit:
    """Image by image: pooled moments would bend for a mixture of different single fractals too."""
    return fit(study, replace(coefficient_estimator(study), pooled=False), without)


def _leader_fit(study: Study, without: tuple[Sample, ...] = ()) -> Fit:
    return fit(study, leader_estimator(study), without, draw_curves=False)


def bend_verdict(study: Study) -> Verdict:
    """From the coefficients alone, so with no word on the cause."""
    found = intermittency_fit(study).intermittency
    return Verdict(found, _chance(found, LEAST_BEND))


def verdict(study: Study) -> Verdict:
    found = bend_verdict(study)
    try:
        wild = wild_images(study)
        coefficients, leaders = intermittency_fit(study, wild), _leader_fit(study, wild)
    except ScaleinvError:
        return found
    # A wild image widens the interval of the mean, which must not hide the bend that all the others have.
    probability = float(np.fmin(found.probability, _chance(coefficients.intermittency, LEAST_BEND)))
    return Verdict(found.intermittency, probability, _cause(coefficients, leaders), wild)


def wild_images(study: Study) -> tuple[Sample, ...]:
    """Those whose c2 is far from the rest's, as when a few bright spots or a blank area rule one image."""
    leaders = _leader_fit(study)
    c2 = np.where(leaders.members >= 0, leaders.by_image[:, VARIANCE], np.nan)
    return tuple(leaders.fits.samples[place] for place in leaders.places[far_from_the_rest(c2)])


def _cause(coefficients: Fit, leaders: Fit) -> str:
    """τ₂ − 2τ₁ weighs the strongest contrast and c2 weighs all places alike. Only in a cascade do they agree."""
    bend, c2 = coefficients.intermittency.value, leaders.slopes[0, VARIANCE]
    if flat_share(leaders) > PLAIN_GROUND:
        return "The bend comes from objects on a plain ground, and not from a cascade."
    if c2 > bend / CASCADE_FACTOR:
        return "The bend comes from a few edges or objects, and not from a cascade."
    # A cascade is as uneven within any small block as over an octave or more; a patchwork only between its patches.
    local = np.mean([leaders.fits.measurements[place].local_variance for place in leaders.counted_places.tolist()])
    if c2 < bend * CASCADE_FACTOR or local < -c2 / CASCADE_FACTOR:
        return "The bend comes from a patchwork of plain and busy areas, and not from a cascade."
    if not is_power_law(coefficients):
        return "With no power law, the bend is not a cascade's."
    if (halves := _c2_by_half(leaders)).max() > c2 / CASCADE_FACTOR:
        if halves.argmin() == 0 and is_rounded(coefficients):
            return "The bend is only at the fine scales, where rounding to grey levels makes terraces."
        return f"The bend is only at the {('fine', 'coarse')[halves.argmin()]} scales, so it is not a cascade's."
    if not _chance(leaders.estimate(leaders.slopes[:, VARIANCE]), 0) < SIGNIFICANCE:
        return "There is too little data to say whether it is a cascade's."
    if leaders.slopes[0, BEYOND_TONE] > c2 / CASCADE_FACTOR:
        return "Contrast follows brightness, so a tone curve may explain the bend."
    return CASCADE


def flat_share(leaders: Fit) -> float:
    """Of the area, at the band's finest scale."""
    return float(leaders.fits.over_band(leaders.counted_places, lambda function: function.flat_shares)[:, 0].mean())


def _c2_by_half(leaders: Fit) -> Array:
    """Over the finer and the coarser half of the band, which overlap."""
    scales, variances = leaders.scales[leaders.band], leaders.curves[0, VARIANCE, leaders.band]
    counts, length = leaders.counts, len(scales) // 2 + 1
    slopes = []
    for half in (slice(length), slice(-length, None)):
        line = least_squares(leaders.estimator.grid.covariance(scales[half], counts[half]), np.log(scales[half]))[0]
        slopes.append(line @ variances[half])
    return np.array(slopes)


def _chance(estimate: Estimate, margin: float) -> float:
    """Of so low a value, by Student's t, were the truth −margin."""
    from scipy.special import stdtr

    if not estimate.error > 0:
        return np.nan
    return float(stdtr(max(estimate.units - 1, 1), (estimate.value + margin) / estimate.error))
