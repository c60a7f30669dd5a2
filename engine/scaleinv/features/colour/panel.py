"""τ_p and the spectrum of lightness, red–green and blue–yellow together, with their paired differences."""

from dataclasses import replace

from scaleinv.compute.study import Study
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.features.colour.analysis import MEASURES, differences, has_colour, opponent_channels
from scaleinv.features.contract import Panel
from scaleinv.features.shared.power_plots import fitted_power_plot, power_curve
from scaleinv.features.shared.scaling_plots import doubt, fit_text, tau_plot
from scaleinv.features.shared.wording import with_aside
from scaleinv.figures.description import Figure, Pane, Table, number
from scaleinv.figures.parts import banded, interval
from scaleinv.io.channels import CHROMATIC, OPPONENT
from scaleinv.maths.resampling import Estimate
from scaleinv.model.document import Controls

SERIES = {"lightness": 6, "red-green": 1, "blue-yellow": 0}
WORDS = {name: name.replace("-", "–") for name in OPPONENT}
HEADINGS = ("H", "τ₂ − 2τ₁", "S exponent")


def draw(study: Study, shown: Controls) -> Figure:
    channels = opponent_channels(study)
    changes, main = differences(channels), channels[CHROMATIC[0]]
    taus = [banded(one.scaling.orders, one.scaling.tau, WORDS[name], SERIES[name]) for name, one in channels.items()]
    powers = [power_curve(one.spectrum, WORDS[name], SERIES[name]) for name, one in channels.items()]
    rows = {f"{OPPONENT[name]}, {WORDS[name]}": one.estimates for name, one in channels.items()}
    rows |= {f"{OPPONENT[one]} − {OPPONENT[other]}": change for (one, other), change in changes.items()}
    panes: list[Pane] = [
        replace(tau_plot(main.scaling, taus), title="Exponents"),
        fitted_power_plot(main.spectrum, powers),
        _table(rows),
    ]

    lightness = number(channels["lightness"].estimates[0].value, 2)
    gaps = [interval(changes[name, "lightness"][0], 2) for name in CHROMATIC]
    finding = f"H is {lightness} in lightness; red–green differs by {gaps[0]}, blue–yellow by {gaps[1]}."
    answer = finding
    if doubted := next((name for name, one in channels.items() if one.scaling.warning), ""):
        answer = f"{WORDS[doubted].capitalize()} is unsafe to compare: {doubt(channels[doubted].scaling)}."
    sentences = [
        f"{finding} The differences are paired, between each image's own values",
        f"(95%; {fit_text(main.scaling)}, {main.scaling.counted}).",
        "Each channel is standardised to variance 1, so the spectra's heights do not compare.",
    ]
    if finest := main.scaling.finest_stored:
        limit = scales_text(main.scaling.ruler, finest)
        sentences.append(f"Some files keep colour at a lower resolution, so the default band starts above {limit}.")
    if left_out := len(study.samples) - len(main.study.samples):
        sentences.append(f"Left out {left_out:,} with no colour to measure.")
        answer = with_aside(answer, f"{left_out:,} grey or unusable left out")
    warnings = {name: one.scaling.warning for name, one in channels.items()}
    sentences += [f"{WORDS[name].capitalize()}: {warning}" for name, warning in warnings.items() if warning]
    return Figure(panes, " ".join(sentences), ["aaaabbbbcccccc"], answer=answer)


def _table(rows: dict[str, list[Estimate]]) -> Table:
    keys = [f"{key}{end}" for key in MEASURES for end in ("", "_low", "_high")]
    exact: list[list[str | float]] = [
        [name, *(float(end) for one in row for end in (one.value, one.low, one.high))] for name, row in rows.items()
    ]
    worded = [[name, *(interval(one, 2) for one in row)] for name, row in rows.items()]
    return Table("", ["Channel", *HEADINGS], worded, numbers=Table("", ["channel", *keys], exact))


PANEL = Panel(
    "colour",
    "Colour",
    "Whether colour scales as lightness does: CIELAB's three channels, on the same images and the same band.",
    draw,
    ("Measure", 1, 0),
    applies=has_colour,
    comes_forward=False,  # it reads every image three times, so it waits to be chosen
    fits=True,
    learns=False,
)
