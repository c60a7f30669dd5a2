"""Images drawn from the predictive code, with their exponents and spectrum beside the real ones."""

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.estimators.code.predictive import coded_side, pixels_of
from scaleinv.estimators.spectrum.power import window_spectrum
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.power_plots import power_curve, power_plot
from scaleinv.features.shared.scaling_plots import fit_text, tau_plot
from scaleinv.features.synthesis.analysis import COUNT, INVENTED_LEVELS, compared_exponents, drawn
from scaleinv.figures.description import Figure, Pane, Picture, display_limits, number
from scaleinv.figures.parts import banded, interval
from scaleinv.maths.arrays import Array, blocks
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    made = drawn(study)
    studies = made.studies(study)
    taus = compared_exponents(studies)
    spectra = {name: window_spectrum(one) for name, one in studies.items()}
    panes: list[Pane] = [
        Picture(f"Draw {k + 1}", image, display_limits(image), "grey level") for k, image in enumerate(made.images[:2])
    ]
    panes += [
        tau_plot(taus["real"], [banded(one.orders, one.tau, name, k) for k, (name, one) in enumerate(taus.items())]),
        power_plot(
            spectra["real"].ruler[1], [power_curve(one, name, k) for k, (name, one) in enumerate(spectra.items())]
        ),
    ]
    side, steps = len(made.images[0]), np.array(list(made.border_steps.values()))
    note = (
        f"{COUNT} images decoded from noise, beside the {side}×{side} middles that the code was fitted to. Spectral "
        f"exponent: real {interval(spectra['real'].exponent, 2)}, drawn {interval(spectra['drawn'].exponent, 2)}. "
        f"Both τₚ are fitted on the same scales ({fit_text(taus['real'])})."
    )
    if np.isfinite(steps).all():
        note += f" Steps across the borders of blocks are {steps.min():.2f} to {steps.max():.2f} times those elsewhere."
    real, new = (number(-one.exponent.value, 2) for one in spectra.values())
    answer = f"Images drawn from the code have a spectrum of slope {new}, against {real} for yours, but no objects."
    arrays = {f"drawn_{k + 1}": _contrast(image) for k, image in enumerate(made.images)}
    sample, field = shown_field(study)
    if (pixels := pixels_of(field, coded_side(study))) is None:
        return Figure(panes, note, ["ab", "cd"], arrays, answer)
    block, invented = 2**INVENTED_LEVELS, made.invented(pixels, study.settings.seed)
    coarse = blocks(pixels, block).mean(axis=(1, 3))
    for title, values, pixel in (("Coarse levels", coarse, block), ("Invented", invented, 1), ("True", pixels, 1)):
        panes.append(Picture(title, values, display_limits(pixels), "grey level", link="coded", pixel=pixel))
    note += f" Invented keeps only the means of blocks of {block} pixels from the middle of {sample.name}."
    return Figure(panes, note, ["aaabbbcccddd", "eeeeffffgggg"], {**arrays, "invented": invented}, answer)


def _contrast(pixels: Array) -> Array:
    return ((pixels - pixels.mean()) / (pixels.std() or 1)).astype(np.float32)


PANEL = Panel(
    "synthesis",
    "Synthesis",
    "What the code knows of your images: new ones decoded from noise, and fine detail invented for a real one.",
    draw,
    ("Independence", 0, 0),
    selects=True,
    in_report=InReport(17),
    fits=True,
    learns=False,
    whole_set=False,  # a try on a few images would fit a code of its own, and only delay the real one
)
