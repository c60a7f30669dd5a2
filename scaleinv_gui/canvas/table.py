"""A table that can be sorted, whose rows can be clicked, and some of whose cells can be edited."""

from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QLabel, QTableView

from scaleinv.figures.description import Table
from scaleinv_gui.canvas.base import PaneWidget, enlargement

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
WIDEST_COLUMN = 320
LEAST_PADDING = 10


class _Model(QAbstractTableModel):
    edited = Signal(object)

    def __init__(self, parent: PaneWidget) -> None:
        super().__init__(parent)
        self.table = Table("", [], [])
        self.order: list[int] = []
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)

    def show(self, table: Table) -> None:
        reshaped = (len(table.rows), table.columns) != (len(self.table.rows), self.table.columns)
        if reshaped:
            self.beginResetModel()
        self.table = table
        self._sort()
        if reshaped:
            self.endResetModel()
        self._repaint()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self._sort()
        self._repaint()

    def _sort(self) -> None:
        column, direction = self._sorting
        self.order = list(range(len(self.table.rows)))
        if 0 <= column < len(self.table.columns):
            cells: list[Any] = [row[column] for row in self.table.rows]
            empty = [row for row in self.order if cells[row] is None or cells[row] != cells[row]]
            filled = sorted(set(self.order) - set(empty))
            descending = direction == Qt.SortOrder.DescendingOrder
            filled.sort(key=lambda row: (isinstance(cells[row], str), cells[row]), reverse=descending)
            self.order = filled + empty

    def _repaint(self) -> None:
        if self.order:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.table.text(self.table.rows[self.order[index.row()]][index.column()], index.column())
        if role == Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role in (Role.BackgroundRole, Role.ForegroundRole):
            fill = self.table.fills.get((self.order[index.row()], index.column()))
            # Fills are light in both themes.
            return fill and QColor(fill if role == Role.BackgroundRole else "black")
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if index.column() in self.table.editable else usual

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if self.table.on_edit:
            self.edited.emit(self.table.on_edit(self.order[index.row()], index.column(), str(value)))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return self.table.columns[section]
        if orientation == Qt.Orientation.Horizontal and role == Role.TextAlignmentRole:
            return self._alignment(section)
        return None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.table.is_numeric(column) else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


def _unbroken(text: str) -> str:
    return escape(text).replace(" ", "&nbsp;")


class TableWidget(PaneWidget):
    def __init__(self) -> None:
        super().__init__()
        self.model = _Model(self)
        self.model.edited.connect(self.requested)
        self.view = QTableView(showGrid=False, wordWrap=False)
        self.view.setAlternatingRowColors(True)
        self.view.setTabKeyNavigation(False)
        self.view.setFrameShape(QFrame.Shape.NoFrame)
        self.view.setModel(self.model)
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.view.verticalHeader().setMinimumSectionSize(1)
        header = self.view.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        self.view.setSortingEnabled(True)
        header.sortIndicatorChanged.connect(self._select)
        self.view.clicked.connect(self._on_clicked)
        self.view.activated.connect(self._on_clicked)
        self.body.addWidget(self.view)
        self.key = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.column.addWidget(self.key)

    def display(self, table: Table) -> None:
        self.set_title(table.title)
        self.model.show(table)
        swatches = (
            f'<span style="background: {colour}; color: black">&nbsp;{_unbroken(meaning)}&nbsp;</span>'
            for colour, meaning in table.key.items()
        )
        self.key.setText(" &nbsp; ".join(swatches))
        self.key.setVisible(bool(table.key))
        self._fit()
        self._select()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        table, metrics = self.model.table, self.fontMetrics()
        if not table.rows:
            return
        texts = [[name, *(table.text(row[c], c) for row in table.rows[:30])] for c, name in enumerate(table.columns)]
        widest = round(WIDEST_COLUMN * enlargement(self))
        widths = [min(max(map(metrics.horizontalAdvance, column)) + LEAST_PADDING, widest) for column in texts]
        spare = max(self.width() - 24 - sum(widths), 0) // len(widths)
        for column, width in enumerate(widths):
            self.view.setColumnWidth(column, width + spare)
        heading = self.view.horizontalHeader().sizeHint().height() + (metrics.lineSpacing() + 2 if table.title else 0)
        footing = self.key.heightForWidth(self.width()) + 1 if table.key else 0
        room = (self.height() - heading - footing - 2) // len(table.rows)
        self.view.verticalHeader().setDefaultSectionSize(min(max(room, metrics.height() + 3), 2 * metrics.height() + 6))

    def _select(self) -> None:
        selected = self.model.table.selected
        if selected is None:
            self.view.clearSelection()
        else:
            self.view.selectRow(self.model.order.index(selected))

    def _on_clicked(self, index: QModelIndex) -> None:
        if on_click := self.model.table.on_click:
            self.requested.emit(on_click(self.model.order[index.row()]))
