"""The default estimator for one unmasked floating-point image, written from docs/exponents.md alone."""

from collections import namedtuple
from itertools import count, pairwise

import numpy as np
from scipy import ndimage

Layer = namedtuple("Layer", "sigma n curvature leaders y x")


def levelled(image):
    """The image less its rim and its least-squares quadratic surface."""
    image = np.asarray(image, np.float64)[3:-3, 3:-3]
    y, x = np.indices(image.shape).reshape(2, -1) / max(image.shape)
    terms = np.column_stack([x**0, x, y, x * x, x * y, y * y])
    return image - (terms @ np.linalg.lstsq(terms, image.ravel())[0]).reshape(image.shape)


def scale_space(image):
    """The layers that have n ≥ 12 and room for a leader."""
    smooth, variance, d = levelled(image), 0.0, 1
    for k in count():
        while variance < 2.0 ** (k - 1):
            for axis in (0, 1):
                smooth = ndimage.correlate1d(smooth, [0.25, 0.5, 0.25], axis, mode="nearest")
            variance += d**2 / 2
        if k >= 4 and k % 2 == 0:
            smooth, d = smooth[::2, ::2], 2 * d
        kappa = (0.19, 0.20, 0.20, 0.20)[k] if k < 4 else (0.14, 0.17)[k % 2]
        sigma = np.sqrt(variance + kappa * d**2)
        xx, yy = np.diff(smooth, 2, axis=1)[1:-1], np.diff(smooth, 2, axis=0)[:, 1:-1]
        xy = np.diff(np.diff(smooth, axis=0), axis=1)[1:, 1:]
        border = int(np.ceil(2.3 * np.sqrt(variance) / d))
        curvature = np.pad((sigma / d) ** 2 * np.sqrt(xx**2 + yy**2 + 2 * xy**2), 1)[border:-border, border:-border]
        n, side = curvature.size * d**2 / (2 * sigma**2), round(3.8 * sigma / d)
        if n < 12 or min(curvature.shape) <= side:
            return
        pairs = curvature[side:] ** 2 + curvature[:-side] ** 2
        leaders = np.sqrt((pairs[:, side:] + pairs[:, :-side]) / 4)
        yield Layer(sigma, n, curvature, leaders, *(d * (border + side / 2 + np.arange(m)) for m in leaders.shape))


def log_cumulants(layer, area):
    """The mean and variance of ln(leader / RMS), over the area that another layer's leaders cover."""
    rows = (area.y[0] <= layer.y) & (layer.y <= area.y[-1])
    columns = (area.x[0] <= layer.x) & (layer.x <= area.x[-1])
    leaders = layer.leaders[rows][:, columns]
    leaders = leaders / np.sqrt(np.mean(leaders**2))
    logs = np.log(leaders[leaders >= 0.05])
    return np.array([logs.mean(), logs.var()])


def band(layers, blur):
    """From 7 to 100 px within a factor of 1.1, moved up by a blur over 2 px, and at least three scales."""
    shift = max(1, (blur or 0) / 2)
    layers = [layer for layer in layers if 5 * layer.sigma <= 100 * shift * 1.1]
    return [layer for layer in layers[:-3] if blur == 0 or 5 * layer.sigma >= 7 * shift / 1.1] + layers[-3:]


class Estimate:
    def __init__(self, image, blur=None):
        self.blur, self.layers = blur, band(scale_space(image), blur)
        self.sigma, self.n = np.array([(layer.sigma, layer.n) for layer in self.layers]).T
        self.scales = 5 * self.sigma
        self.hurst, self.intermittency = self.tau(2) / 2, self.tau(2) - 2 * self.tau(1)
        self.recorded = self.fit(self.scaling_function(2) / 2, np.log(self.scales))[0]
        steps = [log_cumulants(b, b) - log_cumulants(a, b) + [0, 1 / (2 * b.n)] for a, b in pairwise(self.layers)]
        mean, variance = np.cumsum([[0, 0], *steps], axis=0).T
        self.c1, self.c2 = self.slope(mean + self.scaling_function(2) / 2, 1), self.slope(variance, 0)

    def scaling_function(self, p):
        return np.log([np.mean(layer.curvature**p) for layer in self.layers]) + p**2 / (2 * self.n)

    def fit(self, y, *terms):
        """The coefficients of the terms, beside a constant, by generalised least squares."""
        x, same = np.log(self.scales), np.eye(len(y))
        chance = (np.cosh(x[:, None] - x) ** -3 + 0.01 * same) / np.sqrt(np.outer(self.n, self.n))
        design = np.column_stack([*terms, np.ones(len(y))])
        weighted = np.linalg.solve(10 * chance + 0.03**2 * same, design).T
        return np.linalg.solve(weighted @ design, weighted @ y)

    def slope(self, y, p):
        """The exponent of a curve of order p, with the instrument allowed for."""
        x = np.log(self.scales)
        if self.blur is not None:
            g = self.fit(np.log(1 + self.blur**2 / self.sigma**2) / 2, x)[0]
            return (self.fit(y, x)[0] + 2 * p * g) / (1 + g)
        t = np.log(1 + self.sigma**-2) if self.scales[-1] / self.scales[0] < 4.5 else self.sigma**-2
        beta = self.fit(self.scaling_function(2) / 2, x, t)[1]
        return self.fit(y - p * beta * t, x)[0]

    def tau(self, p):
        return self.slope(self.scaling_function(p), p)
