"""The commands that need no display."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import fields, replace
from importlib.metadata import version
from os import cpu_count
from pathlib import Path
from typing import Any, NoReturn

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from scaleinv import files
from scaleinv.analyses.reconstruction import reconstruct, whole_field
from scaleinv.analyses.results import SECTIONS, results
from scaleinv.analyses.wavelet import learn, read_wavelet
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.export.images import write_image
from scaleinv.export.writing import refuse_inputs, write_json
from scaleinv.region import Region
from scaleinv.settings import CONTRASTS, ESTIMATORS, LEADERS, METHODS, SIZES, WINDOWS, Settings
from scaleinv.sources import Source, default_size, open_file, open_paths, printable
from scaleinv.study import Study
from scaleinv.views.parts import counted
from scaleinv.views.reconstruction import snr_text

EXAMPLES = """examples:
  scaleinv                                  open the window on the sample photographs
  scaleinv photos/                          open the window on a folder
  scaleinv analyze photos/ --out results    write results.json and wavelet.npy
  scaleinv analyze photos/ --out results --wavelet learnt --levels 3:8 --only tau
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
        if words[at] in ("--levels", "--orders"):  # argparse would take a range such as -2:4 for an option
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
    parser.add_argument("--version", action="version", version=version("scaleinv"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    analyze = commands.add_parser("analyze", help="learn the wavelet and measure a set of images")
    analyze.set_defaults(run=_analyze)
    analyze.add_argument("paths", nargs="+", metavar="PATH", help="image files or folders")
    analyze.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    _add_set_options(analyze)
    analyze.add_argument("--only", metavar="KEY,…", help=f"compute only these: {', '.join(SECTIONS)}")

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


def _add_set_options(command: argparse.ArgumentParser) -> None:
    _add_image_options(command, "db3 for τ_p, learnt for the rest")
    add = command.add_argument
    add("--window", choices=WINDOWS, help="default: tiles")
    add("--levels", type=_pair(int), metavar="A:B", help="the levels j to fit, inclusive")
    add("--orders", type=_pair(float), metavar="A:B", help="the range of p (default: 0.5:6)")
    add("--estimator", choices=ESTIMATORS, help="for τ_p; negative orders need leaders (default: coefficients)")
    add("--leaders", choices=LEADERS, help="the p of p-leaders, or plain ones (default: 2)")
    add("--integration", type=float, metavar="γ", help="the least fractional integration for leaders (default: 1)")
    add("--mask", metavar="FILE", help="analyse only where this image is white")
    add("--pixel-size", type=float, metavar="X", help="the side of a pixel, for the axes of figures")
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


def _settings(options: argparse.Namespace) -> Settings:
    given = {field.name: getattr(options, field.name, None) for field in fields(Settings)}
    return replace(Settings(), **{name: value for name, value in given.items() if value is not None})


@contextmanager
def _running(sources: Sequence[Source], settings: Settings) -> Iterator[Study]:
    """A study that uses every core, with a progress bar when there is a terminal to show it."""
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

        study = Study(sources, settings, progress, executor)
        yield study
    for source, reason in study.skipped.items():
        page = f" [{source.page_name}]" if source.page_name else ""
        _tell(f"skipped {source.path}{page}: {reason}")


def _analyze(options: argparse.Namespace) -> None:
    settings = _settings(options)
    if options.out.exists() and not options.out.is_dir():
        raise ScaleinvError(f"--out must be a folder, and {options.out} is a file")
    sources = open_paths(options.paths)
    if not sources:
        raise ScaleinvError(f"no images found in {', '.join(options.paths)}")
    if options.mask:
        region = Region.mask(options.mask)
        sources = [replace(s, region=region) for s in sources if Path(s.path).resolve() != Path(options.mask).resolve()]
    with _running(sources, settings) as study:
        wavelet_file, results_file = options.out / "wavelet.npy", options.out / "results.json"
        refuse_inputs(wavelet_file, study.inputs)
        content = results(study, None if options.only is None else options.only.split(","))
        try:
            psi = learn(study).psi
        except ScaleinvError as error:
            content["unavailable"]["wavelet"] = str(error)
            # One left by an earlier run would pass for this run's.
            wavelet_file.unlink(missing_ok=True)
        else:
            write_image(wavelet_file, psi.values)
        write_json(results_file, content, study.inputs)
    for key, reason in content["unavailable"].items():
        _tell(f"no {key}: {reason}")
    print(f"Wrote {printable(str(results_file))}: {counted(len(sources) - len(study.skipped))}")


def _reconstruct(options: argparse.Namespace) -> None:
    pages = open_file(options.image)
    if (options.page is None and len(pages) > 1) or (options.page or 0) not in range(len(pages)):
        raise ScaleinvError(f"{options.image} holds {len(pages)} images; choose --page 0 to {len(pages) - 1}")
    source = pages[options.page or 0]
    settings = _settings(options)
    wavelet, size = settings.wavelet or "haar", settings.size or default_size([source])
    if wavelet.lower().endswith(".npy"):
        size = settings.size or max(read_wavelet(wavelet).size, SIZES[0])
    study = Study([source], replace(settings, wavelet=wavelet, size=size))
    try:
        result = reconstruct(study, whole_field(study, source), options.level, options.method, options.corner)
        stored_as = "float64" if settings.srgb else files.probe(source.path)[source.page].dtype
    except ImageError as error:
        raise ScaleinvError(f"{options.image}: {error}") from error
    write_image(options.out, result.luminance, study.inputs, stored_as)
    print(f"Wrote {printable(str(options.out))}: SNR {snr_text(result.snr)}".replace("−", "-"))
