"""How rough a scan is, in its own units."""

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.shared.wording import sentences, with_aside
from scaleinv.features.surface.analysis import Scans, Surface, has_heights, surface
from scaleinv.features.surface.wording import answer, height_methods, length_text, model_text, pixel_text, quoted
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Plot, Table
from scaleinv.figures.parts import counted, interval, listed
from scaleinv.io.lengths import LENGTHS, unit_for
from scaleinv.maths.resampling import UNKNOWN
from scaleinv.model.document import Controls


def draw(study: Study, shown: Controls) -> Figure:
    found = surface(study)
    whole = found.whole
    if not whole.parameters[0].value > 0:
        return Figure([_table(found)], height_methods(study), answer="Nothing is left of the heights once levelled.")
    groups = {name: one for name, one in found.groups.items() if one.sized == whole.sized}
    panes: list[Pane] = [_spectrum_plot(whole, groups), _difference_plot(whole, groups)]
    table, several = _table(found), len(found.groups) > 1 or len(whole.magnifications) > 1
    omitted = [
        *(["some points"] if whole.left_out else []),
        *([counted(len(found.left_out))] if found.left_out else []),
    ]
    words = with_aside(answer(found), f"{listed(omitted)} left out") if omitted else answer(found)
    fitted = model_text(whole) if len(found.groups) == 1 else ""
    arrays = {"q": whole.spectrum.q, "psd": whole.spectrum.power} if whole.sized else {}
    return Figure(
        [*panes, table] if several else panes,
        sentences(answer(found), fitted, height_methods(study)),
        ["aaabbbccccc"] if several else (),
        arrays,
        words,
        table.numbers,
    )


def _lateral_unit(whole: Scans) -> tuple[str, float]:
    unit = unit_for(10 * whole.magnifications[-1].pixel) if whole.sized else "px"
    return unit, LENGTHS.get(unit, 1)


def _series(groups: dict[str, Scans]) -> list[tuple[str, Scans]]:
    """A colour for each group or, if there is one, for each magnification."""
    if len(groups) > 1:
        return list(groups.items())
    sizes = next(iter(groups.values())).magnifications
    return [(f"{pixel_text(one)} pixels" if sizes[1:] else "", one) for one in sizes]


def _spectrum_plot(whole: Scans, groups: dict[str, Scans]) -> Plot:
    unit, size = _lateral_unit(whole)
    curves = []
    for series, (label, scans) in enumerate(_series(groups)):
        spectrum = scans.spectrum
        curves.append(Curve(spectrum.q * size, spectrum.power, label, series, "points", name=label or "spectrum"))
    for name, scans in groups.items():
        if model := scans.model:
            q, label = np.geomspace(*model.band, 60), "fit" if len(groups) == 1 else ""
            curves.append(Curve(q * size, model.power(q), label, None, name=f"fit {name}".strip()))
    power = Axis("C(q) (m⁴)" if whole.sized else "C(q) (m² px²)", log=True)
    title = "Spectrum"
    if len(groups) == 1 and (model := whole.model):
        title += f": H = {interval(model.hurst, 2)}"
        title += f", ξ = {length_text(model.length, whole.sized)}" if model.length else ""
    return Plot(title, Axis(f"wavevector q (rad/{unit})", log=True), power, curves)


def _difference_plot(whole: Scans, groups: dict[str, Scans]) -> Plot:
    (unit, size), height = _lateral_unit(whole), unit_for(whole.parameters[0].value / 10)
    lines = _series(groups)
    curves = []
    for series, (name, scans) in enumerate(lines):
        for one in scans.magnifications:
            for axis, direction in enumerate(("along x", "along y")):
                distance, rms = one.differences(axis)
                curves.append(
                    Curve(
                        distance / size,
                        rms / LENGTHS[height],
                        direction if series == 0 and one is scans.magnifications[0] else "",
                        series,
                        "dashed" if axis else "line",
                        name=f"{name} {direction}".strip(),
                    )
                )
    return Plot("Height difference", Axis(f"distance ({unit})", log=True), Axis(f"RMS ({height})", log=True), curves)


def _table(found: Surface) -> Table:
    """A row for each group and magnification, since all three parameters depend on it."""
    rows: list[list[str]] = []
    numbers: list[list[str | float | None]] = []
    for name, scans in found.groups.items():
        model = scans.model
        hurst, length = (model.hurst, model.length) if model else (UNKNOWN, None)
        fitted = [interval(hurst, 2), length_text(length, scans.sized) if length else "–"]
        for one in scans.magnifications:
            sq, sa, slope = one.parameters
            rows.append([name, pixel_text(one), length_text(sq), length_text(sa), quoted(slope), *fitted])
            estimates = [sq, sa, slope, hurst, length if length and scans.sized else UNKNOWN]
            ends = [float(end) for estimate in estimates for end in estimate.as_dict().values()]
            numbers.append([name, one.pixel if one.sized else None, len(one.scans), one.unit_count, *ends])
    keys = ("sq_m", "sa_m", "rms_slope", "hurst", "correlation_length_m")
    header = ["group", "pixel_size_m", "images", "units", *(end for key in keys for end in UNKNOWN.as_columns(key))]
    # With one group, the spectrum's title has the fit.
    kept = slice(None) if len(found.groups) > 1 else slice(1, 5)
    headings = ["Group", "Pixel", "Sq", "Sa", "RMS slope", "H", "ξ"][kept]
    return Table("", headings, [row[kept] for row in rows], numbers=Table("", header, numbers))


PANEL = Panel(
    "surface",
    "Heights",
    "How rough the set's surfaces are, in their own units: the power at each wavevector, and how much the height "
    "differs between points a distance apart.",
    draw,
    ("Measure", 1, 0),
    settings=("levelling",),
    applies=has_heights,
    in_report=InReport(20, wanted=has_heights),
    fits=True,
    learns=False,
)
