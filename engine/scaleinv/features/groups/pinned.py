"""The groups of the present set, and the same groups as they were pinned."""

from dataclasses import dataclass

import numpy as np

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.groups.analysis import Comparison, comparison
from scaleinv.features.pins import length_stretch
from scaleinv.model.document import Pin


@dataclass(frozen=True, eq=False)
class Condition:
    """The present set, or a pin."""

    found: Comparison
    name: str  # what tells it from the others; the present set seldom needs one
    pin: int | None = None  # its place among the pins
    stretch: float = 1.0  # from its lengths to the present ones

    def label(self, text: str) -> str:
        return f"{text}, {self.name}" if self.name else text


@dataclass(frozen=True, eq=False)
class Conditions:
    present: Condition
    pins: list[Condition]
    note: str  # what each pin is, or why it has no result

    @property
    def all(self) -> list[Condition]:
        return [self.present, *self.pins]

    def series(self, condition: Condition, group: str) -> int:
        """A group keeps its colour in the first pin, which dashes tell apart. Later pins take new colours."""
        names = list(dict.fromkeys(name for one in self.all for name in one.found.parts))
        return names.index(group) + len(names) * (condition.pin or 0)


def conditions(study: Study) -> Conditions:
    present = Condition(comparison(study), "scrambled" if study.pins and study.settings.scramble else "")
    pins, sentences = [], []
    for place, pin in enumerate(study.pins):
        pinned = Study(pin.entries, pin.settings, study.saved)
        try:
            pins.append(Condition(comparison(pinned), _name(study, pin, place), place, length_stretch(study, pinned)))
            sentences.append(f"Pin {place + 1}: {pin.described(study.entries, study.settings)}.")
        except ScaleinvError as error:
            sentences.append(f"No result for pin {place + 1}: {error}.")
    return Conditions(present, pins, " ".join(sentences))


def _name(study: Study, pin: Pin, place: int) -> str:
    toggled = Pin(tuple(study.entries), study.varied(scramble=not study.settings.scramble).settings)
    if pin != toggled or pin in study.pins[:place]:
        return f"pin {place + 1}"
    return "scrambled" if pin.settings.scramble else "original"


def same_units(first: Comparison, second: Comparison) -> bool:
    """Whether each unit of one can be paired with itself in the other."""
    return (
        first.table.entries == second.table.entries
        and list(first.parts) == list(second.parts)
        and np.array_equal(first.table.units, second.table.units)
    )
