"""Projects: a document as one versioned JSON file, which holds data only."""

import base64
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

import numpy as np
import xxhash

from scaleinv import io
from scaleinv.errors import ScaleinvError
from scaleinv.io.atomic import atomic_file
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.synthetic import Recipe
from scaleinv.maths.scene.regions import Box
from scaleinv.maths.wavelets.family import Mother
from scaleinv.model.changes import moved_along
from scaleinv.model.composition import Composition
from scaleinv.model.document import MOST_PINS, Controls, Document, Pin
from scaleinv.model.image import Image
from scaleinv.model.locating import carried, reopened
from scaleinv.model.migrations import figure_from_format_2, upgraded
from scaleinv.model.opening import synthetic_entries
from scaleinv.model.options import validated
from scaleinv.model.region import Region, Ring
from scaleinv.model.region_rows import named
from scaleinv.model.sample import Entry, Labels, Sample
from scaleinv.model.settings import Settings
from scaleinv.version import VERSION

PROJECT_FORMAT = 3
SUFFIX = ".scaleinv"
LARGEST_BYTES = 500 << 20
FARTHEST_CORNER = 1e9
# A digest of each project file as one window or script last read or wrote it, by its real path.
Seen: TypeAlias = dict[Path, str]


class SavedElsewhere(ScaleinvError):
    """Saving would discard what another window or script has saved."""


class FolderGone(ScaleinvError):
    """Saving would make the project's old folder again."""


@dataclass(frozen=True)
class Project:
    document: Document
    layout: dict[str, str] = field(default_factory=dict)  # the window's; the engine only keeps it


@dataclass(frozen=True)
class _StoredEntry:
    path: str = ""
    page: int = 0
    bytes: int = 0
    shape: tuple[int, int] = (0, 0)
    recipe: Recipe | None = None
    group: str = ""
    subject: str = ""
    region: str = ""
    others: tuple[tuple[str, str], ...] = ()
    ticked: bool = True
    corners: Ring = ()
    rings: tuple[Ring, ...] = ()
    ellipse: bool = False
    mask: str = ""
    label: int = 0
    label_page: int = 0
    label_box: Box = (0, 0, 0, 0)
    window: int = 0  # the largest that fits in the region
    problem: str = ""
    drawn_on: tuple[int, int] = (0, 0)
    pixels: str = ""
    found_by: str = ""

    def __post_init__(self) -> None:
        left, top, right, bottom = self.label_box
        size = -(-max(right - left, 0) * max(bottom - top, 0) // 8)
        if self.pixels and len(base64.b64decode(self.pixels, validate=True)) != size:
            raise ValueError("has an object that does not fill its box")
        if not all(self.rings) or (self.rings and not self.corners) or (self.label and not self.mask):
            raise ValueError("has a region that is not whole")
        if any(max(abs(x), abs(y)) > FARTHEST_CORNER for ring in (self.corners, *self.rings) for x, y in ring):
            raise ValueError("has a corner far outside any image")

    def as_region(self, absolute: Callable[[str], str], reloaded: Callable[[Region], Region]) -> Region | None:
        if self.mask:
            path, label = absolute(self.mask), (self.label, self.label_page, self.label_box)
            region = Region((), path, io.stamp(path), self.window, (), False, *label)
            return region if self.label else reloaded(region)  # a mask may have been redrawn since
        if self.corners:
            outline = Region(self.corners, square=self.window, rings=self.rings, ellipse=self.ellipse)
            return outline.carried(self.drawn_on, self.shape)
        if self.pixels:
            return Region(square=self.window, label_box=self.label_box, pixels=self.pixels, found_by=self.found_by)
        return Region(problem=self.problem, found_by=self.found_by) if self.problem else None


@dataclass(frozen=True)
class _StoredPin:
    settings: Settings
    images: list[_StoredEntry]
    number: int = 0


@dataclass(frozen=True)
class _Stored:
    settings: Settings
    images: list[_StoredEntry]
    controls: dict[str, dict[str, Any]]
    selected: int | None
    wavelet: str | None  # Ψ as base64 of little-endian doubles, row by row
    layout: dict[str, str]
    pins: tuple[_StoredPin, ...] = ()
    figures: tuple[Composition, ...] = ()

    def __post_init__(self) -> None:
        if len({one.name for one in self.figures}) < len(self.figures):
            raise ValueError("two figures have the same name")
        if len({one.number or place for place, one in enumerate(self.pins, 1)}) < len(self.pins):
            raise ValueError("two pins have the same number")


def is_project(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def save_project(path: str | os.PathLike[str], project: Project, seen: Seen | None = None) -> Document:
    """Gives the document as saved: if its project's folder was renamed, its files are looked for in the new one."""
    if not is_project(path):
        raise ScaleinvError(f"a project's name must end in {SUFFIX}")
    document, real, seen = project.document, Path(os.path.realpath(path)), {} if seen is None else seen
    folder = real.parent
    for old in [known.parent for known in list(seen) if not os.path.isdir(known.parent)]:  # noqa: PTH112
        if old == folder:
            raise FolderGone(
                f"the folder {folder} has been renamed, moved or deleted; save the project where it is now"
            )
        document = moved_along(document, old, folder)
    psi = document.saved_wavelet
    relative = _relative_to(folder)

    def settings_of(settings: Settings) -> dict[str, Any]:
        return asdict(settings) | ({"wavelet": relative(settings.wavelet_file)} if settings.wavelet_file else {})

    content = {
        "application": "scaleinv",
        "format": PROJECT_FORMAT,
        "version": VERSION,
        "settings": settings_of(document.settings),
        "controls": {name: vars(controls) for name, controls in document.controls.items()},
        "selected": document.selected,
        "images": [_stored(entry, k not in document.unticked, relative) for k, entry in enumerate(document.entries)],
        "pins": [
            {
                "number": pin.number,
                "settings": settings_of(pin.settings),
                "images": [_stored(entry, True, relative) for entry in pin.entries],
            }
            for pin in document.pins
        ],
        "figures": [asdict(one.with_paths(relative)) for one in document.compositions],
        "layout": project.layout,
        "wavelet": psi and base64.b64encode(psi.values.astype("<f8").tobytes()).decode(),
    }
    text = json.dumps(content, indent=1, allow_nan=False).encode()
    with atomic_file(path, document.inputs) as stream:
        stream.write(text)
        if real in seen and real.exists() and _digest(real.read_bytes()) != seen[real]:
            raise SavedElsewhere(f"{real.name} has been changed by another window or program since it was opened here")
    seen[real] = _digest(text)
    return document


def _digest(content: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def load_project(
    path: str | os.PathLike[str],
    kinds: Mapping[str, type[Controls]],
    tick: Callable[[], None] = lambda: None,
    seen: Seen | None = None,
) -> Project:
    """`kinds` are the panels' controls, by name."""
    folder = Path(os.path.realpath(path)).parent

    def absolute(relative: str) -> str:
        return os.path.normpath(folder / relative)

    stored, controls, psi = _read(Path(path), kinds, absolute, {} if seen is None else seen)
    opened: dict[str, list[Image]] = {}
    made = cache(lambda recipe: synthetic_entries(recipe, 1)[0].image)  # so that its regions share one reading
    reloaded = cache(Region.reloaded)

    def entry(one: _StoredEntry) -> Entry:
        tick()
        if one.recipe:
            sample = Sample(made(one.recipe), one.as_region(absolute, reloaded))
        else:
            wanted = Image(absolute(one.path), one.page, shape=one.shape, stamp=(one.bytes, 0))
            sample = carried(Sample(wanted, one.as_region(absolute, reloaded)), reopened(wanted, wanted.path, opened))
        [(_, sample)] = named(sample.image, [(one.region, sample.region)])
        return Entry(sample, Labels(one.group, one.subject, one.region, one.others))

    entries = tuple(map(entry, stored.images))
    pins = tuple(
        Pin(tuple(map(entry, pin.images)), pin.settings, pin.number or place)
        for place, pin in enumerate(stored.pins[:MOST_PINS], 1)
    )
    figures = tuple(one.with_paths(absolute) for one in stored.figures)
    selected = stored.selected if stored.selected in range(len(entries)) else None
    unticked = frozenset(place for place, one in enumerate(stored.images) if not one.ticked)
    return Project(Document(entries, unticked, stored.settings, controls, selected, psi, pins, figures), stored.layout)


def _relative_to(base: Path) -> Callable[[str], str]:
    folders: dict[Path, Path] = {}

    def relative(path: str) -> str:
        parent = Path(path).parent
        if parent not in folders:
            try:
                # A link inside the project's folder moves with it, so it is kept as a link.
                inside = parent.is_relative_to(base) and ".." not in parent.parts
                folders[parent] = Path(os.path.relpath(parent if inside else os.path.realpath(parent), base))
            except ValueError:  # on another drive
                folders[parent] = parent
        return (folders[parent] / Path(path).name).as_posix()

    return relative


def _stored(entry: Entry, ticked: bool, relative: Callable[[str], str]) -> dict[str, Any]:
    image, stored = entry.image, {name: text for name, text in vars(entry.labels).items() if text} | {"ticked": ticked}
    if isinstance(image.made_from, Recipe):
        stored["recipe"] = asdict(image.made_from)
    elif image.made_from:
        raise ScaleinvError("a project refers to files, so save the arrays as .npy files first")
    else:
        stored |= {"path": relative(image.path), "page": image.page, "bytes": image.stamp[0], "shape": image.shape}
    if region := entry.sample.region:
        stored |= region.as_data() | ({"mask": relative(region.mask_path)} if region.mask_path else {})
    return stored


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _mother(values: Array) -> Mother:
    psi = Mother(values)
    if np.allclose(psi.values, values, rtol=0, atol=1e-9):
        psi.values = values  # normalising a second time would change its last bits at every save
    return psi


def _read(
    path: Path, kinds: Mapping[str, type[Controls]], absolute: Callable[[str], str], seen: Seen
) -> tuple[_Stored, dict[str, Controls], Mother | None]:
    try:
        readable = path.is_file() and path.stat().st_size < LARGEST_BYTES
        text = path.read_bytes() if readable else b"null"
        content = json.loads(text, parse_constant=_refuse_constant)
        seen[Path(os.path.realpath(path))] = _digest(text)
    except OSError as error:
        raise ScaleinvError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ScaleinvError(f"{path} is damaged or is not a Scaleinv project") from error
    if not isinstance(content, dict) or content.get("application") != "scaleinv":
        raise ScaleinvError(f"{path} is not a Scaleinv project" if path.exists() else f"{path} does not exist")
    if isinstance(content.get("format"), int) and content["format"] > PROJECT_FORMAT:
        raise ScaleinvError(f"{path} was saved by a newer Scaleinv (format {content['format']}); update to open it")
    # Settings would take a relative name to start from the working folder.
    pins = content.get("pins")
    for part in [content, *(pins if isinstance(pins, list) else [])]:
        settings = part.get("settings") if isinstance(part, dict) else None
        if isinstance(settings, dict) and str(settings.get("wavelet")).lower().endswith(".npy"):
            settings["wavelet"] = absolute(str(settings["wavelet"]))
    try:
        stored = validated(_Stored, upgraded(content))
        if content.get("format") == 2:
            stored = replace(stored, figures=tuple(map(figure_from_format_2, stored.figures)))
        controls = {name: validated(kinds[name], values) for name, values in stored.controls.items() if name in kinds}
    except ScaleinvError as error:
        raise ScaleinvError(f"{path} is damaged: {error}") from error
    try:
        values = np.frombuffer(base64.b64decode(stored.wavelet or ""), "<f8")
        return stored, controls, _mother(values.reshape(round(len(values) ** 0.5), -1)) if len(values) else None
    except ValueError as error:
        raise ScaleinvError(f"{path} is damaged: its wavelet cannot be read") from error
