"""A result set against pinned ones: their curves overlaid, and the difference with its interval."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scaleinv import features
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.figures.description import Figure, Pane, Plot
from scaleinv.figures.parts import counted, interval
from scaleinv.maths.resampling import Estimate, bootstrapped_mean
from scaleinv.model.document import Pin

PIN_SERIES = (4, 7, 6)


def with_pins(
    figure: Figure,
    study: Study,
    draw: Callable[[Study], Figure],
    subject: Callable[[Study], Study],
    keys: Sequence[str],
) -> Figure:
    """`subject` gives the part of a study that `draw` shows, and `keys` name the columns to compare."""
    panes, sentences = list(figure.panes), []
    for place, pin in enumerate(study.pins):
        name, pinned = f"pin {place + 1}", _pinned_study(study, pin)
        try:
            theirs = draw(pinned).panes
            changes = [_change(subject(study), subject(pinned), key) for key in keys]
        except ScaleinvError as error:
            sentences.append(f"No result for {name}: {error}.")
            continue
        panes = [_overlaid(one, theirs[k : k + 1], name, PIN_SERIES[place]) for k, one in enumerate(panes)]
        words = " and ".join(f"{heading} differs by {interval(change)}" for heading, change, _ in changes)
        sentences.append(f"From {name} ({pin.described(study.entries, study.settings)}), {words}, {changes[0][2]}.")
    added = "".join(f" {sentence}" for sentence in sentences)
    return replace(figure, panes=panes, note=figure.note + added, answer=figure.answer + added)


def _pinned_study(study: Study, pin: Pin) -> Study:
    alike = (entry.sample for entry in pin.entries if study.selected and entry.image == study.selected.image)
    return Study(pin.entries, pin.settings, study.saved, selected=next(alike, None))


def _overlaid(pane: Pane, others: Sequence[Pane], name: str, series: int) -> Pane:
    """With the curve that carries the other pane's interval, if they have the same axes."""
    for other in others:
        if isinstance(pane, Plot) and isinstance(other, Plot) and pane.x.label == other.x.label:
            banded = [curve for curve in other.curves if curve.low is not None][:1]
            return replace(pane, curves=[*pane.curves, *(replace(one, label=name, series=series) for one in banded)])
    return pane


def _change(now: Study, pinned: Study, key: str) -> tuple[str, Estimate, str]:
    """A column's heading; its mean now less its pinned mean; and how that was taken."""
    parts = (feature.values for feature in features.features() if feature.values)
    part, heading = next((part, column.heading) for part in parts for column in part.columns if column.key == key)

    def by_image(study: Study) -> dict[tuple[str, int, int], float]:
        found, seen, values = part.measure(study), Counter[tuple[str, int]](), {}
        for sample in study.samples:
            seen[image := (sample.image.path, sample.image.page)] += 1
            if np.isfinite(value := found.get(sample, {}).get(key, np.nan)):
                values[*image, seen[image]] = value
        if not values:
            raise ScaleinvError(f"no image has a value of {heading}")
        return values

    ours, theirs, seed = by_image(now), by_image(pinned), now.settings.seed
    shared = [image for image in ours if image in theirs]
    mostly_shared = 10 * len(shared) >= 9 * max(len(ours), len(theirs))
    if ours.keys() == theirs.keys() or (mostly_shared and now.settings != pinned.settings):
        gaps = np.array([ours[image] - theirs[image] for image in shared])
        return heading, bootstrapped_mean(gaps, seed), f"paired over {counted(len(shared))}"
    first, second = (bootstrapped_mean(np.array(list(values.values())), seed) for values in (ours, theirs))
    # The images that both sets hold move both means together.
    together = 2 * len(shared) / np.sqrt(len(ours) * len(theirs)) * first.error * second.error
    error = np.sqrt(np.maximum(first.error**2 + second.error**2 - together, 0))
    return heading, Estimate(first.value - second.value, error, min(first.units, second.units)), "between the two sets"
