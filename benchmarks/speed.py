"""Every speed target, with its peer in the same run: uv run --group bench python benchmarks/speed.py

It writes 1,000 files of 3 MB to a temporary folder. Name parts (transforms, sets, window) to run only those.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from time import perf_counter

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import numpy as np  # noqa: E402
import pywt  # noqa: E402
import scaleinvariance  # noqa: E402
from scipy.sparse.linalg import LinearOperator, lsqr  # noqa: E402

import scaleinv  # noqa: E402
from scaleinv.compute import disk  # noqa: E402
from scaleinv.maths.arrays import halve  # noqa: E402
from scaleinv.maths.exponents.moments import absolute_moments  # noqa: E402
from scaleinv.maths.images.contrast import take_contrast  # noqa: E402
from scaleinv.maths.wavelets import dwt, rebuild, transform  # noqa: E402
from scaleinv.maths.wavelets.family import Family, Mother  # noqa: E402

SIDE, FILES = 1024, 1000


def synthesised(levels, patterns):
    image = np.zeros(2 * np.array(levels[2].shape[1:]), levels[2].dtype)
    for side, level in levels.items():
        transform.add_blocks(image, patterns[side], level)
    return image


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return np.median(times)


def paired(ours, peer, rounds=9, repeats=7):
    """The peer's time over ours, taking turns so that both meet the same load."""
    ours()
    times = np.array([(seconds(ours, repeats), seconds(peer, repeats)) for _ in range(rounds)])
    mine, theirs = np.median(times, axis=0)
    return theirs / mine, f"{1000 * mine:.1f} ms against {1000 * theirs:.1f} ms"


def row(work, target, measured, met):
    print(f"| {work} | {target} | {measured if met else f'**Missed:** {measured}'} |", flush=True)


def faster(work, peer_name, target, ours, peer, **options):
    ratio, times = paired(ours, peer, **options)
    row(work, f"{target}× faster than {peer_name}", f"{ratio:.1f}× ({times})", ratio >= target)


def scenes(count):
    """Rough surfaces that are brighter on top, so that they have a wavelet to learn."""
    sky = np.linspace(2, -2, 2048)[:, None]
    surfaces = (one.luminance() for one in scaleinv.synthetic("brownian", count, hurst=0.1, side=2048))
    return [surface / surface.std() + sky for surface in surfaces]


def transforms(folder):
    images = scenes(4)
    psi = scaleinv.Analysis(images, size=SIDE).wavelet()
    family, field = Family(Mother(psi)), take_contrast(images[0][:SIDE, :SIDE])
    image, patterns, spare = field.values, family.patterns(np.float32), field.values.copy()

    def analyse():
        return transform.analyse(image, patterns)

    faster("Analysis, learnt wavelet", "`wavedec2`, Haar", 10, analyse, lambda: pywt.wavedec2(image, "haar"))
    ratio, times = paired(analyse, lambda: [np.copyto(spare, image) for _ in patterns])
    row("The same", "within 1.5× of a copy per level", f"{1 / ratio:.2f}× ({times})", 1 / ratio <= 1.5)
    faster(
        "Analysis, db3",
        "`wavedec2`, db3",
        3,
        lambda: list(dwt.decompose(field, "db3")),
        lambda: pywt.wavedec2(image, "db3"),
    )
    ours, theirs = analyse(), pywt.wavedec2(image, "haar")
    faster(
        "Synthesis",
        "`waverec2`",
        6,
        lambda: synthesised(ours, patterns),
        lambda: pywt.waverec2(theirs, "haar"),
    )

    orders, lags = np.arange(1, 13, dtype=np.float32), [2**k for k in range(1, 11)]
    scaleinvariance.set_backend("numpy")

    def moments():
        return absolute_moments(field, family)

    def fluctuations():
        return [scaleinvariance.haar_fluctuation(image, orders, SIDE, axis, lags) for axis in (0, 1)]

    def powers():
        sizes = (np.abs(level[:2]) for level in pywt.wavedec2(image, "haar")[1:])
        return [[np.mean(size**order) for order in orders] for size in sizes]

    faster("τ_p, 12 orders", "`scaleinvariance`", 100, moments, fluctuations, rounds=3, repeats=3)
    faster("The same", "PyWavelets with numpy powers", 10, moments, powers)
    surface = images[1][:SIDE, :SIDE].astype(np.float32)
    faster(
        "H, c1, c2 and their intervals",
        "its `haar_fluctuation`, as it comes",
        20,
        lambda: scaleinv.Analysis(surface).results("hurst", "log_cumulants"),
        lambda: scaleinvariance.haar_fluctuation(surface),
        rounds=5,
        repeats=3,
    )
    least_squares(image - rebuild.window_means(image, SIDE // 2), halve(psi))


def least_squares(image, psi):
    """LSQR on our own fast transform, at the default N, stopped when ten steps gain less than 0.01 dB."""
    patterns = Family(Mother(psi)).patterns(np.float32)
    ends = np.cumsum([2 * (SIDE // side) ** 2 for side in patterns])

    def synthesise(vector):
        parts = zip(patterns, np.split(vector.astype(np.float32), ends[:-1]), strict=True)
        return synthesised({s: p.reshape(2, SIDE // s, -1) / s for s, p in parts}, patterns).ravel()

    def analyse(vector):
        levels = transform.analyse(vector.astype(np.float32).reshape(image.shape), patterns)
        return np.concatenate([level.ravel() * side for side, level in levels.items()])

    operator = LinearOperator((image.size, ends[-1]), synthesise, analyse, dtype=np.float32)

    def iterate(steps):
        return 20 * np.log10(lsqr(operator, image.ravel(), atol=0, btol=0, iter_lim=steps)[3])

    steps = next(steps for steps in range(20, 1000, 10) if iterate(steps - 10) - iterate(steps) < 0.01)
    rng = np.random.default_rng(0)
    # A new wavelet each time, so that building its basis is timed too.
    fresh = [Family(Mother(psi + 1e-6 * rng.normal(size=psi.shape))) for _ in range(4)]
    for family in fresh:
        family.patterns()
    faster(
        "Least squares, converged",
        f"LSQR ({steps} steps)",
        5,
        lambda: rebuild.rebuild(image, rebuild.orthonormal_patterns(fresh.pop(), 2, np.float32), len(psi), 2),
        lambda: iterate(steps),
        rounds=3,
        repeats=1,
    )


def van_hateren_sized(folder):
    folder = folder / "set"
    if not folder.exists():
        folder.mkdir()
        images, rng = [(4000 * np.exp(scene / 3)).astype(">u2") for scene in scenes(4)], np.random.default_rng(0)
        for number in range(FILES):
            top, left = rng.integers(0, 1024), rng.integers(0, 512)
            images[number % 4][top : top + 1024, left : left + 1536].copy().tofile(folder / f"imk{number:05}.iml")
    return sorted(folder.iterdir())


def sets(folder):
    paths = van_hateren_sized(folder)

    def standardise():
        for path in paths:
            values = np.fromfile(path, ">u2").astype(np.float32)
            values -= values.mean()
            values /= values.std()

    def cold(count, threads, **settings):
        disk.clear()
        os.sync()
        with ThreadPoolExecutor(threads) as executor:
            analysis = partial(scaleinv.Analysis, paths[:count], executor=executor, **settings)
            return seconds(lambda: analysis().results("wavelet", "tau"))

    cold(10, 1)
    cold(10, 1, wavelet="db3", as_recorded=True)
    dyadic = cold(FILES, 1, wavelet="db3", as_recorded=True)
    floor, few, one, two = seconds(standardise), cold(100, 1), cold(FILES, 1), cold(FILES, 2)
    again = seconds(lambda: scaleinv.Analysis(paths).results("wavelet", "tau"))
    times = f"{one:.1f} s against {floor:.1f} s; {again:.1f} s from the cache"
    row(
        "Ψ and τ_p, 1,000 files",
        "within 4× of reading and standardising",
        f"{one / floor:.1f}× ({times})",
        one < 4 * floor,
    )
    row("The same", "1.7× from two cores", f"{one / two:.2f}×", one / two >= 1.7)
    row("The same", "linear: about 10× the time of 100", f"{one / few:.1f}×", one / few < 12)
    measured = f"{dyadic / floor:.1f}× ({dyadic:.1f} s)"
    row("With `--wavelet db3 --as-recorded`", "within 4× of the same", measured, dyadic < 4 * floor)


def in_window(measurement, *paths):
    command = [sys.executable, Path(__file__).with_name("window.py"), measurement, *paths]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def within(work, limit, delays):
    median = np.median(delays)
    row(work, f"within {limit} ms (median)", f"{median:.1f} ms (slowest {max(delays):.0f})", median <= limit)


def window(folder):
    paths = van_hateren_sized(folder)
    (folder / "square").mkdir()
    for number, scene in enumerate(scenes(8)):
        np.save(folder / "square" / f"{number}.npy", scene[:SIDE, :SIDE])
    delays = in_window("sliders", folder / "square")
    for method in ("projection", "least-squares"):
        within(f"j slider, {method}", 16, delays[f"j {method}"])
        within(f"n slider, {method}", 50 if method == "projection" else 100, delays[f"n {method}"])
    for name, times in in_window("refits", paths[0].parent).items():
        within(f"{name.capitalize()}, 1,000 images", 50, times)
    disk.clear()
    gaps = np.array(in_window("gaps", *paths[:32]))
    usual, longest = np.quantile(gaps, 0.99), gaps.max()
    measured = f"99% under {usual:.0f} ms, longest {longest:.0f} ms"
    row("Event loop, every panel", "99% of gaps under 20 ms, none over 100", measured, usual < 20 and longest < 100)
    ratio, times = paired(lambda: in_window("first_window"), lambda: in_window("empty"), rounds=7, repeats=1)
    row(
        "Start to first window",
        "within 1.3× of an empty pyqtgraph one",
        f"{1 / ratio:.2f}× ({times})",
        1 / ratio <= 1.3,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for variable in ("SCALEINV_CACHE_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
            os.environ[variable] = str(Path(name, variable))
        print("| Work | Target | Measured |\n|---|---|---|")
        for part in (transforms, sets, window):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part(Path(name))
