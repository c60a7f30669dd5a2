"""Images drawn from the fitted cascade, with their exponents and spectrum beside the real ones."""

from scaleinv.analyses.spectrum import window_spectrum
from scaleinv.analyses.synthesis import COUNT, compared_exponents, drawn
from scaleinv.figure import Figure, Pane, Picture, display_limits, number
from scaleinv.study import Study
from scaleinv.views.fits import fit_text
from scaleinv.views.parts import banded, interval
from scaleinv.views.spectrum import power_curve, power_plot
from scaleinv.views.tau import tau_plot
from scaleinv.views.view import Focus, Show, View


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    made = drawn(study)
    studies = {"real": study, "drawn": made.study(study)}
    taus = compared_exponents(study)
    spectra = {name: window_spectrum(one) for name, one in studies.items()}
    panes: list[Pane] = [
        Picture(f"Draw {k + 1}", image, display_limits(image), "contrast") for k, image in enumerate(made.images[:2])
    ]
    panes += [
        tau_plot(taus["real"], [banded(one.orders, one.tau, name, k) for k, (name, one) in enumerate(taus.items())]),
        power_plot([power_curve(one, name, k) for k, (name, one) in enumerate(spectra.items())], []),
    ]
    note = (
        f"{COUNT} images with ln|η| normal, of mean {number(made.mu)} and deviation {number(made.sigma)}. Spectral "
        f"exponent: real {interval(spectra['real'].exponent, 2)}, drawn {interval(spectra['drawn'].exponent, 2)}. "
        f"Both τₚ are fitted on the scales that the draws have ({fit_text(study, taus['real'])})."
    )
    return Figure(panes, note, arrays={f"drawn_{k + 1}": image for k, image in enumerate(made.images)})


VIEW = View(
    "Synthesis",
    "New images from the cascade that fits yours. It knows how contrast clusters, but nothing of contours.",
    draw,
)
