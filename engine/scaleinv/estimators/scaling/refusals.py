"""Why an image has no exponents."""

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.band import chosen_range, scales_text
from scaleinv.estimators.scaling.choice import BLOCK_LEADERS, Estimator
from scaleinv.estimators.scaling.image_fits import MOST_NOISE
from scaleinv.estimators.scaling.shared_band import FEWEST_SCALES, LEEWAY, Band
from scaleinv.maths.exponents.pyramid import WHITE_GAINS
from scaleinv.maths.exponents.scaling_function import Measurement
from scaleinv.maths.scene.gaps import MOST_FILLED
from scaleinv.model.sample import Sample
from scaleinv.model.scene import GAPS

# The power of pure noise may read low by this factor at a coarse scale.
CHANCE_FACTOR = 1.3


def why_unfitted(study: Study, estimator: Estimator, band: Band, sample: Sample, measurement: Measurement) -> str:
    if measurement.problem:
        return measurement.problem
    function, scales = measurement.functions.get(estimator.statistic.name), estimator.grid.scales
    amplitudes = estimator.statistic.amplitude(function.curves) if function else np.full(len(scales), np.nan)
    present = ~np.isnan(amplitudes)
    if function and estimator.statistic.orders[0] == 0 and (function.counts >= 4)[~present].any():
        return "the coefficients vanish at a fitted level, so there is no power law"
    if present.sum() < FEWEST_SCALES:
        return _too_few(estimator, measurement)
    if not band.admits(sample):
        return "it has too few scales in common with the others, whose pixels are of a far different size"

    (pixel, unit), chosen = scale_unit(study), chosen_range(study)
    if sample.image.pixel and study.pixel_side:
        pixel *= sample.image.pixel.side / study.pixel_side
    has, wanted = scales[present][[0, -1]], scales[band.places] / band.factor(sample)
    if len(wanted) >= FEWEST_SCALES and has[0] <= LEEWAY * wanted[0] and wanted[-1] <= LEEWAY * has[1]:
        noise = study.settings.sensor_noise or 0
        holds = np.exp(amplitudes) / np.sqrt(WHITE_GAINS) / measurement.deviation
        clear = scales[noise**2 <= MOST_NOISE * holds**2]
        if noise > CHANCE_FACTOR * np.nanmin(holds) or not len(clear):
            return f"it cannot hold noise of {noise:.0%}, but {np.nanmin(holds):.1%} at most"
        start = scales_text((pixel, unit), clear[0])
        return f"noise of {noise:.0%} is nearly all of its fine detail: choose a fit range from {start} up"
    own = scales_text((pixel, unit), *has)
    if chosen:
        needs = f"a fit needs three scales, and with this estimator {sample.name} has {own}"
        return f"{chosen.wording} is out of range: {needs}"
    shared = scales_text((pixel, unit), *wanted[[0, -1]])
    return f"it has too few scales in common with the others: they are fitted over {shared}, and it has {own}"


def _too_few(estimator: Estimator, measurement: Measurement) -> str:
    function, causes = measurement.functions.get(estimator.statistic.name), ""
    if function and estimator.grid is BLOCK_LEADERS and function.flat_shares[0] > 0:
        causes = f", once flat and clipped areas ({function.flat_shares[0]:.0%}) are left out"
    if (gaps := measurement.origin.left_out.get(GAPS, 0)) > MOST_FILLED:
        causes += f", and {gaps:.0%} of it is gaps, too many to fill"
    side = 128 if estimator.grid is BLOCK_LEADERS else 32
    return f"too few scales: {estimator.statistic.name} need a clear area of about {side}×{side} pixels{causes}"
