"""Table 1 and Eq. 10: how nearly orthogonal the wavelets are."""

import numpy as np

from scaleinv.compute.passes import require_an_image
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import block_family, block_label
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Axis, Curve, Figure, Plot, Table
from scaleinv.maths.wavelets.overlaps import TABLE_LEVELS, first_detector_overlaps, orthogonality_errors
from scaleinv.model.document import Controls

# Table 1 of Turiel and Parga (2004), by n and then by j.
TABLE_1 = {
    1: (1.0, 0.106, 0.023, 0.006, 0.004, 0.003, 0.003, 0.002),
    2: (0.001, 0.013, 0.005, 0.001, 0.001, 0.0, 0.0, 0.0),
    3: (0.085, 0.028, 0.037, 0.025, 0.013, 0.007, 0.003, 0.002),
}


def draw(study: Study, shown: Controls) -> Figure:
    require_an_image(study)
    psi = block_family(study).mother.values
    rows: list[list[str | float | None]] = []
    for n, paper in TABLE_1.items():
        signed, absolute = orthogonality_errors(psi, n)
        for name, values in (("paper", paper), ("signed", signed), ("absolute", absolute)):
            rows.append([n, name, *map(float, values), *[None] * (TABLE_LEVELS - len(values))])
    table = Table("", ["n", "ε", *(f"j = {level}" for level in range(TABLE_LEVELS))], rows, key_columns=2)
    overlaps = first_detector_overlaps(psi)
    counts = np.arange(1, len(overlaps) + 1)
    plot = Plot(
        "", Axis("orientations n", ticks=counts.tolist()), Axis("∫φ₀Ψ"), [Curve(counts, overlaps, "", 0, "joined")]
    )
    worst = orthogonality_errors(psi, 2)[1].max()
    answer = f"For n = 2, copies of the {block_label(study)} overlap by at most {worst:.3f}; 0 is orthogonal."
    note = f"Eq. 14 as printed is the absolute sum; the paper's values are of the signed size ({block_label(study)})."
    return Figure([table, plot], note, ["aab"], answer=answer)


PANEL = Panel(
    "orthogonality",
    "Orthogonality",
    "Overlaps of Ψ with its turned and shrunken copies (0 is orthogonal), and how near φ₀ stays to Ψ.",
    draw,
    ("Spectrum", 1, 0),
    in_report=InReport(7, "Table 1"),
)
