"""The compiled loop of `gaps`. Import it where it is needed, since numba is slow to load."""

import numpy as np

from scaleinv.maths.compiling import Array, compiler

MOST_SWEEPS, LAST_OVERSHOT = 60, 50


@compiler(_nrt=False)
def relax(image: Array, ys: Array, xs: Array, settled: float) -> None:
    """Move each of these pixels to the mean of its known neighbours, until moves are `settled` times the first."""
    rows, columns = image.shape
    first_move = 0.0
    for sweep in range(MOST_SWEEPS):
        largest, unknown = 0.0, False
        for place in range(len(ys)):
            y, x = ys[place], xs[place]
            total, count = 0.0, 0
            for row, column in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                if 0 <= row < rows and 0 <= column < columns and not np.isnan(image[row, column]):
                    total, count = total + image[row, column], count + 1
            if np.isnan(image[y, x]):
                image[y, x], unknown = total / count, True  # NaN while it has no neighbour
            else:
                move = total / count - image[y, x]
                # Overshooting the mean converges sooner.
                image[y, x] += move if sweep > LAST_OVERSHOT else 1.3 * move
                largest = max(largest, abs(move))
        first_move = first_move or largest
        if not unknown and largest <= settled * first_move:
            return
