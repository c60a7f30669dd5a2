"""A photometer's readings of a display, from a text file or an array."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.maths.images.screen import Readings, require_readings
from scaleinv.model.options import require

LARGEST_FILE = 1 << 22  # bytes
TWO_COLUMNS = "two numbers, a grey level and its luminance"


def gamma_table(source: Any) -> Readings:
    """The rows may come in any order, and the readings of a level that was measured again are averaged."""
    rows = list(_rows(Path(source))) if isinstance(source, str | os.PathLike) else source
    try:
        levels, lights = np.array(rows, float).reshape(len(rows), 2).T
    except (TypeError, ValueError):
        raise ScaleinvError(f"each row of a gamma table must be {TWO_COLUMNS}") from None
    distinct, which = np.unique(levels, return_inverse=True)
    readings = tuple(zip(distinct.tolist(), (np.bincount(which, lights) / np.bincount(which)).tolist(), strict=True))
    require_readings(readings)
    return readings


def _rows(path: Path) -> Iterator[tuple[float, float]]:
    from charset_normalizer import from_bytes

    try:
        require(path.is_file(), f"there is no file {path}")
        require(path.stat().st_size <= LARGEST_FILE, f"{path.name} is too large to be a gamma table")
        text = str(from_bytes(path.read_bytes()).best() or "")
    except OSError as error:
        raise ScaleinvError(f"cannot read {path}: {error.strerror}") from error
    for number, line in enumerate(text.replace('"', "").splitlines(), 1):
        if not re.match(r"\s*[-+.]?\d", line):  # a heading or a comment
            continue
        # Between semicolons or tabs, a comma is a decimal point.
        cells = re.split(r"[;,\s]+", (line.replace(",", ".") if re.search(r";|\d\t", line) else line).strip(" \t;,"))
        try:
            level, light = map(float, cells)
        except ValueError:
            raise ScaleinvError(f"line {number} of {path.name} must be {TWO_COLUMNS}") from None
        yield level, light
