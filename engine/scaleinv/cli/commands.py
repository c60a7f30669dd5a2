"""What each command does."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scaleinv import features, io
from scaleinv.api.making import generate
from scaleinv.cli.running import CommandAnalysis, given_options, progress_bar, running, tell
from scaleinv.compute.study import Study
from scaleinv.errors import ImageError, ScaleinvError
from scaleinv.estimators.code.reconstruction import reconstruct
from scaleinv.estimators.learning import read_wavelet
from scaleinv.export.image_files import check_image_path, write_image
from scaleinv.export.panel_files import check_export_path
from scaleinv.export.record import record
from scaleinv.export.results import plain, provenance
from scaleinv.export.sections import named_sections
from scaleinv.features.maps.analysis import USUAL_PATCHES
from scaleinv.features.reconstruction.panel import Rebuilding
from scaleinv.features.shared.code_wording import snr_text
from scaleinv.features.stimuli.rows import notes_of
from scaleinv.features.stimuli.stimulus import READING, Stimulus
from scaleinv.features.stimuli.view import differences_text
from scaleinv.figures.parts import counted
from scaleinv.io.atomic import Writer, check_writable, json_writer, write_together
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.model.image import Image, open_file, printable
from scaleinv.model.opening import entry_of
from scaleinv.model.options import options_of
from scaleinv.model.settings import SIZES, Settings


def analyze(options: argparse.Namespace) -> None:
    if options.out.exists() and not options.out.is_dir():
        raise ScaleinvError(f"--out must be a folder, and {options.out} is a file")
    results_file, wavelet_file = options.out / "results.json", options.out / "wavelet.npy"
    check_writable(results_file)
    with running(options) as analysis:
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
        tell(f"no {', '.join(keys)}: {reason}")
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
            tell(f"{key}: {found['warning']}")
        paths = [path for path in dict.fromkeys(found["left_out"]) if path not in told]
        for path in paths:
            tell(f"{key} leaves out {path}: see its reason in per_image")
        told |= {found["warning"], *paths}


def report(options: argparse.Namespace) -> None:
    from scaleinv.export.report import check_report_path

    check_report_path(options.out)
    asked = None if options.sections is None else named_sections(options.sections)
    with running(options) as analysis:
        analysis.report(options.out, asked)


def export(options: argparse.Namespace) -> None:
    check_export_path(options.out, array=options.array)
    shown = dict(options.show)
    features.panel(options.panel).refuse_others(shown)
    page = {"width_mm": options.width, "dpi": options.dpi, "font_size": options.font_size, "caption": options.caption}
    with running(options) as analysis:
        analysis.export(options.panel, options.out, array=options.array, font=options.font, **page, **shown)


def figure(options: argparse.Namespace) -> None:
    check_export_path(options.out)
    page = given_options(options, ("width_mm", "dpi", "font", "font_size"))
    with running(options) as analysis:
        analysis.export_composition(options.name, options.out, **page)


def make_stimuli(options: argparse.Namespace) -> None:
    given = given_options(options, [*list(options_of(Stimulus))[1:], "exponent", "photograph", *READING])
    with progress_bar() as progress:
        if options.match:
            given["match"] = CommandAnalysis(options.match, progress=progress, **given_options(options, READING))
        rows = generate(options.kind, options.out, options.count, progress=progress, **given)
    for note in notes_of(rows):
        tell(note)
    print(f"Wrote {printable(str(options.out))}: {counted(len(rows))}")
    if options.match:
        print("Taken from the set:", ", ".join(f"{key} {rows[0][key]:g}" for key in ("hurst", "c2") if key in rows[0]))
    for line in differences_text(rows):
        print(line)


def map_image(options: argparse.Namespace) -> None:
    if options.out.suffix.lower() not in (".tif", ".tiff", ".npy"):
        raise ScaleinvError(f"a map is saved as .tif or .npy, not {options.out.name!r}")
    with running(options, names_skipped=False) as analysis:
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


def rebuild_image(options: argparse.Namespace) -> None:
    check_image_path(options.out)
    settings = Settings(**{"wavelet": "haar", **given_options(options, options_of(Settings))})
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
