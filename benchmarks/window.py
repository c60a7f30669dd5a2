"""The window's part of benchmarks/speed.py. Each measurement runs in a process of its own and prints JSON."""

import json
import os
import sys
from dataclasses import replace
from functools import partial
from importlib import import_module
from time import perf_counter

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
START_MODULE = "scaleinv_gui.app.application"


def finish(result):
    print(json.dumps(result), flush=True)
    os._exit(0)


def empty():
    import pyqtgraph as pg

    application, plot = pg.mkQApp(), pg.PlotWidget()
    plot.show()
    application.processEvents()
    finish(None)


def first_window():
    from scaleinv_gui.app.application import start
    from scaleinv_gui.app.desktop import why_no_window

    why_no_window()
    start([])[0].processEvents()
    finish(None)


class Bench:
    def __init__(self, *paths):
        from PySide6.QtCore import Qt, QTimer

        self.application, self.window = import_module(os.environ.get("START_MODULE", START_MODULE)).start(paths)
        self.window.resize(1366, 768)
        self.session, self.beats = self.window.session, []
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.beats.append(perf_counter()))
        self.timer.start()
        self.until(lambda: self.window.browser.model.rowCount() and self.window.settled)

    def until(self, done):
        from PySide6.QtCore import QEventLoop

        while not done():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def delay(self, panel, edit, settle=True, own_control=True):
        """Milliseconds from a change to its first result, painted."""
        canvas = self.window.panel(panel).canvas
        before, started = canvas.drawing, perf_counter()
        self.session.edit(edit, panel if own_control else "")
        self.until(lambda: canvas.drawing is not before and canvas.complete)
        self.application.processEvents()
        elapsed = 1000 * (perf_counter() - started)
        if settle:
            self.until(lambda: self.window.settled)
        return elapsed


def sliders(*paths):
    from scaleinv.features.reconstruction.panel import Rebuilding
    from scaleinv.model.document import moving, setting

    bench, result = Bench(*paths), {}
    for method in ("projection", "least-squares"):
        bench.delay(
            "reconstruction", lambda d, m=method: d.with_controls(Rebuilding(8, m)).with_settings(orientations=2)
        )
        levels = [*range(7, -1, -1), *range(1, 9)] * 3
        result[f"j {method}"] = [bench.delay("reconstruction", moving(Rebuilding, level=level)) for level in levels]
        counts = [*range(3, 9), *range(7, 0, -1)]
        result[f"n {method}"] = [bench.delay("reconstruction", setting(orientations=n)) for n in counts]
    finish(result)


def refits(*paths):
    from scaleinv.model.document import setting

    bench = Bench(*paths)
    result = {
        "fit range": [bench.delay("tau", setting(levels=(3 + k % 3, 7 + k % 2))) for k in range(1, 13)],
        "range of p": [
            bench.delay("tau", setting(orders=(0.5, high)), own_control=False)
            for high in (7, 8, 9, 10, 11, 12, 5, 4, 3)
        ],
        "ticking": [
            bench.delay("tau", partial(replace, unticked=frozenset(range(k))), False, False) for k in range(1, 10)
        ],
    }
    finish(result)


def launch():
    Bench()
    finish(None)


def answers(*paths):
    """Seconds, by way of the controls alone, so that it runs on other commits too."""
    from PySide6.QtWidgets import QComboBox

    started = perf_counter()
    bench = Bench(*paths)
    window, result = bench.window, {"Explore settles, on opening": perf_counter() - started}

    def timed(name, act):
        started = perf_counter()
        act()
        bench.application.processEvents()
        bench.until(lambda: window.settled)
        result[name] = perf_counter() - started

    def change_contrast():
        canvas = window.panel("tau").canvas
        before, started = canvas.drawing, perf_counter()
        window.findChild(QComboBox, "contrast").setCurrentIndex(1)
        bench.until(lambda: canvas.drawing is not before and canvas.complete)
        result["A first curve, after a change of contrast"] = perf_counter() - started

    timed("Explore settles, after that change", change_contrast)
    timed("Claims", lambda: window.panel("claims"))
    timed("Independence", lambda: window.panel("independence"))
    finish(result)


def gaps(*paths):
    """From a cold start, through every panel."""
    import numpy as np

    bench = Bench(*paths)
    for workspace in bench.window.workspaces.values():
        for spec in workspace.declared:
            bench.window.panel(spec.key)
            bench.application.processEvents()
            bench.until(lambda: bench.window.settled)
    finish((1000 * np.diff(bench.beats)).tolist())


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
