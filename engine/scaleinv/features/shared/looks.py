"""Showing the user's image as it looks: in colour, and with a display curve if it is linear. No value changes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.features.shared.wording import alterations
from scaleinv.figures.description import Picture, display_limits
from scaleinv.figures.tint import Tint
from scaleinv.io.channels import OPPONENT
from scaleinv.io.colour import rec709
from scaleinv.maths.arrays import Array, strips
from scaleinv.maths.images.contrast import Field, Origin, centre_window, take_contrast
from scaleinv.model.heights import height_unit
from scaleinv.model.image import Image
from scaleinv.model.preparation import Reading
from scaleinv.model.sample import Sample
from scaleinv.model.settings import Settings

MONITOR_GAMMA = 1 / 2.2
MIDDLE_GREY = 0.46  # what a monitor is sent for 18% of its light
# Past this, colour is kept for every second pixel or fewer, as video does, to spare memory.
MOST_TINTED = 4_000_000
CHANNEL_TITLES = {name: f"{name.capitalize().replace('-', '–')} {symbol}" for name, symbol in OPPONENT.items()}
IMAGE_TITLES = ("Original", "Scrambled", "Whitened", "Scrambled and whitened", *CHANNEL_TITLES.values())


@dataclass(frozen=True, eq=False)
class Colours:
    """An image's primaries as they are shown."""

    levels: Array  # 8-bit, as [row, column, primary]
    side: int  # of each of those, in pixels
    white: float  # the stored value that is shown as 255
    gamma: float


def display_gamma(values: Array, limits: tuple[float, float]) -> float:
    """The power that lifts the median to middle grey, but never further than a monitor's curve would."""
    step = max(1, int(np.sqrt(values.size / 20_000))) | 1
    sample = values[::step, ::step]
    sample = sample[np.isfinite(sample)]
    share = (float(np.median(sample)) - limits[0]) / (limits[1] - limits[0]) if sample.size else 1.0
    if share >= MIDDLE_GREY:
        return 1.0
    return round(max(float(np.log(MIDDLE_GREY) / np.log(max(share, 1e-9))), MONITOR_GAMMA), 2)


def is_linear(image: Image, settings: Settings) -> bool:
    """Whether the values are taken for light that no display curve has shaped."""
    if settings.channel in OPPONENT or image.is_synthetic or height_unit(image, settings.heights) or image.channel:
        return False
    return settings.srgb or not image.is_eight_bit


def colours_of(image: Image, most: int = MOST_TINTED) -> Colours | None:
    """8-bit colour is shown as it is stored. Deeper colour is stretched, and gets a display curve."""
    side = 1
    while image.shape[0] * image.shape[1] > most * side**2:
        side *= 2
    if (stored := image.primaries(side)) is None:
        return None
    if image.is_eight_bit and stored.dtype == np.uint8:
        return Colours(stored, side, 255, 1.0)
    white = 255.0 if image.is_eight_bit else max(display_limits(stored.max(axis=2))[1], 1e-30)
    sample = stored[::4, ::4].astype(np.float32)
    gamma = 1.0 if image.is_eight_bit else display_gamma(rec709(*np.moveaxis(sample, 2, 0)), (0, white))
    levels = np.empty(stored.shape, np.uint8)
    for rows in strips(stored):
        levels[rows] = np.rint(255 * np.nan_to_num(stored[rows] / white).clip(0, 1) ** gamma)
    return Colours(levels, side, white, gamma)


@remembered
def _kept_colours(image: Image) -> Colours | None:
    return colours_of(image)


def small_colours(sample: Sample, side: int) -> Array | None:
    """8-bit RGB about `side` across, for a thumbnail. An image's regions share one reading of it."""
    has_cut = sample.cut and 0 not in sample.shape
    colours = _kept_colours(sample.image) if has_cut else colours_of(sample.image, 4 * side**2)
    if colours is None:
        return None
    levels = colours.levels
    if sample.cut and has_cut:
        levels = levels[tuple(slice(span.start // colours.side, -(-span.stop // colours.side)) for span in sample.cut)]
    step = max(1, min(levels.shape[:2]) // side)
    return levels[::step, ::step]


@remembered
def _tint(sample: Sample, window: int | None) -> Tint:
    """Of the sample's own pixels, or of its central `window`."""
    colours = _kept_colours(sample.image)
    assert colours is not None
    levels, side = colours.levels, colours.side
    if sample.cut:
        rows, columns = (np.arange(span.start, span.stop) // side for span in sample.cut)
        step = side if len(rows) * len(columns) > MOST_TINTED else 1
        levels, side = levels[np.ix_(rows[::step], columns[::step])], step
    if window:
        rows, columns = (np.arange(length) // side for length in sample.shape)
        levels = np.dstack([centre_window(plane[np.ix_(rows, columns)], window) for plane in np.moveaxis(levels, 2, 0)])
        side = 1
    return Tint.of(levels, side)


def original_title(settings: Settings) -> str:
    altered = alterations(settings).capitalize()
    if settings.channel not in OPPONENT:
        return altered or "Original"
    return f"{altered}, {OPPONENT[settings.channel]}" if altered else CHANNEL_TITLES[settings.channel]


def image_picture(
    study: Study, sample: Sample, field: Field, title: str | None = None, in_colour: bool = True, **options: Any
) -> Picture:
    """The sample as it is analysed. By default it is titled by what was done to it."""
    settings = study.settings
    title = original_title(settings) if title is None else title
    picture = Picture(title, field.with_nan(), display_limits(field.values), "contrast", link="image", **options)
    if settings.scramble or settings.whiten or field.origin.colour_map or field.origin.silhouette_at:
        return picture
    window = study.size if settings.window == "centre" else None
    return _as_it_looks(picture, field, sample, settings, window, in_colour and not study.crop)


def whole_picture(study: Study, image: Image) -> Picture:
    """All of an image as it is stored, with its clutter masked."""
    field = whole_contrast(image, study.preparation.reading)
    picture = Picture("", field.values, display_limits(field.values), "contrast")
    return picture if field.origin.colour_map else _as_it_looks(picture, field, Sample(image), study.settings)


def _as_it_looks(
    picture: Picture,
    field: Field,
    sample: Sample,
    settings: Settings,
    window: int | None = None,
    in_colour: bool = True,
) -> Picture:
    image, is_log = sample.image, field.log_floor is not None
    colours = _kept_colours(image) if settings.channel == "luminance" else None
    if colours and in_colour:
        picture = replace(picture, tint=_tint(sample, window))
    if is_log:
        return picture
    if colours and not settings.srgb:
        black, white = ((level - field.offset) / field.gain for level in (0, colours.white))
        return replace(picture, limits=(black, white), gamma=colours.gamma)
    if is_linear(image, settings):
        return replace(picture, gamma=display_gamma(picture.values, picture.limits))
    return picture


@remembered
def whole_contrast(image: Image, reading: Reading) -> Field:
    """Only for showing: its masked pixels are NaN."""
    scene = reading.shared_scene(image)
    stored = scene.values if scene.clutter is None else np.where(scene.clutter, np.float32("nan"), scene.values)
    field = take_contrast(stored)
    return replace(field, values=field.with_nan(), mask=None, origin=Origin(colour_map=scene.colour_map))
