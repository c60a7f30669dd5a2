"""Settings beside a panel's figure, which are there only while the first of them is set."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QFrame, QScrollArea, QSizePolicy, QWidget

from scaleinv.model.settings import Settings
from scaleinv_gui.docks.controls import Binding, control
from scaleinv_gui.state.session import Session


class SideForm(QScrollArea):
    def __init__(self, session: Session, names: Sequence[str], origin: str, parent: QWidget) -> None:
        super().__init__(parent, widgetResizable=True)
        self._bindings = [Binding(session, Settings, name, origin) for name in names]
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)
        self.viewport().setBackgroundRole(parent.backgroundRole())
        session.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        wanted = self._bindings[0].value is not None
        if wanted and self.widget() is None:
            self._build()
        if wanted == self.isHidden() or not wanted:
            self.setVisible(wanted)

    def _build(self) -> None:
        page = QWidget()
        form = QFormLayout(page, verticalSpacing=3)
        form.setContentsMargins(0, 0, 4, 0)
        for bound in self._bindings:
            widget = control(bound)
            if isinstance(widget, QCheckBox):
                form.addRow(widget)
                continue
            if isinstance(widget, QComboBox):
                widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            widget.setFixedWidth(widget.fontMetrics().horizontalAdvance("0" * 13))
            form.addRow(bound.option.label, widget)
        self.setWidget(page)
        page.setAutoFillBackground(False)
        self.setFixedWidth(page.sizeHint().width() + self.verticalScrollBar().sizeHint().width())
