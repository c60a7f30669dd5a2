"""How soon the window answers, beside another commit: python benchmarks/beside.py COMMIT FOLDER_OF_IMAGES

The two take turns, each in a new process with an empty cache of results.
"""

import json
import os
import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter

HERE = Path(__file__).resolve().parent
ROUNDS = 3


def run(tree, scratch, *arguments, compiled=True):
    """Seconds from start to end, and what was printed."""
    fresh = mkdtemp(dir=scratch)
    environment = os.environ | dict.fromkeys(("SCALEINV_CACHE_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"), fresh)
    environment["NUMBA_CACHE_DIR"] = str(scratch / f"kernels of {tree.name}") if compiled else fresh
    environment["PYTHONPATH"] = os.pathsep.join(str(tree / part) for part in ("", "engine", "resources"))
    [start] = (path for path in (tree / "scaleinv_gui").rglob("*.py") if "\ndef start(" in path.read_text("utf-8"))
    environment["START_MODULE"] = ".".join(start.relative_to(tree).with_suffix("").parts)
    started = perf_counter()
    done = subprocess.run([sys.executable, *arguments], env=environment, cwd=fresh, check=True, stdout=subprocess.PIPE)
    return perf_counter() - started, done.stdout


def measured(tree, scratch, images):
    found = json.loads(run(tree, scratch, HERE / "window.py", "answers", images)[1])
    found["`scaleinv analyze`"] = run(tree, scratch, "-m", "scaleinv", "analyze", images, "--out", "out")[0]
    found["The very first launch"] = run(tree, scratch, HERE / "window.py", "launch", compiled=False)[0]
    return found


def main(commit, images, scratch):
    archive = subprocess.run(["git", "archive", commit], cwd=HERE.parent, check=True, stdout=subprocess.PIPE).stdout
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(scratch / commit, filter="data")
    trees = HERE.parent, scratch / commit
    for tree in trees:  # compiles its kernels
        few = sorted(images.iterdir())[-8:]
        run(tree, scratch, "-m", "scaleinv", "analyze", *few, "--out", "out")
        run(tree, scratch, HERE / "window.py", "answers", *few)
    rounds = [[measured(tree, scratch, images) for tree in trees] for _ in range(int(os.environ.get("ROUNDS", ROUNDS)))]
    print(f"| Until | This commit | {commit} | Sooner by |\n|---|---|---|---|")
    for name in rounds[0][0]:
        ours, theirs = (median(pair[side][name] for pair in rounds) for side in (0, 1))
        print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f}× |")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2]).resolve(), Path(folder))
