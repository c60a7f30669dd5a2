"""Reads a palette image's indices as its values, when the palette is a colour map."""

import numpy as np

from scaleinv.io.colour import rec709
from scaleinv.io.false_colour.curve import ONE_HUE_DEGREES, hue_range, spreads
from scaleinv.io.luminance import strips
from scaleinv.io.raster import Palette

FEWEST_ENTRIES = 8
FEWEST_SHADES = 64  # of one hue; with fewer, a photograph's palette may be as orderly
STRIDE = 3


def palette_values(palette: Palette) -> np.ndarray | None:
    """The value of each entry, or None if the order of the entries means nothing."""
    colours = palette.colours * (255 / np.iinfo(palette.colours.dtype).max)
    in_use = np.zeros(1 << 16, bool)
    for rows in strips(palette.indices):
        in_use[palette.indices[rows].astype(np.intp)] = True
    used = np.flatnonzero(in_use[: len(colours)])
    if len(used) < FEWEST_ENTRIES:
        return None
    run = _longest_run(colours, used)
    if np.isin(used, run).mean() < 0.85 or not _is_colour_map(colours[run[:: 1 + len(run) // 257]]):
        return None
    values = np.full(len(in_use), np.nan, np.float32)
    values[run] = run
    return values


def _longest_run(colours: np.ndarray, used: np.ndarray) -> np.ndarray:
    """Entries beyond a jump in colour are kept for lettering and backgrounds."""
    entries = np.arange(used[0], used[-1] + 1)
    steps = np.linalg.norm(np.diff(colours[entries], axis=0), axis=1)
    runs = np.split(entries, 1 + np.flatnonzero(steps > max(40, 3 * np.median(steps))))
    return max(runs, key=lambda run: np.count_nonzero((used >= run[0]) & (used <= run[-1])))


def _is_colour_map(colours: np.ndarray) -> bool:
    if len(colours) < FEWEST_ENTRIES:
        return False
    # A colour map keeps its direction from step to step; the sorted palette of a photograph zigzags.
    walked = np.linalg.norm(np.diff(colours, axis=0), axis=1).sum()
    strides = np.linalg.norm(colours[STRIDE:] - colours[:-STRIDE], axis=1)
    if strides.mean() / STRIDE <= 0.8 * walked / (len(colours) - 1):
        return False
    # Its pace changes gradually too, while a photograph's entries crowd where its pixels do.
    jerks = np.linalg.norm(np.diff(colours, 2, axis=0), axis=1)
    if np.quantile(jerks, 0.6) > 2 + 0.15 * walked / len(colours):
        return False
    if hue_range(colours) >= ONE_HUE_DEGREES:
        return True
    # The luminance of a tinted grey ramp is its value already.
    is_tint = spreads(colours)[1] < 3 or abs(np.corrcoef(rec709(*colours.T), np.arange(len(colours)))[0, 1]) > 0.995
    return len(colours) >= FEWEST_SHADES and not is_tint
