"""Light and dark looks, which follow the system unless the user chooses one."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QGraphicsView

THEMES = ("System", "Light", "Dark")
Role = QPalette.ColorRole
# (window, base, alternate rows, text, disabled text)
SHADES = {
    "Light": ("#eef1f5", "#ffffff", "#f6f6f6", "#16202b", "#7c8590"),
    "Dark": ("#2a2f38", "#1b1e24", "#23272f", "#e8e8e8", "#8c8c8c"),
}


def apply_theme(name: str) -> None:
    if name not in SHADES:
        name = "Dark" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "Light"
    window, base, alternate, text, disabled = map(QColor, SHADES[name])
    palette = QPalette(window.lighter(130) if name == "Dark" else window, window)
    for role, colour in {
        Role.Base: base,
        Role.AlternateBase: alternate,
        Role.PlaceholderText: disabled,
        Role.ToolTipBase: QColor("#23405a" if name == "Dark" else "#d8e8f6"),
        Role.ToolTipText: text,
        Role.Highlight: QColor("#2b7bba"),
        Role.Accent: QColor("#2b7bba"),
        Role.HighlightedText: QColor("#ffffff"),
    }.items():
        palette.setColor(role, colour)
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(role, text)
        palette.setColor(QPalette.ColorGroup.Disabled, role, disabled)
    QApplication.setPalette(palette)
    # Fusion outlines a tick box in a darker shade of the window, which cannot be seen in the dark.
    if name == "Dark":
        palette.setColor(Role.Window, QColor("#b4b4b4"))
    for kind in ("QCheckBox", "QTableView", "QLineEdit"):
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]
    for widget in QApplication.allWidgets():
        if isinstance(widget, QGraphicsView):  # a plot keeps a picture of its old background
            widget.resetCachedContent()
