"""The main window: docks, workspaces and the status bar."""

from collections.abc import Mapping, Sequence
from typing import cast

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QTabWidget, QVBoxLayout, QWidget

from scaleinv import features
from scaleinv.estimators.boxes import is_counted
from scaleinv.features.contract import CHAPTERS, WORKSPACES
from scaleinv.features.stimuli.stimulus import READING
from scaleinv_gui.app.bars import FileNews, Pins
from scaleinv_gui.app.leaving import Leaving
from scaleinv_gui.app.presenting import Presentation
from scaleinv_gui.app.projects import Projects
from scaleinv_gui.app.recovery import Recovery
from scaleinv_gui.app.status import Status
from scaleinv_gui.app.tour import Tour
from scaleinv_gui.canvas.figure import FigureWidget
from scaleinv_gui.dialogs.messages import show_crash, show_failure
from scaleinv_gui.docks.browser import Browser
from scaleinv_gui.docks.making import MAKE, Making
from scaleinv_gui.docks.panel_view import PanelView
from scaleinv_gui.docks.parameters import Parameters
from scaleinv_gui.docks.workspace import Workspace, dock
from scaleinv_gui.state.jobs import Job, JobRunner
from scaleinv_gui.state.session import Session
from scaleinv_gui.state.watching import Watcher
from scaleinv_gui.widgets import emphasised

SIDEBAR_WIDTH = 270


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Scaleinv")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize() * 0.95)
        self.session = Session(self)
        self.session.failed.connect(self._show_failure)
        self.session.jobs.crashed.connect(self.show_crash)
        self.session.revealed.connect(self.panel)
        self.session.opened_one_image.connect(self._leave_explore)
        self.status = Status(self.session)
        self.setStatusBar(self.status)

        self.tabs, self.chapters = QTabWidget(documentMode=True), QTabWidget(documentMode=True)
        self.tabs.tabBar().setFont(emphasised(self.font(), 1.12))
        self.workspaces = {name: Workspace(self.session, name) for name in (*WORKSPACES, *CHAPTERS)}
        for name, workspace in self.workspaces.items():
            workspace.export_requested.connect(self._export)
            workspace.rearranged.connect(self._show_settings)
            (self.chapters if name in CHAPTERS else self.tabs).addTab(workspace, name)
        self.tabs.addTab(self.chapters, "The paper")
        self.workspaces[MAKE] = self.making = Making(self.session)
        self.tabs.addTab(self.making, MAKE)
        self.tour: Tour | None = None
        self.presentation: Presentation | None = None
        self.setCentralWidget(centre := QWidget())
        self.column = QVBoxLayout(centre)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(2)
        self.watcher, self.news = Watcher(self.session), FileNews(self.session)
        for strip in (self.news, Pins(self.session)):
            self.column.addWidget(strip)
        self.column.addWidget(self.tabs, 1)

        self.browser = Browser(self.session)
        self.sidebar = [dock("dataset", "Images"), dock("parameters", "Settings")]
        self.sidebar[0].setWidget(self.browser)
        self.parameters = Parameters(self.session)
        self.sidebar[1].setWidget(self.parameters)
        for tabs in (self.tabs, self.chapters):
            tabs.currentChanged.connect(self._show_settings)
        self.reset_layout()
        self.projects = Projects(self.session, self)
        self.recovery = Recovery(self.session, self.projects, self)
        self._leaving = Leaving(self.session, self.projects, self)

    @property
    def workspace(self) -> Workspace:
        front = self.tabs.currentWidget()
        return cast(Workspace, self.chapters.currentWidget() if front is self.chapters else front)

    def go_to(self, name: str) -> None:
        if name in CHAPTERS:
            self.chapters.setCurrentWidget(self.workspaces[name])
        self.tabs.setCurrentWidget(self.chapters if name in CHAPTERS else self.workspaces[name])

    def _leave_explore(self) -> None:
        """It is about a set, and one image is opened to be measured."""
        if self.workspace is self.workspaces["Explore"]:
            self.go_to("Measure")
            self._find_what_is_counted()

    def _find_what_is_counted(self) -> None:
        """A two-valued image has no exponents, so its box counts come to the front."""
        study = self.session.study

        def found(counted: bool) -> None:
            if counted and self.session.study is study and self.workspace is self.workspaces["Measure"]:
                self.panel("mass")

        # The panels give the reason for any failure.
        self.session.jobs.submit("counted", Job(lambda job: is_counted(study), found, lambda reason: None, quiet=True))

    def _show_settings(self) -> None:
        if self.tabs.isHidden():
            return
        showing = [view.panel for view in self.workspace.views.values() if view.exposed]
        self.parameters.show_for(showing, READING if self.workspace is self.making else ())

    def start_tour(self) -> None:
        if self.tour is None:
            self.tour = Tour(self)
            self.tour.session.failed.connect(self._show_failure)
            self.tour.session.jobs.crashed.connect(self.show_crash)
        self.tour.setGeometry(self.geometry())
        self.tour.go_to(0)
        self.tour.show()
        self.tour.activateWindow()

    @property
    def settled(self) -> bool:
        """Nothing is being computed or drawn."""
        idle = self.session.jobs.idle and all(jobs.idle for jobs in self.findChildren(JobRunner))
        return idle and all(canvas.complete for canvas in self.findChildren(FigureWidget))

    def open_at_start(self, paths: Sequence[str]) -> None:
        if paths:
            self.projects.open(paths)
        else:
            self.session.open_examples()
        self.recovery.offer()

    def panel(self, key: str) -> PanelView:
        """Bring a panel to the front, wherever it is."""
        workspace = self.workspaces[features.panel(key).place[0]]
        workspace.build()
        self.go_to(features.panel(key).place[0])
        if workspace.docks[key].isHidden():
            workspace.restore_size()
        workspace.docks[key].show()
        workspace.docks[key].raise_()
        return workspace.views[key]

    def reset_layout(self) -> None:
        for widget in self.sidebar:
            widget.setFloating(False)
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, widget)
            widget.show()
        self.resizeDocks(self.sidebar, [max(SIDEBAR_WIDTH, self.width() // 6)] * 2, Qt.Orientation.Horizontal)
        for workspace in self.workspaces.values():
            workspace.reset_layout()

    def saved_layout(self) -> dict[str, str]:
        states = {"window": self.saveState(), **{name: space.state() for name, space in self.workspaces.items()}}
        layout = {name: bytes(state.toBase64().data()).decode() for name, state in states.items() if state}
        return {**layout, "workspace": next(name for name, one in self.workspaces.items() if one is self.workspace)}

    def restore_layout(self, layout: Mapping[str, str]) -> None:
        states = {name: QByteArray.fromBase64(text.encode(errors="ignore")) for name, text in layout.items()}
        self.restoreState(states.get("window", QByteArray()))
        for name, workspace in self.workspaces.items():
            workspace.restore(states.get(name))
        if layout.get("workspace") in self.workspaces:
            self.go_to(layout["workspace"])

    def _showing(self) -> list[PanelView]:
        """The panel that has the keyboard comes first."""
        showing = (view for view in self.workspace.views.values() if view.exposed and view.isVisible())
        return sorted(showing, key=lambda view: not view.has_keyboard)

    def export_current(self) -> None:
        if ready := [view for view in self._showing() if view.figure]:
            self._export(ready[0])

    def present(self) -> None:
        if not (showing := self._showing()):
            return self.session.said.emit("There is no panel here to present")
        if self.presentation is None:
            self.presentation = Presentation(self.session, self)
            self.presentation.ended.connect(self.tabs.show)
        others = [panel for panel in self.workspace.declared if panel.applies(self.session.study)]
        self.tabs.hide()  # so that its panels do not follow the sliders unseen
        self.presentation.setScreen(self.screen())
        self.presentation.present(showing[0].panel, others)

    def _export(self, panel: PanelView) -> None:
        from scaleinv_gui.dialogs.exporting import ExportDialog

        if panel.figure is not None:
            ExportDialog(self.session, panel.panel, panel.figure, self).open()

    def _show_failure(self, reason: str) -> None:
        show_failure(self, reason)

    def show_crash(self, error: BaseException) -> None:
        show_crash(self, error)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.projects.open([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()], add=True)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._leaving.allowed():
            event.ignore()
            return
        for jobs in self.findChildren(JobRunner):
            jobs.shut_down()
        self.recovery.finish()
        super().closeEvent(event)
