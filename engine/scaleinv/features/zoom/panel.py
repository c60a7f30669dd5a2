"""The selected image magnified, beside the rescaled distributions of its contrast."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from scaleinv.compute.passes import each, field_of, shown_field
from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.runner import remembered
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.band import scales_text
from scaleinv.estimators.scaling.local_slopes import is_power_law
from scaleinv.estimators.verdict import LEAST_BEND, NARROW, Verdict, bend_verdict, intermittency_fit
from scaleinv.features.contract import Panel
from scaleinv.features.rulers import ruler_of
from scaleinv.features.shared.looks import image_picture
from scaleinv.features.zoom.distributions import distributions, power_law_widths
from scaleinv.figures.description import Axis, Curve, Figure, Outline, Picture, Plot, display_limits
from scaleinv.figures.parts import shortened
from scaleinv.maths.scene.regions import ellipse_ring
from scaleinv.model.document import Controls, Edit, moving
from scaleinv.model.options import option
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import Settings

MAGNIFICATIONS = [round(2 ** (step / 12), 2) for step in range(49)]
VIEW_SCALES = 8  # the most times that the current scale fits across the view
CURRENT_SERIES = 1
FINE_COLOUR, COARSE_COLOUR = (8, 81, 156), (166, 206, 227)


@dataclass(frozen=True)
class Zooming(Controls):
    name: ClassVar = "zooming"
    magnification: float = option(
        1.0,
        "Magnification",
        "Magnify the scene. The ring keeps its size on the screen, and so measures contrast at a finer scale.",
        limits=(MAGNIFICATIONS[0], MAGNIFICATIONS[-1]),
        steps=MAGNIFICATIONS,
        text="{:.1f}×",
    )
    zoom_x: float = option(0.5, limits=(0, 1))
    zoom_y: float = option(0.5, limits=(0, 1))


@dataclass(frozen=True, eq=False)
class Scene:
    """All that the slider leaves as it is."""

    curves: dict[float, Curve]  # by scale, in pixels
    fitted: list[float]  # the scales within the fit range
    answer: str
    note: str


def draw(study: Study, shown: Zooming) -> Figure:
    sample, _ = shown_field(study, windowed=False)
    study = study.varied(orders=Settings().orders)  # nothing here depends on them, so a new range redoes nothing
    scene, whole = _scene(study, sample), _whole(study, sample)
    rows, columns = whole.values.shape
    coarsest = scene.fitted[-1]
    diameter = max(coarsest / shown.magnification, min(scene.curves))
    scale = min(scene.curves, key=lambda one: abs(np.log(one / diameter)))

    side = max(round(min(rows, columns, VIEW_SCALES * coarsest) / shown.magnification), 2)
    top = int(np.clip(shown.zoom_y * rows - side / 2, 0, rows - side))
    left = int(np.clip(shown.zoom_x * columns - side / 2, 0, columns - side))

    def aim(x: float, y: float) -> Edit:
        return moving(Zooming, zoom_x=x / columns, zoom_y=y / rows)

    whole = replace(whole, outlines=[Outline.square(left, top, side, CURRENT_SERIES)], on_click=aim)
    view = whole.values[top : top + side, left : left + side]
    ring = _ring(side / 2, diameter)
    title = f"Magnified {shown.magnification:.1f}×"
    magnified = Picture(title, view, display_limits(view), "", outlines=[ring], ruler=whole.ruler, gamma=whole.gamma)
    if whole.tint:  # colours are only right with the limits that they were made for
        magnified = replace(magnified, limits=whole.limits, tint=whole.tint.within(top, left, side))
    panes: list[Picture | Plot] = [whole, magnified, _plot(scene, scale)]
    return Figure(panes, scene.note, ["abcc"], answer=scene.answer)


def _ring(middle: float, diameter: float) -> Outline:
    near, far = middle - diameter / 2, middle + diameter / 2
    return Outline(ellipse_ring(np.array([(near, near), (far, near), (far, far), (near, far)])), CURRENT_SERIES)


def _plot(scene: Scene, scale: float) -> Plot:
    """The axes are the same at every magnification, so that only the curve moves."""
    ends = (scene.fitted[0], scene.fitted[-1])
    behind = [scene.curves[one] if one in ends else replace(scene.curves[one], label="") for one in scene.fitted]
    current = scene.curves[scale]
    current = replace(
        current, label=f"the ring: {current.label}", series=CURRENT_SERIES, own_colour="", style="joined", name=""
    )
    reach = 1.05 * max(np.abs(one.x).max(initial=4) for one in behind)
    densities = np.concatenate([one.y for one in behind])
    x = Axis("contrast, rescaled", limits=(-reach, reach))
    y = Axis("probability density", log=True, limits=(densities.min() / 1.5, 1.5 * densities.max()))
    return Plot("", x, y, [*behind, current])


@remembered
def _whole(study: Study, sample: Sample) -> Picture:
    picture = image_picture(study, sample, field_of(study, sample, windowed=False))
    return replace(picture, quantity="", link="", ruler=ruler_of(study, sample))


@remembered
def _scene(study: Study, sample: Sample) -> Scene:
    alone = study.part([Entry(sample)])
    [(_, found)] = each(alone.batch, "Zoom", distributions, not study.settings.as_recorded)
    fit, judged = intermittency_fit(alone), bend_verdict(alone)
    finest, coarsest = fit.images[0].scales
    fitted = [one for one in found if finest / 1.2 <= one.scale <= coarsest * 1.2]
    if len(fitted) < 2:
        raise ScaleinvError(f"{sample.name} has too few scales in the fit range to compare")

    ruler, curves = scale_unit(alone), {}
    for one, unit in zip(found, power_law_widths(found, fitted), strict=True):
        label, colour = scales_text(ruler, one.scale), _shade(one.scale, finest, coarsest)
        curves[one.scale] = Curve(*one.rescaled(unit), label, own_colour=colour, name=label, markers=False)
    answer = f"{shortened(study.name_of(sample), 24)}: {finding(judged, is_power_law(fit))}"
    note = (
        "Contrast is centre less surround, with no allowance for blur or noise. It is divided by one power of the "
        f"scale, fitted to its mean size over {scales_text(ruler, *fit.fitted)}. For this image alone: {judged.text}"
    )
    return Scene(curves, [one.scale for one in fitted], answer, note)


def _shade(scale: float, finest: float, coarsest: float) -> str:
    share = np.clip(np.log(scale / finest) / np.log(coarsest / finest), 0, 1)
    levels = np.rint((1 - share) * np.array(FINE_COLOUR) + share * np.array(COARSE_COLOUR))
    return f"#{levels.astype(np.uint8).tobytes().hex()}"


def finding(judged: Verdict, power_law: bool) -> str:
    """The image's own verdict, in terms of the curves.

    They fall together only if ⟨|w|ᵖ⟩ ∝ s^(pH). If τ₂ < 2τ₁, then ⟨w²⟩/⟨|w|⟩² rises at fine scales: the tails grow.
    """
    bend = judged.intermittency
    if not power_law:
        tails = ", though the tails grow as you zoom in" if judged.multiscaling else ", so no one rescaling is exact"
        return f"its contrast follows no power law{tails}."
    if judged.multiscaling:
        return "the tails grow as you zoom in, so it takes more than one exponent."
    if bend.low > LEAST_BEND:
        return "the tails shrink as you zoom in, which no fractal allows."
    if bend.margin < NARROW:
        return "the curves fall together, as a single fractal's do."
    return "its parts differ too much to tell whether the tails grow."


PANEL = Panel(
    "zoom",
    "Zoom",
    "The selected image magnified, and how its contrast is spread at each scale. Click the image to aim.",
    draw,
    ("Explore", 0, 0),
    Zooming,
    selects=True,
    fits=True,
    learns=False,
)
