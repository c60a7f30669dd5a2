"""Cascade models fitted to τ_p. Each takes [replicate, order] and gives [replicate, parameter]."""

import numpy as np

from scaleinv.maths.arrays import Array

BETAS = np.arange(1, 100) / 100


def log_normal(orders: Array, parameters: Array) -> Array:
    """τ_p = c₁p + c₂p²/2 (Kolmogorov 1962)."""
    c1, c2 = parameters
    return c1 * orders + c2 * orders**2 / 2


def log_poisson(orders: Array, parameters: Array) -> Array:
    """τ_p = γp + (2 − D∞)(1 − β^p) (She and Leveque 1994; for images, Turiel and others 1998)."""
    gamma, beta, dimension = parameters
    return gamma * orders + (2 - dimension) * (1 - beta**orders)


def fit_log_normal(orders: Array, taus: Array) -> Array:
    """(c1, c2), by least squares on τ_p/p so that the noisy high orders do not rule."""
    return (taus / orders) @ np.linalg.pinv(np.column_stack([np.ones_like(orders), orders / 2])).T


def fit_log_poisson(orders: Array, taus: Array) -> Array:
    """(γ, β, D∞) in the same way, with D∞ held to 0 … 2: for each β the rest is a straight line."""
    bends = (1 - BETAS[:, None] ** orders) / orders  # τ_p/p = γ + (2 − D∞)·bend
    ratios = taus / orders
    x, y = (values - values.mean(axis=1, keepdims=True) for values in (bends, ratios))
    spreads, overlaps = np.sum(x**2, axis=1), y @ x.T
    codimensions = np.clip(overlaps / spreads, 0, 2)
    misfits = codimensions**2 * spreads - 2 * codimensions * overlaps  # Σ(y − codimension·x)², less Σy²
    best = misfits.argmin(axis=1)
    codimension = codimensions[np.arange(len(taus)), best]
    gamma = ratios.mean(axis=1) - codimension * bends[best].mean(axis=1)
    return np.column_stack([gamma, np.where(np.isnan(gamma), np.nan, BETAS[best]), 2 - codimension])
