"""Projects: a document as one versioned JSON file, which holds data only."""

import base64
import json
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from scaleinv import files
from scaleinv.document import Document
from scaleinv.errors import ScaleinvError
from scaleinv.export.writing import writing
from scaleinv.maths.arrays import Array
from scaleinv.maths.family import Mother
from scaleinv.maths.synthetic import Recipe
from scaleinv.region import Region
from scaleinv.settings import Settings
from scaleinv.sources import Source, open_file, synthetic_sources
from scaleinv.version import VERSION
from scaleinv.views.view import Focus

FORMAT = 2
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
    content = {
        "application": "scaleinv",
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(settings) | ({"wavelet": relative(settings.wavelet_file)} if settings.wavelet_file else {}),
        "focus": {name: value for name, value in vars(focus).items() if name != "image"},
        "selected": document.sources.index(focus.image) if focus.image in document.sources else None,
        "images": [_entry(source, k not in document.unticked, relative) for k, source in enumerate(document.sources)],
        "layout": project.layout,
        "wavelet": psi and base64.b64encode(psi.values.astype("<f8").tobytes()).decode(),
    }
    with writing(path, document.inputs) as stream:
        stream.write(json.dumps(content, indent=1, allow_nan=False).encode())


def load_project(path: str | os.PathLike[str], tick: Callable[[], None] = lambda: None) -> Project:
    folder = Path(os.path.realpath(path)).parent

    def absolute(relative: str) -> str:
        return os.path.normpath(folder / relative)

    stored, psi = _read(Path(path), absolute)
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
    selected = sources[stored.selected] if stored.selected is not None and 0 <= stored.selected < len(sources) else None
    unticked = frozenset(place for place, image in enumerate(stored.images) if not image.ticked)
    document = Document(tuple(sources), unticked, stored.settings, replace(stored.focus, image=selected), psi)
    return Project(document, stored.layout)


def missing(sources: Sequence[Source]) -> list[Source]:
    return [source for source in sources if source.problem == MISSING_FILE]


def locate(sources: Sequence[Source], folder: str, tick: Callable[[], None] = lambda: None) -> dict[Source, Source]:
    """Each missing image that one file under `folder` matches best, by name, size and the folders above it.

    A file never stands in for two: folders of the same experiment often repeat names and sizes.
    """
    in_use = {os.path.realpath(source.path) for source in sources if source.problem != MISSING_FILE}
    candidates = defaultdict(list)
    for path in files.find_images([folder], tick):
        candidates[path.name].append((path, files.stamp(str(path))[0]))

    @cache
    def best(old: str, size: int) -> str | None:
        tick()
        lost = Path(old)
        return _leader({str(new): _common_ending(new, lost) for new, has in candidates[lost.name] if size in (0, has)})

    claims: dict[str, dict[str, int]] = defaultdict(dict)
    for source in missing(sources):
        if (new := best(source.path, source.stamp[0])) and os.path.realpath(new) not in in_use:
            claims[new][source.path] = _common_ending(Path(new), Path(source.path))
    moves = {_leader(scores): new for new, scores in claims.items()}

    opened: dict[str, list[Source]] = {}
    found = {}
    for source in missing(sources):
        tick()
        if new := moves.get(source.path):
            region = source.region
            lost_mask = region.mask_path if region and not files.stamp(region.mask_path)[0] else ""
            if region and lost_mask and (mask := best(lost_mask, 0)):
                region = replace(region, mask_path=mask, stamp=files.stamp(mask))
            found[source] = replace(_reopened(source, new, opened), group=source.group, region=region)
    return found


def _leader(scores: dict[str, int]) -> str | None:
    highest = max(scores.values(), default=0)
    leaders = [name for name, score in scores.items() if score == highest]
    return leaders[0] if len(leaders) == 1 else None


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
                # A link inside the project's folder moves with it, so it is kept as a link.
                inside = parent.is_relative_to(base) and ".." not in parent.parts
                folders[parent] = Path(os.path.relpath(parent if inside else os.path.realpath(parent), base))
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


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _mother(values: Array) -> Mother:
    psi = Mother(values)
    if np.allclose(psi.values, values, rtol=0, atol=1e-9):
        psi.values = values  # normalising a second time would change its last bits at every save
    return psi


def _read(path: Path, absolute: Callable[[str], str]) -> tuple[_Stored, Mother | None]:
    from pydantic import TypeAdapter, ValidationError

    try:
        readable = path.is_file() and path.stat().st_size < LARGEST_BYTES
        content = json.loads(path.read_bytes(), parse_constant=_refuse_constant) if readable else None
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
        # Settings would take a relative name to start from the working folder.
        wavelet = content["settings"].get("wavelet") if isinstance(content.get("settings"), dict) else None
        if isinstance(wavelet, str) and wavelet.lower().endswith(".npy"):
            content["settings"]["wavelet"] = absolute(wavelet)
        stored = TypeAdapter(_Stored).validate_python(content)
        values = np.frombuffer(base64.b64decode(stored.wavelet or ""), "<f8")
        return stored, _mother(values.reshape(round(len(values) ** 0.5), -1)) if len(values) else None
    except ValidationError as error:
        first = error.errors()[0]
        raise ScaleinvError(f"{path} is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except ValueError as error:
        raise ScaleinvError(f"{path} is damaged: its wavelet cannot be read") from error
