"""Saving a panel's figure."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from scaleinv.export.writing import writing
from scaleinv_gui.jobs import Job
from scaleinv_gui.panel import Panel
from scaleinv_gui.session import Session


def export_figure(session: Session, panel: Panel) -> None:
    figure = panel.figure
    name, kind = QFileDialog.getSaveFileName(panel, "Export figure", panel.spec.key, "PNG (*.png);;SVG (*.svg)")
    if not name or figure is None:
        return
    path, inputs = Path(name), [source.path for source in session.document.sources]
    if path.suffix.lower() not in (".png", ".svg"):
        path = Path(f"{name}.{kind[:3].lower()}")

    def work(job: Job) -> str:
        from scaleinv.export.drawing import Page, render

        content = render(figure, path.suffix.lower(), Page())
        with writing(path, inputs) as stream:
            stream.write(content)
        return f"Saved {path}"

    session.jobs.submit(f"write {path}", Job(work, session.said.emit, session.failed.emit, writes=True))
