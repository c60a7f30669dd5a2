"""The most singular manifold, and the image rebuilt from it, beside the wavelet reconstruction."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.estimators.code.reconstruction import METHODS, reconstruct, singular_manifold
from scaleinv.estimators.learning import block_label, block_wavelet_name
from scaleinv.features.contract import Panel
from scaleinv.features.controls import level_option
from scaleinv.features.shared.code_wording import snr_text
from scaleinv.features.shared.looks import image_picture
from scaleinv.figures.description import Figure, Picture, display_limits, number
from scaleinv.model.document import Controls
from scaleinv.model.options import option


@dataclass(frozen=True)
class Keeping(Controls):
    name: ClassVar = "manifold"
    share: float = option(
        0.3,
        "Threshold",
        "The share of pixels to keep, starting from the lowest local exponent.",
        limits=(0, 1),
        steps=[percent / 100 for percent in range(1, 101)],
        text="{:.0%}",
    )
    level: int = level_option()
    method: str = option("least-squares", choices=METHODS)
    corner: bool = option(False)


def draw(study: Study, shown: Keeping) -> Figure:
    sample, _ = shown_field(study)
    result = singular_manifold(study, sample, shown.share)
    field, level = result.field, min(shown.level, study.finest_level)
    wavelets = reconstruct(study.varied(wavelet=block_wavelet_name(study)), field, level, shown.method, shown.corner)
    original = image_picture(study, sample, field, in_colour=False)
    kept = field.with_nan(result.kept.astype(np.float32))
    panes = [
        Picture("Local exponent", result.exponents, display_limits(result.exponents), "h", "amount", "image"),
        Picture(f"Kept: h ≤ {number(result.threshold, 2)}", kept, (0, 1), "kept", link="image"),
        replace(original, title="From the manifold", values=field.with_nan(result.rebuilt)),
        replace(original, title=f"From wavelets, j ≤ {level}", values=field.with_nan(wavelets.rebuilt)),
    ]
    answer = f"The sharpest {result.share:.0%} of the pixels hold the outlines, and give {snr_text(result.snr)}."
    note = (
        f"{result.share:.0%} of the pixels give SNR {snr_text(result.snr)}; the {block_label(study)} gives "
        f"{snr_text(wavelets.snr)} ({sample.name}). h is the gradient's exponent: −1 on a lone edge."
    )
    return Figure(panes, note, arrays={"local_exponents": result.exponents, "rebuilt": result.rebuilt}, answer=answer)


PANEL = Panel(
    "manifold",
    "Most singular manifold",
    "The sharpest pixels carry the outlines: keep the gradient only there, and integrate it.",
    draw,
    ("Code", 1, 0),
    Keeping,
    selects=True,
)
