"""The window's part of benchmarks/speed.py. Each measurement runs in a process of its own and prints JSON."""

import json
import os
import sys
from time import perf_counter

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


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
    from scaleinv_gui.app import start
    from scaleinv_gui.desktop import why_no_window

    why_no_window()
    start([])[0].processEvents()
    finish(None)


class Bench:
    def __init__(self, *paths):
        from PySide6.QtCore import Qt, QTimer

        from scaleinv_gui.app import start

        self.application, self.window = start(paths)
        self.window.resize(1366, 768)
        self.session, self.beats = self.window.session, []
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(lambda: self.beats.append(perf_counter()))
        self.timer.start()
        self.until(lambda: self.session.document.sources and self.window.settled)

    def until(self, done):
        from PySide6.QtCore import QEventLoop

        while not done():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def delay(self, panel, settle=True, own_control=True, **changes):
        """Milliseconds from a change to its first result, painted."""
        canvas = self.window.panel(panel).canvas
        before, started = canvas.drawing, perf_counter()
        self.session.change(origin=panel if own_control else "", **changes)
        self.until(lambda: canvas.drawing is not before and canvas.complete)
        self.application.processEvents()
        elapsed = 1000 * (perf_counter() - started)
        if settle:
            self.until(lambda: self.window.settled)
        return elapsed


def sliders(*paths):
    bench, result = Bench(*paths), {}
    for method in ("projection", "least-squares"):
        bench.delay("reconstruction", method=method, level=8, orientations=2)
        levels = [*range(7, -1, -1), *range(1, 9)] * 3
        result[f"j {method}"] = [bench.delay("reconstruction", level=level) for level in levels]
        counts = [*range(3, 9), *range(7, 0, -1)]
        result[f"n {method}"] = [bench.delay("reconstruction", orientations=n) for n in counts]
    finish(result)


def refits(*paths):
    bench = Bench(*paths)
    result = {
        "fit range": [bench.delay("tau", levels=(3 + k % 3, 7 + k % 2)) for k in range(1, 13)],
        "range of p": [
            bench.delay("tau", own_control=False, orders=(0.5, high)) for high in (7, 8, 9, 10, 11, 12, 5, 4, 3)
        ],
        "ticking": [
            bench.delay("tau", settle=False, own_control=False, unticked=frozenset(range(k))) for k in range(1, 10)
        ],
    }
    finish(result)


def gaps(*paths):
    """From a cold start, through every panel."""
    import numpy as np

    bench = Bench(*paths)
    for workspace in bench.window.workspaces.values():
        for spec in workspace.specs:
            bench.window.panel(spec.key)
            bench.application.processEvents()
            bench.until(lambda: bench.window.settled)
    finish((1000 * np.diff(bench.beats)).tolist())


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
