"""Images drawn from the fitted cascade, with their exponents and spectrum beside the real ones."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.spectrum.power import window_spectrum
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.power_plots import power_curve, power_plot
from scaleinv.features.shared.scaling_plots import fit_text, tau_plot
from scaleinv.features.synthesis.analysis import COUNT, compared_exponents, drawn
from scaleinv.figures.description import Figure, Pane, Picture, display_limits, number
from scaleinv.figures.parts import banded, interval
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    made = drawn(study)
    studies = {"real": study, "drawn": made.study(study)}
    taus = compared_exponents(study)
    spectra = {name: window_spectrum(one) for name, one in studies.items()}
    limits = display_limits(np.hstack(made.images[:2]))
    panes: list[Pane] = [Picture(f"Draw {k + 1}", image, limits, "contrast") for k, image in enumerate(made.images[:2])]
    panes += [
        tau_plot(taus["real"], [banded(one.orders, one.tau, name, k) for k, (name, one) in enumerate(taus.items())]),
        power_plot(
            spectra["real"].ruler[1], [power_curve(one, name, k) for k, (name, one) in enumerate(spectra.items())], []
        ),
    ]
    note = (
        f"{COUNT} images with ln|η| normal, of mean {number(made.mu)} and deviation {number(made.sigma)}. Spectral "
        f"exponent: real {interval(spectra['real'].exponent, 2)}, drawn {interval(spectra['drawn'].exponent, 2)}. "
        f"Both τₚ are fitted on the scales that the draws have ({fit_text(taus['real'])})."
    )
    real, new = (one.exponent.value for one in spectra.values())
    answer = (
        f"Images drawn from the cascade have a spectrum of slope {number(-new, 2)}, against {number(-real, 2)} for "
        f"yours as recorded, but they have no contours or objects."
    )
    arrays = {f"drawn_{k + 1}": image for k, image in enumerate(made.images)}
    return Figure(panes, note, arrays=arrays, answer=answer)


PANEL = Panel(
    "synthesis",
    "Synthesis",
    "New images from the cascade that fits yours. It knows how contrast clusters, but nothing of contours.",
    draw,
    ("Independence", 1, 0),
    in_report=InReport(17),
    fits=True,
)
