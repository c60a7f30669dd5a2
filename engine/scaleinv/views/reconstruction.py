"""Fig. 5: the current image rebuilt from levels up to j and n orientations."""

from dataclasses import replace

import numpy as np

from scaleinv.analyses.reconstruction import reconstruct
from scaleinv.analyses.wavelet import block_wavelet_name
from scaleinv.figure import Figure, Picture, grid_layout, number
from scaleinv.maths.contrast import Field
from scaleinv.maths.rebuild import LOSSLESS_DB, ssim
from scaleinv.study import Study
from scaleinv.views.parts import contrast_picture, wavelet_label
from scaleinv.views.view import Focus, Show, View, current_image


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    source, field = current_image(study, focus)
    wavelet = block_wavelet_name(study)
    study = study.varied(wavelet=wavelet)
    original = study.remember_for(source, "picture", lambda: contrast_picture("Original", field))
    how = f"{source.name}, {wavelet_label(wavelet)} wavelet, {focus.method.replace('-', ' ')}"
    if focus.corner:
        how += ", with the corner wavelet"
    if focus.grid:
        return Figure(_grid(study, focus, field, original), f"{how}.", grid_layout(12, 4))

    level = min(focus.level, study.finest_level)
    result = reconstruct(study, field, level, focus.method, focus.corner)
    reach = (original.limits[1] - original.limits[0]) / 2
    title = f"Rebuilt: j ≤ {level}, n = {study.settings.orientations}"
    panes = [
        original,
        replace(original, title=title, values=field.with_nan(result.rebuilt)),
        Picture("Residual", field.with_nan(result.residual), (-reach, reach), "residual", link="image"),
    ]
    show(Figure(panes, f"SNR {snr_text(result.snr)}, SSIM …  ({how})"))
    similarity = ssim(field, result.rebuilt, study.tick)
    note = f"SNR {snr_text(result.snr)}, SSIM {number(similarity)}  ({how})"
    return Figure(panes, note, arrays={"reconstruction": result.luminance})


def snr_text(snr: float) -> str:
    return f"over {LOSSLESS_DB:g} dB" if snr > LOSSLESS_DB else f"{number(snr, 2)} dB"


def _grid(study: Study, focus: Focus, field: Field, original: Picture) -> list[Picture]:
    """Four depths across, for one, two and three orientations down."""
    step = 2 if study.finest_level >= 7 else 1
    pictures = []
    for orientations in (1, 2, 3):
        for level in study.finest_level - step * np.arange(3, -1, -1):
            study.tick()
            varied = study.varied(orientations=orientations)
            result = reconstruct(varied, field, int(level), focus.method, focus.corner)
            title = f"j ≤ {level}, n = {orientations}: {snr_text(result.snr)}"
            pictures.append(replace(original, title=title, values=field.with_nan(result.rebuilt)))
    return pictures


VIEW = View(
    "Reconstruction",
    "The selected image rebuilt from its wavelets, coarse to fine. Scroll to zoom; double-click to fit.",
    draw,
    ("image", "level", "method", "corner", "grid"),
    fits=False,
)
