"""A named group of panels in docks. Its panels are built when it is first shown."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow

from scaleinv.views import view
from scaleinv_gui.panel import Panel, PanelSpec
from scaleinv_gui.session import Session


def dock(name: str, title: str) -> QDockWidget:
    widget = QDockWidget(title)
    widget.setObjectName(f"{name}_dock")
    return widget


class Workspace(QMainWindow):
    export_requested = Signal(object)

    def __init__(self, session: Session, rows: list[list[PanelSpec]]) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockNestingEnabled(True)
        self._session, self._rows = session, rows
        self.docks: dict[str, QDockWidget] = {}
        self.panels: dict[str, Panel] = {}

    def build(self) -> None:
        if self.docks:
            return
        for spec in (spec for row in self._rows for spec in row):
            self.panels[spec.key] = panel = Panel(self._session, spec)
            panel.export_requested.connect(self.export_requested)
            self.docks[spec.key] = dock(spec.key, view(spec.key).title)
            self.docks[spec.key].setWidget(panel)
        self.reset_layout()

    def reset_layout(self) -> None:
        if not self.docks:
            return
        rows = [[self.docks[spec.key] for spec in row] for row in self._rows]
        for widget in self.docks.values():
            widget.setFloating(False)
            self.removeDockWidget(widget)
        for row in rows:
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, row[0], Qt.Orientation.Vertical)
        for row in rows:
            for left, right in pairwise(row):
                self.splitDockWidget(left, right, Qt.Orientation.Horizontal)
        for widget in self.docks.values():
            widget.show()
        for row in rows:
            self.resizeDocks(row, [2000 // len(row)] * len(row), Qt.Orientation.Horizontal)
        self.resizeDocks([row[0] for row in rows], [1050, 950][: len(rows)], Qt.Orientation.Vertical)

    def showEvent(self, event: QShowEvent) -> None:
        self.build()
