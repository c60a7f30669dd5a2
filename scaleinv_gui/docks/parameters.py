"""The Parameters dock: the settings that every panel shares."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSizePolicy, QTabWidget, QWidget

from scaleinv.model.options import options_of
from scaleinv.model.settings import Settings
from scaleinv_gui.docks.controls import Binding, control
from scaleinv_gui.state.session import Session


class Parameters(QTabWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        forms: dict[str, QFormLayout] = {}
        for name, declared in options_of(Settings).items():
            if not declared.tab:
                continue
            if declared.tab not in forms:
                self.addTab(page := QWidget(), declared.tab)
                forms[declared.tab] = QFormLayout(page, verticalSpacing=4)
                forms[declared.tab].setContentsMargins(6, 4, 6, 4)
            form, widget = forms[declared.tab], control(Binding(session, Settings, name))
            form.addRow("" if isinstance(widget, QCheckBox) else declared.label, widget)
            if label := form.labelForField(widget):
                label.setToolTip(widget.toolTip())
