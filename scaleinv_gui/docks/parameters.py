"""The Settings dock: the settings that every panel shares."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSizePolicy, QTabWidget, QWidget

from scaleinv.features.contract import Panel
from scaleinv.model.options import options_of
from scaleinv.model.settings import Settings
from scaleinv_gui.docks.controls import Binding, control
from scaleinv_gui.state.session import Session


class Parameters(QTabWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._session, self._showing = session, list[Panel[Any]]()
        self._only: Sequence[str] = ()
        self._chosen_tab = 0
        self.rows: dict[str, tuple[QFormLayout, QWidget]] = {}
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
            self.rows[name] = form, widget
        self._followed = session.document.settings
        session.changed.connect(self._on_changed)

    def show_for(self, panels: list[Panel[Any]], only: Sequence[str] = ()) -> None:
        """The settings that affect these panels, or else `only` those named."""
        was_narrowed = bool(self._only)
        if not was_narrowed:
            self._chosen_tab = self.currentIndex()
        self._showing, self._only = panels, only
        self._follow()
        if was_narrowed and not only:
            self.setCurrentIndex(self._chosen_tab)

    def _on_changed(self) -> None:
        if self._session.document.settings is not self._followed:
            self._followed = self._session.document.settings
            self._follow()

    def _follow(self) -> None:
        settings, options = self._session.document.settings, options_of(Settings)
        fits = any(panel.fits for panel in self._showing)
        learns = any(panel.learns for panel in self._showing) or settings.wavelet == "learnt"
        for name, (form, widget) in self.rows.items():
            option = options[name]
            wanted = (fits or not option.only_fits) and (learns or not option.only_learns) and option.when(settings)
            wanted = name in self._only if self._only else wanted
            if form.isRowVisible(widget) != wanted:
                form.setRowVisible(widget, wanted)
        for place in range(self.count()):
            wanted = not self._only or self.tabText(place) in (options[name].tab for name in self._only)
            if self.isTabVisible(place) != wanted:
                self.setTabVisible(place, wanted)
