"""Peak memory of `scaleinv analyze`, on Linux or macOS: python benchmarks/memory.py [CASE…] [-- OPTION…]

A case is a number of van Hateren-sized files, or a 100-megapixel TIFF: grey, colour, or masked (float, with NaN).
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

DISTINCT = 10
SIDE = 10_000


def surface(rows, columns, seed):
    import numpy as np

    rng = np.random.default_rng(seed)
    image = np.zeros((rows, columns), np.float32)
    for side in (1, 4, 16, 64, 256):
        coarse = rng.standard_normal((-(-rows // side), -(-columns // side)), np.float32)
        image += coarse.repeat(side, 0).repeat(side, 1)[:rows, :columns]
    return (20_000 + 1000 * image).astype(np.uint16)


def make(case, folder):
    import numpy as np
    import tifffile

    folder.mkdir()
    if case.isdecimal():
        for number in range(int(case)):
            if number < DISTINCT:
                surface(1024, 1536, number).astype(">u2").tofile(folder / f"{number}.iml")
            else:
                (folder / f"{number}.iml").hardlink_to(folder / f"{number % DISTINCT}.iml")
        return
    image = surface(SIDE, SIDE, 0)
    if case == "colour":
        image = np.dstack([image, image[::-1], image.T])
    elif case == "masked":
        image = image.astype(np.float32)
        image[1000:2000, 3000:5000] = np.nan
    tifffile.imwrite(folder / "large.tif", image)


def measure(case, options):
    with tempfile.TemporaryDirectory() as temporary:
        images, out = Path(temporary, "images"), Path(temporary, "out")
        # A child's peak starts from its parent's, so this process never holds an image.
        with ProcessPoolExecutor(1) as maker:
            maker.submit(make, case, images).result()
        command = [sys.executable, "-m", "scaleinv", "analyze", str(images), "--out", str(out), *options]
        started = time.perf_counter()
        # The links share their content, so the cache would answer for nearly all of them.
        environment = {**os.environ, "SCALEINV_CACHE_MB": "0"}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            said = child.stdout.read().decode()
            _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{case}: the analysis failed\n{said}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6, time.perf_counter() - started


if __name__ == "__main__":
    words = [*sys.argv[1:], "--"]
    cases, options = words[: words.index("--")], words[words.index("--") + 1 : -1]
    if unknown := [case for case in cases if not case.isdecimal() and case not in ("grey", "colour", "masked")]:
        sys.exit(f"unknown case {unknown[0]}\n{__doc__}")
    measure("2", options)  # compiles the kernels, which happens once after installing
    for case in cases or ("100", "1000", "grey"):
        megabytes, seconds = measure(case, options)
        print(f"{case:>8}  {megabytes:6,.0f} MB  {seconds:5.0f} s", flush=True)
