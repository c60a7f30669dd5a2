"""Drawing and saving a composed figure. The window, the command line and the API all come through here."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from scaleinv.compute.runner import report
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.export.panel_files import check_export_path, export_figure
from scaleinv.export.record import record_of_set
from scaleinv.export.restyling import restyled
from scaleinv.export.results import plain
from scaleinv.export.sources import panels, panes_of, part_named, pin_of
from scaleinv.export.tables import has_numbers
from scaleinv.figures.description import Axis, Figure, Pane, Plot, letter
from scaleinv.figures.page import Page
from scaleinv.model.composition import ComposedPane, Composition, Source
from scaleinv.model.document import Document
from scaleinv.model.options import require, validated


@dataclass(frozen=True, eq=False)
class Draft:
    """A composition as far as it can be drawn. An empty frame holds the place of each pane that cannot."""

    figure: Figure
    problems: Mapping[int, str]  # by the pane's place
    sources: Mapping[Source, dict[str, Pane]]  # all the panes of each, as its panel drew them


def draft(document: Document, composition: Composition, known: Mapping[Source, dict[str, Pane]] | None = None) -> Draft:
    """`known` are an earlier draft's sources, if nothing but the composition has changed since."""
    sources: dict[Source, dict[str, Pane]] = {}
    panes: list[Pane] = []
    problems = {}
    for place, pane in enumerate(composition.panes):
        try:
            if pane.source not in sources:
                sources[pane.source] = (known or {}).get(pane.source) or panes_of(document, pane.source)
            panes.append(restyled(part_named(sources[pane.source], pane.part), pane))
        except ScaleinvError as error:
            problems[place] = f"pane {pane_label(place, pane)} cannot be drawn: {error}"
            panes.append(Plot("Cannot be drawn", Axis(""), Axis(""), []))
        report("Figure", place + 1, len(composition.panes))
    figure = Figure(
        panes,
        columns=min(composition.columns, len(panes)),
        share_axes=composition.share_axes,
        share_bars=composition.share_bars,
        lettered=composition.lettered,
        row_titles=composition.row_titles,
        column_titles=composition.column_titles,
    )
    return Draft(figure, problems, sources)


def pane_label(place: int, pane: ComposedPane) -> str:
    panel = panels().get(pane.source.panel)
    title = panel.title if panel else pane.source.panel
    return f"({letter(place)}) {title}" + ("" if pane.part == title else f": {pane.part}")


def composed(
    document: Document, composition: Composition, known: Mapping[Source, dict[str, Pane]] | None = None
) -> Figure:
    """The whole figure, or an error that names every pane that cannot be drawn."""
    require(bool(composition.panes), f"the figure {composition.name!r} has no panes")
    made = draft(document, composition, known)
    require(not made.problems, "; ".join(made.problems.values()))
    return made.figure


def page_of(composition: Composition) -> Page:
    return Page(composition.width_mm, composition.dpi, composition.font_size, font=composition.font or "")


def export_composition(
    document: Document,
    composition: Composition,
    path: Path,
    inputs: Sequence[str],
    known: Mapping[Source, dict[str, Pane]] | None = None,
    check: Callable[[], None] = lambda: None,
) -> None:
    """`check` may raise, after the work, to keep it from being written."""
    check_export_path(path, inputs)
    require(path.suffix.lower() != ".npy", "a composed figure's pictures are saved together, as .npz or .mat")
    page, figure = page_of(composition), composed(document, composition, known)
    if path.suffix.lower() == ".csv":
        require(has_numbers(figure), "this figure has only pictures; save their values as .npz or .mat")
    made_with = _record(document, composition)
    check()
    export_figure(figure, path, page, made_with, inputs)


def _record(document: Document, composition: Composition) -> str:
    study = Study.from_document(document)
    content = record_of_set(study)
    # As a project would give it back, with 180.0 for 180, or the file would differ after reopening.
    stored = validated(Composition, asdict(composition.with_paths(lambda path: Path(path).name)))
    content["figure"] = asdict(stored)
    if numbers := sorted(composition.pins):
        content["pins"] = {one: pin_of(document, one).described(study.entries, study.settings) for one in numbers}
    return json.dumps(plain(content))
