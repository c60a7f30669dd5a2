"""New images drawn from the predictive code that fits a set, and fine levels invented for a real one."""

from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.runner import remembered, report
from scaleinv.compute.study import Batch, Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.halves import halves, usable
from scaleinv.estimators.code.predictive import coded_side, fitted_to, windows
from scaleinv.estimators.scaling.exponents import Scaling, scaling
from scaleinv.io.in_memory import ArrayImage
from scaleinv.maths.arrays import Array, octave_of
from scaleinv.maths.coding import predictive
from scaleinv.maths.coding.eight_bits import border_steps
from scaleinv.maths.coding.predictive import Model
from scaleinv.model.image import Image
from scaleinv.model.opening import entry_of
from scaleinv.model.settings import Settings

COUNT = 16
INVENTED_LEVELS = 3


@dataclass(frozen=True, eq=False)
class Drawn:
    model: Model
    real: list[Array]  # the 8-bit squares that it was fitted to, without any that a mask made smaller
    images: list[Array]

    @property
    def border_steps(self) -> dict[int, float]:
        """By the side of a block, up to a quarter of the image's."""
        sides = [2 << k for k in range(octave_of(len(self.images[0])) - 2)]
        return {side: border_steps(np.array(self.images), side) for side in sides}

    def studies(self, study: Study) -> dict[str, Study]:
        """The real squares and the drawn ones, to be measured alike."""
        settings, (pixel, unit) = study.settings, scale_unit(study)
        alike = Settings(size=len(self.images[0]), average="pooled", as_recorded=True, keep_clutter=True)
        alike = replace(alike, orders=settings.orders, seed=settings.seed, pixel_size=pixel, unit=unit)

        def of(name: str, arrays: list[Array]) -> Study:
            images = (Image(f"{name} {k}", shape=one.shape, made_from=ArrayImage(one)) for k, one in enumerate(arrays))
            return Study([entry_of(image) for image in images], alike)

        return {"real": of("real", self.real), "drawn": of("drawn", self.images)}

    def invented(self, pixels: Array, seed: int) -> Array:
        return predictive.invent(pixels, INVENTED_LEVELS, self.model, np.random.default_rng(seed))


def drawn(study: Study) -> Drawn:
    """From the fitting half, or from a lone image."""
    source = usable(study)
    return _drawn(
        (halves(study)[0] if len(source.entries) > 1 else source).batch, coded_side(study), study.settings.seed
    )


@remembered
def _drawn(batch: Batch, side: int, seed: int) -> Drawn:
    squares, rng, images = windows(batch, side), np.random.default_rng(seed), []
    model = predictive.steadied(fitted_to(batch, side), squares)
    largest = max(map(len, squares))
    real = [one for one in squares if len(one) == largest]
    for square in islice(cycle(real), COUNT):
        images.append(predictive.draw(largest, square.mean(), model, rng))
        report("Drawing images", len(images), COUNT)
    if not any(map(np.ptp, images)):
        raise ScaleinvError("the code draws only blank pictures from these images, which have too few grey levels")
    return Drawn(model, real, images)


def compared_exponents(studies: dict[str, Study]) -> dict[str, Scaling]:
    """Both pooled, by db3 and over the same levels."""
    new = scaling(studies["drawn"], "db3")
    return {"real": scaling(studies["real"].varied(levels=new.levels), "db3"), "drawn": new}
