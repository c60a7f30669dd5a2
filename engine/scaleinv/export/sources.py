"""Where a composed pane comes from: a panel, drawn with the controls, image and pins that the pane remembers."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from scaleinv import features
from scaleinv.compute.passes import shown_field
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.export.paper_panes import PAPER_PANELS
from scaleinv.features.contract import Panel
from scaleinv.features.shared.looks import IMAGE_TITLES
from scaleinv.figures.description import Pane, Picture, Plot
from scaleinv.model.composition import SampleName, Source
from scaleinv.model.document import Controls, Document, Pin
from scaleinv.model.options import refuse_unknown, require
from scaleinv.model.sample import Entry, Sample


def panels() -> dict[str, Panel[Any]]:
    return features.panels() | {one.key: one for one in PAPER_PANELS}


def panel_of(key: str) -> Panel[Any]:
    refuse_unknown("panel", [key], panels())
    return panels()[key]


def pin_of(document: Document, number: int) -> Pin:
    for pin in document.pins:
        if pin.number == number:
            return pin
    raise ScaleinvError("its pin has been removed")


def entries_of(document: Document, source: Source) -> Sequence[Entry]:
    """The images that it may show. As in the window, the one shown need not be ticked."""
    return document.entries if source.pin is None else pin_of(document, source.pin).entries


def study_of(document: Document, source: Source) -> Study:
    """With no image selected."""
    pin = None if source.pin is None else pin_of(document, source.pin)
    entries, settings = (pin.entries, pin.settings) if pin else (document.ticked, document.settings)
    study = Study(entries, settings, document.saved_wavelet)
    return study if source.orientations is None else study.varied(orientations=source.orientations)


def shows_one_image(source: Source) -> bool:
    panel = panel_of(source.panel)
    return panel.selects and bool((vars(panel.controls()) | dict(source.controls)).get("only_selected", True))


def controls_within_reach(panel: Panel[Any], study: Study, controls: Controls) -> tuple[tuple[str, Any], ...]:
    """The window holds a control within its reach, where a pane that asked for more would be refused."""
    values = dict(vars(controls))
    values |= {name: min(max(values[name], low), high) for name, (low, high) in panel.reaches(study).items()}
    return tuple(values.items())


def source_as_shown(document: Document, key: str, pin: int | None = None) -> Source:
    """A panel as it stands now. It may read files, to find the image that is shown when none is selected."""
    panel = panel_of(key)
    study = study_of(document, Source(key, pin=pin))
    source = Source(
        key,
        controls_within_reach(panel, study, document.controls_of(panel.controls)),
        orientations=study.settings.orientations if "orientations" in panel.settings else None,
        pin=pin,
        overlaid=tuple(one.number for one in document.pins) if panel.compares and pin is None else (),
    )
    if not panel.selects:
        return source
    entries, selected = entries_of(document, source), document.selected_sample
    if all(entry.sample != selected for entry in entries):
        selected = _first_usable(document, source, study)
    return showing(document, source, selected)


def showing(document: Document, source: Source, sample: Sample | None) -> Source:
    entry = next(one for one in entries_of(document, source) if one.sample == sample)
    return replace(source, image=SampleName.of(entry))


def _first_usable(document: Document, source: Source, study: Study) -> Sample:
    """Some panels pass over an image that is smaller than N, and others show it."""
    first = shown_field(study, windowed=False)[0]
    if min(first.shape) < study.size:
        try:
            panes_of(document, showing(document, source, first))
        except ScaleinvError:
            with suppress(ScaleinvError):
                return shown_field(study)[0]
    return first


def panes_of(document: Document, source: Source) -> dict[str, Pane]:
    """By name."""
    panel, study = panel_of(source.panel), study_of(document, source)
    require(bool(study.samples), "no image is ticked")
    controls = panel.set_by_name(study, panel.controls(), dict(source.controls))
    selected = _sample(entries_of(document, source), source.image) if shows_one_image(source) else None
    pins = tuple(pin_of(document, number) for number in source.overlaid)
    panes = panel.figure(replace(study, selected=selected, pins=pins), controls).printed
    return dict(zip(pane_names(panes), panes, strict=True))


def _sample(entries: Sequence[Entry], name: SampleName | None) -> Sample:
    if name is None:
        raise ScaleinvError("no image is chosen for it")
    found = {entry.sample for entry in entries if entry.image.path == name.path and SampleName.of(entry) == name}
    require(bool(found), f"{name.text} is no longer in the set")
    require(len(found) == 1, f"several regions are called {name.text}")
    return found.pop()


def pane_names(panes: Sequence[Pane]) -> list[str]:
    """The fewest words that tell them apart, so that a name outlasts a change of level or of a result."""
    wordings = [_wordings(pane) for pane in panes]
    names = []
    for place, own in enumerate(wordings):
        unique = (words for k, words in enumerate(own) if [other[k] for other in wordings].count(words) == 1)
        names.append(next(unique, f"{own[0]} ({wordings[: place + 1].count(own)})"))
    return names


def first_words(title: str) -> str:
    """Without the levels and results that may follow them."""
    return re.sub(r"( at |[:;,(]| \d+$).*", "", title).strip() or title


def _wordings(pane: Pane) -> tuple[str, str]:
    if pane.title:
        return first_words(pane.title), pane.title.split(":")[0]
    if isinstance(pane, Plot):
        return pane.y.label, f"{pane.y.label} against {pane.x.label}"
    return ("Picture", pane.quantity) if isinstance(pane, Picture) else ("Table", f"Table of {pane.columns[0]}")


# Each is one pane, whose title follows what the images are and what is done to them.
CHANGING_NAMES = (IMAGE_TITLES, ("Contrast", "Height"))


def present_name(panes: dict[str, Pane], part: str) -> str:
    """What that pane is called among these."""
    others = next((names for names in CHANGING_NAMES if part in names), ())
    return part if part in panes else next((name for name in panes if name in others), part)


def part_named(panes: dict[str, Pane], part: str) -> Pane:
    part = present_name(panes, part)
    require(part in panes, f"its panel has no pane {part!r} now, only {', '.join(map(repr, panes))}")
    return panes[part]
