"""Each group's singularity spectrum, power spectrum and learnt wavelet."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from scaleinv.compute.ruler import pixel_sides, scale_unit
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import learn
from scaleinv.estimators.multifractal import multifractal
from scaleinv.estimators.spectrum.power import spectrum
from scaleinv.features.contract import Panel
from scaleinv.features.groups.pinned import Condition, conditions
from scaleinv.features.shared.power_plots import power_curve, power_plot
from scaleinv.features.shared.scaling_spectrum import spectrum_curve, spectrum_plot
from scaleinv.features.shared.wording import sentences
from scaleinv.figures.description import Axis, Curve, Figure, Plot
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    sets, notes = conditions(study), list[str]()
    _, height, unit = pixel_sides(study)

    def overlay(what: str, curve: Callable[[Study, str, int], Curve], of: Condition) -> list[Curve]:
        curves = []
        for name, part in of.found.parts.items():
            try:
                curves.append(curve(part, of.label(name), sets.series(of, name)))
            except ScaleinvError as error:
                notes.append(f"No {what} for {of.label(name)}: {error}.")
        return curves if of.pin is None else [replace(one, style="dashed") for one in curves]

    def profile(part: Study, name: str, series: int) -> Curve:
        learnt = learn(part)
        style: Any = "line" if learnt.stands_out else "dashed"
        return Curve(height * np.arange(learnt.psi.size), learnt.psi.values.mean(axis=1), name, series, style)

    singularities, powers = [], []
    for one in sets.all:
        singularities += overlay("D(h)", lambda part, *marks: spectrum_curve(multifractal(part), *marks), one)
        own = overlay("spectrum", lambda part, *marks: power_curve(spectrum(part), *marks), one)
        powers += [replace(curve, x=curve.x / one.stretch) for curve in own]
    wavelets = overlay("wavelet", profile, sets.present)
    panes = [
        spectrum_plot(singularities),
        power_plot(scale_unit(study)[1], powers),
        Plot("Wavelet", Axis(f"depth ({unit})"), Axis("Ψ, mean along the row"), wavelets),
    ]
    note = sentences("A dashed wavelet does not stand out from chance.", *notes[:3], sets.note)
    return Figure(
        [pane for pane in panes if pane.curves] or panes,
        note,
        answer="A wider D(h) varies more in roughness, a steeper spectrum is smoother, and a dashed Ψ may be chance.",
    )


PANEL = Panel(
    "group_shapes",
    "Spectra and wavelets",
    "Each group's D(h), power spectrum and learnt wavelet, overlaid.",
    draw,
    ("Compare", 1, 0),
    fits=True,
    compares=("spectral_exponent",),
    draws_pins=True,
)
