"""How far each code moves under noise and shifts, and what averaging over shifts does to block artefacts."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import shown_field
from scaleinv.compute.runner import tick
from scaleinv.compute.study import Study
from scaleinv.estimators.code.independence import COMPARED_CODES
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.controls import level_option
from scaleinv.features.shared.code_wording import MORE_ON_INDEPENDENCE, snr_text
from scaleinv.features.shared.looks import image_picture
from scaleinv.features.stability.analysis import NOISES, SHIFTS, probe
from scaleinv.figures.description import Axis, Curve, Figure, Pane, Picture, Plot, Span, display_limits, number
from scaleinv.model.document import Controls
from scaleinv.model.options import option


@dataclass(frozen=True)
class Disturbance(Controls):
    name: ClassVar = "disturbance"
    noise: float = option(
        0.05, "Noise", "White noise added to the image, as a share of its contrast.", limits=(0, 1), steps=NOISES
    )
    shift: int = option(
        0, "Shift", "How far the image is moved, right and down.", limits=(0, 16), steps=SHIFTS, text="{:g} px"
    )
    level: int = level_option()
    overcomplete: bool = option(False, "Overcomplete", "Average the reconstruction over 32 shifts of the block grid.")


def draw(study: Study, shown: Disturbance) -> Figure:
    sample, field = shown_field(study)
    tried = probe(study, sample, shown.level)
    panes: list[Pane] = []
    for label, settings, x, now in (
        ("noise / contrast", [(noise, shown.shift) for noise in NOISES], NOISES, shown.noise),
        ("shift (pixels)", [(shown.noise, shift) for shift in SHIFTS], SHIFTS, shown.shift),
    ):
        tick()
        moves = [tried.movement(*setting) for setting in settings]
        curves = [
            Curve(np.array(x), np.array([move[code] for move in moves]), words, series, "joined")
            for series, (code, words) in enumerate(COMPARED_CODES.items())
            if code in moves[0]
        ]
        here = Span(now - x[-1] / 50, now + x[-1] / 50, printed=False)
        panes.append(Plot("", Axis(label), Axis("1 − rank correlation"), curves, [here]))
    image = tried.disturbed(shown.noise, shown.shift)
    rebuilt = tried.rebuilt(image, shown.overcomplete)
    title = "Overcomplete" if shown.overcomplete else "Rebuilt on one grid"
    gamma = image_picture(study, sample, field, in_colour=False).gamma
    panes.append(Picture(title, rebuilt, display_limits(tried.window), "contrast", link="image", gamma=gamma))
    movement = tried.movement(shown.noise, shown.shift)
    moved = ", ".join(f"{COMPARED_CODES[code]} {_text(far, 2)}" for code, far in movement.items())
    changed = tried.picture_movement(shown.noise, shown.shift, shown.overcomplete)
    note = (
        f"Blocks of {tried.side} pixels move by: {moved}. The picture changes by {_text(changed, 2)} of its "
        f"contrast, has SNR "
        f"{snr_text(tried.quality(image, rebuilt))}, and steps {_text(tried.blockiness(rebuilt), 1)} times the mean "
        f"at block borders ({sample.name})."
    )
    return Figure(panes, note, answer=_answer(movement, shown))


def _answer(movement: dict[str, float], shown: Disturbance) -> str:
    amounts = {f"{shown.noise:.0%} noise": shown.noise, f"a {shown.shift}-pixel shift": shown.shift}
    causes = [words for words, amount in amounts.items() if amount]
    if not causes:
        return "Nothing disturbs the image, so no code moves: add some noise or a shift."
    ratio, plain = movement["ratio"], movement["alpha"]
    if not np.isfinite(ratio + plain):
        return "Too few coefficients are left to compare: choose a finer level or a smaller shift."
    return f"With {' and '.join(causes)}, the ratio code changes by {ratio:.1%}, and plain coefficients by {plain:.1%}."


def _text(value: float, decimals: int) -> str:
    return number(value, decimals) if np.isfinite(value) else "n/a"


PANEL = Panel(
    "stability",
    "Stability",
    "A stable code barely moves when the image barely does: 0 is unchanged, and 1 is unrelated.",
    draw,
    MORE_ON_INDEPENDENCE,
    Disturbance,
    selects=True,
    in_report=InReport(16),
)
