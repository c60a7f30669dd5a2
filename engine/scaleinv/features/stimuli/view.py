"""A stimulus as a figure: the picture, and what was asked beside what it measures."""

from collections.abc import Mapping, Sequence

import numpy as np

from scaleinv.features.stimuli.measuring import Measured, cautions
from scaleinv.features.stimuli.rows import Row, notes_of
from scaleinv.features.stimuli.stimulus import KINDS, Stimulus, exponent_for
from scaleinv.figures.description import Figure, Picture, Table, number
from scaleinv.figures.parts import colour_picture, interval
from scaleinv.maths.images.display import Shown
from scaleinv.maths.images.viewing import subtended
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
    "equated": "The selected image, made to share its statistics with all the ticked ones.",
}
SPREADS = {
    "measured_mean": ("Mean", "{:.4f}"),
    "measured_rms": ("Contrast", "{:.4f}"),
    "histogram_apart": ("Histogram apart", "{:.1%}"),
    "spectrum_apart_db": ("Spectrum apart", "{:.2f} dB"),
    "measured_hurst": ("H", "{:.3f}"),
    "measured_intermittency": ("τ₂ − 2τ₁", "{:.3f}"),
    "likeness": ("Likeness", "{:.2f}"),
}


def stimulus_picture(shown: Shown) -> Figure:
    shares = shown.levels.astype(np.float32) / np.iinfo(shown.levels.dtype).max
    if shares.ndim == 3:
        return Figure([colour_picture("", shares)])
    return Figure([Picture("", shares, (0, 1), "grey level, as a share of white")])


def size_text(stimulus: Stimulus, shown: Shown) -> str:
    height, width = shown.levels.shape[:2]
    across, down = (subtended(length * stimulus.pitch, stimulus.distance) for length in (width, height))
    return f"{width} × {height} pixels, or {across:.1f}° × {down:.1f}° from {stimulus.distance:g} cm"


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


def differences(rows: Sequence[Row] | None) -> Figure:
    """What still differs among equated pictures. Until there are `rows`, dots stand for them."""

    def ends(key: str, style: str) -> list[str]:
        if rows is None:
            return ["…", "…"]
        values = [row[key] for row in rows if row[key] is not None]
        return [style.format(end(values)).replace("-", "−") if values else "–" for end in (min, max)]

    cells = [[label, *ends(key, style)] for key, (label, style) in SPREADS.items()]
    meaning = "Apart is from the set's average. Likeness is the correlation with the photograph."
    return Figure([Table("", ["In the set", "Least", "Most"], cells)], "\n".join([meaning, *notes_of(rows or ())]))


def differences_text(rows: Sequence[Row]) -> list[str]:
    """The same as lines of text, or none if the rows are not of an equated set."""
    table = differences(rows).panes[0] if rows[0]["kind"] == "equated" else None
    return [f"{label}: {least} to {most}" for label, least, most in table.rows] if isinstance(table, Table) else []


def changes_text(before: Stimulus, values: Mapping[str, float], kind: str) -> str:
    """What matching a set has changed."""
    symbols = {"hurst": "H", "c2": "c₂"}
    changes = [f"the kind to {KINDS[kind]}"] if kind != before.kind else []
    for name, value in values.items():
        if value != (old := getattr(before, name)):
            changes.append(f"{symbols[name]} from {old:g} to {value:g}".replace("-", "−"))
    return f"Matching changed {', '.join(changes)}." if changes else "It matches the set already."
