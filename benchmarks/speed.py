"""Speed, as ratios to peers in the same run: uv run --group bench python benchmarks/speed.py [PART ...]

The parts are transforms, exponents, files, growth and window; all run unless some are named. Only the last is timed
by the clock. The others use one thread and count processor time, which other programs disturb less.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter, process_time

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import numpy as np  # noqa: E402
import pywt  # noqa: E402
import scaleinvariance  # noqa: E402
from scipy import fft  # noqa: E402
from scipy.sparse.linalg import LinearOperator, lsqr  # noqa: E402

import scaleinv  # noqa: E402
from scaleinv.compute import disk  # noqa: E402
from scaleinv.maths.arrays import halve  # noqa: E402
from scaleinv.maths.exponents.moments import absolute_moments  # noqa: E402
from scaleinv.maths.images.contrast import take_contrast  # noqa: E402
from scaleinv.maths.wavelets import dwt, rebuild, transform  # noqa: E402
from scaleinv.maths.wavelets.family import Family, Mother  # noqa: E402
from scaleinv.memory import MEMORY  # noqa: E402

SIDE, SHAPE = 1024, (1024, 1536)
ORDERS = np.arange(1, 13, dtype=np.float32)
MEASURED_FILES, LISTED_FILES = 32, 1000
ONE_THREAD = ThreadPoolExecutor(1)


def synthesised(levels, patterns):
    image = np.zeros(2 * np.array(levels[2].shape[1:]), levels[2].dtype)
    for side, level in levels.items():
        transform.add_blocks(image, patterns[side], level)
    return image


def seconds(work, repeats=1, clock=process_time):
    times = []
    for _ in range(repeats):
        started = clock()
        work()
        times.append(clock() - started)
    return np.median(times)


def row(work, measured):
    print(f"| {work} | {measured} |", flush=True)


def compare(work, peer_name, ours, peer, rounds=9, repeats=7, clock=process_time):
    """They take turns, so that both meet the same load."""
    ours()
    times = [(seconds(ours, repeats, clock), seconds(peer, repeats, clock)) for _ in range(rounds)]
    mine, theirs = 1000 * np.median(times, axis=0)
    ratio = f"{theirs / mine:.1f}× faster than" if mine < theirs else f"{mine / theirs:.1f}× the time of"
    row(work, f"{ratio} {peer_name} ({mine:,.1f} ms against {theirs:,.1f} ms)")


def scenes(count):
    """Rough surfaces that are brighter on top, so that they have a wavelet to learn."""
    sky = np.linspace(2, -2, 2048)[:, None]
    surfaces = (one.luminance() for one in scaleinv.synthetic("brownian", count, hurst=0.1, side=2048))
    return [surface / surface.std() + sky for surface in surfaces]


def peer_moments(image):
    """⟨|α|^p⟩ of the two edge bands as [level, order], from the finest level up."""
    sizes = (np.abs(level[:2]) for level in pywt.wavedec2(image, "haar")[:0:-1])
    return np.array([[np.mean(size**order) for order in ORDERS] for size in sizes])


def transforms(folder):
    images = scenes(4)
    psi = scaleinv.Analysis(images, size=SIDE).wavelet()
    family, field = Family(Mother(psi)), take_contrast(images[0][:SIDE, :SIDE])
    image, patterns, spare = field.values, family.patterns(np.float32), field.values.copy()

    def analyse():
        return transform.analyse(image, patterns)

    def copies():
        for _ in patterns:
            np.copyto(spare, image)

    compare("Analysis, learnt wavelet", "`wavedec2`, Haar", analyse, lambda: pywt.wavedec2(image, "haar"))
    compare("The same", "a copy per level", analyse, copies)
    compare(
        "Analysis, db3",
        "`wavedec2`, db3",
        lambda: list(dwt.decompose(field, "db3")),
        lambda: pywt.wavedec2(image, "db3"),
    )
    ours, theirs = analyse(), pywt.wavedec2(image, "haar")
    compare("Synthesis", "`waverec2`", lambda: synthesised(ours, patterns), lambda: pywt.waverec2(theirs, "haar"))
    compare(
        "Moments of 12 orders",
        "PyWavelets with numpy powers",
        lambda: absolute_moments(field, family),
        lambda: peer_moments(image),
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
    compare(
        "Least squares, converged",
        f"LSQR, {steps} steps",
        lambda: rebuild.rebuild(image, rebuild.orthonormal_patterns(fresh.pop(), 2, np.float32), len(psi), 2),
        lambda: iterate(steps),
        rounds=3,
        repeats=1,
    )


def estimate(images):
    analysis = scaleinv.Analysis(images, executor=ONE_THREAD)
    return analysis.hurst(), analysis.exponents(), analysis.intermittency()


def exponents(folder):
    [scene] = scenes(1)
    image, rng = scene[: SHAPE[0], : SHAPE[1]].astype(np.float32), np.random.default_rng(0)

    def ours():
        image[0, 0] += 1e-3 * rng.normal()  # so that no cache knows it
        estimate(image)

    def fluctuations():
        lags = [2**k for k in range(1, 11)]
        return [scaleinvariance.haar_fluctuation(image, ORDERS, SIDE, axis, lags) for axis in (0, 1)]

    scaleinvariance.set_backend("numpy")
    work = "H, τ_p and intermittency with intervals, 1536×1024"
    compare(work, "`scipy.fft.rfft2`", ours, lambda: fft.rfft2(image))
    peer = "`scaleinvariance`'s Haar fluctuations"
    compare("The same", f"{peer}, as they come", ours, lambda: scaleinvariance.haar_fluctuation(image), 3, 1)
    compare("The same", f"{peer}, 12 orders on both axes", ours, fluctuations, 2, 1)


def van_hateren_sized(folder, count):
    folder = folder / f"{count} files"
    if not folder.exists():
        folder.mkdir()
        images, rng = [(4000 * np.exp(scene / 3)).astype(">u2") for scene in scenes(4)], np.random.default_rng(0)
        for number in range(count):
            top, left = rng.integers(0, 1024), rng.integers(0, 512)
            crop = images[number % 4][top : top + SHAPE[0], left : left + SHAPE[1]]
            crop.copy().tofile(folder / f"imk{number:05}.iml")
    return sorted(folder.iterdir())


def files(folder):
    paths = van_hateren_sized(folder, MEASURED_FILES)

    def peer():
        moments = []
        for path in paths:
            values = np.fromfile(path, ">u2").reshape(SHAPE).astype(np.float32)
            values -= values.mean()
            values /= values.std()
            moments.append(peer_moments(values))
        return np.polyfit(np.arange(5), np.log2(np.mean(moments, axis=0)[2:7]), 1)[0]

    def ours(**settings):
        MEMORY.clear()
        disk.clear()
        analysis = scaleinv.Analysis(paths, executor=ONE_THREAD, wavelet="learnt", levels=(2, 6), **settings)
        analysis.results("wavelet", "tau")

    work, name = f"Ψ and τ_p by the paper's estimator, {len(paths)} files", "PyWavelets with numpy powers"
    compare(work, name, ours, peer, rounds=3, repeats=1)
    compare("The same, with `--as-recorded`", name, lambda: ours(as_recorded=True), peer, rounds=3, repeats=1)


def growth(folder):
    [scene], rng = scenes(1), np.random.default_rng(0)

    def per_image(count, side=64):
        corners = rng.integers(0, len(scene) - side, (count, 2))
        images = [scene[top : top + side, left : left + side].astype(np.float32) for top, left in corners]
        return seconds(lambda: estimate(images)) / count

    per_image(10)
    times = {count: per_image(count) for count in (100, 1000, 10_000)}
    for count, time in times.items():
        row(f"Each of {count:,} images of 64×64", f"{time / times[100]:.2f}× the time among 100 ({1000 * time:.1f} ms)")


def in_window(measurement, *paths):
    command = [sys.executable, Path(__file__).with_name("window.py"), measurement, *paths]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def delay_row(work, delays):
    row(work, f"{np.median(delays):.0f} ms (slowest {max(delays):.0f})")


def window(folder):
    paths = van_hateren_sized(folder, LISTED_FILES)
    (folder / "square").mkdir()
    for number, scene in enumerate(scenes(8)):
        np.save(folder / "square" / f"{number}.npy", scene[:SIDE, :SIDE])
    delays = in_window("sliders", folder / "square")
    delay_row("Zoom slider", delays["zoom"])
    for method in ("projection", "least-squares"):
        for slider in "jn":
            delay_row(f"{slider} slider, {method}", delays[f"{slider} {method}"])
    for name, times in in_window("refits", paths[0].parent).items():
        delay_row(f"{name.capitalize()}, {len(paths):,} images", times)
    disk.clear()
    gaps = in_window("gaps", *paths[:MEASURED_FILES])
    row(
        "Gaps in the event loop, every panel", f"99% under {np.quantile(gaps, 0.99):.0f} ms, longest {max(gaps):.0f} ms"
    )
    ours, peer = lambda: in_window("first_window"), lambda: in_window("empty")
    compare("Start to first window", "an empty pyqtgraph one", ours, peer, rounds=5, repeats=1, clock=perf_counter)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (transforms, exponents, files, growth, window)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {', '.join(sorted(unknown))}; choose from {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as scratch:
        for variable in ("SCALEINV_CACHE_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
            os.environ[variable] = str(Path(scratch, variable))
        print("| Work | Measured |\n|---|---|")
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
