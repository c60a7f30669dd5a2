"""The images of a set: where each comes from, and how it becomes contrast."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

import numpy as np

from scaleinv import files
from scaleinv.errors import ImageError
from scaleinv.files.in_memory import ArrayImage
from scaleinv.maths.arrays import Array, floor_power_of_two
from scaleinv.maths.contrast import Field, centre_window, fourier_crop, take_contrast
from scaleinv.maths.scene import find_clutter
from scaleinv.maths.surrogates import scramble, whiten
from scaleinv.maths.synthetic import KINDS, Recipe
from scaleinv.region import Region
from scaleinv.scene import Scene
from scaleinv.settings import SIZES, Settings

LARGEST_DEFAULT_SIZE = 512
SMALLEST_MEASURED = 32  # the side that exponents need
SAMPLE_NAMES = (
    "camera.png",
    "astronaut.png",
    "brick.png",
    "chelsea.png",
    "coffee.png",
    "coins.png",
    "grass.png",
    "gravel.png",
    "motorcycle_left.png",
    "rocket.jpg",
)


@dataclass(frozen=True)
class Source:
    """One image. It is cheap to hold, hash and send to a worker; pixels are read on demand."""

    path: str
    page: int = 0
    page_name: str = ""
    shape: tuple[int, int] = (0, 0)
    kind: str = ""
    problem: str = ""
    stamp: tuple[int, int] = (0, 0)  # the file's size and time when it was opened
    made_from: Recipe | ArrayImage | None = None  # for an image that has no file; `path` is then only a name
    group: str = ""
    region: Region | None = None

    @cached_property
    def identity(self) -> str:
        """Everything that decides its pixels, as a key."""
        return repr((self.path, self.page, self.stamp, self.made_from, self.region))

    def __hash__(self) -> int:
        return hash(self.identity)

    @cached_property
    def name(self) -> str:
        file_name = printable(self.path if self.made_from else Path(self.path).name)
        return f"{file_name} [{self.page_name}]" if self.page_name else file_name

    def luminance(self, channel: str = "luminance", srgb: bool = False) -> Array:
        return self.values(channel, srgb, reads_colour_maps=False)[0]

    def values(self, channel: str, srgb: bool, reads_colour_maps: bool) -> tuple[Array, str]:
        """Its luminance, or the values that a false-colour rendering shows; and the name of any colour map."""
        if self.problem:
            raise ImageError(self.problem)
        if isinstance(image := self.made_from, ArrayImage):
            return image.values(channel, srgb) if reads_colour_maps else (image.luminance(channel, srgb), "")
        if image:
            return image.luminance(), ""
        if reads_colour_maps:
            found = files.read_values(self.path, self.page, channel=channel, srgb=srgb)
        else:
            found = files.read_samples(self.path, self.page, channel=channel, srgb=srgb), ""
        if files.stamp(self.path) != self.stamp:
            raise ImageError("the file has changed since it was opened; open it again")
        return found


class ImageSet(tuple[Source, ...]):
    """Sources that work out once what every look-up would otherwise go through them all for."""

    @cached_property
    def default_size(self) -> int:
        return default_size(self)

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash


@dataclass(frozen=True)
class Preparation:
    """The settings that turn a source into contrast; with the source, they key its summaries."""

    contrast: str
    window: str
    size: int
    channel: str
    srgb: bool
    whiten: bool
    scramble_seed: int | None
    reads_colour_maps: bool
    finds_clutter: bool

    def too_small(self, source: Source) -> str:
        """Why no window fits in an image that can be read, or nothing."""
        (rows, columns), size = source.shape, self.size
        fits = source.problem or min(rows, columns) >= size
        return "" if fits else f"at {columns}×{rows} it is smaller than the {size}×{size} window"

    def scene(self, source: Source) -> Scene:
        values, colour_map = source.values(self.channel, self.srgb, self.reads_colour_maps)
        searched = self.finds_clutter and not isinstance(source.made_from, Recipe)
        return Scene(values, find_clutter(values) if searched else None, colour_map)

    def field(self, source: Source) -> Field:
        if (why := self.too_small(source)) and min(source.shape) < SMALLEST_MEASURED:
            raise ImageError(f"{why}, and too small for exponents")
        scene = self.scene(source)
        luminance, origin = scene.only(source.region.inside(scene.values.shape) if source.region else None)
        shape = luminance.shape
        del scene
        if self.window == "centre":
            luminance = centre_window(luminance, self.size)
        if self.whiten or self.scramble_seed is not None:
            luminance = fourier_crop(luminance)
        if luminance.shape != shape:
            origin = replace(origin, filled=0.0, extent=None)
        field = take_contrast(luminance, self.contrast)
        del luminance
        if self.scramble_seed is not None:
            field = scramble(field, self.scramble_seed)
        return replace(whiten(field) if self.whiten else field, origin=origin)


def input_files(sources: Iterable[Source], settings: Settings) -> list[str]:
    """Every file that an analysis reads, which no export may overwrite."""
    paths = [settings.wavelet_file]
    for source in sources:
        paths += ["" if source.made_from else source.path, source.region.mask_path if source.region else ""]
    return [path for path in dict.fromkeys(paths) if path]


def printable(text: str) -> str:
    """A file name with any bytes that are not text replaced, so that it can be shown and saved."""
    return text.encode("utf-8", "replace").decode("utf-8")


def open_file(path: str | os.PathLike[str], group: str = "") -> list[Source]:
    """A source for each image in the file, or one that carries the reason why it cannot be read."""
    path = os.fspath(path)
    stamp = files.stamp(path)
    try:
        headers = files.probe(path)
    except ImageError as error:
        return [Source(path, problem=str(error), stamp=stamp, group=group)]
    names = [header.name or str(page + 1) for page, header in enumerate(headers)] if headers[1:] else [""]
    return [
        Source(path, page, name, header.shape, header.kind, stamp=stamp, group=group)
        for page, (name, header) in enumerate(zip(names, headers, strict=True))
    ]


def open_paths(
    paths: Iterable[str | os.PathLike[str]],
    tick: Callable[[], None] = lambda: None,
    listed: Callable[[tuple[Source, ...]], None] = lambda names: None,
) -> list[Source]:
    """The images in these files and folders. `tick` may raise to cancel, and `listed` gets their names early."""
    found = files.find_images(paths, tick)
    listed(tuple(Source(str(path)) for path in found))
    sources = []
    for path, group in zip(found, _default_groups(found), strict=True):
        tick()
        sources += open_file(path, group)
    return sources


def _default_groups(paths: Sequence[Path]) -> list[str]:
    """Each file's sub-folder of the deepest folder that holds them all, or else that folder itself."""
    folders = [Path(os.path.normpath(path.absolute())).parent.parts for path in paths]
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
    return [printable(parts[min(depth, len(parts) - 1)]) for parts in folders]


def synthetic_sources(recipe: Recipe, count: int) -> list[Source]:
    """`count` images from consecutive seeds."""
    recipes = (replace(recipe, seed=recipe.seed + index) for index in range(count))
    shape = (recipe.side, recipe.side)
    return [
        Source(f"{KINDS[one.kind]} {one.seed}", shape=shape, kind=one.title, made_from=one, group=one.title)
        for one in recipes
    ]


def sample_paths() -> list[Path]:
    """The photographs inside scikit-image's wheel, found without importing it."""
    spec = find_spec("skimage")
    assert spec is not None and spec.origin is not None
    return [Path(spec.origin).parent / "data" / name for name in SAMPLE_NAMES]


def default_size(sources: Sequence[Source]) -> int:
    """The largest N, up to 512, that fits three quarters of the images: one icon does not shrink it."""
    rooms = (min(*source.shape, source.region.square) if source.region else min(source.shape) for source in sources)
    sides = [room for room in rooms if room >= SIZES[0]]
    if not sides:
        return SIZES[0] if sources else LARGEST_DEFAULT_SIZE
    return min(floor_power_of_two(np.quantile(sides, 0.25, method="higher")), LARGEST_DEFAULT_SIZE)
