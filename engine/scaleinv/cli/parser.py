"""The commands' names, options and help."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn, get_args

from scaleinv import features
from scaleinv.cli import commands
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.code.reconstruction import METHODS
from scaleinv.export.panel_files import EXPORT_SUFFIXES
from scaleinv.export.presets import PRESETS
from scaleinv.export.results import result_keys
from scaleinv.export.sections import sections
from scaleinv.features.maps.analysis import MAP_MEASURES
from scaleinv.features.stimuli.stimulus import FROM_A_PHOTOGRAPH, KINDS, READING, Stimulus, numbers
from scaleinv.figures.page import Page
from scaleinv.model.options import option_flag, option_text, options_of, value_type
from scaleinv.model.settings import Settings
from scaleinv.version import VERSION

MAP_SETTINGS = ("contrast", "channel", "srgb", "keep_clutter", "as_recorded", "blur", "sensor_noise")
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


def command_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="scaleinv", description="Explore the scale invariance of images.")
    parser.add_argument("--version", action="version", version=VERSION)
    names = parser.add_subparsers(required=True, metavar="COMMAND")

    analyze = names.add_parser("analyze", help="learn the wavelet and measure a set of images")
    analyze.set_defaults(run=commands.analyze)
    _add_set_options(analyze, "DIR", "the folder for the results")
    analyze.add_argument("--only", metavar="KEY,…", help=f"compute only these: {', '.join(result_keys())}")

    report = names.add_parser("report", help="write the findings and figures for a set of images, as HTML")
    report.set_defaults(run=commands.report)
    _add_set_options(report, "FILE.html", "the report")
    report.add_argument("--sections", metavar="KEY,…", help=f"all, or of {', '.join(sections())} (default: to suit)")

    export = names.add_parser("export", help="save one panel's figure, numbers or arrays")
    export.set_defaults(run=commands.export)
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

    figure = names.add_parser("figure", help="draw a figure composed in a project, or one of the paper's")
    figure.set_defaults(run=commands.figure)
    add = figure.add_argument
    add("name", metavar="NAME", help=f"a figure of the project, or {', '.join(PRESETS)}")
    _add_set_options(figure, "FILE", "as for export")
    add("--width", dest="width_mm", type=float, metavar="MM", help="default: the figure's own, as for the next three")
    add("--dpi", type=int)
    add("--font", metavar="FAMILY")
    add("--font-size", type=float, metavar="PT")

    rebuild = names.add_parser("reconstruct", help="rebuild one image from its wavelets, by default Haar's")
    rebuild.set_defaults(run=commands.rebuild_image)
    rebuild.add_argument("image", metavar="IMAGE")
    rebuild.add_argument("--out", required=True, type=Path, metavar="FILE", help=".npy, .png or .tif")
    _add_settings(rebuild, [name for name, declared in options_of(Settings).items() if declared.one_image])
    rebuild.add_argument("--level", type=int, metavar="j", help="the finest level to keep (default: all)")
    rebuild.add_argument("--method", choices=list(METHODS), default="least-squares", help="default: least-squares")
    rebuild.add_argument("--corner", action="store_true", help="add the corner wavelet")
    rebuild.add_argument("--page", type=int, metavar="K", help="which image of a stack, counting from 0")

    mapping = names.add_parser("map", help="measure H or c2 around every pixel of one image")
    mapping.set_defaults(run=commands.map_image, regions=None, design=None)
    add = mapping.add_argument
    add("paths", nargs=1, metavar="IMAGE")
    add("--out", required=True, type=Path, metavar="FILE", help=".tif or .npy")
    add("--measure", choices=list(MAP_MEASURES), default="hurst", help="default: %(default)s")
    add("--patch", type=int, metavar="PIXELS", help="the side of a patch (default: 64 for hurst, 128 for c2)")
    add("--page", type=int, metavar="K", help="which image of a stack, counting from 0")
    add("--mask", metavar="FILE", help="map only where this image is white")
    _add_settings(mapping, MAP_SETTINGS)

    making = names.add_parser("generate", help="make stimuli with chosen statistics, as PNG files with a table")
    making.set_defaults(run=commands.make_stimuli)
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
