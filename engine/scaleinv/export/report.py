"""The report: the paper's figures remade from a set of images, as one self-contained HTML file."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from scaleinv.analyses.scaling import exponents
from scaleinv.errors import ScaleinvError
from scaleinv.export.drawing import render
from scaleinv.export.methods import methods
from scaleinv.export.page import DOUBLE_COLUMN_MM, Page
from scaleinv.export.record import record
from scaleinv.export.writing import refuse_inputs, writing
from scaleinv.figure import Figure, Picture, Table
from scaleinv.maths.synthetic import KINDS, Recipe
from scaleinv.study import Study
from scaleinv.views import view
from scaleinv.views.view import Focus

# (view, what it is in the paper, changes of focus)
SECTIONS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("claims", "", {}),
    ("hurst", "", {"only_selected": False}),
    ("tau", "Fig. 1", {}),
    ("wavelet", "Fig. 2", {}),
    ("network", "Fig. 3", {}),
    ("spectrum", "Fig. 4", {}),
    ("reconstruction", "Fig. 5", {"grid": True, "method": "projection", "corner": False}),
    ("orthogonality", "Table 1", {}),
    ("multifractal", "", {"only_selected": False}),
    ("estimates", "", {"only_selected": False}),
    ("cascade", "", {}),
    ("information", "", {}),
    ("independence", "", {}),
    ("weights", "", {}),
    ("contest", "", {}),
    ("ranking", "", {}),
    ("stability", "", {}),
    ("synthesis", "", {}),
    ("groups", "", {}),
    ("group_tests", "", {}),
    ("images", "", {"image": None}),
)


def write_report(path: Path, study: Study, focus: Focus, inputs: Sequence[str]) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ScaleinvError(f"the report must end in .html, not {path.name!r}")
    refuse_inputs(path, inputs)
    grouped = len({source.group for source in exponents(study).sources}) > 1
    wanted = [section for section in SECTIONS if grouped or not section[0].startswith("group")]
    sections = []
    for done, (key, in_paper, changes) in enumerate(wanted, 1):
        sections.append(_section(study, key, in_paper, replace(focus, **changes)))
        study.progress("Report", done, len(wanted))
    paragraph, references = methods(study)
    template = files("scaleinv_resources").joinpath("report.html").read_text("utf-8")
    html = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        sections=sections,
        methods=paragraph,
        references=references,
        skipped=[(source.name, reason) for source, reason in study.skipped.items()],
        record=record(study, "claims", focus),
    )
    with writing(path, inputs) as stream:
        stream.write(html.encode(errors="replace"))


def _section(study: Study, key: str, in_paper: str, focus: Focus) -> dict[str, Any]:
    section = {"key": key, "title": f"{in_paper}. {view(key).title}" if in_paper else view(key).title}
    try:
        figure = view(key).figure(study, focus)
    except ScaleinvError as error:
        return {**section, "note": f"Not available for these images: {error}."}
    drawn = [pane for pane in figure.panes if not isinstance(pane, Table)]
    note = figure.note
    if key == "tau":
        drawn = [*_gaskets(), *drawn]
        note = f"The gaskets are single fractals, each with a straight τₚ. For these images: {note}"
    page = Page(DOUBLE_COLUMN_MM * (1 if len(drawn) > 1 else 0.6), dpi=150)
    picture = base64.b64encode(render(Figure(drawn), ".svg", page)).decode() if drawn else ""
    tables = [pane for pane in figure.panes if isinstance(pane, Table)]
    return {
        **section,
        "note": note,
        "picture": picture,
        "wide": len(drawn) > 1,
        "tables": tables,
        "table_first": isinstance(figure.panes[0], Table),
    }


def _gaskets() -> list[Picture]:
    return [
        Picture(KINDS[kind], 1 - Recipe(kind, 256).luminance(), (0, 1), "luminance")
        for kind in KINDS
        if "gasket" in kind
    ]
