"""The eight orientations of EXIF and TIFF tag 274. Any other value means upright."""

import numpy as np

TRANSPOSED = (5, 6, 7, 8)
ROWS_REVERSED = (3, 4, 7, 8)
COLUMNS_REVERSED = (2, 3, 6, 7)


def upright_shape(rows: int, columns: int, orientation: int) -> tuple[int, int]:
    return (columns, rows) if orientation in TRANSPOSED else (rows, columns)


def upright(samples: np.ndarray, orientation: int) -> np.ndarray:
    """A view, so that turning a large image costs no memory."""
    if orientation in TRANSPOSED:
        samples = samples.swapaxes(0, 1)
    if orientation in ROWS_REVERSED:
        samples = samples[::-1]
    if orientation in COLUMNS_REVERSED:
        samples = samples[:, ::-1]
    return samples
