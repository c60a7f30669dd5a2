"""Making the entries of a set from files, folders and recipes."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import islice, takewhile
from pathlib import Path

from scaleinv import io
from scaleinv.errors import ImageError
from scaleinv.maths.images.synthetic import KINDS, Recipe
from scaleinv.model.document import Document
from scaleinv.model.image import Image, open_file, printable
from scaleinv.model.recordings import in_series_order
from scaleinv.model.sample import Entry, Labels, Sample
from scaleinv.model.settings import SIZES

EXAMPLE_SCENES = (
    "astronaut.png",
    "camera.png",
    "chelsea.png",
    "coffee.png",
    "coins.png",
    "motorcycle_left.png",
    "rocket.jpg",
)
EXAMPLE_TEXTURE = "brick.png"
LARGEST_TRIED = 1 << 24  # in pixels; a larger image is taken on its header's word, to keep opening quick


def entry_of(image: Image) -> Entry:
    """The whole image. One that has no file is grouped by how it was made."""
    group = image.kind if isinstance(image.made_from, Recipe) else "arrays" if image.made_from else ""
    return Entry(Sample(image), Labels(group))


def open_paths(
    paths: Iterable[str | os.PathLike[str]],
    tick: Callable[[], None] = lambda: None,
    listed: Callable[[tuple[Entry, ...]], None] = lambda names: None,
) -> list[Entry]:
    """The images in these files and folders. `tick` may raise to cancel, and `listed` gets their names early."""
    found = io.find_images(paths, tick)
    listed(tuple(entry_of(Image(str(path))) for path in found))
    files = []
    for path in found:
        tick()
        files.append(open_file(path))
    files = in_series_order(files)
    labelled = zip(files, _default_labels(files, tick), strict=True)
    return [Entry(Sample(image), labels) for images, labels in labelled for image in images]


def _default_labels(files: Sequence[Sequence[Image]], tick: Callable[[], None]) -> list[Labels]:
    """From group/subject/file, under the deepest folder that holds all the usable files, which else names the group."""
    folders = [Path(os.path.normpath(images[0].path)).parent.parts for images in files]
    largest = [max(images, key=lambda image: min(image.shape)) for images in files]
    places = [k for k, image in enumerate(largest) if not image.problem and min(image.shape) >= SIZES[0]]
    places = places or list(range(len(files)))

    @cache
    def decodes(place: int) -> bool:
        tick()
        return _decodes(largest[place])

    def branches(level: int) -> list[list[int]]:
        """Two of the folders at this level, if there are two. A file may be broken behind a sound header."""
        found: dict[tuple[str, ...], list[int]] = {}
        for place in places:
            found.setdefault(folders[place][level : level + 1], []).append(place)
        usable = (branch for branch in found.values() if len(found) == 1 or any(map(decodes, branch)))
        return list(islice(usable, 2))

    while True:
        levels = zip(*(folders[place] for place in places), strict=False)
        depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        if all(len(folders[place]) <= depth + 1 for place in places) or len(live := branches(depth)) != 1:
            break
        places = live[0]
    # One name for them all, such as "images", is not a subject's.
    has_subjects = len(branches(depth + 1)) > 1
    # Nor are the folders on the way to files that were gathered from all over.
    has_subjects &= (
        len(lengths := {len(folders[place]) for place in places}) == 1 or max(lengths, default=0) <= depth + 3
    )
    groups = [printable(parts[min(depth, len(parts) - 1)]) for parts in folders]
    subjects = [printable("".join(parts[depth + 1 : depth + 2])) if has_subjects else "" for parts in folders]
    if len(used := {groups[place] for place in places}) == 1:  # a stray file does not make a second group
        groups = [*used] * len(files)
    return list(map(Labels, groups, subjects))


def _decodes(image: Image) -> bool:
    try:
        return image.shape[0] * image.shape[1] > LARGEST_TRIED or image.luminance().size > 0
    except ImageError:
        return False


def synthetic_entries(recipe: Recipe, count: int) -> list[Entry]:
    """`count` images from consecutive seeds."""
    recipes, shape = (replace(recipe, seed=recipe.seed + index) for index in range(count)), (recipe.side, recipe.side)
    return [entry_of(Image(f"{KINDS[r.kind]} {r.seed}", shape=shape, kind=r.title, made_from=r)) for r in recipes]


def example_paths() -> list[Path]:
    """The photographs inside scikit-image's wheel, found without importing it."""
    spec = find_spec("skimage")
    assert spec is not None and spec.origin is not None
    return [Path(spec.origin).parent / "data" / name for name in (*EXAMPLE_SCENES, EXAMPLE_TEXTURE)]


def example_document() -> Document:
    """Scenes to measure. After the first come a single fractal and a wall, to compare with, so those are unticked."""
    *photographs, wall = open_paths(example_paths())
    [fractal] = synthetic_entries(Recipe("brownian"), 1)
    first, *others = (Entry(one.sample, Labels("scenes")) for one in photographs)
    textures = (Entry(one.sample, Labels("textures")) for one in (fractal, wall))
    return Document((first, *textures, *others), unticked=frozenset({1, 2}))
