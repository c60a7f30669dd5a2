"""From what is asked to grey levels."""

from dataclasses import dataclass

import numpy as np

from scaleinv.compute.runner import tick
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.features.stimuli.stimulus import FROM_A_PHOTOGRAPH, Stimulus
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.alterations import Levelled, Phases, surrogate
from scaleinv.maths.images.display import Shown, displayed, with_room_for_rounding
from scaleinv.maths.images.surfaces import Keep, afresh
from scaleinv.maths.images.synthetic import SIDES, Recipe
from scaleinv.memory import MEMORY, key_of
from scaleinv.model.image import Image
from scaleinv.model.options import require

LARGEST_PHOTOGRAPH = 4096**2  # in pixels, when it is used whole


@dataclass(frozen=True)
class Photograph:
    image: Image
    channel: str = "luminance"
    srgb: bool = False

    def shape(self, side: int | None) -> tuple[int, int]:
        """Of the part that is used. It refuses what the header alone rules out."""
        rows, columns = self.image.shape
        require(not self.image.problem, f"{self.image.name}: {self.image.problem}")
        start, least = f"{self.image.name} is {columns}×{rows}", side or SIDES[0]
        require(min(rows, columns) >= least, f"{start}, which is under {least} pixels on a side")
        require(bool(side) or rows * columns <= LARGEST_PHOTOGRAPH, f"{start}, which is over 4096²; choose a side")
        return (side, side) if side else (rows, columns)

    def middle(self, side: int | None) -> Array:
        rows, columns = self.shape(side)
        try:
            whole = self.image.luminance(self.channel, self.srgb)
        except ImageError as error:
            raise ScaleinvError(f"{self.image.name}: {error}") from error
        top, left = (whole.shape[0] - rows) // 2, (whole.shape[1] - columns) // 2
        part = whole[top : top + rows, left : left + columns].astype(np.float64)
        require(bool(np.isfinite(part).all()), f"{self.image.name} has pixels with no data, so it has no spectrum")
        require(part.max() > part.min(), f"{self.image.name} is constant, so it has no contrast")
        return (part - part.min()) / np.ptp(part)


def shape_of(stimulus: Stimulus, photograph: Photograph | None) -> tuple[int, int]:
    if stimulus.kind not in FROM_A_PHOTOGRAPH:
        require(photograph is None, f"{stimulus.kind} takes no photograph; only {', '.join(FROM_A_PHOTOGRAPH)} do")
        return (stimulus.side or Recipe.side,) * 2
    if photograph is None:
        raise ScaleinvError(f"{stimulus.kind} needs a photograph to start from")
    return photograph.shape(stimulus.side)


def make(stimulus: Stimulus, photograph: Photograph | None = None, live: bool = False) -> Shown:
    """If `live`, the seed's noise and spectra are kept for the next picture. The pixels are the same either way."""
    side, keep = shape_of(stimulus, photograph)[0], MEMORY.remember if live else afresh
    pattern = _altered(stimulus, photograph, keep) if photograph else stimulus.recipe.luminance(keep)[:side, :side]
    display = stimulus.mean, stimulus.rms, stimulus.bits, stimulus.display_gamma
    if "hurst" in stimulus.parameters:
        pattern = with_room_for_rounding(pattern, stimulus.hurst, *display)
    return displayed(pattern, *display)


def _altered(stimulus: Stimulus, photograph: Photograph, keep: Keep) -> Array:
    source, seed, rng = key_of(photograph, stimulus.side), stimulus.seed, np.random.default_rng(stimulus.seed)

    def image() -> Array:
        return MEMORY.remember(("photograph", source), lambda: photograph.middle(stimulus.side))

    if stimulus.kind == "sloped":
        return keep(("levelled", source), lambda: Levelled.of(image())).sloped(stimulus.hurst)
    if stimulus.kind == "phase-mixed":
        return keep(("phases", source, seed), lambda: Phases.of(image(), rng)).mixed(stimulus.share)
    return keep(("surrogate", source, seed), lambda: surrogate(image(), rng, tick))
