"""The public Python interface. The command line is built on it."""

import os
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from scaleinv.analyses.reconstruction import reconstruct, whole_field
from scaleinv.analyses.results import results
from scaleinv.analyses.wavelet import learn
from scaleinv.document import FOCUS_NAMES, SETTING_NAMES, Document
from scaleinv.errors import ScaleinvError
from scaleinv.export.page import Page
from scaleinv.export.record import record
from scaleinv.export.saving import save
from scaleinv.figure import Figure
from scaleinv.files.in_memory import array_images
from scaleinv.maths.arrays import Array
from scaleinv.maths.synthetic import Recipe
from scaleinv.project import Project, is_project, load_project, save_project
from scaleinv.region import Region
from scaleinv.settings import with_one_range
from scaleinv.sources import Source, open_paths, synthetic_sources
from scaleinv.study import Progress, Study
from scaleinv.views import view
from scaleinv.views.view import Focus

PathLike: TypeAlias = str | os.PathLike[str]
Images: TypeAlias = PathLike | Array | Source | Iterable["Images"] | Mapping[str, "Images"]
Choices = TypeVar("Choices")


def synthetic(kind: str, count: int = 1, **parameters: Any) -> list[Source]:
    """Images with known exponents, to give to `Analysis`; `.luminance()` gives one as an array.

    `kind` is brownian (hurst), log-normal (c1, c2, basis), log-poisson (gamma, beta, dimension, basis),
    gasket, random-gasket or noise. All take `side` and `seed`.
    """
    refuse_unknown("parameter", parameters, vars(Recipe()).keys() - {"kind"})
    return synthetic_sources(_checked(Recipe(), kind=kind, **parameters), count)


class Png(bytes):
    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<PNG of {len(self):,} bytes>"


class Analysis:
    """A set of images with its settings. Results are computed when asked for, and remembered.

    `images` is a file, folder, project or array, a list of them, or a dict of them by group name.
    `settings` are the command line's options, such as `contrast="log"` or `levels=(3, 7)`.
    `mask` is an image file, white where to analyse. `executor` spreads the images over its workers.
    """

    def __init__(
        self,
        images: Images,
        *,
        mask: PathLike | None = None,
        executor: Executor | None = None,
        progress: Progress = lambda what, done, total: None,
        **settings: Any,
    ) -> None:
        refuse_unknown("setting", settings, SETTING_NAMES)
        only = images[0] if isinstance(images, list) and len(images) == 1 else images
        self._project_files = [os.fspath(only)] if isinstance(only, str | os.PathLike) and is_project(only) else []
        if self._project_files:
            document = load_project(self._project_files[0]).document
        else:
            document = Document(_numbered(_sources(images)))
        if not document.sources:
            raise ScaleinvError("no images were given")
        if mask is not None:
            if not isinstance(mask, str | os.PathLike):
                raise ScaleinvError("mask must be an image file; to mask an array, set its unwanted pixels to NaN")
            document = _masked(document, Path(mask).absolute())
        self._document = document = replace(document, settings=_checked(document.settings, **with_one_range(settings)))
        self.study = Study(document.ticked, document.settings, progress, executor, saved=document.saved_wavelet)

    @property
    def inputs(self) -> list[str]:
        return self._document.inputs + self._project_files

    def results(self, *keys: str) -> dict[str, Any]:
        """The contents of results.json: every key, or only those named."""
        return results(self.study, keys or None)

    def wavelet(self) -> Array:
        """The learnt Ψ, N×N."""
        return learn(self.study).psi.values.copy()

    def reconstruct(
        self, image: int = 0, level: int | None = None, method: str = "least-squares", corner: bool = False
    ) -> Array:
        """One image rebuilt from levels up to `level`, in its own shape and units."""
        return reconstruct(self.study, whole_field(self.study, self._image(image)), level, method, corner).luminance

    def figure(self, panel: str, **shown: Any) -> Figure:
        """What a panel shows, as plain data. `shown` sets the panel's own controls, such as `level=5`."""
        return view(panel).figure(self.study, self._focus(shown))

    def plot(self, panel: str, **shown: Any) -> Png:
        """A panel as a picture, which a notebook displays."""
        from scaleinv.export.drawing import render

        return Png(render(self.figure(panel, **shown), ".png", Page(dpi=130, caption=True)))

    def export(
        self,
        panel: str,
        path: PathLike,
        *,
        width_mm: float | None = None,
        dpi: int = Page.dpi,
        font_size: float = Page.font_size,
        caption: bool = False,
        array: str | None = None,
        **shown: Any,
    ) -> None:
        """Save a panel: its figure (.pdf, .svg, .png, .tif), its numbers (.csv) or its arrays (.npz, .mat).

        With `array`, only the array of that name is saved (.npy, .tif or .csv).
        """
        page, focus = Page(width_mm, dpi, font_size, caption), self._focus(shown)
        figure = view(panel).figure(self.study, focus)
        save(figure, Path(path), page, record(self.study, panel, focus, figure.note), self.inputs, array)

    def report(self, path: PathLike) -> None:
        """Write the self-contained HTML report."""
        from scaleinv.export.report import write_report

        write_report(Path(path), self.study, self._document.focus, self.inputs)

    def save(self, path: PathLike) -> None:
        """Write a project that the window can open."""
        save_project(path, Project(self._document))

    def _image(self, place: int) -> Source:
        if not isinstance(place, int | np.integer) or not 0 <= place < len(self.study.sources):
            raise ScaleinvError(f"image must be a number from 0 to {len(self.study.sources) - 1}")
        return self.study.sources[place]

    def _focus(self, shown: dict[str, Any]) -> Focus:
        refuse_unknown("control", shown, FOCUS_NAMES)
        focus = self._document.focus
        image = self._image(shown["image"]) if "image" in shown else focus.image
        return replace(_checked(focus, **{**shown, "image": None}), image=image)


def refuse_unknown(kind: str, given: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        raise ScaleinvError(f"unknown {kind} {unknown[0]!r}; choose from {', '.join(sorted(known))}")


def _checked(choices: Choices, /, **changes: Any) -> Choices:
    """A changed copy of a dataclass, in which each value has its field's type."""
    from pydantic import ValidationError

    for name, value in changes.items():
        if isinstance(value, np.ndarray | np.generic):
            changes[name] = value = value.tolist()
        if isinstance(value, os.PathLike):
            changes[name] = os.fspath(value)
        elif isinstance(value, int) and isinstance(getattr(choices, name), str):
            changes[name] = str(value)
    try:
        return _adapter(cast(Any, type(choices))).validate_python({**vars(choices), **changes})
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise ScaleinvError(" ".join([*map(str, first["loc"][:1]), reason])) from error


@cache
def _adapter(kind: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _sources(images: Any) -> list[Source]:
    if isinstance(images, Source):
        return [images]
    if isinstance(images, Mapping):
        return [replace(source, group=str(name)) for name, part in images.items() for source in _sources(part)]
    if hasattr(images, "__array__"):
        return [
            Source("", shape=one.header.shape, kind=one.header.kind, made_from=one, group="arrays")
            for one in array_images(images)
        ]
    if not isinstance(images, str | os.PathLike | Iterable):
        raise ScaleinvError(f"images must be paths or arrays, not {type(images).__name__}")
    items = [images] if isinstance(images, str | os.PathLike) else list(images)
    if not all(isinstance(item, str | os.PathLike) for item in items):
        return [source for item in items for source in _sources(item)]
    if any(map(is_project, items)):
        raise ScaleinvError("a project must be given on its own")
    if sources := open_paths(items):
        return sources
    raise ScaleinvError(f"no images found in {', '.join(map(str, items)) or 'an empty list'}")


def _numbered(sources: list[Source]) -> tuple[Source, ...]:
    return tuple(source if source.path else replace(source, path=f"array {k}") for k, source in enumerate(sources))


def _masked(document: Document, path: Path) -> Document:
    region, real = Region.mask(str(path)), path.resolve()
    itself = {k for k, source in enumerate(document.sources) if Path(source.path).resolve() == real}
    document = document.with_replaced({source: replace(source, region=region) for source in document.sources})
    return replace(document, unticked=document.unticked | itself)
