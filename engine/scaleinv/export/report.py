"""The report: a set's findings and the chosen panels, as one self-contained HTML file."""

import base64
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from scaleinv.compute.passes import skipped
from scaleinv.compute.runner import report
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.boxes import require_exponents
from scaleinv.export.methods import methods
from scaleinv.export.record import record_of_set
from scaleinv.export.sections import chosen_sections, named_sections, section_title, sections
from scaleinv.figures.description import Figure, Table
from scaleinv.figures.fonts import font_warning
from scaleinv.figures.page import DOUBLE_COLUMN_MM, Page
from scaleinv.figures.parts import counted
from scaleinv.figures.printing.render import render
from scaleinv.io.atomic import atomic_file, check_writable
from scaleinv.model.document import Document

LEADING = ("group_tests", "surface", "hurst", "multifractal", "mass", "wavelet", "claims")
FEW_SECTIONS = 4


def check_report_path(path: Path, inputs: Sequence[str] = ()) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ScaleinvError(f"the report must end in .html, not {path.name!r}")
    check_writable(path, inputs)


def write_report(
    path: Path,
    study: Study,
    document: Document,
    inputs: Sequence[str],
    asked: str | Iterable[str] | None = None,
    check: Callable[[], None] = lambda: None,
) -> str:
    """`check` may raise to keep it from being written, before the work and after. Gives any warning about fonts."""
    check_report_path(path, inputs)
    asked = None if asked is None else named_sections(asked)
    check()
    require_exponents(study)
    keys, made, lacking = chosen_sections(study, asked), {}, defaultdict(list)
    for done, key in enumerate(keys, 1):
        panel, part = sections()[key]
        try:
            figure = part.adapt(panel.figure(study, replace(document.controls_of(panel.controls), **part.controls)))
            made[key] = _section(key, figure)
        except ScaleinvError as error:
            lacking[str(error)].append(panel.title)
        report("Report", done, len(keys))
    (paragraph, references), unusable = methods(study, made), skipped(study.batch)
    template = files("scaleinv_resources").joinpath("report.html").read_text("utf-8")
    html = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        images=counted(sum(sample not in unusable for sample in study.samples)),
        findings=[made[key] for key in _leading([key for key in made if made[key]["answer"]])],
        sections=list(made.values()),
        lacking=lacking,
        methods=paragraph,
        references=references,
        skipped=[(entry.name, unusable[entry.sample]) for entry in study.entries if entry.sample in unusable],
        record=json.dumps(record_of_set(study) | {"sections": keys}),
    )
    check()
    with atomic_file(path, inputs) as stream:
        stream.write(html.encode(errors="replace"))
    return font_warning(html)


def _leading(keys: Sequence[str]) -> Sequence[str]:
    """The few sections whose answers open the report."""
    if len(keys) <= FEW_SECTIONS:
        return [key for key in keys if key != "images"] or keys
    return [key for key in LEADING if key in keys] or keys[:FEW_SECTIONS]


def _section(key: str, figure: Figure) -> dict[str, Any]:
    drawn = [pane for pane in figure.printed if not isinstance(pane, Table)]
    page, picture = Page(DOUBLE_COLUMN_MM * (1 if len(drawn) > 1 else 0.6), dpi=150), ""
    if drawn:
        picture = base64.b64encode(render(replace(figure, panes=drawn, screen_only=()), ".svg", page)).decode()
    return {
        "key": key,
        "name": sections()[key][0].title,
        "title": section_title(key),
        "answer": figure.answer,
        "note": figure.note.replace(figure.answer, "").strip(),
        "picture": picture,
        "wide": len(drawn) > 1,
        "tables": [pane.filled for pane in figure.panes if isinstance(pane, Table)],
        "table_first": isinstance(figure.panes[0], Table),
    }
