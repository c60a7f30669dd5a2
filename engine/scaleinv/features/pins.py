"""A result set against pinned ones: their curves overlaid, and the difference with its interval."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scaleinv import features
from scaleinv.compute.ruler import scale_unit
from scaleinv.compute.study import Study
from scaleinv.compute.units import Unit, unit_numbers, unit_of
from scaleinv.errors import ScaleinvError
from scaleinv.features.shared.wording import continued, sentences
from scaleinv.figures.description import Figure, Pane, Plot
from scaleinv.figures.parts import counted, interval, listed, shortened
from scaleinv.io.lengths import metres
from scaleinv.maths.comparing import difference
from scaleinv.maths.resampling import Estimate
from scaleinv.model.document import Pin

PIN_SERIES = (4, 7, 6)
# How the labels of axes that carry the study's unit begin, and the power of length that each shows.
LENGTH_POWERS = {"scale (": 1, "f (cycles/": -1}


def with_pins(
    figure: Figure,
    study: Study,
    draw: Callable[[Study], Figure],
    subject: Callable[[Study], Study],
    keys: Sequence[str],
) -> Figure:
    """`subject` gives the part of a study that `draw` shows, and `keys` name the columns to compare.

    The answer gains the change in the first column from the first pin, and the note gains them all.
    """
    panes, details, clauses = list(figure.panes), [], []
    for place, pin in enumerate(study.pins):
        name, what = f"pin {place + 1}", pin.described(study.entries, study.settings)
        try:
            pinned = _pinned_study(study, subject(study), pin)
            theirs = draw(pinned).panes
            changes = [mean_change(subject(study), subject(pinned), key) for key in keys]
        except ScaleinvError as error:
            details.append(f"No result for {name}: {error}.")
            clauses.append(f"{name} has no result")
            continue
        stretch = length_stretch(subject(study), subject(pinned))
        panes = [
            _overlaid(one, theirs[k : k + 1], f"{name}: {shortened(what, 28)}", PIN_SERIES[place], stretch)
            for k, one in enumerate(panes)
        ]
        # The slope of pooled moments is not the mean of the images' slopes.
        pooled = any(
            one.average == "pooled" or (one.wavelet and not one.average) for one in (study.settings, pin.settings)
        )
        words = [f"{heading} differs by {interval(change)}" for heading, change, _ in changes]
        own = "each image's own " if pooled else ""
        details.append(f"From {name} ({what}), {own}{listed(words)}, {changes[0][2]}.")
        clauses.append(f"{'mean ' if pooled else ''}{words[0]} from {name}")
    answer = continued(figure.answer, f"; {clauses[0]}")
    return replace(figure, panes=panes, note=sentences(figure.note, *details), answer=answer)


def _pinned_study(study: Study, shown: Study, pin: Pin) -> Study:
    """Where one sample is `shown`, the pin shows the same one or none."""
    pinned = Study(pin.entries, pin.settings, study.saved)
    if shown is study:
        return pinned
    [sample] = shown.samples
    if sample not in pinned.samples:
        raise ScaleinvError(f"it does not hold this {'region' if sample.region else 'image'}")
    return replace(pinned, selected=pinned.samples[pinned.samples.index(sample)])


def length_stretch(now: Study, pinned: Study) -> float:
    """From the pin's lengths to the present ones.

    Lengths are matched where both are known, unless a typed size has given the same images others. Else pixels are.
    """
    (side, unit), (their_side, their_unit) = scale_unit(now), scale_unit(pinned)
    retyped = len({(one.settings.pixel_size, one.settings.unit) for one in (now, pinned)}) > 1
    if not (retyped and {one.image for one in now.samples} & {one.image for one in pinned.samples}):
        if unit == their_unit:
            return 1.0
        if (ours := metres(unit)) and (theirs := metres(their_unit)):
            return theirs / ours
    return side / their_side


def _overlaid(pane: Pane, others: Sequence[Pane], name: str, series: int, stretch: float) -> Pane:
    """With the curve that carries the other pane's interval, if they have the same axes."""
    for other in others:
        if isinstance(pane, Plot) and isinstance(other, Plot) and _quantity(pane) == _quantity(other):
            factor = stretch ** LENGTH_POWERS.get(_quantity(pane), 0)
            banded = [curve for curve in other.curves if curve.low is not None][:1]
            added = (replace(one, x=factor * one.x, label=name, series=series) for one in banded)
            return replace(pane, curves=[*pane.curves, *added])
    return pane


def _quantity(plot: Plot) -> str:
    """What its x axis shows, in whatever unit of length."""
    return next((start for start in LENGTH_POWERS if plot.x.label.startswith(start)), plot.x.label)


def mean_change(now: Study, pinned: Study, key: str) -> tuple[str, Estimate, str]:
    """A column's heading; its mean now less its pinned mean; and how that was taken."""
    parts = (feature.values for feature in features.features() if feature.values)
    part, heading = next((part, column.heading) for part in parts for column in part.columns if column.key == key)

    # The same samples make the same units, whatever their subjects were when they were pinned.
    present = {sample: sample for sample in now.samples}
    same = present.keys() == set(pinned.samples)

    def unit_values(study: Study) -> dict[Unit, float]:
        found, values = part.measure(study), defaultdict(list)
        for sample in unit_numbers(study.batch):
            if np.isfinite(value := found.get(sample, {}).get(key, np.nan)):
                values[unit_of(now.batch, present[sample]) if same else unit_of(study.batch, sample)].append(value)
        if not values:
            raise ScaleinvError(f"no image has a value of {heading}")
        return {unit: float(np.mean(own)) for unit, own in values.items()}

    theirs, ours = unit_values(pinned), unit_values(now)
    change = difference(*(np.array([side.get(unit, np.nan) for unit in ours | theirs]) for side in (theirs, ours)))
    if ours.keys() != theirs.keys():
        return heading, change, "between the two sets"
    return heading, change, f"paired over {counted(len(ours), 'image' if len(ours) == len(now.samples) else 'unit')}"
