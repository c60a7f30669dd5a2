"""Making the entries of a set from files, folders and recipes."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import repeat, takewhile
from pathlib import Path

from scaleinv import io
from scaleinv.maths.images.synthetic import KINDS, Recipe
from scaleinv.model.image import Image, open_file, printable
from scaleinv.model.sample import Entry, Labels, Sample

EXAMPLE_NAMES = (
    *(f"{name}.png" for name in ("camera", "astronaut", "brick", "chelsea", "coffee", "coins", "grass", "gravel")),
    "motorcycle_left.png",
    "rocket.jpg",
)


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
    entries = []
    for path, labels in zip(found, _default_labels(found), strict=True):
        tick()
        entries += [Entry(Sample(image), labels) for image in open_file(path)]
    return entries


def _default_labels(paths: Sequence[Path]) -> list[Labels]:
    """From group/subject/file, under the deepest folder that holds them all, which else names the group."""
    folders = [Path(os.path.normpath(path.absolute())).parent.parts for path in paths]
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
    groups = [printable(parts[min(depth, len(parts) - 1)]) for parts in folders]
    subjects = [printable("".join(parts[depth + 1 : depth + 2])) for parts in folders]
    # One name for them all, such as "images", is not a subject's.
    return [Labels(*pair) for pair in zip(groups, subjects if len(set(subjects)) > 1 else repeat(""), strict=False)]


def synthetic_entries(recipe: Recipe, count: int) -> list[Entry]:
    """`count` images from consecutive seeds."""
    recipes, shape = (replace(recipe, seed=recipe.seed + index) for index in range(count)), (recipe.side, recipe.side)
    return [entry_of(Image(f"{KINDS[r.kind]} {r.seed}", shape=shape, kind=r.title, made_from=r)) for r in recipes]


def example_paths() -> list[Path]:
    """The photographs inside scikit-image's wheel, found without importing it."""
    spec = find_spec("skimage")
    assert spec is not None and spec.origin is not None
    return [Path(spec.origin).parent / "data" / name for name in EXAMPLE_NAMES]
