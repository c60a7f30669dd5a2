"""The predictive code and its simpler rivals, fitted to the middle of each image as 8-bit pixels."""

from scaleinv.compute.passes import each
from scaleinv.compute.runner import remembered, report
from scaleinv.compute.study import Batch, Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.halves import halves
from scaleinv.maths.arrays import Array
from scaleinv.maths.coding import predictive
from scaleinv.maths.coding.eight_bits import eight_bit
from scaleinv.maths.coding.predictive import Model
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.images.spectra import middle_window

SIDE, SMALLEST_SIDE = 256, 16
# The rivals have so few weights, and adapt them so soon, that these many images will do.
FEW = 4
NO_WINDOW = f"no square of {SMALLEST_SIDE}×{SMALLEST_SIDE} pixels has contrast and is free of masked pixels"


def coded_side(study: Study) -> int:
    return min(study.size, SIDE)


def pixels_of(field: Field, side: int) -> Array | None:
    """The middle square, or the largest smaller one that is clear of the mask, if it is not flat."""
    while side >= SMALLEST_SIDE:
        if (window := middle_window(field, side)) is not None:
            return eight_bit(window) if window.max() > window.min() else None
        side //= 2
    return None


def windows(batch: Batch, side: int) -> list[Array]:
    if found := [one for _, one in each(batch, "Reading", pixels_of, side) if one is not None]:
        return found
    raise ScaleinvError(NO_WINDOW)


def fitted(study: Study, name: str = "predictive") -> Model:
    """On the fitting half of the set."""
    half = halves(study)[0]
    return fitted_to((half if name == "predictive" else half.subset(FEW)).batch, coded_side(study), name)


@remembered
def fitted_to(batch: Batch, side: int, name: str = "predictive") -> Model:
    images = windows(batch, side)
    report("Fitting the code", 0, 0)
    return predictive.fit(images, name)
