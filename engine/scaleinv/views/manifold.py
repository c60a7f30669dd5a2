"""The most singular manifold, and the image rebuilt from it, beside the wavelet reconstruction."""

from dataclasses import replace

import numpy as np

from scaleinv.analyses.reconstruction import reconstruct, singular_manifold
from scaleinv.analyses.wavelet import block_wavelet_name
from scaleinv.figure import Figure, Picture, display_limits, number
from scaleinv.study import Study
from scaleinv.views.parts import block_label, contrast_picture
from scaleinv.views.reconstruction import snr_text
from scaleinv.views.view import Focus, Show, View, current_image


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    source, _ = current_image(study, focus)
    result = singular_manifold(study, source, focus.share)
    field, level = result.field, min(focus.level, study.finest_level)
    wavelets = reconstruct(study.varied(wavelet=block_wavelet_name(study)), field, level, focus.method, focus.corner)
    original = contrast_picture("", field)
    kept = field.with_nan(result.kept.astype(np.float32))
    panes = [
        Picture("Local exponent", result.exponents, display_limits(result.exponents), "h", "amount", "image"),
        Picture(f"Kept: h ≤ {number(result.threshold, 2)}", kept, (0, 1), "kept", link="image"),
        replace(original, title="From the manifold", values=field.with_nan(result.rebuilt)),
        replace(original, title=f"From wavelets, j ≤ {level}", values=field.with_nan(wavelets.rebuilt)),
    ]
    note = (
        f"{result.share:.0%} of the pixels give SNR {snr_text(result.snr)}; the {block_label(study)} gives "
        f"{snr_text(wavelets.snr)} ({source.name}). h is the gradient's exponent: −1 on a lone edge."
    )
    return Figure(panes, note, arrays={"local_exponents": result.exponents, "rebuilt": result.rebuilt})


VIEW = View(
    "Most singular manifold",
    "The sharpest pixels carry the outlines: keep the gradient only there, and integrate it.",
    draw,
    ("image", "share", "level", "method", "corner"),
)
