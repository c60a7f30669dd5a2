"""Saved stimuli against what was asked, and the preview's delay: python benchmarks/stimuli.py [COUNT] [files|slider]

It prints the tables behind docs/calibration.md. For an equated set: python benchmarks/stimuli.py COUNT equated FOLDER
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "SCALEINV_CACHE_MB": "0", "QT_QPA_PLATFORM": "offscreen"}

import numpy as np
from imagecodecs import imread
from PIL import Image

import scaleinv

SEED = int(os.environ.get("SEED", 270_000))
CASES = [
    *(("brownian", {"hurst": hurst}) for hurst in (-1, 0, 0.5, 1)),
    *(("brownian", {"hurst": hurst, "bits": 8}) for hurst in (0, 0.5, 0.8)),
    ("brownian", {"hurst": 0.5, "bits": 8, "display_gamma": 2.2, "mean": 0.2, "rms": 0.3}),
    ("brownian", {"hurst": 0.5, "stretch": 2, "angle": 30}),
    *(("multifractal", {"hurst": hurst, "c2": c2}) for hurst, c2 in ((0, -0.04), (0.3, -0.08), (0.7, -0.04))),
    *(("multifractal", {"hurst": hurst, "c2": c2, "bits": 8}) for hurst, c2 in ((0.3, -0.08), (0.5, -0.05))),
    ("multifractal", {"hurst": 0.5, "c2": -0.15}),
]


def files(count):
    print("| Asked | Error of H | Error of c2 | Worst mean | Worst contrast |\n|---|---|---|---|---|")
    for number, (kind, asked) in enumerate(CASES):
        with TemporaryDirectory() as folder:
            rows = scaleinv.generate(kind, folder, count, seed=SEED + 1000 * number, **asked)
            levels = [np.asarray(Image.open(Path(folder, row["file"]))) for row in rows]
        first = rows[0]
        lights = [(one / (2 ** first["bits"] - 1)) ** first["display_gamma"] for one in levels]
        worst = np.max(
            [abs(np.array([x.mean(), x.std() / x.mean()]) / (first["mean"], first["rms"]) - 1) for x in lights], 0
        )
        errors = [[row[f"measured_{key}"] - row.get(key, 0) for row in rows] for key in ("hurst", "c2")]
        cells = [f"{np.mean(one):+.3f} ± {2 * np.std(one) / np.sqrt(count):.3f}" for one in errors]
        words = ", ".join(f"{name} {value}" for name, value in asked.items())
        print(f"| {' | '.join([words, *cells, *(f'{one:.2%}' for one in worst)])} |".replace("-", "−"), flush=True)


def equated(count):
    """The worst file's distance from the set's mean. The last rings are of the middle, under a Hann window."""
    sources = sorted(Path(sys.argv[3]).iterdir())[:count]
    print(
        "| Equated | Mean | Contrast | Rings of one cycle | Log rings | Tapered | Least likeness |",
        "|---" * 7 + "|",
        sep="\n",
    )
    for equate, bits in (("contrast", 16), ("spectrum", 16), ("both", 16), ("both", 8)):
        with TemporaryDirectory() as folder:
            rows = scaleinv.generate("equated", folder, photograph=sources, equate=equate, bits=bits)
            levels = [imread(Path(folder, row["file"])).astype(float) for row in rows]
        lights = np.array([one @ [0.2126, 0.7152, 0.0722] if one.ndim == 3 else one for one in levels])
        means, side = lights.mean(axis=(1, 2)), min(shape := lights.shape[1:])
        cells = [f"{abs(one / one.mean() - 1).max():.2%}" for one in (means, lights.std(axis=(1, 2)) / means)]
        frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.fftfreq(shape[1]))
        whole, logs = np.arange(0.5, side / 2) / side, np.geomspace(2 / side, 0.5, 20)
        for edges, taper in ((whole, 1), (logs, 1), (logs, np.outer(*map(np.hanning, shape)))):
            powers = abs(np.fft.fft2((lights - means[:, None, None]) * taper)) ** 2
            rings = 10 * np.log10([np.histogram(frequency, edges, weights=one)[0] for one in powers])
            cells.append(f"{np.sqrt(np.mean((rings - rings.mean(axis=0)) ** 2, axis=1)).max():.2f} dB")
        print(
            f"| {equate}, {bits} bits | {' | '.join(cells)} | {min(row['likeness'] for row in rows):.2f} |", flush=True
        )


def slider(count):
    from PySide6.QtCore import QEventLoop
    from scipy import fft

    from scaleinv_gui.app.application import start

    application, window = start([])
    window.resize(1366, 768)
    window.go_to("Make")
    making, noise = window.making, np.random.default_rng(0).random((1024, 1024))

    def wait(done):
        while not done():
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def timed(act):
        begun = perf_counter()
        act()
        return perf_counter() - begun

    def nudge(field, step):
        field.slider.setValue(field.slider.value() + step)
        wait(lambda: making.shown)
        making.picture.repaint()

    wait(lambda: window.session.document.entries and window.settled)
    print("| Kind | Slider | Median | Slowest | In 1024² FFTs |\n|---|---|---|---|---|")
    moved = [("brownian", "hurst"), ("multifractal", "c2"), ("multifractal", "stretch"), ("multifractal", "rms")]
    for kind, name in [*moved, ("dead-leaves", "radius"), ("sloped", "hurst"), ("phase-mixed", "share")]:
        making.form.change(kind=kind)
        wait(lambda: window.settled)
        delays = [timed(lambda k=k, name=name: nudge(making.form.fields[name], (-1) ** k)) for k in range(count)]
        one, usual = min(timed(lambda: fft.rfft2(noise)) for _ in range(5)), np.median(delays)
        print(
            f"| {kind} | {name} | {usual * 1e3:.0f} ms | {max(delays) * 1e3:.0f} ms | {usual / one:.1f} |", flush=True
        )
    window.session.jobs.shut_down()


if __name__ == "__main__":
    for part in sys.argv[2:3] or ("files", "slider"):
        {"files": files, "equated": equated, "slider": slider}[part](int(sys.argv[1]) if sys.argv[1:] else 40)
