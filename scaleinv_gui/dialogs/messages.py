"""Messages, questions, and the report of an unexpected error. All text in them is plain."""

import platform
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from scaleinv.version import VERSION

Role = QMessageBox.ButtonRole


def sentence(reason: str) -> str:
    """An error's one line, as a sentence; one that starts with a file name keeps its spelling."""
    first = reason.split(" ")[0]
    return (reason[0].upper() + reason[1:] if first.isalpha() and first.isascii() else reason).rstrip(".") + "."


def ask(
    parent: QWidget,
    text: str,
    answers: Mapping[str, Callable[[], object] | None],
    details: str = "",
    icon: QMessageBox.Icon = QMessageBox.Icon.Question,
) -> QMessageBox:
    """The first answer is the default and the last is also Escape. It returns at once."""
    box = QMessageBox(icon, "Scaleinv", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setDetailedText(details)
    roles = [*(Role.DestructiveRole if k else Role.AcceptRole for k in range(len(answers) - 1)), Role.RejectRole]
    buttons = [box.addButton(label, role) for label, role in zip(answers, roles, strict=True)]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    actions = dict(zip(buttons, answers.values(), strict=True))

    def finished() -> None:
        if action := actions.get(box.clickedButton()):  # type: ignore[call-overload]
            action()

    box.finished.connect(finished)
    box.open()
    return box


def show_failure(parent: QWidget, reason: str) -> None:
    ask(parent, sentence(reason), {"OK": None}, icon=QMessageBox.Icon.Warning)


def show_crash(parent: QWidget, error: BaseException) -> None:
    # One fault can strike at every repaint or in every panel.
    if any(box.isVisible() for box in parent.findChildren(QMessageBox, "crash")):
        return
    where = f"Scaleinv {VERSION}, Python {platform.python_version()}, {platform.platform()}"
    details = f"{where}\n{''.join(traceback.format_exception(error))}"
    text = f"Something unexpected went wrong: {str(error)[:300]}\n\nYou can go on working, and save your project."
    answers = {"Copy details": lambda: QApplication.clipboard().setText(details), "Close": None}
    ask(parent, text, answers, details, QMessageBox.Icon.Critical).setObjectName("crash")


def choose_save_path(
    parent: QWidget, title: str, suggested: str, file_filter: str, suffix: str, others: tuple[str, ...] = ()
) -> Path | None:
    """The name gets `suffix`, unless it was typed with that or one of the `others`."""
    name = QFileDialog.getSaveFileName(parent, title, suggested, file_filter)[0]
    if not name or name.lower().endswith((suffix, *others)):
        return Path(name) if name else None
    path = Path(name + suffix)
    # The dialog asked about replacing the name as typed, which is not the one that will be written.
    return choose_save_path(parent, title, str(path), file_filter, suffix, others) if path.exists() else path
