"""The power spectrum with its fit and its prediction (Eq. 1, 12, 13), and the wavelet's spectrum (Fig. 4)."""

from contextlib import suppress

import numpy as np

from scaleinv.compute.runner import preview
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.learning import block_family, block_label
from scaleinv.estimators.scaling.local_slopes import is_power_law
from scaleinv.estimators.spectrum.power import amplitude_slope, predicted_spectrum, spectrum, spectrum_plane
from scaleinv.estimators.verdict import intermittency_fit
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.power_plots import fitted_power_plot, plane_picture, power_curve
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Plot, number
from scaleinv.figures.parts import counted_units, interval
from scaleinv.maths.images.spectra import amplitude_along_normal, amplitude_by_ring, normal_slope, rings
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    result = spectrum(study)
    f, per_unit = result.frequencies, result.frequencies / result.ruler[0]
    curves = [
        power_curve(result, "recorded", 0),
        Curve(per_unit, result.matched(f**-result.exponent.value), "fit", None, "dashed"),
    ]
    note = (
        f"The spectral exponent is {interval(result.exponent, 2)}, so δ = {number(2 - result.exponent.value, 2)} "
        f"({counted_units(result.images, result.units)})."
    )
    if result.corrected:
        curves.insert(1, Curve(per_unit, 10**result.corrected.value, "corrected", 3, "points"))
    answer = _answer(study, interval(result.exponent, 2))
    measured = Figure([fitted_power_plot(result, curves)], note, answer=answer)
    try:
        plane = plane_picture(spectrum_plane(study), study)
        measured = Figure([fitted_power_plot(result, curves), plane], note, ["aaabbb..."], answer=answer)
        preview(measured)
        shape, exponent = predicted_spectrum(study, f)
    except ScaleinvError as error:
        return Figure(measured.panes, f"{note} No prediction: {error}.", answer=answer)
    curves = [
        *curves,
        Curve(per_unit, result.matched(shape), "Eq. 12", 1),
        Curve(per_unit, result.matched(f**-exponent), "Eq. 13", 2),
    ]
    psi = block_family(study).mother.values
    note += f" Eq. 13 predicts {number(exponent, 2)}. |Ψ̂| has slope {number(amplitude_slope(psi), 2)} by rings"
    note += f" and {number(normal_slope(psi), 2)} along its normal"
    panes: list[Pane] = [fitted_power_plot(result, curves), plane, wavelet_spectrum(study)]
    return Figure(panes, f"{note} ({block_label(study)}).", ["aaabbbccc"], answer=answer)


def _answer(study: Study, exponent: str) -> str:
    """The check is that of H, over the same band: the rings' own misfit is no larger where the slope bends."""
    with suppress(ScaleinvError):
        if not study.settings.wavelet and not is_power_law(intermittency_fit(study)):
            return f"There is no single exponent, since the slope bends; over the whole band it is {exponent}."
    return f"Power falls as frequency to the power {exponent}; equal contrast at all sizes gives 2."


def wavelet_spectrum(study: Study) -> Plot:
    """An ideal edge falls as 1/f only along its normal; its mean over a ring falls as 1/f²."""
    psi, result = block_family(study).mother.values, rings(study.size)
    by_ring = amplitude_by_ring(psi)
    frequencies, across = amplitude_along_normal(psi)
    by_ring, across = (np.where(one > 1e-12, one, np.nan) for one in (by_ring, across))
    cycles = result.frequencies * study.size
    k = np.exp(np.nanmean(np.log(by_ring * cycles)[result.fitted]))
    curves = [
        Curve(cycles, by_ring, block_label(study), 0, "points"),
        Curve(cycles, k / cycles, f"k/f, k = {k:.2g}", None, "dashed"),
        Curve(frequencies * study.size, across, "along its normal", 1, markers=False),
    ]
    return Plot(
        "Wavelet spectrum", Axis("f (cycles/window)", log=True), Axis("Fourier amplitude of Ψ", log=True), curves
    )


PANEL = Panel(
    "spectrum",
    "Spectrum",
    "The images' power at each frequency, and what the cascade of wavelets predicts for it.",
    draw,
    ("Spectrum", 0, 0),
    in_report=InReport(5, "Fig. 4"),
    fits=True,
    compares=("spectral_exponent",),
)
