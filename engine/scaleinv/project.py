"""Projects: a document as one versioned JSON file, which holds data only."""

import base64
import json
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from scaleinv import files
from scaleinv.document import Document
from scaleinv.errors import ScaleinvError
from scaleinv.export.writing import writing
from scaleinv.maths.family import Mother
from scaleinv.maths.synthetic import Recipe
from scaleinv.region import Region
from scaleinv.settings import Settings
from scaleinv.sources import Source, open_file, synthetic_sources
from scaleinv.views.view import Focus

FORMAT = 1
SUFFIX = ".scaleinv"
MISSING_FILE = "the file is missing; use File → Locate missing images"
LARGEST_BYTES = 500 << 20


@dataclass(frozen=True)
class Project:
    document: Document
    layout: dict[str, str] = field(default_factory=dict)  # the window's; the engine only keeps it


@dataclass(frozen=True)
class _Image:
    path: str = ""
    page: int = 0
    bytes: int = 0
    shape: tuple[int, int] = (0, 0)
    recipe: Recipe | None = None
    group: str = ""
    ticked: bool = True
    corners: tuple[tuple[float, float], ...] = ()
    mask: str = ""
    window: int = 0  # the largest that fits in the region


@dataclass(frozen=True)
class _Stored:
    settings: Settings
    images: list[_Image]
    focus: Focus
    selected: int | None
    wavelet: str | None  # Ψ as base64 of little-endian doubles, row by row
    layout: dict[str, str]


def is_project(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def save_project(path: str | os.PathLike[str], project: Project) -> None:
    if not is_project(path):
        raise ScaleinvError(f"a project's name must end in {SUFFIX}")
    document, folder = project.document, Path(os.path.realpath(path)).parent
    settings, focus, psi = document.settings, document.focus, document.saved_wavelet
    relative = _relative_to(folder)
    if settings.wavelet_file:
        settings = replace(settings, wavelet=relative(settings.wavelet_file))
    content = {
        "application": "scaleinv",
        "format": FORMAT,
        "version": version("scaleinv"),
        "settings": asdict(settings),
        "focus": {name: value for name, value in vars(focus).items() if name != "image"},
        "selected": document.sources.index(focus.image) if focus.image in document.sources else None,
        "images": [_entry(source, k not in document.unticked, relative) for k, source in enumerate(document.sources)],
        "layout": project.layout,
        "wavelet": psi and base64.b64encode(psi.values.astype("<f8").tobytes()).decode(),
    }
    with writing(path, document.inputs) as stream:
        stream.write(json.dumps(content, indent=1, allow_nan=False).encode())


def load_project(path: str | os.PathLike[str], tick: Callable[[], None] = lambda: None) -> Project:
    stored, psi = _read(Path(path))
    folder = Path(os.path.realpath(path)).parent

    def absolute(relative: str) -> str:
        return os.path.normpath(folder / relative)

    opened: dict[str, list[Source]] = {}
    sources = []
    for image in stored.images:
        tick()
        if image.recipe:
            source = synthetic_sources(image.recipe, 1)[0]
        else:
            wanted = Source(absolute(image.path), image.page, shape=image.shape, stamp=(image.bytes, 0))
            source = _reopened(wanted, wanted.path, opened)
        region = Region(image.corners, square=image.window) if image.corners else None
        if image.mask:
            region = Region((), absolute(image.mask), files.stamp(absolute(image.mask)), image.window)
        sources.append(replace(source, group=image.group, region=region))
    settings = stored.settings
    if settings.wavelet_file:
        settings = replace(settings, wavelet=absolute(settings.wavelet_file))
    selected = sources[stored.selected] if stored.selected is not None and 0 <= stored.selected < len(sources) else None
    unticked = frozenset(place for place, image in enumerate(stored.images) if not image.ticked)
    document = Document(tuple(sources), unticked, settings, replace(stored.focus, image=selected), psi)
    return Project(document, stored.layout)


def missing(sources: Sequence[Source]) -> list[Source]:
    return [source for source in sources if source.problem == MISSING_FILE]


def locate(sources: Sequence[Source], folder: str, tick: Callable[[], None] = lambda: None) -> dict[Source, Source]:
    """Each missing image that one file under `folder` matches best, by name, size and the folders above it."""
    candidates = defaultdict(list)
    for path in files.find_images([folder], tick):
        candidates[path.name].append(path)

    def best(old: str, size: int) -> str | None:
        scores = {
            str(path): _common_ending(path, Path(old))
            for path in candidates[Path(old).name]
            if size in (0, files.stamp(str(path))[0])
        }
        leaders = [path for path, score in scores.items() if score == max(scores.values())]
        return leaders[0] if len(leaders) == 1 else None

    opened: dict[str, list[Source]] = {}
    found = {}
    for source in missing(sources):
        tick()
        if new := best(source.path, source.stamp[0]):
            region = source.region
            if (
                region
                and region.mask_path
                and not Path(region.mask_path).exists()
                and (mask := best(region.mask_path, 0))
            ):
                region = replace(region, mask_path=mask, stamp=files.stamp(mask))
            found[source] = replace(_reopened(source, new, opened), group=source.group, region=region)
    return found


def _common_ending(first: Path, second: Path) -> int:
    pairs = enumerate(zip(reversed(first.parts), reversed(second.parts), strict=False))
    return next((count for count, (a, b) in pairs if a != b), len(first.parts))


def _reopened(wanted: Source, path: str, opened: dict[str, list[Source]]) -> Source:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises when access is denied)
        return replace(wanted, problem=MISSING_FILE)
    if path not in opened:
        opened[path] = open_file(path)
    pages = opened[path]
    if 0 <= wanted.page < len(pages):
        return pages[wanted.page]
    return replace(wanted, path=path, problem=pages[0].problem or f"the file no longer has an image {wanted.page + 1}")


def _relative_to(base: Path) -> Callable[[str], str]:
    folders: dict[Path, Path] = {}

    def relative(path: str) -> str:
        parent = Path(path).parent
        if parent not in folders:
            try:
                folders[parent] = Path(os.path.relpath(os.path.realpath(parent), base))
            except ValueError:  # on another drive
                folders[parent] = parent
        return (folders[parent] / Path(path).name).as_posix()

    return relative


def _entry(source: Source, ticked: bool, relative: Callable[[str], str]) -> dict[str, Any]:
    entry: dict[str, Any] = {"group": source.group, "ticked": ticked}
    if isinstance(source.made_from, Recipe):
        entry["recipe"] = asdict(source.made_from)
    elif source.made_from:
        raise ScaleinvError("a project refers to files, so save the arrays as .npy files first")
    else:
        entry |= {"path": relative(source.path), "page": source.page, "bytes": source.stamp[0], "shape": source.shape}
    if region := source.region:
        entry |= {"corners": region.corners} if region.corners else {"mask": relative(region.mask_path)}
        entry["window"] = region.square
    return entry


def _read(path: Path) -> tuple[_Stored, Mother | None]:
    from pydantic import TypeAdapter, ValidationError

    try:
        content = json.loads(path.read_bytes()) if path.is_file() and path.stat().st_size < LARGEST_BYTES else None
    except OSError as error:
        raise ScaleinvError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ScaleinvError(f"{path} is damaged or is not a Scaleinv project") from error
    if not isinstance(content, dict) or content.get("application") != "scaleinv":
        raise ScaleinvError(f"{path} is not a Scaleinv project" if path.exists() else f"{path} does not exist")
    if isinstance(content.get("format"), int) and content["format"] > FORMAT:
        raise ScaleinvError(f"{path} was saved by a newer Scaleinv (format {content['format']}); update to open it")
    try:
        if isinstance(content.get("focus"), dict):
            content["focus"].pop("image", None)
        stored = TypeAdapter(_Stored).validate_python(content)
        values = np.frombuffer(base64.b64decode(stored.wavelet or ""), "<f8")
        return stored, Mother(values.reshape(round(len(values) ** 0.5), -1)) if len(values) else None
    except ValidationError as error:
        first = error.errors()[0]
        raise ScaleinvError(f"{path} is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except ValueError as error:
        raise ScaleinvError(f"{path} is damaged: its wavelet cannot be read") from error
