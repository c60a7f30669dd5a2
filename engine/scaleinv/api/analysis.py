"""A set of images with its settings, as a script sees it."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from scaleinv import features
from scaleinv.api.inputs import Images, PathLike, entries_of, with_files, with_settings
from scaleinv.compute.calling import handed_out, one_blas_thread
from scaleinv.compute.runner import Runner
from scaleinv.compute.study import Study
from scaleinv.errors import Progress, ScaleinvError
from scaleinv.estimators.boxes import MassDimensions, mass_dimensions
from scaleinv.estimators.code.reconstruction import reconstruct
from scaleinv.estimators.directions import Directions, directions
from scaleinv.estimators.learning import block_wavelet_name, learn
from scaleinv.estimators.multifractal import Multifractal, multifractal
from scaleinv.estimators.scaling.choice import Estimator
from scaleinv.estimators.scaling.exponents import Scaling, exponents, hurst_scaling
from scaleinv.estimators.scaling.image_fits import ImageFits
from scaleinv.estimators.verdict import Verdict, verdict
from scaleinv.export.composing import composed, export_composition, page_of
from scaleinv.export.panel_files import check_export_path, export_figure
from scaleinv.export.presets import composition_named
from scaleinv.export.record import record
from scaleinv.export.results import plain, results
from scaleinv.export.scripted_panes import scripted_pane
from scaleinv.features.groups.table import image_table
from scaleinv.features.maps.analysis import exponent_map, full_size
from scaleinv.figures.description import Figure
from scaleinv.figures.page import Page
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate
from scaleinv.model.changes import find_changes
from scaleinv.model.composition import ComposedPane, Composition
from scaleinv.model.document import Controls, Document, Pin
from scaleinv.model.image import Stamp
from scaleinv.model.objects import with_objects
from scaleinv.model.options import checked, options_of, refuse_unknown, require
from scaleinv.model.project import Project, SavedElsewhere, Seen, is_project, load_project, save_project
from scaleinv.model.sample import Sample
from scaleinv.model.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

T = TypeVar("T")
Own = TypeVar("Own", bound="Analysis")
Arguments = ParamSpec("Arguments")
MOST_ATTEMPTS = 3


class Png(bytes):
    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<PNG of {len(self):,} bytes>"


@dataclass(frozen=True)
class _Arguments(Settings):
    """Only its signature is used: it shows a type checker every setting, though each is declared once."""

    images: Images
    mask: PathLike | None = field(default=None, kw_only=True)
    regions: PathLike | None = field(default=None, kw_only=True)
    design: PathLike | None = field(default=None, kw_only=True)
    executor: Executor | None = field(default=None, kw_only=True)
    progress: Progress = field(default=Runner.progress, kw_only=True)


def _taking(
    kind: Callable[Arguments, Any],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, Arguments], None]]:
    return lambda method: method


def measuring(method: Callable[Concatenate[Own, Arguments], T]) -> Callable[Concatenate[Own, Arguments], T]:
    """Runs a method on the files as they are now, and again if one changes meanwhile."""

    @wraps(method)
    def run(self: Own, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> T:
        with self.runner.running(), one_blas_thread():
            self._follow_files()
            for _ in range(MOST_ATTEMPTS):
                try:
                    result = method(self, *arguments, **named)
                except ScaleinvError:
                    if self._follow_files():
                        continue
                    raise
                if not self._follow_files():
                    return handed_out(result, shared=(ImageFits, Estimator))
        raise ScaleinvError("the files keep changing while they are measured; try again when they are finished")

    return run


class Analysis:
    """A set of images with its settings. Results are computed when asked for, and remembered.

    A file that has been replaced or deleted since is measured again or skipped, with a warning.

    Parameters
    ----------
    images : path, array, list or dict
        A file, folder, project or array; a list of them; or a dict of them by group name.
    mask : path, optional
        An image file, white where to analyse.
    regions : path, optional
        A label image, an ImageJ .roi or .zip, a TIFF with an overlay, or a folder of them matched by name.
        Each region of each image is then a sample.
    design : path, optional
        A CSV file with a ``file`` column, and any of ``group``, ``subject`` and labels of your own.
    executor : concurrent.futures.Executor, optional
        Spreads the images over its workers.
    progress : callable, optional
        Called with ``(what, done, total)`` during long work.
    **settings
        The fields of `Settings`, which override a project's. With ``objects="bright"`` or ``"dark"``, objects are
        found in every image, and each is a sample.

    Raises
    ------
    ScaleinvError
        From any method, for a wrong argument or a result that the images cannot support.

    Examples
    --------
    >>> round(Analysis(synthetic("brownian", hurst=0.7)).hurst().value, 1)
    0.7
    """

    @_taking(_Arguments)
    def __init__(
        self,
        images: Images,
        *,
        mask: PathLike | None = None,
        regions: PathLike | None = None,
        design: PathLike | None = None,
        executor: Executor | None = None,
        progress: Progress = Runner.progress,
        **settings: Any,
    ) -> None:
        refuse_unknown("setting", settings, options_of(Settings))
        if isinstance(settings.get("objects_channel"), int):
            settings["objects_channel"] = str(settings["objects_channel"])
        only = images[0] if isinstance(images, list) and len(images) == 1 else images
        self._other_inputs = [os.fspath(only)] if isinstance(only, str | os.PathLike) and is_project(only) else []
        self._seen: Seen = {}
        self._wavelets: Mapping[str, Stamp] = {}
        if self._other_inputs:
            document = load_project(self._other_inputs[0], features.control_types(), seen=self._seen).document
        else:
            document = Document(entries_of(images))
        require(bool(document.entries), "no images were given")
        document = with_files(document, mask, regions, design)
        self._other_inputs += [os.fspath(path) for path in (regions, design) if path is not None]
        self._document = with_settings(document, settings, mask is not None or regions is not None, progress)
        self.study, self.runner = Study.from_document(self._document), Runner(executor, progress)

    @property
    def inputs(self) -> list[str]:
        """Every file that it reads, which no export will overwrite."""
        return self._document.inputs + self._other_inputs

    @measuring
    def results(self, *keys: str) -> dict[str, Any]:
        """Give the contents of results.json: every key, or only those named."""
        return results(self.study, keys or None)

    @measuring
    def table(self) -> list[dict[str, Any]]:
        """Give one row for each sample, with its labels and measures, as ``pandas.DataFrame`` takes them."""
        return plain(image_table(self.study).rows())

    @measuring
    def hurst(self) -> Estimate:
        """Measure H = τ₂/2."""
        return hurst_scaling(self.study).fit.hurst

    @measuring
    def exponents(self) -> Scaling:
        """Measure τ_p."""
        return exponents(self.study)

    @measuring
    def intermittency(self) -> Verdict:
        """Measure τ₂ − 2τ₁, and say whether the images are multiscaling."""
        return verdict(self.study)

    @measuring
    def multifractal(self) -> Multifractal:
        """Measure the log-cumulants, and test whether τ_p bends as a cascade's does."""
        return multifractal(self.study)

    @measuring
    def directions(self) -> Directions:
        """Measure H and the amplitude by direction, and test for isotropy."""
        return directions(self.study)

    @measuring
    def mass_dimensions(self) -> MassDimensions:
        """Count boxes on two-valued images or densities."""
        return mass_dimensions(self.study)

    @measuring
    def map(self, image: int = 0, measure: str = "hurst", patch: int | None = None, margin: bool = False) -> Array:
        """Measure an exponent around every pixel of one image.

        Parameters
        ----------
        image : int
            Its place in the set.
        measure : {"hurst", "c2"}
        patch : int, optional
            The side of the square that each value is measured in: by default 64 pixels for H, and 128 for c2.
        margin : bool
            Give half the 95% interval of each value instead.

        Returns
        -------
        ndarray
            Of the image's shape, with NaN where it is undefined.
        """
        found = exponent_map(self.study, self._sample(image), measure, patch)
        return full_size(found, found.margins if margin else found.values)

    @measuring
    def wavelet(self) -> Array:
        """Learn Ψ, as an N×N array."""
        return learn(self.study).psi.values

    @measuring
    def reconstruct(
        self, image: int = 0, level: int | None = None, method: str = "least-squares", corner: bool = False
    ) -> Array:
        """Rebuild one image, as the Reconstruction panel does.

        Parameters
        ----------
        image : int
            Its place in the set.
        level : int, optional
            The finest level to keep; by default, all.
        method : {"least-squares", "projection"}
        corner : bool
            Whether to add the corner wavelet.

        Returns
        -------
        ndarray
            In the image's own units, unless it was whitened or scrambled, with NaN outside its region.
        """
        study = self.study.varied(wavelet=block_wavelet_name(self.study))
        sample = self._sample(image)
        field = study.preparation.field(sample, np.float64)
        return sample.framed(reconstruct(study, field, level, method, corner).luminance)

    @measuring
    def figure(self, panel: str, **controls: Any) -> Figure:
        """Give what a panel shows, as plain data. `controls` are the panel's own, such as ``level=5``."""
        return features.panel(panel).figure(*self._shown(panel, controls))

    def plot(self, panel: str, **controls: Any) -> Png:
        """Draw a panel as PNG bytes, which a notebook displays."""
        from scaleinv.figures.printing.render import render

        return Png(render(self.figure(panel, **controls), ".png", Page(dpi=130, caption=True)))

    def matplotlib(
        self,
        panel: str,
        *,
        width_mm: float | None = None,
        dpi: int = Page.dpi,
        font_size: float = Page.font_size,
        font: str = "",
        caption: bool = False,
        **controls: Any,
    ) -> "Canvas":
        """Give a panel as a `matplotlib.figure.Figure`, whose `savefig` draws what `export` would."""
        from scaleinv.figures.printing.canvas import canvas_of

        page = Page(width_mm, dpi, font_size, caption, font)
        return canvas_of(self.figure(panel, **controls), page)

    @measuring
    def export(
        self,
        panel: str,
        path: PathLike,
        *,
        width_mm: float | None = None,
        dpi: int = Page.dpi,
        font_size: float = Page.font_size,
        font: str = "",
        caption: bool = False,
        array: str | None = None,
        **controls: Any,
    ) -> None:
        """Save a panel: its figure (.pdf, .svg, .png, .tif), numbers (.csv), tables (.tex) or arrays (.npz, .mat).

        Parameters
        ----------
        width_mm : float, optional
            By default, 85 for one plot and 180 for the rest.
        font : str
            An installed family; by default, DejaVu Sans.
        caption : bool
            Whether to write the panel's note under the figure.
        array : str, optional
            Save only the array of this name (.npy, .tif or .csv).
        **controls
            As for `figure`.
        """
        check_export_path(Path(path), self.inputs, array)
        page, (study, shown) = Page(width_mm, dpi, font_size, caption, font), self._shown(panel, controls)
        figure = features.panel(panel).figure(study, shown)
        export_figure(figure, Path(path), page, record(study, panel, shown, figure.note), self.inputs, array)

    @measuring
    def report(self, path: PathLike, sections: str | Iterable[str] | None = None) -> None:
        """Write the HTML report, with these panels as `sections`, or "all", or those that suit the set."""
        from scaleinv.export.report import write_report

        write_report(Path(path), self.study, self._document, self.inputs, sections)

    def pin(self, other: "Analysis") -> None:
        """Set another analysis beside this one, in the panels hurst, tau, multifractal and spectrum."""
        self._take(self._document.with_other_pin(Pin(other._document.ticked, other._document.settings)))

    @measuring
    def pane(
        self,
        panel: str,
        part: int | str = 0,
        *,
        pin: int | None = None,
        legends: Mapping[str, str] | None = None,
        colours: Mapping[str, str] | None = None,
        hidden: str | Iterable[str] = (),
        **options: Any,
    ) -> ComposedPane:
        """Take one pane of a panel, to give to `compose`.

        Parameters
        ----------
        part : int or str
            Its place in the panel, or its name.
        pin : int, optional
            Show this pin's set and settings, counting from 1.
        legends, colours : dict, optional
            New words, and colours as ``"#rrggbb"``, by the curve's name in the legend.
        hidden : str or list of str
            The curves to leave out, by those names.
        **options
            The panel's controls, ``image`` and ``orientations``; and ``title``, ``x_label``, ``y_label``,
            ``bar_label``, ``x_limits``, ``y_limits``, ``bar_limits`` and ``colour_map``.
        """
        names = [hidden] if isinstance(hidden, str) else list(hidden)
        return scripted_pane(self._document, panel, part, pin, legends or {}, colours or {}, names, options)

    def compose(self, name: str, panes: Iterable[ComposedPane], **options: Any) -> Composition:
        """Keep `panes` as a figure of this name, which `save` stores. `options` are the fields of `Composition`."""
        composition = _with_options(Composition("new"), {**options, "name": name, "panes": tuple(panes)})
        page_of(composition)
        self._take(self._document.with_composition(composition))
        return composition

    @measuring
    def composition(self, name: str, **options: Any) -> Composition:
        """Give a composed figure, or a preset (fig1 … fig5, table1), with any of its fields changed."""
        return _with_options(composition_named(self._document, name), options)

    @measuring
    def export_composition(self, name: str, path: PathLike, **options: Any) -> None:
        """Save a `composition`: its figure, its numbers or its arrays, by the extension as for `export`."""
        composition = _with_options(composition_named(self._document, name), options)
        export_composition(self._document, composition, Path(path), self.inputs)

    @measuring
    def draw_composition(self, name: str, **options: Any) -> "Canvas":
        """Give a `composition` as a ``matplotlib.figure.Figure``, for further work."""
        from scaleinv.figures.printing.canvas import canvas_of

        composition = _with_options(composition_named(self._document, name), options)
        return canvas_of(composed(self._document, composition), page_of(composition))

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a project that the window can open.

        If this analysis opened or saved that project and something else has saved it since, it takes `overwrite`.
        """
        if overwrite:
            self._seen.pop(Path(os.path.realpath(path)), None)
        try:
            self._take(save_project(path, Project(self._document), self._seen))
        except SavedElsewhere as error:
            raise ScaleinvError(f"{error}; choose another name, or pass overwrite=True") from None

    def _follow_files(self) -> bool:
        """Whether any that is measured has changed."""
        changes = find_changes(self._document, self._wavelets)
        self._wavelets = changes.wavelets
        before = self.study
        if (document := changes.applied(self._document)) is not self._document:
            self._take(with_objects(document, self.runner.progress))
        same = (before.entries, before.pins) == (self.study.entries, self.study.pins)
        if changed := not same or any(path in changes.wavelets for path in changes.paths):
            self._warn(f"{changes.described}, so the set is measured again")
        return changed

    def _warn(self, text: str) -> None:
        warnings.warn(text, stacklevel=4)

    def _take(self, document: Document) -> None:
        if document is not self._document:
            self._document, self.study = document, Study.from_document(document)

    def _sample(self, place: int) -> Sample:
        if not isinstance(place, int | np.integer) or not 0 <= place < len(self.study.samples):
            raise ScaleinvError(f"image must be a number from 0 to {len(self.study.samples) - 1}")
        return self.study.samples[place]

    def _shown(self, key: str, given: Mapping[str, Any]) -> tuple[Study, Controls]:
        panel = features.panel(key)
        controls = panel.set_by_name(self.study, self._document.controls_of(panel.controls), given)
        return replace(self.study, selected=self._sample(given["image"])) if "image" in given else self.study, controls


def _with_options(composition: Composition, options: Mapping[str, Any]) -> Composition:
    refuse_unknown("option", options, vars(composition))
    return checked(composition, **options)
