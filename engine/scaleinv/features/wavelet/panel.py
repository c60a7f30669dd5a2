"""Fig. 2: the optimal wavelet, cuts through it, and the rotated detectors."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scaleinv.compute.ruler import pixel_sides
from scaleinv.compute.runner import preview, watching
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import (
    LEAST_EDGE_OVERLAP,
    Learning,
    MeanContrast,
    alignment_control,
    block_label,
    learn,
    learning_from,
)
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.wavelet.natural import CREDIT, natural_wavelet
from scaleinv.figures.description import Axis, Curve, Figure, Guide, Picture, Plot, display_limits, number
from scaleinv.maths.arrays import Array, shrink, unit
from scaleinv.maths.wavelets.family import Family, rotate
from scaleinv.model.document import Controls, moving
from scaleinv.model.options import option

DETECTOR_SIDE = 128
LIGHTING = "Eq. 11 turns a smooth gradient of lighting into a perfect edge; Claims tests for that."


@dataclass(frozen=True)
class Cuts(Controls):
    name: ClassVar = "cuts"
    # Eq. 11 leaves a seam along the middle row and column, so neither cut starts there.
    cut_x: float = option(0.25, limits=(0, 1))
    cut_y: float = option(0.25, limits=(0, 1))


def draw(study: Study, shown: Cuts) -> Figure:
    if study.saved and (study.settings.wavelet == "saved" or all(sample.image.problem for sample in study.samples)):
        psi = study.saved.values
        note = f"The wavelet saved in the project: ∫ΨH = {number(study.saved.edge_overlap)}."
        return Figure([Picture("Saved Ψ", psi, display_limits(psi, signed=True), "Ψ")], note, arrays={"psi": psi})

    def sharpened(mean: MeanContrast) -> None:
        if so_far := learning_from(mean, study.settings.eta):
            preview(_figure(study, shown, so_far, None))

    with watching(MeanContrast, sharpened):
        learnt = learn(study)
    if not study.settings.align:
        return _figure(study, shown, learnt, None)
    preview(_figure(study, shown, learnt, None))
    return _figure(study, shown, learnt, alignment_control(study))


def _figure(study: Study, shown: Cuts, learnt: Learning, control: Learning | None) -> Figure:
    psi, size, mean = learnt.psi.values, learnt.psi.size, learnt.mean.values
    column, row = (int(np.clip(cut * size, 0, size - 1)) for cut in (shown.cut_x, shown.cut_y))
    limits = display_limits(psi, signed=True)
    guides = [
        Guide("x", column + 0.5, 0, lambda x: moving(Cuts, cut_x=min(max(x / size, 0.0), 1.0)), "line"),
        Guide("y", row + 0.5, 1, lambda y: moving(Cuts, cut_y=min(max(y / size, 0.0), 1.0)), "dashed"),
    ]
    pixels, (width, height, length) = np.arange(size), pixel_sides(study)
    cuts = [
        Curve(height * pixels, psi[:, column], f"down column {column}", 0, markers=False),
        Curve(width * pixels, psi[row], f"along row {row}", 1, "dashed", markers=False),
    ]
    family = Family(learnt.psi, study.settings.orientations)
    panes: list[Picture | Plot] = [
        Picture("Wavelet Ψ", psi, limits, "Ψ", guides=guides),
        Plot("", Axis(f"position ({length})"), Axis("Ψ"), cuts),
    ]
    if family.orientations > 2:  # two are only Ψ and its transpose
        panes.append(Picture("Detectors", _detectors(family), limits, "Ψ"))
    note = f"Overlap with an ideal edge: ∫ΨH = {number(learnt.psi.edge_overlap)}"
    if study.settings.align:
        scrambled = control.psi.values if control else np.zeros_like(psi)
        panes.append(Picture("Scrambled", scrambled, limits, "Ψ"))
        overlap = number(control.psi.edge_overlap) if control else "…"
        note += f", but aligning gives scrambled copies {overlap}"
    note += f". {learnt.verdict}"
    if learnt.mean.chance is not None and not (learnt.stands_out or study.settings.align):
        natural = natural_wavelet()
        panes.append(Picture("Ψ of natural scenes", natural.values, display_limits(natural.values, signed=True), "Ψ"))
        note += f" Ψ of natural scenes is from {CREDIT}, and is not used: ∫ΨH = {number(natural.edge_overlap)}."
    layout = {2: ["ab"], 3: ["aaacccbbbb"], 4: ["aaccbbb", "aaddbbb"]}[len(panes)]
    return Figure(panes, f"{note} {LIGHTING}", layout, {"psi": psi, "mean_contrast": mean}, _answer(study, learnt))


def _answer(study: Study, learnt: Learning) -> str:
    images, overlap = learnt.mean.counted, f"{abs(learnt.psi.edge_overlap):.0%}"
    if learnt.mean.chance is None:
        return f"Learning the wavelet: {images} so far."
    if learnt.stands_out:
        doubt = ", as lighting alone can" if abs(learnt.psi.edge_overlap) >= LEAST_EDGE_OVERLAP else ""
        return f"Ψ from {images} matches an ideal edge by {overlap}{doubt}."
    if study.settings.align:
        return f"Aligning gives a {overlap} match with an edge, but does much the same for scrambled copies."
    return f"This set's Ψ could be chance, unlike that of natural scenes; other panels use the {block_label(study)}."


def _detectors(family: Family) -> Array:
    """Small copies side by side, with white gaps."""
    small = shrink(family.mother.values, DETECTOR_SIDE)
    side = len(small)
    step = side + max(1, side // 12)
    columns = family.orientations if family.orientations <= 3 else (family.orientations + 1) // 2
    rows = -(-family.orientations // columns)
    sheet = np.full(((rows - 1) * step + side, (columns - 1) * step + side), np.inf)
    for r, angle in enumerate(family.angles):
        top, left = r // columns * step, r % columns * step
        sheet[top : top + side, left : left + side] = unit(rotate(small, angle))
    return np.minimum(sheet, np.abs(family.mother.values).max())


PANEL = Panel(
    "wavelet",
    "Optimal wavelet",
    "The wavelet Ψ learnt from the mean contrast of the ticked images. Drag a line to cut through it.",
    draw,
    ("Explore", 1, 0),
    Cuts,
    in_report=InReport(3, "Fig. 2"),
    whole_set=False,
)
