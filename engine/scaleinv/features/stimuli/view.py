"""A stimulus as a figure: the picture, and what was asked beside what it measures."""

import numpy as np

from scaleinv.features.stimuli.measuring import Measured, cautions
from scaleinv.features.stimuli.stimulus import Stimulus, exponent_for
from scaleinv.figures.description import Figure, Picture, Table, number
from scaleinv.figures.parts import interval
from scaleinv.maths.images.display import Shown
from scaleinv.maths.resampling import Estimate

ABOUT = {
    "brownian": "Random phases under a power-law spectrum: a single fractal.",
    "multifractal": "The same spectrum, with its roughness gathered in patches.",
    "dead-leaves": "Discs of every size hide each other, as objects do.",
    "log-normal": "Each wavelet coefficient is its parent times a random factor.",
    "log-poisson": "Each wavelet coefficient is its parent, cut down by rare events.",
    "gasket": "Every square loses the same quarter.",
    "random-gasket": "Every square loses a quarter at random.",
    "noise": "No pixel tells anything about another.",
    "sloped": "The selected image, with its phases under a new spectrum.",
    "phase-mixed": "The selected image, with its spectrum under phases that are partly random.",
    "surrogate": "The selected image's spectrum and histogram, with no picture left.",
}


def stimulus_picture(shown: Shown) -> Figure:
    shares = shown.levels.astype(np.float32) / np.iinfo(shown.levels.dtype).max
    return Figure([Picture("", shares, (0, 1), "grey level, as a share of white")])


def stimulus_numbers(stimulus: Stimulus, shown: Shown, found: Measured | None = None) -> Figure:
    """Until the exponents are `found`, dots stand for them."""

    def asked(value: float) -> str:
        return number(value) if np.isfinite(value) else "–"

    def got(estimate: Estimate | None) -> str:
        return "…" if found is None else interval(estimate) if estimate else "–"

    (hurst, c2), own = stimulus.exponents, found.hurst if found else None
    exponent = own and Estimate(exponent_for(own.value), 2 * own.error, own.units)
    judged = found.verdict if found else None
    rows = [
        ["H", asked(hurst), got(own)],
        ["Exponent", asked(exponent_for(hurst)), got(exponent)],
        ["τ₂ − 2τ₁", asked(stimulus.intermittency), got(judged.intermittency if judged else None)],
        ["c₂", asked(c2), got(found.c2 if found else None)],
        ["Mean", asked(stimulus.mean), number(shown.mean)],
        ["Contrast", asked(stimulus.rms), number(shown.rms)],
        ["Clipped", "–", f"{shown.clipped:.2%}"],
    ]
    notes = [*cautions(stimulus, shown, found), found.reason, judged.text if judged else ""] if found else []
    note = " ".join(filter(None, notes))
    return Figure([Table("", ["", "Asked", "Measured"], rows)], note)
