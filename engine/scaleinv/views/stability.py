"""How far each code moves under noise and shifts, and what averaging over shifts does to block artefacts."""

import numpy as np

from scaleinv.analyses.independence import CODES
from scaleinv.analyses.stability import probe
from scaleinv.figure import Axis, Curve, Figure, Pane, Picture, Plot, Span, display_limits, number
from scaleinv.settings import NOISES, SHIFTS
from scaleinv.study import Study
from scaleinv.views.reconstruction import snr_text
from scaleinv.views.view import Focus, Show, View, current_image


def draw(study: Study, focus: Focus, show: Show) -> Figure:
    source, _ = current_image(study, focus)
    tried = probe(study, source, focus.level)
    panes: list[Pane] = []
    for label, settings, x, now in (
        ("noise / contrast", [(noise, focus.shift) for noise in NOISES], NOISES, focus.noise),
        ("shift (pixels)", [(focus.noise, shift) for shift in SHIFTS], SHIFTS, focus.shift),
    ):
        study.tick()
        moves = [tried.movement(*setting) for setting in settings]
        curves = [
            Curve(np.array(x), np.array([move[code] for move in moves]), words, series, "joined")
            for series, (code, words) in enumerate(CODES.items())
            if code in moves[0]
        ]
        here = Span(now - x[-1] / 50, now + x[-1] / 50)
        panes.append(Plot("", Axis(label), Axis("1 − rank correlation"), curves, [here]))
    image = tried.disturbed(focus.noise, focus.shift)
    rebuilt = tried.rebuilt(image, focus.overcomplete)
    title = "Overcomplete" if focus.overcomplete else "Rebuilt on one grid"
    panes.append(Picture(title, rebuilt, display_limits(tried.window), "contrast"))
    moved = ", ".join(
        f"{CODES[code]} {_text(far, 2)}" for code, far in tried.movement(focus.noise, focus.shift).items()
    )
    changed = tried.picture_movement(focus.noise, focus.shift, focus.overcomplete)
    note = (
        f"Blocks of {tried.side} pixels move by: {moved}. The picture changes by {_text(changed, 2)} of its "
        f"contrast, has SNR "
        f"{snr_text(tried.quality(image, rebuilt))}, and steps {_text(tried.blockiness(rebuilt), 1)} times the mean "
        f"at block borders ({source.name})."
    )
    return Figure(panes, note)


def _text(value: float, decimals: int) -> str:
    return number(value, decimals) if np.isfinite(value) else "n/a"


VIEW = View(
    "Stability",
    "A stable code barely moves when the image barely does: 0 is unchanged, and 1 is unrelated.",
    draw,
    ("image", "level", "noise", "shift", "overcomplete"),
)
