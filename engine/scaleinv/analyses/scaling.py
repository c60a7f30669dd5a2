"""The multiscaling exponents τ_p of a set: ⟨|α|^p⟩ ∝ l^τp (Eq. 2–4, 8)."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.analyses.wavelet import DEFAULT_TAU_WAVELET, analysing_wavelet
from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array, floor_power_of_two, octave_of, slope
from scaleinv.maths.contrast import ROUNDING
from scaleinv.maths.moments import ORDERS, absolute_moments
from scaleinv.maths.resampling import Estimate, bootstrapped, draws
from scaleinv.maths.synthetic import Recipe
from scaleinv.sources import Source
from scaleinv.study import Study


@dataclass(frozen=True, eq=False)
class Scaling:
    wavelet: str
    orders: Array
    tau: Estimate
    replicates: Array  # τ_p for each bootstrap draw
    octaves: Array  # log2 of the block side in pixels
    log_moments: Array  # log2⟨|α|^p⟩ as [order, octave]
    fitted: Array  # which octaves the fit uses
    levels: tuple[int, int]
    images: int
    left_out: list[Source]  # readable, but with no coefficient at a fitted level


def scaling(study: Study, wavelet: str | None = None) -> Scaling:
    """τ_p with the named wavelet, or the study's. Each image has the same weight."""
    name = wavelet or study.settings.wavelet or DEFAULT_TAU_WAVELET
    sources, summaries = zip(
        *study.each(f"Moments ({name})", absolute_moments, analysing_wavelet(study, name)), strict=True
    )
    moments = np.array(summaries)
    present = ~np.isnan(moments[:, :, 0])
    available = int(np.median(present.sum(axis=1)))
    short_side = study.size if study.settings.window == "centre" else min(min(s.shape) for s in sources)
    first, last = fit_octaves(study, available, short_side)
    usable = present[:, last - 1]
    octaves = np.flatnonzero(present[usable].all(axis=0)) + 1
    low, high = study.settings.orders
    chosen = (low <= ORDERS) & (high >= ORDERS)
    mean = moments[usable][:, octaves - 1][:, :, chosen].mean(axis=0).T
    fitted = (octaves >= first) & (octaves <= last)
    if (moments[usable][:, first - 1 : last, 1].mean(axis=0) < ROUNDING).any():
        raise ScaleinvError("the coefficients vanish at a fitted level, so there is no power law")
    log_moments = np.log2(np.where(mean > 0, mean, np.nan))
    units = int(usable.sum())
    resampled = np.tensordot(draws(units, study.settings.seed), moments[usable][:, first - 1 : last, chosen], 1)
    with np.errstate(all="ignore"):
        replicates = slope(octaves[fitted], np.log2(resampled).swapaxes(1, 2))
    tau = bootstrapped(replicates, units)
    left_out = [source for source, used in zip(sources, usable, strict=True) if not used]
    depth = octave_of(study.size)
    levels = (depth - last, depth - first)
    return Scaling(
        name, ORDERS[chosen], tau, replicates, octaves, log_moments, fitted, levels, int(usable.sum()), left_out
    )


def exact_tau(study: Study, orders: Array) -> Array | None:
    """The known exponents, if the images are all synthetic, of one kind, and not altered."""
    settings = study.settings
    recipes = {replace(s.made_from, seed=0) if isinstance(s.made_from, Recipe) else None for s in study.sources}
    recipe = recipes.pop() if len(recipes) == 1 else None
    if recipe is None or settings.contrast == "log" or settings.whiten or settings.scramble:
        return None
    return recipe.tau(orders)


def fit_octaves(study: Study, available: int, short_side: int) -> tuple[int, int]:
    """The finest and coarsest octave to fit: by default from 4 pixels to 1/16 of the shorter side."""
    depth = octave_of(study.size)
    if available < 3:
        raise ScaleinvError(f"too few scales: a fit needs three levels, and these images have {available}")
    if study.settings.levels is not None:
        coarse, fine = study.settings.levels
        if fine >= depth or depth - coarse > available:
            raise ScaleinvError(
                f"levels {coarse}:{fine} are out of range: with N = {study.size} and this wavelet "
                f"the images have levels {depth - available}:{depth - 1}"
            )
        return depth - fine, depth - coarse
    sixteenth = octave_of(floor_power_of_two(short_side / 16))
    last = min(max(sixteenth, min(sixteenth + 1, 4), 3), available)
    return min(2, last - 2), last
