"""The window's part of benchmarks/speed.py. Each measurement runs in a process of its own and prints JSON."""

import json
import os
import sys
import tempfile
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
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
        """Milliseconds from a change to its first result from the whole set, painted."""
        canvas = self.window.panel(panel).canvas
        before, started = canvas.drawing, perf_counter()
        self.session.edit(edit, panel if own_control else "")
        self.until(lambda: canvas.drawing is not before and canvas.complete and not canvas.drawing.share)
        self.application.processEvents()
        elapsed = 1000 * (perf_counter() - started)
        if settle:
            self.until(lambda: self.window.settled)
        return elapsed


def sliders(*paths):
    from scaleinv.features.reconstruction.panel import Rebuilding
    from scaleinv.features.zoom.panel import MAGNIFICATIONS, Zooming
    from scaleinv.model.document import moving, setting

    bench, result = Bench(*paths), {}
    steps = [*MAGNIFICATIONS[1:], *MAGNIFICATIONS[-2::-1]]
    result["zoom"] = [bench.delay("zoom", moving(Zooming, magnification=step)) for step in steps]
    for method in ("projection", "least-squares"):
        bench.delay(
            "reconstruction", lambda d, m=method: d.with_controls(Rebuilding(8, m)).with_settings(orientations=2)
        )
        levels = [*range(7, -1, -1), *range(1, 9)] * 3
        result[f"j {method}"] = [bench.delay("reconstruction", moving(Rebuilding, level=level)) for level in levels]
        result[f"j {method}, first visit"] = result[f"j {method}"][:8]
        counts = [*range(3, 9), *range(7, 0, -1)]
        result[f"n {method}"] = [bench.delay("reconstruction", setting(orientations=n)) for n in counts]
    finish(result)


def refits(*paths):
    from scaleinv.model.document import setting

    bench = Bench(*paths)
    bands = [(finest, coarsest) for finest in (2.7, 3.8, 5.3, 7.5) for coarsest in (16, 22, 32)]
    result = {
        "fit range": [bench.delay("tau", setting(scales=band)) for band in bands],
        "range of p": [
            bench.delay("tau", setting(orders=(0.5, high)), own_control=False)
            for high in (7, 8, 9, 10, 11, 12, 5, 4, 3)
        ],
        "ticking": [bench.delay("tau", partial(replace, unticked=frozenset(range(k))), False) for k in range(1, 10)],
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


def random_actions(count="10000", *paths):
    """The peak resident megabytes after each twentieth of so many actions, on Linux or macOS."""
    import resource

    import numpy as np
    from PySide6.QtWidgets import QFileDialog

    tests = Path(__file__).parents[1] / "tests"
    sys.path += [str(tests), str(tests / "gui")]
    from test_random_actions import User

    from driver import Driver
    from scaleinv.model.opening import example_paths

    with tempfile.TemporaryDirectory() as folder:
        # The actions clear the cache and change preferences, which must not be the user's own.
        for variable in ("SCALEINV_CACHE_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
            os.environ[variable] = str(Path(folder, variable))
        paths = paths or [str(path) for path in example_paths()]
        project, mask = str(Path(folder, "study.scaleinv")), str(Path(folder, "mask.npy"))
        np.save(mask, np.indices((512, 512))[1] > 30)
        images = Path(paths[0]) if Path(paths[0]).is_dir() else Path(paths[0]).parent
        QFileDialog.getSaveFileName = lambda *_: (project, "")
        QFileDialog.getOpenFileName = lambda parent, title, *_: (mask if "mask" in title else project, "")
        QFileDialog.getOpenFileNames = lambda *_: (list(paths), "")
        QFileDialog.getExistingDirectory = lambda *_: str(images)

        bench = Bench(*paths)
        driver = Driver(None, bench.window)
        driver.settle = lambda: bench.until(lambda: bench.window.settled)
        bench.window.making.build()
        bench.window.making.count.setValue(3)
        user, done, peaks = User(driver, seed=0), 0, {}
        for goal in np.linspace(0, int(count), 21, dtype=int).tolist():
            while done < goal:
                done += user.act()
                bench.beats.clear()
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            peaks[done] = round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
        bench.session.jobs.shut_down()
    finish({"peak megabytes": peaks, "crashes": [repr(error) for error in driver.crashes]})


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
