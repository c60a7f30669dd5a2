"""The bits that each code takes, where in an image they go, and the dependence that each code leaves."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.estimators.code.halves import halves
from scaleinv.estimators.code.independence import COMPARED_CODES, PARTNERS, Judged, judged, shown_round_trip
from scaleinv.estimators.code.predictive import coded_side
from scaleinv.features.contract import InReport, Panel
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Picture, Plot, Table, display_limits
from scaleinv.figures.parts import counted, interval
from scaleinv.maths.coding.eight_bits import FORMATS
from scaleinv.model.document import Controls

CODES = {
    "pixels": "pixels",
    **{("predictive" if code == "normalised" else code): label for code, label in COMPARED_CODES.items()},
}
# Under the noise of the estimate; a logarithmic axis has no place for 0 and less.
LEAST_BITS = 1e-3


def draw(study: Study, shown: Controls) -> Figure:
    found, side = judged(study), coded_side(study)
    panes: list[Pane] = [_costs(found), *([_dependence(found)] if found.pairwise else [])]
    layout = ["ab"[: len(panes)]]
    more = ", ".join(f"{label} {interval(found.excess(name))}" for name, label in FORMATS.items())
    note = (
        f"Fitted on {counted(len(halves(study)[0].samples))} and measured on {found.images} more: the middle "
        f"{side}×{side} of each, or a square clear of its mask, as 8-bit pixels and with Haar's wavelet. "
        f"Bits a pixel more than the predictive code takes: {more}. "
        f"The plot of shared bits stops at {LEAST_BITS}."
    )
    arrays = {}
    sample, trip = shown_round_trip(study)
    if trip:
        layout = ["ac", "bd"] if found.pairwise else ["ab", "ac"]
        panes += [
            Picture("Coded pixels", trip.pixels, display_limits(trip.pixels), "grey level", link="coded"),
            Picture("Where the bits go", trip.bit_map, display_limits(trip.bit_map), "bits", "magma", link="coded"),
        ]
        arrays = {"pixels": trip.pixels, "bits": trip.bit_map}
        wrong = int(np.count_nonzero(trip.decoded != trip.pixels))
        outcome = f"with {counted(wrong, 'wrong pixel')}" if wrong else "exactly"
        note += f" The middle of {sample.name} takes {trip.bit_map.mean():.2f} bits a pixel, and decodes {outcome}."
    return Figure(panes, note, layout, arrays, _answer(found), _numbers(found), columns=2)


def _costs(found: Judged) -> Plot:
    """A row for each code, from the top down. Images differ far more than codes do, so it shows no intervals."""
    labels, costs = CODES | FORMATS, found.bits_per_pixel
    rows = list(range(len(labels), 0, -1))
    curves = []
    for row, (name, label) in zip(rows, labels.items(), strict=True):
        series, bits = None if name in FORMATS else int(name == "predictive"), costs[name].value
        curves.append(Curve(np.array([0, bits]), np.array([row, row]), series=series, name=label))
        curves.append(Curve(np.array([bits]), np.array([row]), series=series, style="points", name=label))
    names = [f"{label}  {costs[name].value:.2f}" for name, label in labels.items()]
    x = Axis("bits a pixel", limits=(0, 1.05 * max(one.value for one in costs.values())))
    return Plot("Lossless coding", x, Axis("code", limits=(0.4, len(rows) + 0.6), ticks=rows, names=names), curves)


def _dependence(found: Judged) -> Plot:
    level, places = max(found.pairwise), np.arange(len(COMPARED_CODES))[::-1]
    codes = found.pairwise[level].values()
    curves = [
        Curve(np.maximum([one[partner].value for one in codes], LEAST_BITS), places, words, series, "joined")
        for series, (partner, words) in enumerate(PARTNERS.items(), 2)
    ]
    y = Axis("code", limits=(-0.4, len(places) - 0.6), ticks=places.tolist(), names=list(COMPARED_CODES.values()))
    x = Axis("bits shared", log=True, limits=(0.7 * LEAST_BITS, 3))
    return Plot(f"What others tell of a code's size, at j = {level}", x, y, curves)


def _numbers(found: Judged) -> Table:
    labels = CODES | FORMATS
    rows: list[list[str | float | None]] = [
        ["bits a pixel", "", labels[name], "", *one.as_dict().values()] for name, one in found.bits_per_pixel.items()
    ]
    rows += [
        ["bits shared", j, COMPARED_CODES[code], PARTNERS[partner], *one.as_dict().values()]
        for j, codes in sorted(found.pairwise.items())
        for code, partners in codes.items()
        for partner, one in partners.items()
    ]
    return Table("", ["measure", "level", "code", "partner", "bits", "low", "high"], rows)


def _answer(found: Judged) -> str:
    bits = {name: f"{one.value:.2f}" for name, one in found.bits_per_pixel.items()}
    return (
        f"Unseen images take {bits['predictive']} bits a pixel in the predictive code, {bits['ratio']} as ratios "
        f"to their parents, and {bits['jpeg_xl']} in JPEG XL."
    )


PANEL = Panel(
    "independence",
    "Efficiency",
    "The more a code predicts from what came before, the less dependence it leaves, and the fewer bits it takes.",
    draw,
    ("Independence", 0, 0),
    selects=True,
    learns=False,
    whole_set=False,  # a try on a few images would fit a code of its own, and only delay the real one
    in_report=InReport(12),
)
