"""H, amplitude, τ_p and c2 by direction, always by the default estimator."""

from dataclasses import dataclass

import numpy as np

from scaleinv.compute.passes import each
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.choice import pyramid_estimator
from scaleinv.estimators.scaling.fitting import fit
from scaleinv.estimators.spectrum.ring_fit import rings_by_image
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.exponents.pyramid import SCALES
from scaleinv.maths.resampling import Estimate, jackknife_error, mean_over_units
from scaleinv.maths.spectra.oriented import ORIENTATIONS, ORIENTED_ORDERS, oriented_sums
from scaleinv.maths.spectra.sectors import ANGLES, Isotropy, by_angle
from scaleinv.model.sample import Sample

C2_DRIFT = 0.004  # the stencil alone moves c2 by about this much
FEWEST_VALUES = 4  # independent ones in a layer; with fewer, a variance means little
MARKED_FOLD = 1.25
ANISOTROPIC = "It is anisotropic, so one H does not describe every direction."
TOO_SMALL = "too few data for directions: the clear area is small, or a few spots hold most of its contrast"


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
    def fold(self) -> float:
        """The greatest amplitude over the least."""
        return float(self.amplitude.value.max() / self.amplitude.value.min())

    @property
    def marked(self) -> bool:
        """Whether it is anisotropic enough to matter, in amplitude or in H. The test alone finds much less."""
        hurst_differs = self.hurst.low.max() > self.hurst.high.min()
        return self.anisotropic and bool(self.fold >= MARKED_FOLD or hurst_differs)

    @property
    def axis(self) -> float:
        """The mean of the images' axes θ, each weighted by ln of its anisotropy: ½ arg Σ w·exp(2iθ)."""
        turns = [np.log(one.ratio) * np.exp(2j * np.radians(one.axis)) for one in self.tests]
        return float(np.degrees(np.angle(np.sum(turns))) / 2 % 180)


@dataclass(frozen=True, eq=False)
class ImageDirections:
    band: tuple[float, float]  # in its own pixels
    unit: int  # −1 if it does not count in the mean
    hurst: Estimate
    amplitude: Estimate
    isotropy: Isotropy


def directions(study: Study) -> Directions:
    images = [one for one in directions_by_image(study).values() if one.unit >= 0]
    if not images:
        raise ScaleinvError(TOO_SMALL)
    units = np.array([one.unit for one in images])
    hurst, amplitude = (mean_over_units([getattr(one, key) for one in images], units) for key in ("hurst", "amplitude"))
    return Directions(hurst, amplitude, [one.isotropy for one in images], len(np.unique(units)))


def anisotropy_text(study: Study) -> str:
    """Or nothing, unless most of the images depend on direction. A named wavelet makes no such test."""
    try:
        return ANISOTROPIC if not study.settings.wavelet and directions(study).anisotropic else ""
    except ScaleinvError:
        return ""


@remembered
def directions_by_image(study: Study) -> dict[Sample, ImageDirections]:
    """H in a direction is the image's own, plus that sector's departure over the same band."""
    chosen = study.settings.scales or study.settings.levels
    found, images = fit(study, pyramid_estimator(study.settings)), {}
    fitted = {image.sample: (image, int(unit)) for image, unit in zip(found.images, found.members, strict=True)}
    for sample, rings in rings_by_image(study):
        if sample not in fitted:
            continue
        image, unit = fitted[sample]
        if angles := by_angle(rings, image.scales, finer=not chosen):
            hurst = Estimate(image.hurst + angles.hurst[0], np.hypot(image.error, angles.hurst[1]), np.inf)
            amplitude = Estimate(angles.amplitude[0], angles.amplitude[1], np.inf)
            images[sample] = ImageDirections(image.scales, unit, hurst, amplitude, angles.isotropy)
    return images


def by_orientation(study: Study) -> tuple[Estimate, Estimate]:
    """τ_p as [orientation, order], and c2 by orientation."""
    images, taus, c2s, units = directions_by_image(study), [], [], []
    for sample, sums in each(study.batch, "Orientations", oriented_sums):
        if (own := images.get(sample)) and own.unit >= 0 and (found := _oriented(own, sums)):
            taus.append(found[0])
            c2s.append(found[1])
            units.append(own.unit)
    if not units:
        raise ScaleinvError(TOO_SMALL)
    return mean_over_units(taus, np.array(units)), mean_over_units(c2s, np.array(units))


def _oriented(own: ImageDirections, sums: Array) -> tuple[Estimate, Estimate] | None:
    """c2 is the slope of the variance of ln L against ln scale (Wendt, Abry and Jaffard 2007).

    τ_p = p·H + ζ_p − p·ζ₂/2, where ζ_p is the slope of ln⟨|α|^p⟩. H is the sector's, because a second derivative
    answers to a wide fan of directions.
    """
    cells = sums[sums.any(axis=(1, 2, 3))]
    sums = np.tensordot(np.vstack([np.ones(len(cells)), 1 - np.eye(len(cells))]), cells, 1)
    in_band = np.isclose(SCALES, np.clip(SCALES, *own.band), rtol=0.01)
    used = in_band & (sums[..., 0].min(axis=(0, 2)) >= FEWEST_VALUES)
    if used.sum() < 3:
        return None
    means = np.moveaxis(sums[:, used, :, 1:] / sums[:, used, :, :1], 1, -1)  # [draw, orientation, mean, layer]
    x, values = np.log(SCALES[used]), sums[0, used, :, 0].mean(axis=1)
    c2 = slope(x, (means[:, :, 1] - means[:, :, 0] ** 2) * values / (values - 1), values)
    slopes = slope(x, np.log(means[:, :, 2:]), values)
    bends, hurst = slopes - ORIENTED_ORDERS * slopes[..., 1:2] / 2, own.hurst[np.searchsorted(ANGLES, ORIENTATIONS)]
    errors = [jackknife_error(one[1:]) for one in (bends, c2)]
    error = np.hypot(errors[0], np.outer(hurst.error, ORIENTED_ORDERS))
    tau = Estimate(bends[0] + np.outer(hurst.value, ORIENTED_ORDERS), error, np.inf)
    return tau, Estimate(c2[0], np.hypot(errors[1], C2_DRIFT), len(cells))
