"""Maps, directions and box counting against known answers: python benchmarks/places.py [COUNT] [PART…]

It prints the tables behind docs/calibration.md. The part `peers` needs porespy.
"""

import os
import sys
from time import process_time

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "SCALEINV_CACHE_MB": "0"}

import fields as f
import numpy as np
import shapes

from scaleinv import Analysis

RNG = np.random.default_rng(int(os.environ.get("SEED", 20_270_101)))


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |".replace("-0.", "−0."), flush=True)


def halves(left, right):
    return np.hstack([left[:, :256], right[:, 256:]])


def sides(values, patch):
    """Away from the seam."""
    return values[:, : 256 - patch], values[:, 256 + patch :]


def maps(count):
    light = np.exp(np.linspace(-1, 1, 512))[:, None]
    spoilt = {
        "Clean": (lambda z: z, {}),
        "Clean, with `--blur 0`": (lambda z: z, {"blur": 0}),
        "Lit unevenly": (lambda z: light * z + 30 * light, {}),
        "Blur of 1 px": (lambda z: f.blurred(z, 1), {}),
        "Blur of 2 px, given": (lambda z: f.blurred(z, 2), {"blur": 2}),
        "Noise of 5% of the dim half": (lambda z: z + RNG.normal(0, 0.05, z.shape), {}),
    }

    def row(name):
        errors, covered, (spoil, known) = [], [], spoilt[name]
        for _ in range(count):
            analysis = Analysis(spoil(halves(f.surface(RNG, hurst=0.3), 5 * f.surface(RNG, hurst=0.7))), **known)
            errors.append(np.hstack([part - h for part, h in zip(sides(analysis.map(), 64), (0.3, 0.7), strict=True)]))
            covered.append(np.abs(errors[-1]) < np.hstack(sides(analysis.map(margin=True), 64)))
        return name, f"{np.mean(errors):+.3f}", f"{rms(errors):.3f}", f"{np.mean(covered):.0%}"

    table(["H = 0.3 and 0.7, 64 px patches", "Bias", "RMS error", "Covered"], map(row, spoilt))

    def even_row(name, side, patch, noise=0.0, **known):
        images = (Analysis(f.noisy(f.surface(RNG, side), noise, RNG), **known) for _ in range(count))
        values, margins = np.swapaxes([[one.map(patch=patch, margin=m) for m in (False, True)] for one in images], 0, 1)
        errors, margins = values[np.isfinite(values)] - 0.5, margins[np.isfinite(values)]
        return name, f"{errors.mean():+.3f}", f"{rms(errors):.3f}", f"{np.mean(np.abs(errors) < margins):.0%}"

    rows = [even_row(f"{side}², {patch} px patches", side, patch) for side, patch in ((512, 32), (512, 128), (128, 64))]
    rows.append(even_row("512², 64 px patches, noise of 10%", 512, 64, 0.1))
    rows.append(even_row("The same, with the noise given", 512, 64, 0.1, sensor_noise=0.1))
    table(["H = 0.5 throughout", "Bias", "RMS error", "Covered"], rows)
    mixed = (halves(f.surface(RNG), f.random_walk(RNG, -0.08)) for _ in range(count))
    even, uneven = np.swapaxes([sides(Analysis(z).map(measure="c2"), 128) for z in mixed], 0, 1)
    rows = [
        (name, f"{part.mean():+.3f}", f"{part.std():.3f}", f"{np.mean((part < -0.03) == (name != '0')):.0%}")
        for name, part in (("0", even[np.isfinite(even)]), ("−0.08", uneven[np.isfinite(uneven)]))
    ]
    table(["c₂, 128 px patches", "Mean", "Deviation", "On the right side of −0.03"], rows)


def directions(count):
    def row(ends):
        errors, covered, axes, found = [], [], [], []
        for axis in RNG.uniform(0, 180, count):
            result = Analysis(f.directional(RNG, *ends, axis)).directions()
            errors.append(
                result.hurst.value - (ends[0] + np.ptp(ends) * np.sin(np.radians(np.arange(0, 180, 15) - axis)) ** 2)
            )
            covered.append(np.abs(errors[-1]) < result.hurst.margin)
            axes.append((result.axis - axis + 90) % 180 - 90)
            found.append(result.anisotropic)
        figures = f"{rms(errors):.3f}", f"{np.mean(covered):.0%}", f"{np.abs(axes).max():.1f}°", f"{np.mean(found):.0%}"
        return f"{ends[0]} to {ends[1]}", *figures

    table(["H(θ) at 512²", "RMS error", "Covered", "Worst axis", "Anisotropic"], map(row, [(0.3, 0.7), (0.4, 0.6)]))
    isotropic = {
        "Brownian, 512²": lambda: f.surface(RNG),
        "Brownian, 128²": lambda: f.surface(RNG, 128),
        "Cascade, 256²": lambda: f.random_walk(RNG, -0.08, 256),
        "In a disc, 256²": lambda: f.in_disc(f.surface(RNG, 256)),
        "Point samples, 256²": lambda: f.point_samples(RNG, 0.3, 256),
        "Blurred, noisy JPEG, 256²": lambda: f.jpeg(f.grey(f.noisy(f.blurred(f.surface(RNG, 256), 1), 0.1, RNG))),
    }
    shares = (
        (name, np.mean([Analysis(make()).directions().anisotropic for _ in range(count)]))
        for name, make in isotropic.items()
    )
    table(["Isotropic", "Called anisotropic"], ((name, f"{share:.0%}") for name, share in shares))


def placed(make, count):
    for angle in (0, 45, *RNG.uniform(0, 180, count - 2)):
        yield np.pad(make(angle), RNG.integers(0, 80, (2, 2)))


def boxes(count):
    def row(name):
        make, truth = shapes.SETS[name]
        found = [Analysis(image).mass_dimensions().dimension(0) for image in placed(make, min(count, 12))]
        errors = np.array([one.value for one in found]) - truth
        covered = np.mean(np.abs(errors) < [one.margin for one in found])
        return name, f"{truth:.3f}", f"{errors.mean():+.3f}", f"{np.abs(errors).max():.3f}", f"{covered:.0%}"

    def cascade(weights):
        def worst(rng):
            found = Analysis(shapes.binomial(weights, rng=rng)).mass_dimensions()
            return np.abs(found.dimensions.value - shapes.binomial_dimensions(weights, found.orders))[
                found.orders >= 0
            ].max()

        return ", ".join(map(str, weights)), f"{worst(None):.3f}", f"{np.mean([worst(RNG) for _ in range(5)]):.3f}"

    table(["Set", "D₀", "Bias", "Worst error", "Covered"], map(row, shapes.SETS))
    weights = [(0.4, 0.3, 0.2, 0.1), (0.36, 0.24, 0.24, 0.16), (0.49, 0.21, 0.21, 0.09)]
    table(["Binomial cascade, q = 0 … 4", "Worst error, in order", "Shuffled"], map(cascade, weights))


def timed(work):
    started = process_time()
    return work(), process_time() - started


def peers(count):
    import porespy
    import pywt

    porespy.settings.tqdm["disable"] = True

    def theirs(image):
        found = porespy.metrics.boxcount(image)
        return -np.polyfit(np.log(found.size), np.log(np.maximum(found.count, 1)), 1)[0]

    def row(name):
        make, truth = shapes.SETS[name]
        methods = (lambda z: Analysis(z).mass_dimensions().dimension(0).value, theirs)
        runs = np.array([[timed(lambda m=m, z=z: m(z)) for m in methods] for z in placed(make, 3)])
        errors, times = np.abs(runs[..., 0] - truth).max(axis=0), np.median(runs[..., 1], axis=0)
        return name, f"{errors[0]:.3f}", f"{errors[1]:.3f}", f"{times[1] / times[0]:.1f}×"

    table(["Set", "Our worst error", "porespy's", "Our speed against it"], map(row, shapes.SETS))
    images = [f.surface(RNG, 1024).astype(np.float32) for _ in range(7)]
    pairs = [(timed(lambda z=z: Analysis(z).map())[1], timed(lambda z=z: pywt.wavedec2(z, "db3"))[1]) for z in images]
    ours, peer = np.median(pairs, axis=0)
    print(f"\nA map takes {ours / peer:.1f} calls of wavedec2 ({1000 * ours:.0f} ms against {1000 * peer:.0f} ms).")


if __name__ == "__main__":
    for part in (maps, directions, boxes, peers):
        if part.__name__ in sys.argv or len(sys.argv) < 3:
            part(int(sys.argv[1]) if sys.argv[1:] else 40)
