"""Compiling on a second core at the very first launch.

Numba compiles one function at a time in a process. So another process starts from the last kernel that the first
screen needs, and leaves what it compiles in numba's cache, where the window's workers then find it.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def start_compiling() -> subprocess.Popen[bytes] | None:
    """Unless there are compiled kernels already. If it fails, the window compiles them all itself."""
    cache = Path(os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).parent)
    with suppress(OSError):
        if not any(cache.glob("*/kernels.*.nbi")):
            # -P keeps the current folder's files from being imported.
            command, nowhere = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
            return subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
    return None


def _compile() -> None:
    import numpy as np

    from scaleinv.maths.exponents.curvature import measure
    from scaleinv.maths.images.contrast import Field
    from scaleinv.maths.scene.gaps import fill_gaps
    from scaleinv.maths.wavelets.transform import add_blocks, project

    noise = np.random.default_rng(0).standard_normal((128, 128), np.float32)
    measure(Field(noise), level_lines=False, norm=2.0)
    patterns = np.zeros((2, 8, 8))
    add_blocks(noise, patterns, project(noise, patterns))
    fill_gaps(np.pad(np.full((1, 1), np.nan), 8), (slice(None), slice(None)))


if __name__ == "__main__":
    _compile()
