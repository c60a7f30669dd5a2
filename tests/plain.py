"""The method in slow, plain float64 numpy, to check the engine against, and helpers that make test images."""

from itertools import product

import numpy as np
from scipy import ndimage

from scaleinv.model.opening import open_paths

ORDERS = np.array([0.5, 1, 2, 3, 4, 5, 6])


def unit(a):
    a = a - a.mean()
    size = np.sqrt(np.mean(a**2))
    return a / size if size > 1e-12 else 0 * a


def shrink(a, side):
    factor = len(a) // side
    return a.reshape(side, factor, side, factor).mean(axis=(1, 3))


def haar(side):
    return np.outer(np.repeat([1.0, -1.0], side // 2), np.ones(side))


def contrast(luminance, kind="linear"):
    """Masked pixels are NaN, going in and coming out."""
    values = np.asarray(luminance, np.float64)
    if kind == "log":
        values = np.log(values + 0.001 * np.nanmean(values))
        return values - np.nanmean(values)
    return (values - np.nanmean(values)) / np.nanstd(values)


def centre(luminance, size):
    rows, columns = luminance.shape
    side = 2 ** int(np.log2(min(rows, columns)))
    top, left = (rows - side) // 2, (columns - side) // 2
    return shrink(luminance[top : top + side, left : left + side].astype(np.float64), size)


def mean_window(c, size, align=False):
    """The mean of the windows at every position that hold no NaN."""
    windows = []
    for y, x in product(range(c.shape[0] - size + 1), range(c.shape[1] - size + 1)):
        window = c[y : y + size, x : x + size]
        if not np.isnan(window).any():
            window = window - window.mean()
            windows.append(window * np.sign(np.mean(window * haar(size))) if align else window)
    return np.mean(windows, axis=0)


def wavelet(mean_contrast, eta=0.5):
    half = shrink(mean_contrast, len(mean_contrast) // 2)
    return unit(mean_contrast - eta * np.block([[half, half], [half, half]]))


def detectors(psi, n, corner=False):
    """Ψ turned by 180°·r/n for each r, then the corner wavelet if it is asked for."""
    turned = [
        np.rot90(psi, 2 * r // n) if 2 * r % n == 0 else ndimage.rotate(psi, 180 * r / n, reshape=False, order=1)
        for r in range(n)
    ]
    return [unit(phi) for phi in turned] + [haar(len(psi)) * haar(len(psi)).T] * corner


def project(image, pattern):
    """The mean of image·pattern over each complete block."""
    side = len(pattern)
    alpha = np.empty((image.shape[0] // side, image.shape[1] // side))
    for y, x in np.ndindex(alpha.shape):
        alpha[y, x] = np.mean(image[y * side : (y + 1) * side, x * side : (x + 1) * side] * pattern)
    return alpha


def synthesise(alpha, pattern, shape):
    side = len(pattern)
    image = np.zeros(shape)
    for y, x in np.ndindex(alpha.shape):
        image[y * side : (y + 1) * side, x * side : (x + 1) * side] += alpha[y, x] * pattern
    return image


def dictionary(phis, finest_level):
    """One column for each wavelet of a window, at levels 0 … finest_level."""
    size = len(phis[0])
    columns = []
    for phi, j in product(phis, range(finest_level + 1)):
        pattern = unit(shrink(phi, size >> j))
        columns += [np.kron(one.reshape(2**j, 2**j), pattern).ravel() for one in np.eye(4**j)]
    return np.array(columns).T


def rebuild_by_projection(window, phis, finest_level):
    rebuilt = np.full(window.shape, window.mean())
    for phi, j in product(phis, range(finest_level + 1)):
        pattern = unit(shrink(phi, len(phi) >> j))
        rebuilt += synthesise(project(window, pattern), pattern, window.shape)
    return rebuilt


def rebuild_by_least_squares(window, phis, finest_level):
    columns = dictionary(phis, finest_level)
    alpha = np.linalg.lstsq(columns, (window - window.mean()).ravel(), rcond=1e-10)[0]
    return window.mean() + (columns @ alpha).reshape(window.shape)


def tau(contrasts, phis, levels, orders=ORDERS):
    """The slope of log2⟨|α|^p⟩ against −j. Images weigh the same, and blocks with a NaN are left out."""
    logs = []
    for j in levels:
        patterns = [unit(shrink(phi, len(phi) >> j)) for phi in phis]
        sizes = [np.abs([project(c, pattern) for pattern in patterns]) for c in contrasts]
        logs.append([np.log2(np.mean([np.nanmean(size**p) for size in sizes])) for p in orders])
    return np.polyfit(-np.array(levels), logs, 1)[0]


def snr(c, rebuilt):
    return 10 * np.log10(np.sum(c**2) / np.sum((c - rebuilt) ** 2))


def brownian(shape, hurst, rng):
    """A surface with spectrum f^−(2+2H), cropped from a periodic one twice as large, so it does not wrap."""
    rows, columns = 2 * shape[0], 2 * shape[1]
    f = np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns))
    f[0, 0] = np.inf
    spectrum = np.fft.rfft2(rng.standard_normal((rows, columns))) * f ** (-1 - hurst)
    return np.fft.irfft2(spectrum, (rows, columns))[: shape[0], : shape[1]]


def cascade(phis, multipliers):
    """A window in which each coefficient is η times its parent; `multipliers(side)` draws a grid of η."""
    size = len(phis[0])
    image = np.zeros((size, size))
    for phi in phis:
        alpha = np.ones((1, 1))
        image += unit(phi)
        while len(alpha) < size // 2:
            alpha = np.kron(alpha, np.ones((2, 2))) * multipliers(2 * len(alpha))
            image += np.kron(alpha, unit(shrink(phi, size // len(alpha))))
    return image


def scramble(image, rng):
    """The same amplitude spectrum with the phases of white noise."""
    noise = np.fft.rfft2(rng.standard_normal(image.shape))
    return np.fft.irfft2(np.abs(np.fft.rfft2(image - image.mean())) * noise / np.abs(noise), image.shape)


def save(folder, arrays):
    """Write each array as a .npy file, and return the paths in order."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for index, array in enumerate(arrays):
        paths.append(folder / f"image{index:03}.npy")
        np.save(paths[-1], array)
    return paths


def entries(folder, arrays):
    """The arrays, saved and opened as the entries of a set."""

    return open_paths(save(folder, arrays))
