"""A named group of panels in docks. Its panels are built when it is first shown."""

from itertools import groupby, pairwise
from typing import cast

from PySide6.QtCore import QByteArray, QEvent, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QLayout, QMainWindow, QTabWidget

from scaleinv import features
from scaleinv.features.contract import Panel
from scaleinv_gui.docks.panel_view import PanelView
from scaleinv_gui.state.session import Session


def dock(name: str, title: str) -> QDockWidget:
    widget = QDockWidget(title)
    widget.setObjectName(f"{name}_dock")
    return widget


class Workspace(QMainWindow):
    export_requested = Signal(object)
    rearranged = Signal()

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockNestingEnabled(True)
        self._session, self._name = session, name
        own = (panel for panel in features.panels().values() if panel.place[0] == name)
        self.declared = sorted(own, key=lambda panel: panel.place)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self._before_enlarging: QByteArray | None = None
        self._pending: QByteArray | None = None
        self._rows: list[list[QDockWidget]] = []
        self._dragged = False
        self.docks: dict[str, QDockWidget] = {}
        self.views: dict[str, PanelView] = {}
        self._applying: dict[str, bool] = {}

    def build(self) -> None:
        if self.docks:
            return
        for declared in self.declared:
            self.views[declared.key] = view = PanelView(self._session, declared)
            view.export_requested.connect(self.export_requested)
            view.enlarged.connect(self._enlarge)
            self.docks[declared.key] = widget = dock(declared.key, declared.title)
            widget.setWidget(view)
            widget.setTitleBarWidget(view.title_bar)
            view.closed.connect(widget.close)
            widget.visibilityChanged.connect(view.expose)
            for moved in (widget.visibilityChanged, widget.topLevelChanged, widget.dockLocationChanged):
                moved.connect(self._name_panels)
            widget.visibilityChanged.connect(self.rearranged)
        self.restore(self._pending)
        self._session.changed.connect(self._follow_study)

    def _name_panels(self) -> None:
        for key, widget in self.docks.items():
            tabbed = any(not other.isHidden() for other in self.tabifiedDockWidgets(widget))
            self.views[key].put_under_tab(not widget.isFloating() and (tabbed or widget.windowTitle() == self._name))

    def _follow_study(self, *, keep_tabs: bool = False) -> None:
        """A panel that does not apply to the set has no tab. One that comes to apply may be brought to the front."""
        for declared in self.declared:
            applies, widget = declared.applies(self._session.study), self.docks[declared.key]
            if applies != self._applying.get(declared.key, True):
                self.restore_size()
                self._applying[declared.key] = applies
                widget.toggleViewAction().setVisible(applies)
                widget.setVisible(applies)
                if applies and declared.comes_forward and not keep_tabs:
                    cast(QLayout, self.layout()).activate()  # a dock cannot be raised until it has its tab
                    widget.raise_()

    def _apply_afresh(self, *, keep_tabs: bool = False) -> None:
        """After the docks have been arranged. A saved layout may be of another kind of set."""
        for declared in self.declared:
            if declared.applies is not Panel.applies:
                self._applying[declared.key] = not declared.applies(self._session.study)
        self._follow_study(keep_tabs=keep_tabs)
        self._name_panels()

    def state(self) -> QByteArray | None:
        return self._before_enlarging or self.saveState() if self.docks else self._pending

    def restore(self, state: QByteArray | None) -> None:
        """Arrange the docks as saved, now or when they are built."""
        self.reset_layout()
        self._pending = state
        if self.docks and state:
            self.restoreState(state)
            self._place_newer_panels(state)
            self._dragged = True
            self._apply_afresh(keep_tabs=True)

    def _place_newer_panels(self, state: QByteArray) -> None:
        """Qt gives a row to each dock that a layout does not name. It belongs behind a panel that shares its place."""
        named = [one for one in self.declared if state.contains(self.docks[one.key].objectName().encode("utf-16-be"))]
        fronts = {one.place: self.docks[one.key] for one in reversed(named)}
        for declared in self.declared:
            if declared not in named and (front := fronts.get(declared.place)):
                self.tabifyDockWidget(front, self.docks[declared.key])
                front.raise_()

    def reset_layout(self) -> None:
        self._pending = None
        if not self.docks:
            return
        self.restore_size()
        tabs: dict[tuple[int, int], list[QDockWidget]] = {}
        for declared in self.declared:
            tabs.setdefault(declared.place[1:], []).append(self.docks[declared.key])
        rows = [[tabs[place][0] for place in row] for _, row in groupby(tabs, lambda place: place[0])]
        for widget in self.docks.values():
            widget.setFloating(False)
            self.removeDockWidget(widget)
        for row in rows:
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, row[0], Qt.Orientation.Vertical)
        for row in rows:
            for left, right in pairwise(row):
                self.splitDockWidget(left, right, Qt.Orientation.Horizontal)
        for place in tabs.values():
            for left, right in pairwise(place):
                self.tabifyDockWidget(left, right)
        for widget in self.docks.values():
            widget.show()
        for place in tabs.values():
            place[0].raise_()
        self._rows, self._dragged = rows, False
        self._apply_afresh()
        self._share_room()

    def restore_size(self) -> None:
        """Undo the enlarging of a view."""
        if self._before_enlarging is not None:
            self.restoreState(self._before_enlarging)
        self._before_enlarging = None
        for view in self.views.values():
            view.enlarge.setChecked(False)

    def _enlarge(self, view: PanelView) -> None:
        wanted = view.enlarge.isChecked()
        self.restore_size()
        if wanted:
            self._before_enlarging = self.saveState()
            view.enlarge.setChecked(True)
            for key, widget in self.docks.items():
                widget.setVisible(key == view.panel.key or widget.isFloating())
        self._name_panels()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Qt would share new room by each panel's wishes, so a layout that nobody has changed is made again."""
        if self.docks and not self._dragged and self._before_enlarging is None:
            self._share_room()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:  # only a separator is its own to press
            self._dragged = True
        return super().event(event)

    def _share_room(self) -> None:
        for row in self._rows:
            widths = [self.width() * cast(PanelView, widget.widget()).panel.width for widget in row]
            self.resizeDocks(row, widths, Qt.Orientation.Horizontal)
        self.resizeDocks([row[0] for row in self._rows], [self.height()] * len(self._rows), Qt.Orientation.Vertical)

    def showEvent(self, event: QShowEvent) -> None:
        self.build()
