"""New images drawn from the cascade that fits a set."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.ensemble import ensemble
from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.cascade import NO_RATIOS
from scaleinv.estimators.learning import block_family
from scaleinv.estimators.scaling.exponents import Scaling, coefficient_estimator, scaling
from scaleinv.io.in_memory import ArrayImage
from scaleinv.maths.arrays import Array, enlarged, octave_of
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.images.spectra import power_spectrum
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.inverse import restore
from scaleinv.maths.wavelets.transform import project_field
from scaleinv.model.image import Image
from scaleinv.model.opening import entry_of
from scaleinv.model.settings import Settings

COUNT = 16


@dataclass(frozen=True, eq=False)
class Drawn:
    mu: float  # ln|η| is normal, with this mean and deviation
    sigma: float
    images: list[Array]

    def study(self, real: Study) -> Study:
        """The new images, to be measured as the real ones are."""
        shape, settings = self.images[0].shape, real.settings
        images = (Image(f"drawn {k}", shape=shape, made_from=ArrayImage(one)) for k, one in enumerate(self.images))
        alike = Settings(size=real.size, orders=settings.orders, seed=settings.seed, average="pooled", as_recorded=True)
        pixel, unit = scale_unit(real)
        return Study([entry_of(image) for image in images], replace(alike, pixel_size=pixel, unit=unit))


def drawn(study: Study) -> Drawn:
    """A log-normal η with the set's ⟨|η|⟩ and ⟨η²⟩, random signs, and the set's wavelet and balance of bands."""
    family = block_family(study, orientations=2, corner=True)
    # What the draws are compared with comes from the same reading.
    also = (power_spectrum, study.size), coefficient_estimator(study, "db3").task
    return _drawn(replace(study.windowed, also=also), family, study.settings.seed)


@remembered
def _drawn(batch: Batch, family: Family, seed: int) -> Drawn:
    merged = ensemble(batch, seed, "Fitting the cascade", _moments, family)
    moments = merged.mean("moments")
    by_level = moments.mean(axis=-1)
    if not (by_level[:, 0] > 1e-6).all():
        raise ScaleinvError(NO_RATIOS)
    first, second = np.log(by_level[0] / by_level[-1]) / (len(by_level) - 1)
    energies = moments[:-1, 1].sum(axis=0)
    sigma = np.sqrt(max(second - 2 * first, 0))
    mu, rng, images = first - sigma**2 / 2, np.random.default_rng(seed), []
    for _ in range(COUNT):
        tick()
        sizes, levels = np.sqrt(energies / energies.sum())[:, None, None], {}
        for level in range(octave_of(batch.size)):
            if level:
                sizes = enlarged(sizes) * rng.lognormal(mu, sigma, (2**level, 2**level))
            levels[batch.size >> level] = (sizes * rng.choice([-1, 1], sizes.shape)).astype(np.float32)
        image = restore(levels, family)
        images.append(image / image.std())
    return Drawn(float(mu), float(sigma), images)


def _moments(field: Field, family: Family) -> dict[str, Array]:
    """⟨|α|⟩ and ⟨α²⟩ as [level, order, band], at the four levels from which the cascade takes its own figures."""
    patterns, moments = family.patterns(np.float32), np.full((4, 2, 3), np.nan)
    for row, side in enumerate(sorted(patterns)[:5][-4:]):
        for band, alpha in enumerate(project_field(field, patterns[side])):
            if (sizes := np.abs(alpha[~np.isnan(alpha)])).size:
                moments[row, :, band] = sizes.mean(), np.square(sizes).mean()
    return {"moments": moments}


def compared_exponents(study: Study) -> dict[str, Scaling]:
    """Both pooled, by db3 and over the same levels: those that suit the drawn images, which are a single window."""
    new = scaling(drawn(study).study(study), "db3")
    return {"real": scaling(study.varied(levels=new.levels, scales=None, average="pooled"), "db3"), "drawn": new}
