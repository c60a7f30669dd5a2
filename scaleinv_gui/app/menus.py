"""The menus, the toolbar and their commands."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QToolBar

from scaleinv.compute import disk
from scaleinv.export.citations import PAPER
from scaleinv.io import SUFFIXES
from scaleinv.model.document import Document
from scaleinv.model.image import printable
from scaleinv.model.locating import missing
from scaleinv.version import VERSION
from scaleinv_gui.app.bars import Welcome
from scaleinv_gui.app.presenting import PRESENT_KEY
from scaleinv_gui.app.theme import THEMES, apply_theme
from scaleinv_gui.app.window import MainWindow
from scaleinv_gui.dialogs.downloading import DownloadDialog
from scaleinv_gui.dialogs.manual import Manual
from scaleinv_gui.dialogs.messages import ask
from scaleinv_gui.docks.making import MAKE
from scaleinv_gui.state.jobs import Job
from scaleinv_gui.state.preferences import preferences
from scaleinv_gui.widgets import menu_text

if TYPE_CHECKING:
    from scaleinv_gui.dialogs.composer import Composer

FIRST_SCENES = 36
TOOL_WORDS = ("Open…", "Folder…", "Save", "Compose…", "Undo", "Redo", "Pin", "Present", "Tour")
Keys = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        session, projects = window.session, window.projects

        file = window.menuBar().addMenu("&File")
        open_images = _action(file, "&Open images…", partial(self._open_files, add=False), Keys.Open)
        open_folder = _action(file, "Open &folder…", self._open_folder, "Ctrl+Shift+O")
        _action(file, "Open &project…", projects.choose_project)
        self._recent = file.addMenu("Open &recent")
        _action(file, "&Add images…", partial(self._open_files, add=True))
        file.addSeparator()
        _action(file, "Open the sample p&hotographs", lambda: projects.when_saved(session.open_examples))
        _action(file, "&Get van Hateren images…", self._download)
        file.addSeparator()
        save = _action(file, "&Save project", projects.save, Keys.Save)
        _action(file, "Sa&ve project as…", projects.save_as, "Ctrl+Shift+S")
        self._locate = _action(file, "&Locate missing images…", projects.locate_missing)
        file.addSeparator()
        _action(file, "&Export figure…", window.export_current, "Ctrl+E")
        compose = _action(file, "Co&mpose a figure…", self._compose, "Ctrl+Shift+E")
        compose.setToolTip("Put panes from any panels into one figure, or make the paper's figures")
        self._composer: Composer | None = None
        session.preset_requested.connect(self._compose_preset)
        _action(file, "Wri&te a report…", self._report, "Ctrl+R")
        file.addSeparator()
        _action(file, "&Clear the cache", self._clear_cache)
        _action(file, "&Quit", window.close, "Ctrl+Q")
        file.aboutToShow.connect(self._prepare_file_menu)

        edit = window.menuBar().addMenu("&Edit")
        self._undo = _action(edit, "&Undo", session.undo, Keys.Undo)
        self._redo = _action(edit, "&Redo", session.redo)
        self._redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        pin = _action(edit, "&Pin this result", lambda: session.edit(Document.with_pin), "Ctrl+P")
        pin.setToolTip("Keep the present result, to compare with what follows")
        _action(edit, "&Filter the images", window.browser.filter.setFocus, Keys.Find)
        session.changed.connect(self._follow)
        self._follow()

        self._view = window.menuBar().addMenu("&View")
        for number, name in enumerate(window.workspaces, 1):
            _action(self._view, name, partial(window.go_to, name), f"Ctrl+{number}")
        self._view.addSeparator()
        present = _action(self._view, "&Present", window.present, PRESENT_KEY)
        present.setToolTip(f"Fill the screen with the panel that you last clicked ({PRESENT_KEY}). Esc leaves")
        themes, chosen = self._view.addMenu("&Theme"), QActionGroup(self)
        for name in THEMES:
            action = chosen.addAction(_action(themes, name, partial(self._choose_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == preferences().value("theme", THEMES[0]))
        _action(self._view, "&Reset layout", window.reset_layout)
        self._view.addSeparator()
        self._toggles: list[QAction] = []
        self._view.aboutToShow.connect(self._list_docks)

        help_menu = window.menuBar().addMenu("&Help")
        tour = _action(help_menu, "Take the &tour", window.start_tour)
        _action(help_menu, "&Manual", partial(self._show_manual, "tutorial.md"), Keys.HelpContents)
        _action(help_menu, "&Glossary", partial(self._show_manual, "glossary.md"))
        _action(help_menu, "&About Scaleinv", self._about)
        self._manual: Manual | None = None

        tools = QToolBar(movable=False, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextOnly)
        actions = (open_images, open_folder, save, compose, self._undo, self._redo, pin, present, tour)
        for action, words in zip(actions, TOOL_WORDS, strict=True):
            action.setIconText(words)
            if action in (self._undo, pin):
                tools.addSeparator()
            tools.addAction(action)
            tools.widgetForAction(action).setObjectName(words.strip("…").lower())
        window.tabs.setCornerWidget(tools)
        ways: dict[str, tuple[str, Callable[[], object]]] = {
            "Your own images…": ("Or drop files and folders on the window", partial(self._open_files, add=False)),
            "Natural scenes": (f"Download {FIRST_SCENES} of van Hateren's photographs (110 MB)", self._get_scenes),
            "Textures with known answers": ("Make fractals whose exponents are known", partial(window.go_to, MAKE)),
        }
        window.column.insertWidget(0, Welcome(session, ways))

    def _show_manual(self, page: str) -> None:
        self._manual = self._manual or Manual(self._window.session, self._window)
        self._manual.show_page(page)

    def _get_scenes(self) -> None:
        dialog = DownloadDialog(self._window.session, self._window, self._window.projects.open)
        dialog.count.setValue(FIRST_SCENES)
        dialog.accept()
        dialog.deleteLater()

    def _choose_theme(self, name: str) -> None:
        preferences().setValue("theme", name)
        apply_theme(name)

    def _about(self) -> None:
        text = f"Scaleinv {VERSION}, under the MIT licence.\n\nIt implements:\n{PAPER}"
        ask(self._window, text, {"Close": None}, icon=QMessageBox.Icon.NoIcon)

    def _compose_preset(self, name: str) -> None:
        self._compose().open_preset(name)

    def _compose(self) -> "Composer":
        from scaleinv_gui.dialogs.composer import Composer

        if self._composer is None:
            self._composer = Composer(self._window.session, self._window)
            self._composer.save_requested.connect(self._window.projects.save)
        self._composer.show()
        self._composer.raise_()
        self._composer.activateWindow()
        return self._composer

    def _report(self) -> None:
        from scaleinv_gui.dialogs.reporting import ReportDialog

        ReportDialog(self._window.session, self._window).open()

    def _follow(self) -> None:
        history = self._window.session.history
        self._undo.setEnabled(bool(history.past))
        self._redo.setEnabled(bool(history.future))

    def _prepare_file_menu(self) -> None:
        projects = self._window.projects
        self._locate.setEnabled(bool(missing(self._window.session.document.entries)))
        self._recent.clear()
        for path in projects.recent:
            _action(self._recent, menu_text(printable(path)), partial(projects.open, [path]))
        self._recent.setEnabled(not self._recent.isEmpty())

    def _list_docks(self) -> None:
        for action in self._toggles:
            self._view.removeAction(action)
        docks = [*self._window.sidebar, *self._window.workspace.docks.values()]
        self._toggles = [dock.toggleViewAction() for dock in docks]
        self._view.addActions(self._toggles)

    def _open_files(self, add: bool) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted(SUFFIXES))
        paths, _ = QFileDialog.getOpenFileNames(self._window, "Open images", "", f"Images ({patterns});;All files (*)")
        if paths:
            self._window.projects.open(paths, add)

    def _open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a folder of images"):
            self._window.projects.open([folder])

    def _download(self) -> None:
        dialog = DownloadDialog(self._window.session, self._window, self._window.projects.open)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _clear_cache(self) -> None:
        session = self._window.session

        def work(job: Job) -> str:
            return f"Cleared {disk.clear() / 1e6:,.0f} MB of cached summaries"

        session.jobs.submit("clear cache", Job(work, session.said.emit, session.failed.emit, writes=True))


def _action(menu: QMenu, text: str, run: Callable[[], object], keys: Keys | str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: run())
    return action
