"""Setting up the process for a smooth window, running it, and leaving promptly."""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from scaleinv.maths.head_start import start_compiling
from scaleinv_gui.state.preferences import preferences

if TYPE_CHECKING:
    from scaleinv_gui.app.window import MainWindow

M_ARENA_MAX = -8  # from malloc.h


def start(paths: Sequence[str]) -> tuple[QApplication, "MainWindow"]:
    start_compiling()
    # Imported only now, so that the compiling goes on meanwhile.
    from scaleinv_gui.app.menus import Menus
    from scaleinv_gui.app.window import MainWindow

    _share_one_heap()
    qInstallMessageHandler(_on_qt_message)
    application = QApplication(["scaleinv"])
    application.setApplicationName("Scaleinv")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("scaleinv_resources") / "icon.svg")))
    application.styleHints().colorSchemeChanged.connect(_follow_theme)
    _follow_theme()
    # Painting takes the GIL back many times a frame; by default each wait for a worker lasts 5 ms.
    sys.setswitchinterval(0.0002)
    _collect_garbage_on_ui_thread(application)
    window = MainWindow()
    Menus(window)
    application.aboutToQuit.connect(window.session.jobs.shut_down)
    sys.excepthook = lambda kind, error, trace: window.session.jobs.crashed.emit(error)
    window.show()
    QTimer.singleShot(0, lambda: window.open_at_start(paths))
    return application, window


def run(paths: Sequence[str]) -> int:
    application, window = start(paths)
    signal.signal(signal.SIGINT, lambda *_: application.exit(130))
    status = application.exec()
    window.session.jobs.shut_down()
    sys.stdout.flush()
    sys.stderr.flush()
    # Files are whole by now. A normal exit would wait for a worker in a long decode or compilation.
    os._exit(status)


def _share_one_heap() -> None:
    """By default glibc gives each thread a heap of its own, and what one job frees is then of no use to the next."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(M_ARENA_MAX, 1)


def _follow_theme() -> None:
    from scaleinv_gui.app.theme import apply_theme

    apply_theme(str(preferences().value("theme")))


def _collect_garbage_on_ui_thread(application: QApplication) -> None:
    """Qt objects must not be destroyed by a collection that happens to start in a worker."""
    gc.disable()
    gc.freeze()

    modules = len(sys.modules)

    def collect() -> None:
        nonlocal modules
        young, middle, old = gc.get_count()
        if young > 50_000 and len(sys.modules) > modules:
            # Nearly all that imports leave lives on. Anything else must not be frozen, or it would never be freed.
            gc.freeze()
        elif young > 700:
            gc.collect(2 if old > 10 else 1 if middle > 10 else 0)
        modules = len(sys.modules)

    timer = QTimer(application, interval=250)
    timer.timeout.connect(collect)
    timer.start()


def _on_qt_message(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        print(f"scaleinv: Qt cannot go on: {message.splitlines()[0]}", file=sys.stderr, flush=True)
        os._exit(1)
    if kind == QtMsgType.QtCriticalMsg or os.environ.get("QT_DEBUG_PLUGINS") or "connect to display" in message:
        print(message, file=sys.stderr)
