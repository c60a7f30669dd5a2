"""Start-up time and event-loop gaps of the real window: python benchmarks/window.py [PATH…]"""

import time

STARTED = time.perf_counter()

import os  # noqa: E402
import sys  # noqa: E402

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np  # noqa: E402
from PySide6.QtCore import Qt, QTimer  # noqa: E402

from scaleinv_gui.app import start  # noqa: E402

application, window = start(sys.argv[1:])
application.processEvents()
print(f"first window   {time.perf_counter() - STARTED:.2f} s")
beats = []


def beat():
    beats.append(time.perf_counter())
    if window.settled and window.session.document.sources:
        gaps = np.diff(beats) * 1000
        print(f"all results    {beats[-1] - STARTED:.2f} s")
        print(f"event-loop gap 99% under {np.quantile(gaps, 0.99):.0f} ms, longest {gaps.max():.0f} ms", flush=True)
        os._exit(0)


timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
timer.timeout.connect(beat)
timer.start()
application.exec()
