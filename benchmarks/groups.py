"""How often groups are found to differ, at default settings: python benchmarks/groups.py [TRIALS] [FOLDER] [CASE…]

FOLDER holds photographs. It prints the table behind docs/calibration.md.
"""

import os
import sys
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "SCALEINV_CACHE_MB": "0"}

import fields as f
import numpy as np
import tifffile

import scaleinv

SEED = int(os.environ.get("SEED", 20_270_312))


def surfaces(rng, count, side, hurst=0.5):
    return [f.surface(rng, side, hurst) for _ in range(count)]


def levels(image, count):
    return np.rint((count - 1) * (image - image.min()) / np.ptp(image)).astype("u2")


def crops(rng, paths):
    """Each photograph as a stack of six."""
    images = (scaleinv.read_image(path) for path in paths)
    corners = (rng.integers(8, 700, (6, 2)) for _ in paths)
    return [np.array([z[y : y + 128, x : x + 128] for y, x in at]) for z, at in zip(images, corners, strict=True)]


def photographs(rng, paths, count):
    chosen = crops(rng, rng.choice(paths, 2 * count, replace=False))
    return chosen[:count], chosen[count:]


def slices(rng, count):
    return [np.array([z + 0.2 * one for one in surfaces(rng, 4, 128)]) for z in surfaces(rng, count, 128)]


def magnified(rng):
    """The same kind of surface, which has a break at 16 µm, in pixels of 1 µm and of 2 µm."""
    return [[(f.broken(rng, 0.8, 0.2, 16 / pixel, 128), pixel) for _ in range(8)] for pixel in (1, 2)]


def rescanned(rng, paths):
    """Other photographs in each group: in pixels of 1 µm, and a larger part of each in pixels of 2 µm."""
    images = [scaleinv.read_image(path)[300:, 500:] for path in rng.choice(paths, 16, replace=False)]
    coarse = (z[:384, :384].reshape(192, 2, 192, 2).mean(axis=(1, 3)) for z in images[8:])
    return [(z[:256, :256], 1) for z in images[:8]], [(z, 2) for z in coarse]


def resized(rng, paths):
    images = [scaleinv.read_image(path)[400:, 500:] for path in rng.choice(paths, 20, replace=False)]
    return [z[:128, :128] for z in images[:10]], [z[:256, :256] for z in images[10:]]


def subjects(rng, hurst):
    """Eight, who differ a little among themselves."""
    return [f.surface(rng, 256, hurst + rng.normal(0, 0.01)) for _ in range(8)]


CASES = {
    "Equal sizes": lambda rng, paths: (surfaces(rng, 10, 128), surfaces(rng, 10, 128)),
    "Ten of 128² and ten of 256²": lambda rng, paths: (surfaces(rng, 10, 128), surfaces(rng, 10, 256)),
    "128² and 256², with a break at 16 px": lambda rng, paths: [
        [f.broken(rng, 0.8, 0.2, 16, side) for _ in range(10)] for side in (128, 256)
    ],
    "Cascades of 64² and of 128²": lambda rng, paths: [
        [f.random_walk(rng, -0.06, side) for _ in range(10)] for side in (64, 128)
    ],
    "64 grey levels and 16 bits": lambda rng, paths: [
        [levels(z, count) for z in surfaces(rng, 10, 256)] for count in (64, 65536)
    ],
    "Pixels of 1 µm and of 2 µm, with a break at 16 µm": lambda rng, paths: magnified(rng),
    "Pixels of 1 µm and of 2 µm, in photographs": rescanned,
    "Three and three photographs, as stacks of crops": lambda rng, paths: photographs(rng, paths, 3),
    "Five and five photographs, the same": lambda rng, paths: photographs(rng, paths, 5),
    "Ten photographs cut to 128² and ten to 256²": lambda rng, paths: resized(rng, paths),
    "Thirty of 128² and thirty of 150²": lambda rng, paths: (surfaces(rng, 30, 128), surfaces(rng, 30, 150)),
    "Five and five scenes, each copied four times": lambda rng, paths: [4 * surfaces(rng, 5, 128) for _ in "ab"],
    "Five and five stacks of like slices": lambda rng, paths: (slices(rng, 5), slices(rng, 5)),
    "H = 0.5 and 0.55, eight subjects of 256²": lambda rng, paths: (subjects(rng, 0.5), subjects(rng, 0.55)),
    "The same with `--blur 0`": lambda rng, paths: (subjects(rng, 0.5), subjects(rng, 0.55)),
}


def trial(name, paths, index):
    """The least probability of any test, and the differences in H and c2."""
    rng = np.random.default_rng([SEED, zlib.crc32(name.encode()), index])
    with TemporaryDirectory() as folder:
        for group, images in zip("ab", CASES[name](rng, paths), strict=True):
            Path(folder, group).mkdir()
            for number, image in enumerate(images):
                image, pixel = image if isinstance(image, tuple) else (image, None)
                scale = {"resolution": (1 / pixel, 1 / pixel), "metadata": {"unit": "um"}} if pixel else {}
                scale = scale or ({"metadata": {"axes": "ZYX"}} if image.ndim == 3 else {})
                values = image if image.dtype == "u2" else image.astype("f4")
                tifffile.imwrite(Path(folder, group, f"{number}.tif"), values, imagej=True, **scale)
        found = scaleinv.Analysis(folder, blur=0 if "--blur 0" in name else None).results("groups")["groups"]
    tests = found["tests"]
    chances = [found["tau_probability"], *(test["probability"] for test in tests.values())]
    return min(one for one in chances if one is not None), *(
        tests[key]["difference"]["value"] for key in ("hurst", "c2")
    )


def main(trials="100", folder=None, *wanted):
    paths = sorted(Path(folder).glob("*.im[lc]")) if folder else []
    print("| Groups | Found to differ | Mean difference in H | In c2 |\n|---|---|---|---|")
    for name in CASES:
        if (paths or "photographs" not in name) and (not wanted or any(word in name for word in wanted)):
            chance, *differences = np.transpose([trial(name, paths, index) for index in range(int(trials))])
            cells = (f"{one.mean():+.3f} ± {2 * one.std() / np.sqrt(len(one)):.3f}" for one in differences)
            print(f"| {name} | {np.mean(chance < 0.05):.0%} | {' | '.join(cells)} |".replace("-0.", "−0."), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
