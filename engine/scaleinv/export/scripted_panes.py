"""A composed pane from a script's keywords, with every mistake refused at once."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from scaleinv.export.restyling import named_curves, restyled
from scaleinv.export.sources import first_words, panel_of, panes_of, present_name, showing, source_as_shown, study_of
from scaleinv.figures.description import Plot
from scaleinv.model.composition import ComposedPane, CurveStyle, Source
from scaleinv.model.document import Document
from scaleinv.model.options import checked, refuse_unknown, require, validated

LOOKS = [item.name for item in fields(ComposedPane) if item.name not in ("source", "part", "curves")]


def scripted_pane(
    document: Document,
    key: str,
    part: int | str,
    pin: int | None,
    legends: Mapping[str, str],
    colours: Mapping[str, str],
    hidden: Collection[str],
    given: Mapping[str, Any],
) -> ComposedPane:
    source = _source(document, key, pin, {name: value for name, value in given.items() if name not in LOOKS})
    panes = panes_of(document, source)
    if not isinstance(part, str):
        require(part in range(len(panes)), f"part must be a pane's name, or a number from 0 to {len(panes) - 1}")
        part = list(panes)[int(part)]
    elif part not in panes and (name := present_name(panes, first_words(part))) in panes:  # as by its whole title
        part = name
    refuse_unknown("pane", [part], panes)
    shown, names = panes[part], dict.fromkeys([*legends, *colours, *hidden])
    named = named_curves(shown, source) if isinstance(shown, Plot) else {}
    lasting = {curve.label or name: name for name, curve in named.items()}
    refuse_unknown("curve", names, lasting)
    curves = [asdict(CurveStyle(lasting[name], legends.get(name), colours.get(name), name in hidden)) for name in names]
    looks = {name: value for name, value in given.items() if name in LOOKS}
    pane = validated(ComposedPane, {"source": asdict(source), "part": part, "curves": curves, **looks})
    restyled(shown, pane)
    return pane


def _source(document: Document, key: str, pin: int | None, given: dict[str, Any]) -> Source:
    panel, count = panel_of(key), len(document.pins)
    require(
        pin is None or pin in range(1, count + 1), f"pin must be from 1 to {count}" if count else "there are no pins"
    )
    source = source_as_shown(document, key, None if pin is None else document.pins[int(pin) - 1].number)
    if "orientations" in given:
        settings = checked(document.settings, orientations=given.pop("orientations"))
        source = replace(source, orientations=settings.orientations)
    study = study_of(document, source)
    controls = panel.set_by_name(study, panel.controls(**dict(source.controls)), given)
    if "image" in given:
        count = len(study.samples)
        require(given["image"] in range(count), f"image must be a number from 0 to {count - 1}")
        source = showing(document, source, study.samples[int(given["image"])])
    return replace(source, controls=tuple(vars(controls).items()))
