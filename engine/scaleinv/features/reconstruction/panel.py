"""Fig. 5: the current image rebuilt from levels up to j and n orientations."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import field_of, shown_field
from scaleinv.compute.runner import preview, remembered, tick
from scaleinv.compute.study import Study
from scaleinv.estimators.code.reconstruction import METHODS, Reconstruction, reconstruct
from scaleinv.estimators.learning import block_label, block_wavelet_name
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.controls import level_option
from scaleinv.features.shared.code_wording import snr_text
from scaleinv.features.shared.looks import image_picture
from scaleinv.figures.description import Figure, Picture, grid_layout, number, tick_text
from scaleinv.figures.parts import wavelet_label
from scaleinv.maths.images.contrast import Field
from scaleinv.maths.wavelets.rebuild import ssim
from scaleinv.model.document import Controls
from scaleinv.model.options import option
from scaleinv.model.sample import Sample

GRID_ORIENTATIONS = (1, 2, 3)
# A slider goes to and fro, so its steps are kept, unless they would crowd all else out of the cache.
MOST_PIXELS_KEPT = 1 << 21


@dataclass(frozen=True)
class Rebuilding(Controls):
    name: ClassVar = "rebuilding"
    level: int = level_option()
    method: str = option(
        "least-squares",
        "Method",
        "Projection, the paper's way, treats the wavelets as orthogonal. "
        "Least squares finds the best picture that the same wavelets can make.",
        choices=METHODS,
    )
    corner: bool = option(False, "Corner wavelet", "Add the diagonal detail that edges alone cannot carry.")
    grid: bool = option(False, "Grid", "Four depths for one, two and three orientations.")
    in_colour: bool = option(True)


def draw(study: Study, shown: Rebuilding) -> Figure:
    sample, field = shown_field(study)
    wavelet = block_wavelet_name(study)
    study = study.varied(wavelet=wavelet)
    original = image_picture(study, sample, field, in_colour=shown.in_colour and not shown.grid)
    how = f"{sample.name}, {wavelet_label(wavelet)} wavelet, {shown.method.replace('-', ' ')}"
    if shown.corner:
        how += ", with the corner wavelet"
    if shown.grid:
        pictures = _grid(study, shown, field, original)
        answer = "More levels add detail across; more orientations, down."
        across = len(pictures) // len(GRID_ORIENTATIONS)
        layout = grid_layout(len(pictures), across)
        return Figure(pictures, f"{how}.", layout, answer=answer, columns=across, lettered=False)

    level = min(shown.level, study.finest_level)
    step = study, sample, level, shown.method, shown.corner
    is_kept = field.values.size <= MOST_PIXELS_KEPT
    result = _kept_step(*step) if is_kept else reconstruct(study, field, level, shown.method, shown.corner)
    # A residual sums to 0 over every small block, so a picture that is shrunk to fit would average its signs away.
    missed = np.abs(result.residual, out=None if is_kept else result.residual)
    # The colour must show no detail that the wavelets lack, and with one orientation it would.
    tint = original.tint.averaged(study.size >> level + 1) if original.tint else None
    if study.settings.orientations == 1:
        original, tint = replace(original, tint=None), None
    if tint:
        how += "; luminance is rebuilt, and colour is only averaged to the same detail"
    title = f"Rebuilt: j ≤ {level}, n = {study.settings.orientations}"
    panes = [
        original,
        replace(original, title=title, values=field.with_nan(result.rebuilt), tint=tint),
        Picture("Residual", field.with_nan(missed), (0, field.deviation), "|residual|", link="image"),
    ]
    numbers = 100 * (study.settings.orientations + shown.corner) * (4 ** (level + 1) - 1) / 3 / study.size**2
    share, kept = tick_text(float(f"{numbers:.2g}")), max(1 - 10 ** (-result.snr / 10), 0)
    answer = f"{share}% as many numbers as pixels keep {kept:.1%} of the contrast, with the {block_label(study)}."
    unfinished = Figure(panes, f"SNR {snr_text(result.snr)}, SSIM …  ({how})", answer=answer)
    if study.held:  # it only stands in while the wavelet is learnt
        return unfinished
    preview(unfinished)
    similarity = _kept_similarity(*step) if is_kept else ssim(field, result.rebuilt)
    note = f"SNR {snr_text(result.snr)}, SSIM {number(similarity)}  ({how})"
    return Figure(panes, note, arrays={"reconstruction": result.luminance}, answer=answer)


@remembered
def _kept_step(study: Study, sample: Sample, level: int, method: str, corner: bool) -> Reconstruction:
    return reconstruct(study, field_of(study, sample), level, method, corner)


@remembered
def _kept_similarity(study: Study, sample: Sample, level: int, method: str, corner: bool) -> float:
    result = _kept_step(study, sample, level, method, corner)
    return ssim(result.field, result.rebuilt)


def grid_levels(finest: int) -> list[int]:
    """The paper's 0, 2, 6 and 8 at N = 512. The two coarse ones count from the window, and the fine from the pixel."""
    if finest < 4:
        return list(range(finest + 1))
    step = 2 if finest >= 6 else 1
    return [0, step, finest - step, finest]


def _grid(study: Study, shown: Rebuilding, field: Field, original: Picture) -> list[Picture]:
    """Depths across and orientations down. The original ends each row, which leaves no corner empty."""
    pictures = []
    for orientations in GRID_ORIENTATIONS:
        for level in grid_levels(study.finest_level):
            tick()
            result = reconstruct(study.varied(orientations=orientations), field, level, shown.method, shown.corner)
            title = f"j ≤ {level}, n = {orientations}: {snr_text(result.snr)}"
            pictures.append(replace(original, title=title, values=field.with_nan(result.rebuilt)))
        pictures.append(original)
    return pictures


PANEL = Panel(
    "reconstruction",
    "Reconstruction",
    "The selected image rebuilt from its wavelets, coarse to fine. Scroll to zoom; double-click to fit.",
    draw,
    ("Explore", 0, 0),
    Rebuilding,
    settings=("orientations",),
    selects=True,
    in_report=InReport(6, "Fig. 5", {"grid": True, "method": "projection", "corner": False}),
)
