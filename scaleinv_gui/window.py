"""The main window: docks, workspaces and menus."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox, QTabWidget

from scaleinv.files import SUFFIXES
from scaleinv_gui.browser import Browser
from scaleinv_gui.exporting import export_figure
from scaleinv_gui.panel import Panel, sentence
from scaleinv_gui.panels import WORKSPACES
from scaleinv_gui.parameters import Parameters
from scaleinv_gui.session import Session
from scaleinv_gui.status import Status
from scaleinv_gui.workspace import Workspace, dock

SIDEBAR_WIDTH = 270
Keys = QKeySequence.StandardKey


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Scaleinv")
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize() * 0.95)
        self.session = Session(self)
        self.session.failed.connect(self._show_failure)
        self.session.revealed.connect(self.panel)
        self.status = Status(self.session)
        self.setStatusBar(self.status)

        self.tabs = QTabWidget(documentMode=True, tabBarAutoHide=True)
        self.workspaces = {name: Workspace(self.session, rows) for name, rows in WORKSPACES.items()}
        for name, workspace in self.workspaces.items():
            workspace.export_requested.connect(self._export)
            self.tabs.addTab(workspace, name)
        self.setCentralWidget(self.tabs)

        self.browser = Browser(self.session)
        self.sidebar = [dock("dataset", "Dataset"), dock("parameters", "Parameters")]
        self.sidebar[0].setWidget(self.browser)
        self.sidebar[1].setWidget(Parameters(self.session))
        self.reset_layout()
        self._build_menus()

    @property
    def settled(self) -> bool:
        """Nothing is being computed or drawn."""
        panels = (panel for workspace in self.workspaces.values() for panel in workspace.panels.values())
        return self.session.jobs.idle and all(panel.canvas.complete for panel in panels)

    def open_at_start(self, paths: Sequence[str]) -> None:
        if paths:
            self.session.open(paths)
        else:
            self.session.open_samples()

    def panel(self, key: str) -> Panel:
        """Bring a panel to the front, wherever it is."""
        workspace = next(w for w in self.workspaces.values() if any(spec.key == key for spec in w.specs))
        workspace.build()
        self.tabs.setCurrentWidget(workspace)
        if workspace.docks[key].isHidden():
            workspace.restore_size()
        workspace.docks[key].show()
        workspace.docks[key].raise_()
        return workspace.panels[key]

    def reset_layout(self) -> None:
        for widget in self.sidebar:
            widget.setFloating(False)
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, widget)
            widget.show()
        self.resizeDocks(self.sidebar, [max(SIDEBAR_WIDTH, self.width() // 6)] * 2, Qt.Orientation.Horizontal)
        for workspace in self.workspaces.values():
            workspace.reset_layout()

    def _build_menus(self) -> None:
        file = self.menuBar().addMenu("&File")
        _action(file, "&Open images…", lambda: self._open_files(add=False), Keys.Open)
        _action(file, "Open &folder…", self._open_folder, "Ctrl+Shift+O")
        _action(file, "&Add images…", lambda: self._open_files(add=True))
        _action(file, "Open the sample &photographs", self.session.open_samples)
        file.addSeparator()
        _action(file, "&Quit", self.close, "Ctrl+Q")
        self._view_menu = self.menuBar().addMenu("&View")
        self._reset = _action(self._view_menu, "&Reset layout", self.reset_layout)
        self._view_menu.addSeparator()
        self._toggles: list[QAction] = []
        self._view_menu.aboutToShow.connect(self._list_docks)

    def _list_docks(self) -> None:
        for action in self._toggles:
            self._view_menu.removeAction(action)
        workspace = list(self.workspaces.values())[self.tabs.currentIndex()]
        self._toggles = [widget.toggleViewAction() for widget in [*self.sidebar, *workspace.docks.values()]]
        self._view_menu.addActions(self._toggles)

    def _open_files(self, add: bool) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted(SUFFIXES))
        paths, _ = QFileDialog.getOpenFileNames(self, "Open images", "", f"Images ({patterns});;All files (*)")
        if paths:
            self.session.open(paths, add)

    def _open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder of images"):
            self.session.open([folder])

    def _export(self, panel: Panel) -> None:
        export_figure(self.session, panel)

    def _show_failure(self, reason: str) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, "Scaleinv", sentence(reason), parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.open([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()], add=True)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.jobs.shut_down()
        super().closeEvent(event)


def _action(menu: QMenu, text: str, run: Callable[[], object], keys: Keys | str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: run())
    return action
