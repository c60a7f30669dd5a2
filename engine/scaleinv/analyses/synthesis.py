"""New images drawn from the cascade that fits a set."""

from dataclasses import dataclass, replace

import numpy as np

from scaleinv.analyses.cascade import cascade
from scaleinv.analyses.scaling import Scaling, scaling
from scaleinv.analyses.wavelet import block_family
from scaleinv.files.in_memory import ArrayImage
from scaleinv.maths.arrays import Array
from scaleinv.maths.codes import enlarged
from scaleinv.maths.inverse import restore
from scaleinv.settings import Settings
from scaleinv.sources import Source
from scaleinv.study import Study

COUNT = 16


@dataclass(frozen=True, eq=False)
class Drawn:
    mu: float  # ln|η| is normal, with this mean and deviation
    sigma: float
    images: list[Array]

    def study(self, real: Study) -> Study:
        """The new images, to be measured as the real ones are."""
        shape, settings = self.images[0].shape, real.settings
        sources = [
            Source(f"drawn {k}", shape=shape, made_from=ArrayImage(image)) for k, image in enumerate(self.images)
        ]
        alike = Settings(size=real.size, orders=settings.orders, seed=settings.seed, average="pooled", as_recorded=True)
        return replace(real, sources=sources, settings=alike, skipped={})


def drawn(study: Study) -> Drawn:
    """A log-normal η with the set's ⟨|η|⟩ and ⟨η²⟩, random signs, and the set's wavelet and balance of bands."""
    family, seed = block_family(study, orientations=2, corner=True), study.settings.seed

    def draw() -> Drawn:
        fit = cascade(study, family)
        first, second = (np.log(fit.eta_moment(order).value) for order in (1, 2))
        sigma = np.sqrt(max(second - 2 * first, 0))
        mu, rng, images = first - sigma**2 / 2, np.random.default_rng(seed), []
        for _ in range(COUNT):
            study.tick()
            sizes, levels = np.sqrt(fit.orientation_shares)[:, None, None], {}
            for level in range(fit.depth):
                if level:
                    sizes = enlarged(sizes) * rng.lognormal(mu, sigma, (2**level, 2**level))
                levels[study.size >> level] = (sizes * rng.choice([-1, 1], sizes.shape)).astype(np.float32)
            image = restore(levels, family)
            images.append(image / image.std())
        return Drawn(float(mu), float(sigma), images)

    return study.remember(("drawn", family, seed), draw)


def compared_exponents(study: Study) -> dict[str, Scaling]:
    """Both pooled, by db3 and over the same levels: those that suit the drawn images, which are a single window."""
    new = scaling(drawn(study).study(study), "db3")
    return {"real": scaling(study.varied(levels=new.levels, scales=None, average="pooled"), "db3"), "drawn": new}
