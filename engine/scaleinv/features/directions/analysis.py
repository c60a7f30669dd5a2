"""H, amplitude, τ_p and c2 by direction, always by the default estimator."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.passes import each
from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.band import chosen_range
from scaleinv.estimators.scaling.choice import pyramid_estimator
from scaleinv.estimators.scaling.fitting import ImageFit, fit
from scaleinv.estimators.tasks import known_instrument
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.exponents.oriented import ORIENTATIONS, ORIENTED_ORDERS, oriented_sums
from scaleinv.maths.exponents.power_law import power_law
from scaleinv.maths.exponents.sectors import ANGLES, Isotropy, by_angle
from scaleinv.maths.resampling import Estimate, jackknife_error, mean_over_units
from scaleinv.model.sample import Sample

C2_DRIFT = 0.004  # the stencil alone moves c2 by about this much
TOO_SMALL = "too few data for directions: the clear area is small or noisy, or a few spots hold most of its contrast"


@dataclass(frozen=True, eq=False)
class Directions:
    """How a set of images varies with direction.

    Attributes
    ----------
    hurst, amplitude : Estimate
        For 0, 15 … 165 degrees anticlockwise from the x axis, along which the image varies.
    anisotropic : bool
        Whether most of the images depend on direction.
    axis : float
        The direction of greatest contrast, or of least H, in degrees.
    """

    hurst: Estimate
    amplitude: Estimate
    tests: list[Isotropy]
    units: int

    @property
    def share(self) -> float:
        return float(np.mean([one.fails for one in self.tests]))

    @property
    def anisotropic(self) -> bool:
        return self.share > 0.5

    @property
    def axis(self) -> float:
        turns = [np.log(one.ratio) * np.exp(2j * np.radians(one.axis)) for one in self.tests]
        return float(np.degrees(np.angle(np.sum(turns))) / 2 % 180)


@dataclass(frozen=True, eq=False)
class _Own:
    image: ImageFit
    unit: int
    hurst: Estimate
    amplitude: Estimate
    isotropy: Isotropy


def directions(study: Study) -> Directions:
    images = list(_by_image(study).values())
    units = np.array([one.unit for one in images])
    hurst, amplitude = (mean_over_units([getattr(one, key) for one in images], units) for key in ("hurst", "amplitude"))
    return Directions(hurst, amplitude, [one.isotropy for one in images], len(np.unique(units)))


def by_orientation(study: Study) -> tuple[Estimate, Estimate]:
    """τ_p as [orientation, order], and c2 by orientation."""
    images, taus, c2s, units = _by_image(study), [], [], []
    for sample, sums in each(study.batch, "Orientations", oriented_sums):
        if (own := images.get(sample)) and (found := _oriented(own, sums)):
            taus.append(found[0])
            c2s.append(found[1])
            units.append(own.unit)
    if not units:
        raise ScaleinvError(TOO_SMALL)
    return mean_over_units(taus, np.array(units)), mean_over_units(c2s, np.array(units))


@remembered
def _by_image(study: Study) -> dict[Sample, _Own]:
    found, images, chosen = fit(study, pyramid_estimator(study.settings)), {}, chosen_range(study)
    for image, unit in zip(found.images, found.members, strict=True):
        tick()
        rings, law = image.measurement.rings, image.measurement.law
        scales = image.scales if chosen else (image.scales[0], np.inf)
        if unit < 0 or not (rings and law and (angles := by_angle(rings, law, *scales))):
            continue
        mean = image.hurst, image.error
        if angles.isotropy.fails:
            # A sum of different power laws bends, which could pass for noise. The mean of their logarithms is straight.
            law = power_law(replace(rings, power=rings.power * angles.evened), known_instrument(study.settings))
            mean = law.points.hurst(*scales) if chosen else law.hurst
        hurst = Estimate(mean[0] + angles.hurst[0], np.hypot(mean[1], angles.hurst[1]), np.inf)
        amplitude = Estimate(angles.amplitude[0], angles.amplitude[1], np.inf)
        images[image.sample] = _Own(image, unit, hurst, amplitude, angles.isotropy)
    if not images:
        raise ScaleinvError(TOO_SMALL)
    return images


def _oriented(own: _Own, sums: Array) -> tuple[Estimate, Estimate] | None:
    """The curvatures give the bend of each τ_p, which is then moved to agree with H in that direction."""
    ladder, cells = own.image.ladder, sums[sums.any(axis=(1, 2, 3))]
    sums = np.tensordot(np.vstack([np.ones(len(cells)), 1 - np.eye(len(cells))]), cells, 1)
    used = (own.image.weights > 0) & (sums[..., 0].min(axis=(0, 2)) >= 4)
    if used.sum() < 3:
        return None
    means = np.moveaxis(sums[:, used, :, 1:] / sums[:, used, :, :1], 1, -1)  # [draw, orientation, mean, rung]
    x, weights, values = np.log(ladder.scales[used]), own.image.weights[used], ladder.values[used]
    c2 = slope(x, (means[:, :, 1] - means[:, :, 0] ** 2) * values / (values - 1), weights)
    slopes = slope(x, np.log(means[:, :, 2:]), weights)
    bends, hurst = slopes - ORIENTED_ORDERS * slopes[..., 1:2] / 2, own.hurst[np.searchsorted(ANGLES, ORIENTATIONS)]
    errors = [jackknife_error(one[1:]) for one in (bends, c2)]
    error = np.hypot(errors[0], np.outer(hurst.error, ORIENTED_ORDERS))
    tau = Estimate(bends[0] + np.outer(hurst.value, ORIENTED_ORDERS), error, np.inf)
    return tau, Estimate(c2[0], np.hypot(errors[1], C2_DRIFT), len(cells))
