"""New images drawn from the cascade that fits a set."""

from dataclasses import dataclass

import numpy as np

from scaleinv.compute.runner import remembered, tick
from scaleinv.compute.study import Batch, Study
from scaleinv.features.cascade.analysis import cascade_of
from scaleinv.features.exponents.scaling import Scaling, scaling
from scaleinv.features.wavelet.learning import block_family
from scaleinv.io.in_memory import ArrayImage
from scaleinv.maths.arrays import Array, enlarged
from scaleinv.maths.wavelets.family import Family
from scaleinv.maths.wavelets.inverse import restore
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
        return Study([entry_of(image) for image in images], alike)


def drawn(study: Study) -> Drawn:
    """A log-normal η with the set's ⟨|η|⟩ and ⟨η²⟩, random signs, and the set's wavelet and balance of bands."""
    family = block_family(study, orientations=2, corner=True)
    return _drawn(study.windowed, family, study.settings.seed)


@remembered
def _drawn(batch: Batch, family: Family, seed: int) -> Drawn:
    fit = cascade_of(batch, family, seed)
    first, second = (np.log(fit.eta_moment(order).value) for order in (1, 2))
    sigma = np.sqrt(max(second - 2 * first, 0))
    mu, rng, images = first - sigma**2 / 2, np.random.default_rng(seed), []
    for _ in range(COUNT):
        tick()
        sizes, levels = np.sqrt(fit.orientation_shares)[:, None, None], {}
        for level in range(fit.depth):
            if level:
                sizes = enlarged(sizes) * rng.lognormal(mu, sigma, (2**level, 2**level))
            levels[batch.size >> level] = (sizes * rng.choice([-1, 1], sizes.shape)).astype(np.float32)
        image = restore(levels, family)
        images.append(image / image.std())
    return Drawn(float(mu), float(sigma), images)


def compared_exponents(study: Study) -> dict[str, Scaling]:
    """Both pooled, by db3 and over the same levels: those that suit the drawn images, which are a single window."""
    new = scaling(drawn(study).study(study), "db3")
    return {"real": scaling(study.varied(levels=new.levels, scales=None, average="pooled"), "db3"), "drawn": new}
