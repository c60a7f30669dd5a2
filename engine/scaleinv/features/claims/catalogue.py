"""The paper's claims, each way of reading them, and how each is measured."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import inf, nan

import numpy as np

from scaleinv.compute.ensemble import ensemble
from scaleinv.compute.study import Study
from scaleinv.estimators.code.cascade import CLOSE, SPARSE_KURTOSIS, cascade
from scaleinv.estimators.code.information import finest_excess
from scaleinv.estimators.learning import (
    LEAST_EDGE_OVERLAP,
    STANDARD_FILTER,
    block_family,
    block_wavelet_name,
)
from scaleinv.estimators.scaling.choice import Estimator
from scaleinv.estimators.scaling.exponents import Scaling, coefficient_estimator, scaling_by
from scaleinv.estimators.scaling.fitting import Fit, fit
from scaleinv.estimators.spectrum.power import amplitude_slope, window_spectrum
from scaleinv.estimators.verdict import LEAST_BEND, intermittency_fit
from scaleinv.features.claims import controls
from scaleinv.features.claims.equal_bins import equal_bin_excess
from scaleinv.features.claims.positive import (
    BROWNIAN,
    HALVING_CASCADES,
    HORIZONS,
    LEVEL_CASCADES,
    MULTIFRACTAL,
    QUARTERING_CASCADES,
)
from scaleinv.maths.arrays import Array, blocks
from scaleinv.maths.images.spectra import normal_slope
from scaleinv.maths.resampling import Estimate, bootstrapped
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.overlaps import first_detector_overlaps, orthogonality_errors
from scaleinv.maths.wavelets.rebuild import projection_snrs

# The negative controls.
SCRAMBLED, HISTOGRAM, UNLIT = "scrambled", "same histogram", "lighting removed"


@dataclass(frozen=True)
class Claim:
    """One reading of a claim."""

    key: str
    words: str
    paper: str
    measure: str
    accepted: tuple[float, float]
    panel: str
    estimate: Callable[[Study], Estimate]
    positive_kind: str
    control: Callable[[Study], Estimate] | None = None  # by default, the same estimate on scrambled copies
    control_kind: str = SCRAMBLED
    uses_blocks: bool = False  # is measured with the block wavelet, which may be the learnt one
    rereads: str = ""  # the key of the claim's first reading, if this is another

    @property
    def about_psi(self) -> bool:
        return self.control_kind == UNLIT


def low_orders(study: Study, wavelet: str | Estimator = STANDARD_FILTER) -> Scaling:
    """τ₁, τ₂ and τ₃, which a few extreme coefficients do not yet decide, pooled as in the paper."""
    estimator = coefficient_estimator(study, wavelet) if isinstance(wavelet, str) else wavelet
    return scaling_by(study.varied(orders=(1, 3)), replace(estimator, pooled=True))


def _over_units(found: Fit) -> Estimate:
    """τ₂ − 2τ₁. One image's blocks are no independent images, so they are not judged."""
    return found.intermittency if found.independent > 1 else Estimate(found.intermittency.value, nan, 1)


def _gap(first: Scaling, second: Scaling, shift: float | None = 0) -> Estimate:
    """The largest difference in τ_p/p, keeping its sign. With no `shift` given, it is whatever makes τ₁ agree."""
    gaps = (second.replicates - first.replicates) / first.orders
    gaps = gaps - gaps[:, :1] if shift is None else gaps + shift
    return bootstrapped(gaps[:, np.abs(gaps[0]).argmax()], first.fit.independent)


def _wavelet_gap(study: Study) -> Estimate:
    standard = low_orders(study)
    return _gap(standard, low_orders(study.varied(levels=standard.levels, scales=None), block_wavelet_name(study)))


def _whitening_gap(study: Study, shift: float | None = 1) -> Estimate:
    if study.settings.whiten:
        study = study.varied(whiten=False)
    return _gap(low_orders(study), low_orders(study, controls.whitened_estimator(study)), shift)


def edge_steps(psi: Array) -> Array:
    """∫ΨH, for H and for its transpose."""
    (a, b), (c, d) = blocks(psi, len(psi) // 2).mean(axis=(1, 3))
    return np.array([a + b - c - d, a + c - b - d]) / 4


def _histogram_kurtosis(study: Study) -> Estimate:
    family, seed = block_family(study), study.settings.seed
    merged = ensemble(study.windowed, seed, "Controls", controls.histogram_kurtoses, family, seed)
    return merged.estimate(lambda logs: np.exp(logs.mean()), "log_kurtosis")


def _lead_of_two(study: Study) -> Estimate:
    merged = ensemble(study.windowed, study.settings.seed, "Projections", projection_snrs, projection_families(study))
    return merged.estimate(lambda snrs: snrs[1] - np.delete(snrs, 1).max(), "snr")


def projection_families(study: Study) -> tuple[Family, ...]:
    return tuple(block_family(study, orientations) for orientations in range(1, 5))


def _eta_mean(study: Study, factor: float = 1) -> Estimate:
    mean = cascade(study).eta_moment(1)
    return Estimate(factor * mean.value, factor * mean.error, mean.units)


def _of_psi(
    statistic: Callable[[Array], float],
) -> tuple[Callable[[Study], Estimate], str, Callable[[Study], Estimate], str]:
    """A claim's estimate, its positive control, its negative control, and the kind of that."""
    return (
        lambda study: controls.own_wavelets(study).estimate(statistic),
        HORIZONS,
        lambda study: controls.unlit_wavelets(study).estimate(statistic),
        UNLIT,
    )


# fmt: off
CLAIMS = (
    Claim("spectrum", "The spectrum is a power law", "Eq. 1", "misfit of the line, dB",
          (-inf, 1), "spectrum", lambda study: window_spectrum(study).misfit, BROWNIAN),
    Claim("multifractal", "τₚ is not a line", "concave", "each image's τ₂ − 2τ₁",
          (-inf, -LEAST_BEND), "tau", lambda study: _over_units(intermittency_fit(study)), MULTIFRACTAL,
          lambda study: _over_units(fit(study, controls.histogram_estimator(study))), HISTOGRAM),
    Claim("any_wavelet", "τₚ does not depend on the wavelet", "0", "gap in τₚ/p from db3",
          (-0.05, 0.05), "tau", _wavelet_gap, BROWNIAN, uses_blocks=True),
    Claim("edge", "Ψ is an edge", "Fig. 2", "|∫ΨH|",
          (LEAST_EDGE_OVERLAP, inf), "wavelet", *_of_psi(lambda psi: np.abs(edge_steps(psi)).max())),
    Claim("first_detector", "φ₀ ≈ Ψ up to n = 8", "≈ 1", "least ∫φ₀Ψ",
          (0.9, inf), "orthogonality", *_of_psi(lambda psi: first_detector_overlaps(psi).min())),
    Claim("psi_spectrum", "|Ψ̂| ∝ 1/f", "−1", "slope, over rings",
          (-1.1, -0.9), "spectrum", *_of_psi(amplitude_slope)),
    Claim("psi_normal", "along its normal", "−1", "slope, across the edge",
          (-1.1, -0.9), "spectrum", *_of_psi(normal_slope), rereads="psi_spectrum"),
    Claim("eta_mean", "⟨|η|⟩ = ½", "0.5", "⟨|η|⟩ of the contrast",
          (0.45, 0.55), "cascade", _eta_mean, HALVING_CASCADES, uses_blocks=True),
    # The gradient's coefficients are α/l, and those on wavelets of unit energy are α·l.
    Claim("eta_gradient", "of the gradient", "0.5", "⟨|η|⟩ of α/l",
          (0.45, 0.55), "cascade", partial(_eta_mean, factor=2), QUARTERING_CASCADES, uses_blocks=True,
          rereads="eta_mean"),
    Claim("eta_unit_energy", "on wavelets of unit energy", "0.5", "⟨|η|⟩ of α·l",
          (0.45, 0.55), "cascade", partial(_eta_mean, factor=0.5), LEVEL_CASCADES, uses_blocks=True,
          rereads="eta_mean"),
    Claim("eta_alike", "η is alike at all levels", "0", "distance between levels",
          (-inf, CLOSE), "cascade", lambda study: cascade(study).level_distance(), LEVEL_CASCADES, uses_blocks=True),
    Claim("divisible", "η is infinitely divisible", "0", "distance from the product",
          (-inf, CLOSE), "cascade", lambda study: cascade(study).divisibility_distance(), LEVEL_CASCADES,
          uses_blocks=True),
    Claim("divisible_moments", "in distribution only", "1", "two octaves ÷ one squared",
          (1 - CLOSE, 1 + CLOSE), "cascade", lambda study: cascade(study).moment_divisibility(), LEVEL_CASCADES,
          uses_blocks=True, rereads="divisible"),
    Claim("independent", "η is independent of its parent", "< 0.001", "bits above shuffled",
          (-inf, 0.001), "information", finest_excess, LEVEL_CASCADES, uses_blocks=True),
    Claim("independent_equal_bins", "in 2,048 equal bins", "< 0.001", "bits above shuffled",
          (-inf, 0.001), "information", equal_bin_excess, LEVEL_CASCADES, uses_blocks=True, rereads="independent"),
    Claim("sparse", "The code is sparse", "sparse", "kurtosis of α",
          (SPARSE_KURTOSIS, inf), "dependence", lambda study: cascade(study).kurtosis(), LEVEL_CASCADES,
          _histogram_kurtosis, HISTOGRAM, uses_blocks=True),
    Claim("short_range", "Spatial dependence is short", "short", "correlation at 4 blocks",
          (-CLOSE, CLOSE), "dependence", lambda study: cascade(study).eta_correlation(), LEVEL_CASCADES,
          uses_blocks=True),
    Claim("whitening", "Whitening keeps the cascade", "0", "gap in τₚ/p, less 1",
          (-0.05, 0.05), "whitening", _whitening_gap, MULTIFRACTAL),
    Claim("whitening_bend", "only the bend of τₚ", "0", "gap in τₚ/p − τ₁",
          (-0.05, 0.05), "whitening", partial(_whitening_gap, shift=None), MULTIFRACTAL, rereads="whitening"),
    Claim("orthogonal", "n = 2 is orthogonal", "≤ 0.013", "largest absolute ε₂ⱼ",
          (-inf, 0.05), "orthogonality", *_of_psi(lambda psi: orthogonality_errors(psi, 2)[1].max())),
    Claim("orthogonal_signed", "by signed sums", "≤ 0.013", "largest signed ε₂ⱼ",
          (-inf, 0.05), "orthogonality", *_of_psi(lambda psi: orthogonality_errors(psi, 2)[0].max()),
          rereads="orthogonal"),
    Claim("two_best", "n = 2 is best by projection", "Fig. 5", "lead over n = 1, 3, 4, dB",
          (0, inf), "reconstruction", _lead_of_two, LEVEL_CASCADES, uses_blocks=True),
)
# fmt: on
