"""What a stimulus measures, and what a set asks of one that is to match it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scaleinv.compute.runner import current, tick
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.multifractal import multifractal
from scaleinv.estimators.scaling.exponents import exponents, hurst_scaling
from scaleinv.estimators.verdict import Verdict, verdict
from scaleinv.features.stimuli.stimulus import Stimulus
from scaleinv.io.in_memory import ArrayImage
from scaleinv.maths.images.display import Shown
from scaleinv.maths.images.synthetic import LIMITS
from scaleinv.maths.resampling import Estimate
from scaleinv.model.image import Image
from scaleinv.model.opening import entry_of
from scaleinv.model.settings import Settings

# Past these shares, of the pixels and of the finest detail's power, the exponents begin to move.
NOTABLE_CLIPPING, NOTABLE_ROUNDING = 0.002, 0.05
NOTABLE_ERROR = 0.02  # of H
OPEN = 0.99  # of an aperture
LEAF_SCALES = 8  # in radii of the smallest leaf: under this scale the picture has only edges


@dataclass(frozen=True, eq=False)
class Measured:
    hurst: Estimate | None
    c2: Estimate | None
    reason: str  # for any that is lacking, or in doubt
    verdict: Verdict | None = None


class _Lent(ArrayImage):
    """Remembered results hold on to their image, and a batch has too many for them to keep its pixels."""

    def take_back(self) -> None:
        del self._samples


def measured(stimulus: Stimulus, shown: Shown) -> Measured:
    """The light that it gives, as `--as-recorded` measures a file, where any aperture is fully open."""
    is_linear = shown.levels.ndim == 2 and shown.screen.is_linear
    light = shown.levels if is_linear else shown.light
    pixels = _Lent(light if shown.window is None else np.where(shown.window > OPEN, light, np.nan))
    image = Image("the image", shape=pixels.header.shape, made_from=pixels)
    finest = LEAF_SCALES * stimulus.radius if stimulus.kind == "dead-leaves" else 0
    scales = (finest, float(max(*shown.levels.shape, 2 * finest))) if finest else None
    study, hurst = Study([entry_of(image)], Settings(as_recorded=True, orders=(1, 2), scales=scales)), None
    above = f"Measured above the smallest leaves, from {finest:g} pixels." if finest else ""
    outer = current()
    try:
        # Its one image is no step of the caller's progress.
        with replace(outer, executor=None, progress=lambda *_: outer.progress("", 0, 0)).running():
            scaling = exponents(study)
            hurst = scaling.fit.hurst
            tick()
            leaders = multifractal(study)
            return Measured(hurst, leaders.cumulants[1], above or scaling.warning, leaders.judged)
    except ScaleinvError as error:
        return Measured(hurst, None, f"Not measured: {error}.")
    finally:
        pixels.take_back()


def cautions(stimulus: Stimulus, shown: Shown, found: Measured) -> list[str]:
    """Why its exponents may not be those that were asked for."""
    if stimulus.kind.endswith("gasket"):
        return []
    hurst, c2 = stimulus.exponents
    as_asked = c2 == 0 and found.hurst and abs(found.hurst.value - hurst) < NOTABLE_ERROR
    rounded = shown.rounding_share > NOTABLE_ROUNDING and not as_asked and not stimulus.band_high
    causes = {
        "Clipping changes the exponents: lower the contrast.": shown.clipped > NOTABLE_CLIPPING,
        f"Rounding to {stimulus.bits} bits roughens the finest detail, which lowers H and weakens c₂: "
        f"{'use 16 bits' if stimulus.bits == 8 else 'raise the contrast'}.": rounded,
        "A band is no power law, so its exponents only describe it roughly.": any(stimulus.band),
        "A cascade's exponents are exact only in the wavelet that built it.": "basis" in stimulus.parameters,
    }
    return [words for words, so in causes.items() if so]


def matching(study: Study, names: Sequence[str]) -> tuple[dict[str, float], str]:
    """The set's `hurst` and, if `c2` is named, its intermittency, as its own settings measure them; and any caution."""
    scaling = hurst_scaling(study)
    found, notes, values = {"hurst": float(scaling.fit.hurst.value)}, [scaling.warning], {}
    if "c2" in names:
        # The cascade that is made is log-normal, so its c2 is its intermittency.
        judged = verdict(study)
        found["c2"] = float(judged.intermittency.value)
        notes.append("" if judged.multifractal else judged.text)
    for (name, value), symbol in zip(found.items(), ("H", "c₂"), strict=False):
        if not np.isfinite(value):
            raise ScaleinvError(f"the set has no {symbol} to match")
        values[name] = round(float(np.clip(value, *LIMITS[name])), 3) + 0.0
        if values[name] != round(value, 3):
            notes.append(f"The set's {symbol} is {value:.3f}; the nearest that can be made is {values[name]:g}.")
    return values, " ".join(filter(None, notes))
