"""From what is asked to grey levels."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scaleinv.compute.runner import remembered, report, tick
from scaleinv.errors import ScaleinvError
from scaleinv.features.stimuli.photographs import Photograph, Shape
from scaleinv.features.stimuli.stimulus import FROM_A_PHOTOGRAPH, Stimulus
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.alterations import Levelled, Phases, surrogate, turned_alike
from scaleinv.maths.images.display import Shown, displayed, standardised, with_room_for_rounding
from scaleinv.maths.images.equating import Average, with_histogram, with_spectrum
from scaleinv.maths.images.surfaces import Keep, afresh
from scaleinv.maths.images.synthetic import SIDES, Recipe
from scaleinv.maths.images.tints import each_primary
from scaleinv.maths.images.viewing import Band, aperture, band_passed
from scaleinv.memory import MEMORY, key_of
from scaleinv.model.options import require

Photographs = tuple[Photograph, ...]


def shape_of(stimulus: Stimulus, photograph: Photograph | None, among: Photographs = ()) -> Shape:
    """An equated set has one shape: by default the largest that all of its photographs can fill."""
    height, width = stimulus.size
    if stimulus.kind not in FROM_A_PHOTOGRAPH:
        require(photograph is None, f"{stimulus.kind} takes no photograph; only {', '.join(FROM_A_PHOTOGRAPH)} do")
        return height or Recipe.side, width or Recipe.side
    if photograph is None:
        raise ScaleinvError(f"{stimulus.kind} needs a photograph to start from")
    if stimulus.kind != "equated":
        return photograph.shape(height, width)
    require(len(among) > 1, "equating needs at least two photographs")
    held = np.min([one.image.shape for one in among], axis=0).clip(SIDES[0]).tolist()
    height, width = height or held[0], width or held[1]
    for one in among:
        one.shape(height, width)
    return height, width


def make(
    stimulus: Stimulus, photograph: Photograph | None = None, among: Photographs = (), live: bool = False
) -> Shown:
    """If `live`, the seed's noise and spectra are kept for the next picture. The pixels are the same either way."""
    shape, keep = shape_of(stimulus, photograph, among), MEMORY.remember if live else afresh
    band, window = _band(stimulus, shape), _window(shape, stimulus.aperture)
    display = stimulus.mean, stimulus.rms, stimulus.screen
    if photograph is None:
        pattern, tint = stimulus.recipe.luminance(keep)[: shape[0], : shape[1]], None
    else:
        pattern, tint = _altered(stimulus, photograph, shape, keep)
    if "hurst" in stimulus.parameters and not any(band):
        pattern = with_room_for_rounding(pattern, stimulus.hurst, *display)
    pattern = band_passed(pattern, band)
    if tint is not None and any(band):
        tint = each_primary(tint, lambda plane: band_passed(plane, band))
    if stimulus.kind != "equated" or stimulus.equate == "contrast":
        return displayed(pattern, *display, window, tint)

    average = _average(among, shape, band, stimulus.aperture)
    if stimulus.equate == "histogram":
        return displayed(with_histogram(standardised(pattern), average.values, window), *display, window, tint)
    black, white = ((end - stimulus.mean) / (stimulus.mean * stimulus.rms) for end in (stimulus.screen.black, 1))
    values = average.values if stimulus.equate == "both" else None
    pattern = with_spectrum(pattern, average.power, values, (black, white), window, band)
    shown = displayed(pattern, *display, window, tint)
    clipped = np.average(np.isclose(pattern, black) | np.isclose(pattern, white), weights=window)
    return replace(shown, clipped=max(shown.clipped, float(clipped)))


@remembered
def source_of(photograph: Photograph, shape: Shape, shrunk: bool) -> Array:
    return photograph.luminance(shape, shrunk)


@remembered
def _tint_of(photograph: Photograph, shape: Shape, shrunk: bool) -> Array | None:
    return photograph.tint(shape, shrunk)


@remembered
def _average(among: Photographs, shape: Shape, band: Band, softness: float) -> Average:
    def patterns() -> Iterator[Array]:
        for done, one in enumerate(among, 1):
            yield band_passed(source_of(one, shape, True), band)
            report("Averaging the photographs", done, len(among))

    return Average.of(patterns(), _window(shape, softness))


def _window(shape: Shape, softness: float) -> Array | None:
    return aperture(shape, softness) if softness else None


def _band(stimulus: Stimulus, shape: Shape) -> Band:
    """In cycles per pixel."""
    low, high, per_degree = stimulus.band_low, stimulus.band_high, stimulus.pixels_per_degree
    coarsest, finest = per_degree / min(shape), per_degree / 2
    held = f"from this distance the picture holds {coarsest:.3g} to {finest:.3g} cycles per degree"
    for limit in filter(None, (low, high)):
        require(coarsest <= limit <= finest, f"a band cannot end at {limit:g}: {held}")
    require(not (low and high) or low < high, "a band's low end must be under its high end")
    return stimulus.band


def _altered(stimulus: Stimulus, photograph: Photograph, shape: Shape, keep: Keep) -> tuple[Array, Array | None]:
    """Its luminance, and any tint."""
    shrunk, source, seed = stimulus.kind == "equated", key_of(photograph, shape), stimulus.seed
    image = source_of(photograph, shape, shrunk)
    tint = _tint_of(photograph, shape, shrunk) if stimulus.colour == "keep" else None

    def rng() -> np.random.Generator:
        return np.random.default_rng([seed, photograph.place])

    if stimulus.kind == "equated":
        return image, tint
    if stimulus.kind == "sloped":
        return keep(("levelled", source), lambda: Levelled.of(image)).sloped(stimulus.hurst), tint
    if stimulus.kind == "phase-mixed":
        phases = keep(("phases", source, seed), lambda: Phases.of(image, rng()))
        if tint is not None:
            tint = each_primary(tint, lambda plane: phases.for_plane(plane).mixed(stimulus.share))
        return phases.mixed(stimulus.share), tint
    pattern = keep(("surrogate", source, seed), lambda: surrogate(image, rng(), tick))
    return pattern, None if tint is None else each_primary(tint, lambda plane: turned_alike(plane, image, pattern))
