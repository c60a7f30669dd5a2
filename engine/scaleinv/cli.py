"""The commands that need no display."""

import argparse
import json
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from os import cpu_count
from pathlib import Path
from typing import Any, NoReturn, get_args

import numpy as np
from tqdm import tqdm

from scaleinv import features, io
from scaleinv.api import Analysis, generate, measuring
from scaleinv.compute.passes import skipped
from scaleinv.compute.study import Study
from scaleinv.console import spell_out_what_streams_lack
from scaleinv.errors import ImageError, Progress, ScaleinvError
from scaleinv.estimators.code.reconstruction import METHODS, reconstruct
from scaleinv.estimators.learning import learn, read_wavelet
from scaleinv.export.image_files import check_image_path, write_image
from scaleinv.export.panel_files import EXPORT_SUFFIXES, check_export_path
from scaleinv.export.presets import PRESETS
from scaleinv.export.record import record
from scaleinv.export.results import plain, provenance, result_keys, results
from scaleinv.export.sections import named_sections, sections
from scaleinv.features.maps.analysis import MAP_MEASURES, USUAL_PATCHES
from scaleinv.features.reconstruction.panel import Rebuilding
from scaleinv.features.shared.code_wording import snr_text
from scaleinv.features.stimuli.rows import notes_of
from scaleinv.features.stimuli.stimulus import FROM_A_PHOTOGRAPH, KINDS, READING, Stimulus, numbers
from scaleinv.features.stimuli.view import differences_text
from scaleinv.figures.fonts import MissingLetters
from scaleinv.figures.page import Page
from scaleinv.figures.parts import counted
from scaleinv.io.atomic import Writer, check_writable, json_writer, write_together
from scaleinv.maths.arrays import Array
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.model.image import Image, open_file, printable
from scaleinv.model.opening import entry_of
from scaleinv.model.options import option_flag, option_text, options_of, value_type
from scaleinv.model.settings import SIZES, Settings
from scaleinv.version import VERSION

MAP_SETTINGS = ("contrast", "channel", "srgb", "keep_clutter", "as_recorded", "blur", "sensor_noise")
MOST_KEYS_AT_ONCE = 2  # each holds its own samples in memory
EXAMPLES = """examples:
  scaleinv                                  open the window on the sample photographs
  scaleinv photos/                          open the window on a folder, or on a project
  scaleinv analyze photos/ --out results    write results.json and wavelet.npy
  scaleinv analyze photos/ --out results --estimator leaders --orders -3:4 --only tau
  scaleinv report study.scaleinv --out report.html
  scaleinv export groups photos/ --out groups.pdf --width 85
  scaleinv export images cells/ --objects bright --out nuclei.csv
  scaleinv figure fig5 photos/ --out fig5.pdf
  scaleinv generate multifractal --out stimuli --count 10 --hurst 0.3,0.6 --c2 -0.05
  scaleinv generate equated --photograph photos/ --out equated
  scaleinv map photo.png --out h.tif --patch 64
  scaleinv reconstruct photo.png --out coarse.png --level 5
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(epilog=EXAMPLES, formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


class _Analysis(Analysis):
    def _warn(self, text: str) -> None:
        _tell(text)

    @measuring
    def outputs(self, keys: Sequence[str]) -> tuple[dict[str, Any], Array | None]:
        """The results and Ψ, from the same version of every file."""
        content = results(self.study, keys or None, min(cpu_count() or 1, MOST_KEYS_AT_ONCE))
        try:
            return content, learn(self.study).psi.values
        except ScaleinvError as error:
            content["unavailable"]["wavelet"] = str(error)
            return content, None


def main(arguments: Sequence[str] | None = None) -> int:
    spell_out_what_streams_lack()
    words = list(sys.argv[1:] if arguments is None else arguments)
    for at in reversed(range(len(words) - 1)):
        # argparse would take a range such as -2:4, or a list such as -1,0, for an option.
        if re.fullmatch(r"--[\w-]+", words[at]) and re.match(r"-[\d.]", words[at + 1]):
            words[at : at + 2] = ["=".join(words[at : at + 2])]
    options = _parser().parse_args(words)
    try:
        with warnings.catch_warnings(action="default", category=MissingLetters):
            warnings.showwarning = lambda message, *_, **__: _tell(str(message))
            options.run(options)
    except ScaleinvError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    return 0


def _fail(message: str, status: int = 1) -> int:
    _tell(f"scaleinv: {message}")
    return status


def _tell(line: str) -> None:
    print("".join(c if c.isprintable() else "?" for c in printable(line)), file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="scaleinv", description="Explore the scale invariance of images.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    analyze = commands.add_parser("analyze", help="learn the wavelet and measure a set of images")
    analyze.set_defaults(run=_analyze)
    _add_set_options(analyze, "DIR", "the folder for the results")
    analyze.add_argument("--only", metavar="KEY,…", help=f"compute only these: {', '.join(result_keys())}")

    report = commands.add_parser("report", help="write the findings and figures for a set of images, as HTML")
    report.set_defaults(run=_report)
    _add_set_options(report, "FILE.html", "the report")
    report.add_argument("--sections", metavar="KEY,…", help=f"all, or of {', '.join(sections())} (default: to suit)")

    export = commands.add_parser("export", help="save one panel's figure, numbers or arrays")
    export.set_defaults(run=_export)
    add = export.add_argument
    add("panel", choices=list(features.panels()), metavar="PANEL", help=", ".join(features.panels()))
    _add_set_options(export, "FILE", ", ".join(EXPORT_SUFFIXES))
    add("--width", type=float, metavar="MM", help="default: 85 for one plot, else 180")
    add("--dpi", type=int, default=Page.dpi, help="default: %(default)s")
    add("--font-size", type=float, default=Page.font_size, metavar="PT", help="default: %(default)s")
    add("--font", default="", metavar="FAMILY", help="an installed font (default: DejaVu Sans)")
    add("--caption", action="store_true", help="write the panel's note under the figure")
    add("--array", metavar="NAME", help="save this one array")
    add("--show", action="append", default=[], type=_control, metavar="NAME=VALUE", help="set a panel's control")

    figure = commands.add_parser("figure", help="draw a figure composed in a project, or one of the paper's")
    figure.set_defaults(run=_figure)
    add = figure.add_argument
    add("name", metavar="NAME", help=f"a figure of the project, or {', '.join(PRESETS)}")
    _add_set_options(figure, "FILE", "as for export")
    add("--width", dest="width_mm", type=float, metavar="MM", help="default: the figure's own, as for the next three")
    add("--dpi", type=int)
    add("--font", metavar="FAMILY")
    add("--font-size", type=float, metavar="PT")

    rebuild = commands.add_parser("reconstruct", help="rebuild one image from its wavelets, by default Haar's")
    rebuild.set_defaults(run=_reconstruct)
    rebuild.add_argument("image", metavar="IMAGE")
    rebuild.add_argument("--out", required=True, type=Path, metavar="FILE", help=".npy, .png or .tif")
    _add_settings(rebuild, [name for name, declared in options_of(Settings).items() if declared.one_image])
    rebuild.add_argument("--level", type=int, metavar="j", help="the finest level to keep (default: all)")
    rebuild.add_argument("--method", choices=list(METHODS), default="least-squares", help="default: least-squares")
    rebuild.add_argument("--corner", action="store_true", help="add the corner wavelet")
    rebuild.add_argument("--page", type=int, metavar="K", help="which image of a stack, counting from 0")

    mapping = commands.add_parser("map", help="measure H or c2 around every pixel of one image")
    mapping.set_defaults(run=_map, regions=None, design=None)
    add = mapping.add_argument
    add("paths", nargs=1, metavar="IMAGE")
    add("--out", required=True, type=Path, metavar="FILE", help=".tif or .npy")
    add("--measure", choices=list(MAP_MEASURES), default="hurst", help="default: %(default)s")
    add("--patch", type=int, metavar="PIXELS", help="the side of a patch (default: 64 for hurst, 128 for c2)")
    add("--page", type=int, metavar="K", help="which image of a stack, counting from 0")
    add("--mask", metavar="FILE", help="map only where this image is white")
    _add_settings(mapping, MAP_SETTINGS)

    making = commands.add_parser("generate", help="make stimuli with chosen statistics, as PNG files with a table")
    making.set_defaults(run=_generate)
    _add_stimulus_options(making)
    return parser


def _add_stimulus_options(command: argparse.ArgumentParser) -> None:
    command.description = "A list of numbers, such as 0.2,0.5,0.8, makes every combination."
    add = command.add_argument
    add("kind", choices=list(KINDS), metavar="KIND", help=", ".join(KINDS))
    add("--out", required=True, type=Path, metavar="DIR", help="the folder, in which nothing is replaced")
    add("--count", type=int, default=1, metavar="n", help="how many of each combination (default: 1)")
    add("--photograph", metavar="PATH", help=f"an image or a folder, for {', '.join(FROM_A_PHOTOGRAPH)}")
    add("--match", nargs="+", metavar="PATH", help="take H and c2 from these images, or from a project")
    add("--exponent", type=_numbers, metavar="X", help="Of the power spectrum, from 0 to 4, in place of --hurst.")
    for name, declared in list(options_of(Stimulus).items())[1:]:
        kind, default = value_type(Stimulus, name), getattr(Stimulus, name)
        how: dict[str, Any] = {"type": {float: _numbers, int: int}.get(kind, str)}
        how |= {"choices": list(declared.choices)} if declared.choices else {"metavar": declared.placeholder}
        add(option_flag(name), help=declared.help + ("" if default in (None, ()) else f" Default: {default}."), **how)
    _add_settings(command, READING)


def _numbers(text: str) -> list[float]:
    try:
        return numbers(text)
    except ScaleinvError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _add_set_options(command: argparse.ArgumentParser, out: str, out_help: str) -> None:
    command.add_argument("paths", nargs="+", metavar="PATH", help="image files or folders, or one project")
    command.add_argument("--out", required=True, type=Path, metavar=out, help=out_help)
    command.add_argument("--mask", metavar="FILE", help="analyse only where this image is white")
    command.add_argument(
        "--regions", metavar="PATH", help="a label image, an ImageJ .roi or .zip, or a folder of them matched by name"
    )
    command.add_argument("--design", metavar="FILE.csv", help="labels: a file column, and group, subject or your own")
    _add_settings(command)


def _add_settings(command: argparse.ArgumentParser, only: Sequence[str] = ()) -> None:
    for name, declared in options_of(Settings).items():
        if only and name not in only:
            continue
        kind, default, how = value_type(Settings, name), getattr(Settings, name), dict[str, Any]()
        if kind is bool:
            how = {"action": "store_true", "default": None}
        elif declared.choices:
            how = {"choices": [choice for choice in declared.choices if choice]}
        elif ends := get_args(kind):
            how = {"type": _pair(ends[0]), "metavar": "A:B"}
        else:
            how = {"type": kind, "metavar": declared.placeholder}
        usual = "" if default is None or kind is bool else f" Default: {option_text(default)}."
        command.add_argument(option_flag(name), help=(declared.help + usual).replace("%", "%%"), **how)


def _pair(kind: type) -> Any:
    def parse(text: str) -> tuple[Any, Any]:
        try:
            first, last = map(kind, text.split(":"))
        except ValueError:
            raise argparse.ArgumentTypeError(f"expected two numbers as A:B, not {text!r}") from None
        return first, last

    return parse


def _control(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _given(options: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """Shown when there is a terminal."""
    with tqdm(disable=None, leave=False, unit=" images") as bar:
        shown: list[object] = []

        def progress(what: str, done: int, total: int) -> None:
            if done == 1:
                bar.set_description(what, refresh=False)
                bar.reset(total)
                shown[:] = what, total
            if shown == [what, total]:  # of passes that run at once, the latest
                bar.update(done - bar.n)

        yield progress


@contextmanager
def _running(options: argparse.Namespace, names_skipped: bool = True) -> Iterator[_Analysis]:
    """An analysis that uses every core."""
    with ThreadPoolExecutor(min(cpu_count() or 1, 8)) as executor, _progress_bar() as progress:
        analysis = _Analysis(
            options.paths,
            mask=options.mask,
            regions=options.regions,
            design=options.design,
            executor=executor,
            progress=progress,
            **_given(options, options_of(Settings)),
        )
        yield analysis
        if not names_skipped:
            return
        with analysis.runner.running():
            study, unusable = analysis.study, skipped(analysis.study.batch)
    if study.settings.orders[0] < 0 and study.settings.estimator == "coefficients":
        _tell("negative orders are left out of τ_p: they need --estimator leaders")
    for entry in (one for one in study.entries if one.sample in unusable):
        _tell(f"skipped {Path(entry.image.path).parent / entry.name}: {unusable[entry.sample]}")
    print(f"Wrote {printable(str(options.out))}: {counted(sum(one not in unusable for one in study.samples))}")


def _analyze(options: argparse.Namespace) -> None:
    if options.out.exists() and not options.out.is_dir():
        raise ScaleinvError(f"--out must be a folder, and {options.out} is a file")
    results_file, wavelet_file = options.out / "results.json", options.out / "wavelet.npy"
    check_writable(results_file)
    with _running(options) as analysis:
        for path in (results_file, wavelet_file):
            check_writable(path, analysis.inputs)
        content, psi = analysis.outputs([] if options.only is None else options.only.split(","))
        # With no Ψ, one left by an earlier run is removed, since it would pass for this run's.
        wavelet: Writer | None = None if psi is None else lambda stream: np.save(stream, psi)
        write_together({results_file: json_writer(content), wavelet_file: wavelet}, analysis.inputs)
    lacking: dict[str, list[str]] = {}
    for key, reason in content["unavailable"].items():
        lacking.setdefault(reason, []).append(key)
    for reason, keys in lacking.items():
        _tell(f"no {', '.join(keys)}: {reason}")
    # The later features suit only some sets, and are the main result where they do.
    summary = [line for feature in reversed(features.features()) for line in feature.summary(content)]
    for line in summary:
        print(line)
    _tell_doubts(content, summary)


def _tell_doubts(content: dict[str, Any], summary: Sequence[str]) -> None:
    """Of the fits of exponents: each warning and each image that is left out, once."""
    told = {*summary, ""}
    fits = {key: found for key, found in content.items() if isinstance(found, dict) and "power_law" in found}
    for key, found in fits.items():
        if found["warning"] not in told:
            _tell(f"{key}: {found['warning']}")
        paths = [path for path in dict.fromkeys(found["left_out"]) if path not in told]
        for path in paths:
            _tell(f"{key} leaves out {path}: see its reason in per_image")
        told |= {found["warning"], *paths}


def _report(options: argparse.Namespace) -> None:
    from scaleinv.export.report import check_report_path

    check_report_path(options.out)
    asked = None if options.sections is None else named_sections(options.sections)
    with _running(options) as analysis:
        analysis.report(options.out, asked)


def _export(options: argparse.Namespace) -> None:
    check_export_path(options.out, array=options.array)
    shown = dict(options.show)
    features.panel(options.panel).refuse_others(shown)
    page = {"width_mm": options.width, "dpi": options.dpi, "font_size": options.font_size, "caption": options.caption}
    with _running(options) as analysis:
        analysis.export(options.panel, options.out, array=options.array, font=options.font, **page, **shown)


def _figure(options: argparse.Namespace) -> None:
    check_export_path(options.out)
    page = _given(options, ("width_mm", "dpi", "font", "font_size"))
    with _running(options) as analysis:
        analysis.export_composition(options.name, options.out, **page)


def _generate(options: argparse.Namespace) -> None:
    given = _given(options, [*list(options_of(Stimulus))[1:], "exponent", "photograph", *READING])
    with _progress_bar() as progress:
        if options.match:
            given["match"] = _Analysis(options.match, progress=progress, **_given(options, READING))
        rows = generate(options.kind, options.out, options.count, progress=progress, **given)
    for note in notes_of(rows):
        _tell(note)
    print(f"Wrote {printable(str(options.out))}: {counted(len(rows))}")
    if options.match:
        print("Taken from the set:", ", ".join(f"{key} {rows[0][key]:g}" for key in ("hurst", "c2") if key in rows[0]))
    for line in differences_text(rows):
        print(line)


def _map(options: argparse.Namespace) -> None:
    if options.out.suffix.lower() not in (".tif", ".tiff", ".npy"):
        raise ScaleinvError(f"a map is saved as .tif or .npy, not {options.out.name!r}")
    with _running(options, names_skipped=False) as analysis:
        check_image_path(options.out, analysis.inputs)
        page = _place(options.paths[0], [sample.image for sample in analysis.study.samples], options.page)
        values, patch = (
            analysis.map(page, options.measure, options.patch),
            options.patch or USUAL_PATCHES[options.measure],
        )
        shown = {"measure": options.measure, "patch": patch, "image": analysis.study.samples[page].name}
        made_with = json.dumps(
            {"application": "scaleinv", **plain(provenance(analysis.study)), "panel": "map", "shown": shown}
        )
        write_image(options.out, values, analysis.inputs, record=made_with)
    print(f"Wrote {printable(str(options.out))}: patches of {patch} pixels")


def _place(path: str, images: list[Image], page: int | None) -> int:
    """Among the measured images. A scan's pages keep their numbers when its other signals are left out."""
    if page is None or not any(image.channel for image in images):
        return _page(path, len(images), page)
    pages = [image.page for image in images]
    if page not in pages:
        raise ScaleinvError(f"{path} has no page {page} in this channel; choose another --page or --channel")
    return pages.index(page)


def _page(path: str, count: int, page: int | None) -> int:
    if (page is None and count > 1) or (page or 0) not in range(count):
        raise ScaleinvError(f"{path} holds {count} images; choose --page 0 to {count - 1}")
    return page or 0


def _reconstruct(options: argparse.Namespace) -> None:
    check_image_path(options.out)
    settings = Settings(**{"wavelet": "haar", **_given(options, options_of(Settings))})
    pages = [entry.image for entry in Study([*map(entry_of, open_file(options.image))], settings).entries]
    image = pages[_place(options.image, pages, options.page)]
    study = Study([entry_of(image)], settings)
    if settings.wavelet_file:
        study = study.varied(size=settings.size or max(read_wavelet(settings.wavelet_file).size, SIZES[0]))
    try:
        # In double precision, so that a complete basis returns the image to rounding.
        field = take_contrast(image.luminance(settings.channel, settings.srgb), settings.contrast, np.float64)
        stored_as = "float64" if settings.srgb else io.probe(image.path)[image.page].dtype
        check_image_path(options.out, [image.path, settings.wavelet_file], stored_as)
        result = reconstruct(study, field, options.level, options.method, options.corner)
    except ImageError as error:
        raise ScaleinvError(f"{options.image}: {error}") from error
    shown = Rebuilding(study.finest_level if options.level is None else options.level, options.method, options.corner)
    made_with = record(replace(study, selected=study.samples[0]), "reconstruction", shown)
    write_image(options.out, result.luminance, [image.path, settings.wavelet_file], stored_as, made_with)
    print(f"Wrote {printable(str(options.out))}: SNR {snr_text(result.snr)}".replace("−", "-"))
