"""The multiscaling exponents τ_p of a set, from its coefficients: ⟨|α|^p⟩ ∝ l^τp (Eq. 2–4, 8)."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.analyses import fitting
from scaleinv.analyses.fitting import Scaling
from scaleinv.analyses.wavelet import DEFAULT_TAU_WAVELET, analysing_wavelet
from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array, slope
from scaleinv.maths.contrast import ROUNDING
from scaleinv.maths.dwt import vanishing_moments
from scaleinv.maths.family import Family
from scaleinv.maths.moments import OCTAVES, ORDERS, absolute_moments
from scaleinv.maths.resampling import bootstrapped, draws
from scaleinv.maths.synthetic import Recipe
from scaleinv.memo import MISSING
from scaleinv.sources import Source
from scaleinv.study import Study

FIRST_ORDER, SECOND_ORDER = (int(np.searchsorted(ORDERS, order)) for order in (1, 2))
DOMINANT_SHARE = 0.25
ROUNDING_SHARE = 0.03


@dataclass(frozen=True, eq=False)
class SetMoments:
    sources: list[Source]
    means: Array  # ⟨|α|^p⟩ as [image, octave − 1, order]; NaN where an image has no coefficient
    counts: Array  # [image, octave − 1]
    largest: Array
    short_side: float
    clear_octave: int  # the finest at which rounding to grey levels matters little in the median image

    @property
    def depth(self) -> int:
        """How many octaves the median image has."""
        return int(np.median(np.count_nonzero(self.counts, axis=1)))

    def largest_shares(self, images: Array, rows: slice) -> Array:
        """What the largest coefficient adds to each mean, as [image, octave, order]."""
        return (
            np.exp(np.log(np.maximum(self.largest[images, rows, None], 1e-20)) * ORDERS)
            / self.counts[images, rows, None]
        )


def set_moments(study: Study, wavelet: Family | str) -> SetMoments:
    def gather() -> SetMoments:
        sources, (sums, largest, sides, steps) = _stacked(study, wavelet)
        counts = sums[..., 0].copy()
        means = sums / np.where(counts > 0, counts, np.nan)[..., None]
        # As for N, a few small or mostly masked images do not decide the range for the rest.
        side = float(np.quantile(sides, 0.25, method="lower"))
        # Rounding is white noise of variance step²/12, and a coefficient averages side² pixels of it.
        noise = steps[:, None] ** 2 / 12 / 4.0 ** np.arange(1, OCTAVES + 1)
        noisy = (noise > ROUNDING_SHARE * means[..., SECOND_ORDER]) & (means[..., FIRST_ORDER] >= ROUNDING)
        return SetMoments(list(sources), means, counts, largest, side, 1 + int(np.median(noisy.sum(axis=1))))

    return study.remember(("moments", wavelet), gather)


def _stacked(study: Study, wavelet: Family | str) -> tuple[list[Source], list[Array]]:
    """The images' summaries as arrays. Those of the last whole pass are kept, so unticking only picks rows."""
    key = ("stacked moments", study.preparation, wavelet)
    if (kept := study.memo.get(key)) is not MISSING:
        places, stacks = kept
        found = [places.get(source.identity) for source in study.sources]
        used = [(source, row) for source, row in zip(study.sources, found, strict=True) if isinstance(row, int)]
        if used and None not in found:
            study.skipped.update({s: why for s, why in zip(study.sources, found, strict=True) if isinstance(why, str)})
            return [source for source, _ in used], [stack[[row for _, row in used]] for stack in stacks]
    sources, parts = zip(*study.each("Moments", absolute_moments, wavelet), strict=True)
    stacks = [
        np.array(column) for column in zip(*((p.sums[0], p.largest, p.side, p.grey_step) for p in parts), strict=True)
    ]
    places = {source.identity: why for source, why in study.skipped.items()}
    study.memo.put(key, (places | {source.identity: row for row, source in enumerate(sources)}, stacks))
    return list(sources), stacks


def default_octaves(available: int, short_side: float) -> tuple[int, int]:
    """From 4 pixels to 1/16 of the shorter side, widened to three levels."""
    coarsest = fitting.sixteenth(short_side)
    last = min(max(coarsest, min(coarsest + 1, 4), 3), available)
    return min(2, last - 2), last


def critical_order(shares: Array) -> float | None:
    """The last order before the largest coefficient's share, given by order, passes a quarter."""
    dominated = np.flatnonzero(shares[1:] > DOMINANT_SHARE)
    return float(ORDERS[dominated[0]]) if len(dominated) else None


def scaling(study: Study, wavelet: str | None = None, intervals: bool = True) -> Scaling:
    """τ_p with the named wavelet, or the study's. Each image has the same weight. Orders below 0 are left out."""
    name = wavelet or study.settings.wavelet or DEFAULT_TAU_WAVELET
    analysing = analysing_wavelet(study, name)
    chosen = fitting.chosen_orders(study, ORDERS)
    if not chosen.any():
        raise ScaleinvError("negative orders need leaders (--estimator leaders): coefficients are often near zero")
    moments = set_moments(study, analysing)
    available = moments.depth
    default = fitting.raised(default_octaves(available, moments.short_side), moments.clear_octave, available)
    first, last = fitting.fit_octaves(study, available, default)
    rows = slice(first - 1, last)
    usable: Array = np.asarray((moments.means[:, rows, FIRST_ORDER] >= ROUNDING).all(axis=1))
    if not usable.any():
        raise ScaleinvError("the coefficients vanish at a fitted level, so there is no power law")
    sources = [source for source, used in zip(moments.sources, usable, strict=True) if used]
    depth = int(moments.counts[usable].all(axis=0).sum())
    means = moments.means[usable, :depth]

    parts, units = means, float(len(sources))
    if not intervals:
        parts, units = means.sum(axis=0, keepdims=True), 1
    elif len(sources) == 1:
        [(_, summary)] = study.of(sources).each("Moments", absolute_moments, analysing, fitting.CELLS)
        parts = summary.sums[summary.sums[:, first - 1, 0] > 0, :depth]
        units = fitting.effective_units(parts[:, last - 1, 0])
    with np.errstate(all="ignore"):
        totals = np.tensordot(draws(len(parts), study.settings.seed), parts, 1)
        logs = np.log2(np.where(totals > 0, totals / totals[..., :1], np.nan)).swapaxes(1, 2)
    octaves = np.arange(1, depth + 1)
    taus = slope(octaves[rows], logs[..., rows])
    shares = moments.largest_shares(usable, rows).max(axis=0) / means[:, rows].sum(axis=0)
    return Scaling(
        wavelet=name,
        estimator="coefficients",
        orders=ORDERS[chosen],
        tau=bootstrapped(taus[:, chosen], units),
        replicates=taus[:, chosen],
        octaves=octaves,
        log_moments=bootstrapped(logs[:, chosen], units),
        fitted=(octaves >= first) & (octaves <= last),
        levels=fitting.levels_of(study, first, last),
        critical_order=critical_order(shares.max(axis=0)),
        bend=fitting.bend(logs[:, FIRST_ORDER, rows], units),
        too_smooth=bool(taus[0, FIRST_ORDER] > (vanishing_moments(name) if isinstance(analysing, str) else 1) - 0.1),
        rounded=first < moments.clear_octave,
        sources=sources,
        by_image=slope(octaves[rows], np.log2(means[:, rows][..., chosen]).swapaxes(1, 2)),
        left_out=[source for source, used in zip(moments.sources, usable, strict=True) if not used],
    )


def exact_tau(study: Study, orders: Array) -> Array | None:
    """The known exponents, if the images are all synthetic, of one kind, and not altered."""
    settings, first = study.settings, study.sources[0].made_from
    if not isinstance(first, Recipe) or settings.contrast == "log" or settings.whiten or settings.scramble:
        return None
    recipes = (source.made_from for source in study.sources)
    alike = all(isinstance(recipe, Recipe) and replace(recipe, seed=first.seed) == first for recipe in recipes)
    return first.tau(orders) if alike else None
