"""The commands that need no display."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from os import cpu_count
from pathlib import Path
from typing import Any, NoReturn

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from scaleinv import files
from scaleinv.analyses.reconstruction import reconstruct, whole_field
from scaleinv.analyses.sections import SECTIONS
from scaleinv.analyses.wavelet import read_wavelet
from scaleinv.api import Analysis, refuse_unknown
from scaleinv.document import FOCUS_NAMES, SETTING_NAMES
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.export.images import write_image
from scaleinv.export.page import Page
from scaleinv.export.record import record
from scaleinv.export.saving import SUFFIXES
from scaleinv.export.writing import refuse_inputs, write_json
from scaleinv.settings import AVERAGES, CONTRASTS, ESTIMATORS, LEADERS, METHODS, SIZES, WINDOWS, Settings
from scaleinv.sources import default_size, open_file, printable
from scaleinv.study import Study
from scaleinv.version import VERSION
from scaleinv.views import KEYS
from scaleinv.views.parts import counted
from scaleinv.views.reconstruction import snr_text
from scaleinv.views.view import Focus

EXAMPLES = """examples:
  scaleinv                                  open the window on the sample photographs
  scaleinv photos/                          open the window on a folder, or on a project
  scaleinv analyze photos/ --out results    write results.json and wavelet.npy
  scaleinv analyze photos/ --out results --estimator leaders --orders -3:4 --only tau
  scaleinv report study.scaleinv --out report.html
  scaleinv export groups photos/ --out groups.pdf --width 85
  scaleinv reconstruct photo.png --out coarse.png --level 5
"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(epilog=EXAMPLES, formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    for at in reversed(range(len(words) - 1)):
        if words[at] in ("--levels", "--orders", "--scales"):  # argparse would take a range such as -2:4 for an option
            words[at : at + 2] = ["=".join(words[at : at + 2])]
    options = _parser().parse_args(words)
    try:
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
    analyze.add_argument("--only", metavar="KEY,…", help=f"compute only these: {', '.join(SECTIONS)}")

    report = commands.add_parser("report", help="write the paper's figures for a set of images, as HTML")
    report.set_defaults(run=_report)
    _add_set_options(report, "FILE.html", "the report")

    export = commands.add_parser("export", help="save one panel's figure, numbers or arrays")
    export.set_defaults(run=_export)
    add = export.add_argument
    add("panel", choices=KEYS, metavar="PANEL", help=", ".join(KEYS))
    _add_set_options(export, "FILE", ", ".join(SUFFIXES))
    add("--width", type=float, metavar="MM", help="default: 85 for one plot, else 180")
    add("--dpi", type=int, default=Page.dpi, help="default: %(default)s")
    add("--font-size", type=float, default=Page.font_size, metavar="PT", help="default: %(default)s")
    add("--caption", action="store_true", help="write the panel's note under the figure")
    add("--array", metavar="NAME", help="save this one array")
    add("--show", action="append", default=[], type=_control, metavar="NAME=VALUE", help="set a panel's control")

    rebuild = commands.add_parser("reconstruct", help="rebuild one image from its wavelets")
    rebuild.set_defaults(run=_reconstruct)
    rebuild.add_argument("image", metavar="IMAGE")
    rebuild.add_argument("--out", required=True, type=Path, metavar="FILE", help=".npy, .png or .tif")
    _add_image_options(rebuild, "haar")
    rebuild.add_argument("--level", type=int, metavar="j", help="the finest level to keep (default: all)")
    rebuild.add_argument("--method", choices=METHODS, default="least-squares", help="default: least-squares")
    rebuild.add_argument("--corner", action="store_true", help="add the corner wavelet")
    rebuild.add_argument("--page", type=int, metavar="K", help="which image of a stack, counting from 0")
    return parser


def _add_image_options(command: argparse.ArgumentParser, default_wavelet: str) -> None:
    add = command.add_argument
    add("--size", type=int, metavar="N", help="the window side, a power of two (default: to suit, up to 512)")
    add("--contrast", choices=CONTRASTS, help="default: linear")
    add(
        "--wavelet",
        metavar="NAME",
        help=f"learnt, haar, db3, sym4, … or FILE.npy (default: {default_wavelet})",
    )
    add("--orientations", type=int, metavar="n", help="rotated copies of the wavelet, 1 to 8 (default: 2)")
    add("--channel", help="luminance (default), red, green, blue, or a number from 1")
    add("--srgb", action="store_true", default=None, help="undo the sRGB curve first")


def _add_set_options(command: argparse.ArgumentParser, out: str, out_help: str) -> None:
    command.add_argument("paths", nargs="+", metavar="PATH", help="image files or folders, or one project")
    command.add_argument("--out", required=True, type=Path, metavar=out, help=out_help)
    _add_image_options(command, "none for the exponents, learnt for the rest")
    add = command.add_argument
    add("--window", choices=WINDOWS, help="default: tiles")
    add("--scales", type=_pair(float), metavar="A:B", help="the scales to fit, in --unit if there is a pixel size")
    add("--levels", type=_pair(int), metavar="A:B", help="or the levels j to fit, inclusive")
    add("--orders", type=_pair(float), metavar="A:B", help="the range of p (default: 0.5:6)")
    add("--estimator", choices=ESTIMATORS, help="for τ_p; negative orders need leaders (default: coefficients)")
    add("--leaders", choices=LEADERS, help="the p of p-leaders, or plain ones (default: 2)")
    add("--integration", type=float, metavar="γ", help="the least fractional integration for leaders (default: 1)")
    add("--average", choices=AVERAGES, help="default: images, or pooled with a learnt or Haar wavelet")
    add("--as-recorded", action="store_true", default=None, help="allow for nothing, and leave out only what is marked")
    add(
        "--keep-clutter", action="store_true", default=None, help="keep surrounds, data strips, scale bars and the like"
    )
    add("--blur", type=float, metavar="PIXELS", help="the deviation of the instrument's spot (default: fitted)")
    add("--sensor-noise", type=float, metavar="SHARE", help="of the image's deviation (default: fitted)")
    add("--mask", metavar="FILE", help="analyse only where this image is white")
    add("--pixel-size", type=float, metavar="X", help="the side of a pixel, for --scales and the axes of figures")
    add("--unit", help="the unit of --pixel-size (default: mm)")
    add("--align", action="store_true", default=None, help="flip windows to the same sign before averaging")
    add("--eta", type=float, help="⟨|η|⟩ in Eq. 11 (default: 0.5)")
    add("--whiten", action="store_true", default=None, help="multiply each image's spectrum by f first")
    add("--scramble", action="store_true", default=None, help="give each image random phases first")
    add("--seed", type=int, help="for controls and resampling (default: 0)")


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


def _settings(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in SETTING_NAMES if (value := getattr(options, name, None)) is not None}


@contextmanager
def _running(options: argparse.Namespace) -> Iterator[Analysis]:
    """An analysis that uses every core, with a progress bar when there is a terminal to show it."""
    with (
        threadpool_limits(1),
        ThreadPoolExecutor(min(cpu_count() or 1, 8)) as executor,
        tqdm(disable=None, leave=False, unit=" images") as bar,
    ):

        def progress(what: str, done: int, total: int) -> None:
            if done == 1:
                bar.set_description(what, refresh=False)
                bar.reset(total)
            if total:
                bar.update()

        analysis = Analysis(
            options.paths, mask=options.mask, executor=executor, progress=progress, **_settings(options)
        )
        yield analysis
    study = analysis.study
    if study.settings.orders[0] < 0 and study.settings.estimator == "coefficients":
        _tell("negative orders are left out of τ_p: they need --estimator leaders")
    for source, reason in study.skipped.items():
        page = f" [{source.page_name}]" if source.page_name else ""
        _tell(f"skipped {source.path}{page}: {reason}")
    print(f"Wrote {printable(str(options.out))}: {counted(len(study.sources) - len(study.skipped))}")


def _analyze(options: argparse.Namespace) -> None:
    if options.out.exists() and not options.out.is_dir():
        raise ScaleinvError(f"--out must be a folder, and {options.out} is a file")
    with _running(options) as analysis:
        wavelet_file = options.out / "wavelet.npy"
        refuse_inputs(wavelet_file, analysis.inputs)
        content = analysis.results(*([] if options.only is None else options.only.split(",")))
        try:
            psi = analysis.wavelet()
        except ScaleinvError as error:
            content["unavailable"]["wavelet"] = str(error)
            # One left by an earlier run would pass for this run's.
            wavelet_file.unlink(missing_ok=True)
        else:
            write_image(wavelet_file, psi)
        write_json(options.out / "results.json", content, analysis.inputs)
    for key, reason in content["unavailable"].items():
        _tell(f"no {key}: {reason}")
    if hurst := content.get("hurst"):
        print(f"H = {hurst['value']:.3f}{_interval(hurst)}. {hurst['allowed_for']}")
    for key in ("tau", "log_cumulants"):
        if warning := content.get(key, {}).get("warning"):
            _tell(f"{key}: {warning}")
        for path in content.get(key, {}).get("left_out", ()):
            _tell(f"{key} leaves out {path}: it has too little to measure at the fitted scales")


def _interval(estimate: dict[str, Any]) -> str:
    return "" if estimate["low"] is None else f" (95%: {estimate['low']:.3f} to {estimate['high']:.3f})"


def _report(options: argparse.Namespace) -> None:
    with _running(options) as analysis:
        analysis.report(options.out)


def _export(options: argparse.Namespace) -> None:
    shown = dict(options.show)
    refuse_unknown("control", shown, FOCUS_NAMES)
    page = {"width_mm": options.width, "dpi": options.dpi, "font_size": options.font_size, "caption": options.caption}
    with _running(options) as analysis:
        analysis.export(options.panel, options.out, array=options.array, **page, **shown)


def _reconstruct(options: argparse.Namespace) -> None:
    pages = open_file(options.image)
    if (options.page is None and len(pages) > 1) or (options.page or 0) not in range(len(pages)):
        raise ScaleinvError(f"{options.image} holds {len(pages)} images; choose --page 0 to {len(pages) - 1}")
    source = pages[options.page or 0]
    settings = Settings(**_settings(options))
    wavelet, size = settings.wavelet or "haar", settings.size or default_size([source])
    if settings.wavelet_file:
        size = settings.size or max(read_wavelet(wavelet).size, SIZES[0])
    study = Study([source], replace(settings, wavelet=wavelet, size=size))
    try:
        result = reconstruct(study, whole_field(study, source), options.level, options.method, options.corner)
        stored_as = "float64" if settings.srgb else files.probe(source.path)[source.page].dtype
    except ImageError as error:
        raise ScaleinvError(f"{options.image}: {error}") from error
    level = study.finest_level if options.level is None else options.level
    made_with = record(study, "reconstruction", Focus(source, level, options.method, options.corner))
    write_image(options.out, result.luminance, study.inputs, stored_as, made_with)
    print(f"Wrote {printable(str(options.out))}: SNR {snr_text(result.snr)}".replace("−", "-"))
