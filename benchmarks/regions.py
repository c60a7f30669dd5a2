"""Time against area for many regions, and the window's longest stall: python benchmarks/regions.py [IMAGES]"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
import tifffile
from PySide6.QtCore import QEventLoop, QSettings, QTimer

from scaleinv import Analysis, synthetic
from scaleinv.memory import MEMORY
from scaleinv_gui.app import recovery
from scaleinv_gui.app.application import start

ROWS, COLUMNS = 5, 10


def write_study(folder, images, across):
    """Each image has 50 discs of this width."""
    disc = np.hypot(*np.indices((across, across)) + 0.5 - across / 2) < across / 2
    labels = np.kron(np.arange(1, ROWS * COLUMNS + 1).reshape(ROWS, COLUMNS), disc).astype(np.uint8)
    surface = synthetic("brownian", side=2048)[0].luminance()
    folder.mkdir()
    for number in range(images):
        part = surface[3 * number :, 3 * number :][: len(labels), : labels.shape[1]]
        tifffile.imwrite(folder / f"{number}.tif", part.astype(np.float32))
        tifffile.imwrite(folder / f"{number}_labels.tif", labels, compression="zlib")
    return folder, images * np.count_nonzero(labels)


def write_nuclei(folder, images, across=64):
    """The same discs, bright and apart on a dark ground, to be found."""
    disc = np.pad(np.hypot(*np.indices((across, across)) + 0.5 - across / 2) < across / 2, 16)
    inside = np.tile(disc, (ROWS, COLUMNS))
    surface = synthetic("brownian", side=2048)[0].luminance()
    folder.mkdir()
    for number in range(images):
        part = surface[3 * number :, 3 * number :][: len(inside), : inside.shape[1]]
        tifffile.imwrite(folder / f"{number}.tif", (part / part.std() + 20 * inside).astype(np.float32))
    return folder, images * np.count_nonzero(inside)


def measure(folder, pixels, **source):
    MEMORY.clear()
    began, used = perf_counter(), process_time()
    with ThreadPoolExecutor(os.cpu_count()) as executor:
        analysis = Analysis(folder, executor=executor, **(source or {"regions": folder}))
        loaded = perf_counter() - began
        rows = analysis.results("per_image")["per_image"]
    seconds, used = perf_counter() - began, process_time() - used
    print(
        f"{len(rows):5} regions, {pixels / 1e6:5.1f} Mpx: loaded in {loaded:.1f} s, measured in {seconds:.1f} s; "
        f"processor time {1e3 * used / len(rows):.1f} ms a region, {1e6 * used / pixels:.2f} s a Mpx",
        flush=True,
    )


def stalls(window, most_seconds=30):
    """The gaps between ticks of a 5 ms timer, until the window has settled."""
    loop, timer, times = QEventLoop(), QTimer(interval=5), [perf_counter()]

    def tick():
        times.append(perf_counter())
        if times[-1] - times[0] > (0.5 if window.settled else most_seconds):
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    return 1e3 * np.diff(times)


def in_the_window(folder):
    MEMORY.clear()
    _, window = start([str(folder)])
    window.resize(1366, 768)
    view = window.panel("region")
    stalls(window)
    action = next(one for one in view.panel.actions if one.asks == "folder")
    selecting = lambda: window.browser.list.setCurrentIndex(window.browser.list.model().index(70, 0))  # noqa: E731
    for what, act, seconds in (("Loading", lambda: view.act(action, str(folder)), 30), ("Selecting", selecting, 5)):
        QTimer.singleShot(10, act)
        gaps = stalls(window, seconds)
        rows = len(window.session.study.samples)
        print(f"{what}, {rows} rows: 99% of stalls under {np.quantile(gaps, 0.99):.0f} ms, longest {gaps.max():.0f} ms")
    window.session.jobs.shut_down()


def main(home, images):
    os.environ["SCALEINV_CACHE_MB"] = "0"
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    recovery.user_state_path = lambda name: home
    Analysis(synthetic("brownian", side=128)).results("per_image")  # compiles the kernels
    for count, across in ((images // 10, 64), (images // 10, 128), (images, 64)):
        measure(*(study := write_study(home / f"{count} of {across}", count, across)))
    measure(*write_nuclei(home / "nuclei", images), objects="bright")
    in_the_window(study[0])


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        main(Path(home), int(sys.argv[1]) if sys.argv[1:] else 100)
