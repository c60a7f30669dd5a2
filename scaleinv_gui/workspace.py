"""A named group of panels in docks. Its panels are built when it is first shown."""

from itertools import pairwise

from PySide6.QtCore import QByteArray, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget

from scaleinv.views import view
from scaleinv_gui.panel import Panel
from scaleinv_gui.panels import Layout
from scaleinv_gui.session import Session


def dock(name: str, title: str) -> QDockWidget:
    widget = QDockWidget(title)
    widget.setObjectName(f"{name}_dock")
    return widget


class Workspace(QMainWindow):
    export_requested = Signal(object)

    def __init__(self, session: Session, rows: Layout) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockNestingEnabled(True)
        self._session, self._rows = session, rows
        self.specs = [spec for row in rows for place in row for spec in place]
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self._before_enlarging: QByteArray | None = None
        self._pending: QByteArray | None = None
        self.docks: dict[str, QDockWidget] = {}
        self.panels: dict[str, Panel] = {}

    def build(self) -> None:
        if self.docks:
            return
        for spec in self.specs:
            self.panels[spec.key] = panel = Panel(self._session, spec)
            panel.export_requested.connect(self.export_requested)
            panel.enlarged.connect(self._enlarge)
            self.docks[spec.key] = dock(spec.key, view(spec.key).title)
            self.docks[spec.key].setWidget(panel)
            self.docks[spec.key].visibilityChanged.connect(panel.expose)
        self.restore(self._pending)

    def state(self) -> QByteArray | None:
        return self._before_enlarging or self.saveState() if self.docks else self._pending

    def restore(self, state: QByteArray | None) -> None:
        """Arrange the docks as saved, now or when they are built."""
        self.reset_layout()
        self._pending = state
        if self.docks and state:
            self.restoreState(state)

    def reset_layout(self) -> None:
        self._pending = None
        if not self.docks:
            return
        self.restore_size()
        rows = [[self.docks[place[0].key] for place in row] for row in self._rows]
        for widget in self.docks.values():
            widget.setFloating(False)
            self.removeDockWidget(widget)
        for row in rows:
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, row[0], Qt.Orientation.Vertical)
        for row in rows:
            for left, right in pairwise(row):
                self.splitDockWidget(left, right, Qt.Orientation.Horizontal)
        places = [[self.docks[spec.key] for spec in place] for row in self._rows for place in row]
        for place in places:
            for left, right in pairwise(place):
                self.tabifyDockWidget(left, right)
        for widget in self.docks.values():
            widget.show()
        for place in places:
            place[0].raise_()
        for row in rows:
            self.resizeDocks(row, [2000 // len(row)] * len(row), Qt.Orientation.Horizontal)
        self.resizeDocks([row[0] for row in rows], [1050, 950][: len(rows)], Qt.Orientation.Vertical)

    def restore_size(self) -> None:
        """Undo the enlarging of a panel."""
        if self._before_enlarging is not None:
            self.restoreState(self._before_enlarging)
        self._before_enlarging = None
        for panel in self.panels.values():
            panel.enlarge.setChecked(False)

    def _enlarge(self, panel: Panel) -> None:
        wanted = panel.enlarge.isChecked()
        self.restore_size()
        if wanted:
            self._before_enlarging = self.saveState()
            panel.enlarge.setChecked(True)
            for key, widget in self.docks.items():
                widget.setVisible(key == panel.spec.key or widget.isFloating())

    def showEvent(self, event: QShowEvent) -> None:
        self.build()
