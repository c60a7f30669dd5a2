"""H and amplitude round the compass, and τ_p and c2 in four directions."""

from contextlib import suppress

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.directions import Directions, by_orientation, directions
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.scaling_plots import Scope, analysed, of_image
from scaleinv.figures.description import Axis, Figure, Plot, Table, number
from scaleinv.figures.parts import banded, counted_units
from scaleinv.figures.polar import polar_plot
from scaleinv.maths.spectra.oriented import ORIENTATIONS, ORIENTED_ORDERS
from scaleinv.maths.spectra.sectors import ANGLES


def draw(study: Study, shown: Scope) -> Figure:
    study, name = analysed(study, shown)
    found = directions(study)
    axis = found.axis if found.anisotropic else None
    panes = [
        polar_plot("Roughness", "H", ANGLES, found.hurst, axis),
        polar_plot("Amplitude", "share of RMS", ANGLES, found.amplitude, axis),
    ]
    estimates = {"hurst": (ANGLES, found.hurst), "amplitude": (ANGLES, found.amplitude)}
    with suppress(ScaleinvError):
        tau, c2 = by_orientation(study)
        curves = [banded(ORIENTED_ORDERS, tau[k], f"{angle}°", k) for k, angle in enumerate(ORIENTATIONS)]
        degrees = Axis("direction (degrees)", limits=(-15, 150), ticks=ORIENTATIONS.tolist())
        panes.append(Plot("Exponents", Axis("order p", ticks=ORIENTED_ORDERS.tolist()), Axis("τₚ"), curves))
        panes.append(Plot("Intermittency", degrees, Axis("c₂"), [banded(ORIENTATIONS, c2, "")]))
        estimates |= {f"tau_{p}": (ORIENTATIONS, tau[:, k]) for k, p in enumerate(ORIENTED_ORDERS)}
        estimates["c2"] = ORIENTATIONS, c2
    rows: list[list[str | float]] = [
        [key, int(angle), *one[k].as_dict().values()]
        for key, (at, one) in estimates.items()
        for k, angle in enumerate(at)
    ]
    chance = f"p = {max(found.tests[0].probability, 1e-9):.2g}" if len(found.tests) == 1 else ""
    test = chance or f"{found.share:.0%} of them are anisotropic"
    note = (
        f"{_extremes(found)} Angles run anticlockwise from the x axis, and name the direction along which the image "
        f"varies, so grooves lie across the dashed axis. Bands are 95% "
        f"({name or counted_units(len(found.tests), found.units)}; {test})."
    )
    numbers = Table("", ["measure", "angle", "value", "low", "high"], rows)
    return Figure(panes, note.strip(), answer=of_image(study, name, _answer(found)), numbers=numbers)


def _extremes(found: Directions) -> str:
    if not found.anisotropic:
        return ""
    hurst = found.hurst.value
    ends = " to ".join(f"{number(hurst[at], 2)} at {ANGLES[at]}°" for at in (np.argmin(hurst), np.argmax(hurst)))
    return f"The main axis is at {round(found.axis) % 180}°, and H runs from {ends}."


def _answer(found: Directions) -> str:
    if not found.anisotropic:
        return (
            "No direction is shown to stand out."
            if len(found.tests) == 1
            else "In most images no direction stands out."
        )
    varies = f"the amplitude varies {found.fold:.1f}-fold"
    if not found.marked:
        return f"Direction matters little{' on average' if found.tests[1:] else ''} at the fitted scales: {varies}."
    least, most = (number(end(found.hurst.value), 2) for end in (np.min, np.max))
    return f"It is anisotropic along {round(found.axis) % 180}°: {varies}, and H from {least} to {most}."


PANEL = Panel(
    "directions",
    "Directions",
    "Whether the image is rougher, or has more contrast, one way than another. Isotropy draws circles.",
    draw,
    ("Measure", 1, 0),
    Scope,
    selects=True,
    in_report=InReport(23, controls={"only_selected": False}),
    fits=True,
    learns=False,
)
