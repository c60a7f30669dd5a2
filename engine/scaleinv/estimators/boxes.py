"""The dimensions D_q of each image as a set or a density, and their mean over a set's units."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.passes import each
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Batch, Study
from scaleinv.compute.units import unit_numbers
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.band import ChosenRange, chosen_range
from scaleinv.estimators.scaling.choice import pyramid_estimator
from scaleinv.estimators.scaling.exponents import hurst_scaling
from scaleinv.maths.arrays import Array
from scaleinv.maths.exponents.mass import DENSITY, BoxSums, MassFit, fitted
from scaleinv.maths.exponents.masses import Weighing, counted_boxes
from scaleinv.maths.images.two_valued import TWO_VALUED
from scaleinv.maths.resampling import Estimate, mean_over_units
from scaleinv.model.preparation import Preparation
from scaleinv.model.sample import Sample

# The local slope of a fractal's counts stays within this range, once the bends are allowed for.
WIDEST_SPREAD, LARGEST_EXCESS = 0.25, 0.03
MIXED = "White is counted in some images and black in others: choose a foreground."


@dataclass(frozen=True, eq=False)
class Counted:
    boxes: BoxSums
    fit: MassFit

    def own(self, name: str) -> Estimate:
        value, error = getattr(self.fit, name)
        return Estimate(value, error, np.inf)

    @property
    def spread(self) -> float:
        """Of the slope of the counts over single octaves, less any bends."""
        used, row = self.fit.used, int(np.searchsorted(self.boxes.orders, 2 if self.boxes.kind == DENSITY else 0))
        logs, rest = np.log(self.boxes.sides[used]), (self.fit.curves - self.fit.model)[row, used]
        return float(np.ptp((rest[3:] - rest[:-3]) / (logs[3:] - logs[:-3]))) if used.sum() > 3 else 0.0


@dataclass(frozen=True, eq=False)
class MassDimensions:
    """Box counting of a set of images.

    Attributes
    ----------
    orders, sides : ndarray
        The orders q, and the boxes' sides in pixels.
    dimensions, alpha, f : Estimate
        D_q and the spectrum f(α), for each order.
    lacunarity : Estimate
        For each side.
    kind : str
        What was counted: "white", "black" or "density".
    """

    images: list[Counted]
    units: int
    orders: Array
    sides: Array
    dimensions: Estimate
    alpha: Estimate
    f: Estimate
    lacunarity: Estimate

    @property
    def kind(self) -> str:
        return " or ".join(sorted({one.boxes.kind for one in self.images}))

    def dimension(self, order: float) -> Estimate:
        return self.dimensions[int(np.searchsorted(self.orders, order))]

    @property
    def warning(self) -> str:
        spread, excess = np.median([(one.spread, abs(one.fit.excess)) for one in self.images], axis=0)
        sentences = [MIXED if len({one.boxes.kind for one in self.images}) > 1 else ""]
        if spread > WIDEST_SPREAD:
            sentences.append(f"No power law: the slope varies by {spread:.2f} over the fitted sides.")
        elif excess > LARGEST_EXCESS:
            sentences.append("No power law: the counts bend more than pixels and an outline explain.")
        return " ".join(filter(None, sentences))


def weighing(study: Study) -> Weighing:
    settings = study.settings
    threshold = settings.threshold if settings.count == "threshold" else 0.5
    return Weighing(settings.count, threshold, settings.foreground, settings.shape)


def counted_preparation(study: Study) -> Preparation:
    """With a shape, and no threshold to make a set within it, a region is itself what boxes count."""
    if study.settings.shape and study.settings.count != "threshold":
        return replace(study.preparation, silhouettes="all")
    return study.preparation


def counts(study: Study) -> dict[Sample, Counted | str]:
    """Or why an image has none."""
    return _counts(replace(study.batch, preparation=counted_preparation(study)), weighing(study), chosen_range(study))


def has_sets(study: Study) -> bool:
    """Whether any image is two-valued. After the default exponents, this costs nothing."""
    measured = pyramid_estimator(study.settings).measurements(study.batch)
    return any(one.problem == TWO_VALUED for one in measured.values())


def is_counted(study: Study) -> bool:
    return study.settings.count != "automatic" or bool(study.settings.shape) or has_sets(study)


def mass_dimensions(study: Study) -> MassDimensions:
    """Sets and densities are not averaged together: if there are any sets, it is of those."""
    found, numbers = counts(study), unit_numbers(study.batch)
    usable = {sample: one for sample, one in found.items() if isinstance(one, Counted) and sample in numbers}
    if not usable:
        raise ScaleinvError(str(next(iter(found.values()))))
    usable = {sample: one for sample, one in usable.items() if one.boxes.kind != DENSITY} or usable
    images, members = list(usable.values()), np.array([numbers[sample] for sample in usable])
    orders, sides = (min((getattr(one.boxes, name) for one in images), key=len) for name in ("orders", "sides"))
    parts = dict.fromkeys(("dimensions", "alpha", "f"), slice(-len(orders), None)) | {"lacunarity": slice(len(sides))}
    means = {name: mean_over_units([one.own(name)[part] for one in images], members) for name, part in parts.items()}
    return MassDimensions(images, len(np.unique(members)), orders, sides, **means)


@remembered
def _counts(batch: Batch, how: Weighing, chosen: ChosenRange | None) -> dict[Sample, Counted | str]:
    found: dict[Sample, Counted | str] = {}
    for sample, boxes in each(batch, "Counting boxes", counted_boxes, how):
        if isinstance(boxes, str):
            found[sample] = boxes
        elif fit := fitted(boxes, chosen.within(sample).scales if chosen else None):
            found[sample] = Counted(boxes, fit)
        else:
            found[sample] = "too few scales: boxes need a set at least 32 pixels long, and three sides in the fit range"
    return found


def require_exponents(study: Study) -> None:
    """Results that have none would say nothing, unless there are sets to count."""
    try:
        hurst_scaling(study)
    except ScaleinvError:
        if not (study.settings.shape or has_sets(study)):
            raise
