"""Removes what surrounds the picture in a false-colour figure, where its colours are on the map too."""

import numpy as np

WIDEST_BAR = 0.25  # as a share of the picture


def clear_margins(values: np.ndarray, coloured: np.ndarray, white: np.ndarray) -> None:
    """Sets the margins, and any colour bar in them, to NaN."""
    columns, rows = (values, coloured, white), (values.T, coloured.T, white.T)
    # Columns come twice, since a bar below the picture may be wider than it.
    for plane, picture, paper in (columns, rows, columns):
        counts = picture.sum(0)
        outside = counts <= 0.01 * counts.max()
        blank = (np.mean(paper[:, column] | np.isnan(plane[:, column])) > 0.9 for column in np.flatnonzero(outside))
        if outside.all() or not any(blank):
            continue
        bands = np.flatnonzero(np.diff(np.r_[True, outside, True])).reshape(-1, 2)
        widest = np.ptp(bands, axis=1).max()
        for start, stop in bands:
            if stop - start < WIDEST_BAR * widest and _is_bar(plane[:, start:stop]):
                outside[start:stop] = True
        plane[:, outside] = np.nan
        picture[:, outside] = False


def _is_bar(band: np.ndarray) -> bool:
    """A colour bar changes along its length only."""
    third = band.shape[1] // 3
    across = np.abs(band[:, third] - band[:, -1 - third])
    return bool(np.mean(across > 3) <= 0.25 * np.mean(np.isfinite(across)))
