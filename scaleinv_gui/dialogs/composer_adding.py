"""Adding a panel's panes to a composed figure, from the composer or from the panel itself."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from scaleinv.errors import ScaleinvError
from scaleinv.export.sources import pane_names, panes_of, source_as_shown
from scaleinv.figures.description import Figure
from scaleinv.model.composition import ComposedPane, Composition
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.session import Session
from scaleinv_gui.widgets import menu_text

FIRST_NAME = "Figure"


def add_panes(
    session: Session, name: str, key: str, parts: Sequence[str] = (), then: Callable[[], object] = lambda: None
) -> None:
    """To the end of the figure `name`, which is made if need be. With no `parts`, the panel's first pane."""
    document, history = session.document, session.history

    def work(job: Job) -> list[ComposedPane]:
        job.status = ("Adding to the figure", 0, 0)
        source = source_as_shown(document, key)
        return [ComposedPane(source, part) for part in parts or list(panes_of(document, source))[:1]]

    def made(panes: list[ComposedPane]) -> None:
        if session.history is not history:  # another set has been opened since
            return
        figure = session.document.composition(name) or Composition(name)
        try:
            longer = figure.spliced(len(figure.panes), len(figure.panes), *panes)
        except ScaleinvError as error:
            return session.failed.emit(str(error))
        session.edit(lambda document: document.with_composition(longer))
        session.said.emit(f"Added to “{name}”. File → Compose a figure shows it.")
        then()

    # A channel of its own: a second request must not replace the first.
    session.jobs.submit(f"add to figure {id(work)}", Job(work, made, session.failed.emit))


def adding_menu(session: Session, key: str, figure: Figure, parent: QWidget) -> QMenu:
    """The panes go to the figure that was edited last."""
    compositions, parts = session.document.compositions, pane_names(figure.printed)
    name = compositions[-1].name if compositions else FIRST_NAME
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addAction(menu_text(f"Add to “{name}”:")).setEnabled(False)
    for part in parts:
        menu.addAction(menu_text(part), partial(add_panes, session, name, key, [part]))
    if len(parts) > 1:
        menu.addSeparator()
        menu.addAction("All of them", partial(add_panes, session, name, key, parts))
    return menu
