"""How soon work on a 100-megapixel image stops: python benchmarks/cancelling.py [grey|colour|masked…]

Work stops at its next checkpoint, so the longest stretch without one is the longest that Cancel can take.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import thread_time

import numpy as np
from memory import make

from scaleinv import features
from scaleinv.compute.runner import Runner
from scaleinv.compute.study import Study
from scaleinv.estimators.learning import learn
from scaleinv.features.reconstruction.panel import Rebuilding
from scaleinv.model.opening import open_paths

WORK = {
    "reading, Ψ and exponents": learn,
    "reconstruction": lambda study: features.panel("reconstruction").figure(study, Rebuilding(level=5, corner=True)),
}


def stretches(work, study):
    """In seconds of processor time."""
    times = [thread_time()]
    with Runner(progress=lambda *_: times.append(thread_time())).running():
        work(study)
    return np.diff([*times, thread_time()])


def measure(case):
    with TemporaryDirectory() as temporary:
        make(case, Path(temporary, "images"))
        study = Study(open_paths([Path(temporary, "images")]))
        return {name: stretches(work, study) for name, work in WORK.items()}


if __name__ == "__main__":
    os.environ["SCALEINV_CACHE_MB"] = "0"
    measure("1")  # loads the kernels
    print("| Image | Work | In all | Mean wait | Longest wait |\n|---|---|---|---|---|")
    for case in sys.argv[1:] or ("grey", "masked"):
        for name, gaps in measure(case).items():
            mean = np.sum(gaps**2) / 2 / gaps.sum()  # for a click at a random moment
            print(f"| {case} | {name} | {gaps.sum():.1f} s | {mean:.2f} s | {gaps.max():.2f} s |", flush=True)
