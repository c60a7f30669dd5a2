"""Table 1 and Eq. 10: how nearly orthogonal the wavelets are."""

import numpy as np

from scaleinv.analyses.wavelet import block_family
from scaleinv.figure import Axis, Curve, Figure, Plot, Table
from scaleinv.maths.overlaps import TABLE_LEVELS, first_detector_overlaps, orthogonality_errors
from scaleinv.study import Study
from scaleinv.views.parts import block_label
from scaleinv.views.view import Focus, Show, View

# Table 1 of Turiel and Parga (2004), by n and then by j.
PAPER = {
    1: (1.0, 0.106, 0.023, 0.006, 0.004, 0.003, 0.003, 0.002),
    2: (0.001, 0.013, 0.005, 0.001, 0.001, 0.0, 0.0, 0.0),
    3: (0.085, 0.028, 0.037, 0.025, 0.013, 0.007, 0.003, 0.002),
}


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    psi = block_family(study).mother.values
    rows: list[list[str | float | None]] = []
    for n, paper in PAPER.items():
        signed, absolute = orthogonality_errors(psi, n)
        for name, values in (("paper", paper), ("signed", signed), ("absolute", absolute)):
            rows.append([n, name, *map(float, values), *[None] * (TABLE_LEVELS - len(values))])
    table = Table("", ["n", "ε", *(f"j = {level}" for level in range(TABLE_LEVELS))], rows, key_columns=2)
    overlaps = first_detector_overlaps(psi)
    counts = np.arange(1, len(overlaps) + 1)
    plot = Plot(
        "", Axis("orientations n", ticks=counts.tolist()), Axis("∫φ₀Ψ"), [Curve(counts, overlaps, "", 0, "joined")]
    )
    note = f"Eq. 14 as printed is the absolute sum; the paper's values are of the signed size ({block_label(study)})."
    return Figure([table, plot], note, ["aab"])


VIEW = View(
    "Orthogonality",
    "Overlaps of Ψ with its turned and shrunken copies (0 is orthogonal), and how near φ₀ stays to Ψ.",
    draw,
)
