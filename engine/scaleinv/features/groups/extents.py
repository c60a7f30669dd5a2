"""The table's columns of each region's area, centre and mean value, and of how many share its exponents."""

from contextlib import suppress
from typing import Any

import numpy as np

from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Study
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.estimators.scaling.exponents import hurst_scaling
from scaleinv.features.contract import Column, Values
from scaleinv.model.preparation import Reading
from scaleinv.model.sample import Sample, Samples


def _values(study: Study) -> dict[Sample, dict[str, Any]]:
    pools: dict[Sample, int] = {}
    with suppress(ScaleinvError):  # shapes alone have no exponents
        pools = {one.sample: one.measurement.pooled_with for one in hurst_scaling(study).fit.images}
    extents = _extents(study.samples, study.preparation.reading)
    return {sample: row | {"pooled_objects": pools.get(sample, np.nan)} for sample, row in extents.items()}


@remembered
def _extents(samples: Samples, reading: Reading) -> dict[Sample, dict[str, Any]]:
    """The middle of the top left pixel is (0, 0), as in scikit-image."""
    found: dict[Sample, dict[str, Any]] = {sample: {} for sample in samples}
    for sample in samples:
        tick()
        if not sample.region:
            continue
        with suppress(ImageError):  # the table already says why it cannot be used
            rows, columns = np.nonzero(sample.region.inside(sample.image.shape))
            left, top, *_ = sample.region.box(sample.image.shape)
            values = reading.shared_scene(sample.image).values[rows + top, columns + left]
            known = values[np.isfinite(values)]
            found[sample] = {
                "area_px": len(rows),
                "x_px": left + columns.mean(),
                "y_px": top + rows.mean(),
                "mean_value": known.mean(dtype=np.float64) if len(known) else np.nan,
            }
    return found


COLUMNS = [
    Column("area_px", "area (px)", decimals=0),
    Column("x_px", "x (px)", decimals=1),
    Column("y_px", "y (px)", decimals=1),
    Column("mean_value", "mean value"),
    Column("pooled_objects", "objects pooled", decimals=0),
]
VALUES = Values(COLUMNS, _values, lambda study: study.samples.has_regions)
