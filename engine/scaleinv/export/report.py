"""The report: the paper's figures remade from a set of images, as one self-contained HTML file."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from scaleinv import features
from scaleinv.compute.passes import skipped
from scaleinv.compute.runner import report
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.export.methods import methods
from scaleinv.export.record import record
from scaleinv.features.contract import InReport, Panel
from scaleinv.features.mass.analysis import require_exponents
from scaleinv.figures.description import Figure, Table
from scaleinv.figures.page import DOUBLE_COLUMN_MM, Page
from scaleinv.figures.printing.render import render
from scaleinv.io.atomic import atomic_file, check_writable
from scaleinv.model.document import Controls, Document


def check_report_path(path: Path, inputs: Sequence[str] = ()) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ScaleinvError(f"the report must end in .html, not {path.name!r}")
    check_writable(path, inputs)


def write_report(
    path: Path, study: Study, document: Document, inputs: Sequence[str], check: Callable[[], None] = lambda: None
) -> None:
    """`check` may raise to keep it from being written, before the work and after."""
    check_report_path(path, inputs)
    check()
    require_exponents(study)
    declared = ((panel, panel.in_report) for panel in features.panels().values() if panel.in_report)
    wanted = [(panel, part) for panel, part in sorted(declared, key=lambda pair: pair[1].order) if part.wanted(study)]
    sections = []
    for done, (panel, part) in enumerate(wanted, 1):
        sections.append(_section(study, panel, part, replace(document.controls_of(panel.controls), **part.controls)))
        report("Report", done, len(wanted))
    (paragraph, references), unusable = methods(study), skipped(study.batch)
    template = files("scaleinv_resources").joinpath("report.html").read_text("utf-8")
    html = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        sections=sections,
        methods=paragraph,
        references=references,
        skipped=[(entry.name, unusable[entry.sample]) for entry in study.entries if entry.sample in unusable],
        record=record(study, "claims", Controls()),
    )
    check()
    with atomic_file(path, inputs) as stream:
        stream.write(html.encode(errors="replace"))


def _section(study: Study, panel: Panel[Any], part: InReport, controls: Controls) -> dict[str, Any]:
    section = {"key": panel.key, "title": f"{part.in_paper}. {panel.title}" if part.in_paper else panel.title}
    try:
        figure = part.adapt(panel.figure(study, controls))
    except ScaleinvError as error:
        return {**section, "note": f"Not available for these images: {error}."}
    drawn = [pane for pane in figure.panes if not isinstance(pane, Table)]
    page = Page(DOUBLE_COLUMN_MM * (1 if len(drawn) > 1 else 0.6), dpi=150)
    picture = base64.b64encode(render(Figure(drawn), ".svg", page)).decode() if drawn else ""
    tables = [pane for pane in figure.panes if isinstance(pane, Table)]
    return {
        **section,
        "note": figure.note,
        "picture": picture,
        "wide": len(drawn) > 1,
        "tables": tables,
        "table_first": isinstance(figure.panes[0], Table),
    }
