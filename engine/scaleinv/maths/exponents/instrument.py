"""Accounts of a spectrum that was recorded through blur, noise, aliasing and compression, and their evidence.

    S(f) = A f^−(2H+2) · B(f) + aliases + noise

The accounts differ in which terms they have, in how many of the finest rings they give up on, in how far the
scene may wander about its power law, and in whether and where its slope breaks. All are fitted at once.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from scaleinv.maths.arrays import Array

# Each parameter's prior mean and deviation, and its limits.
PRIORS = np.array(
    [
        (0, 30, -np.inf, np.inf),  # ln A, at f = 0.1
        (2.5, 3, -4, 12),  # 2H + 2
        (0, 2.6, 0, 9),  # the variance of the blur's spot, in pixels²
        (0.05, 0.25, -0.5, 0.7),  # its shape: 0 is Gaussian, a disc is −0.17 and a streak 0.5
        (0, 0.6, 0, 1),  # the noise, as a share of the lowest ring
        (0, 2, -10, 10),  # how much steeper the spectrum is on the coarse side of a break
        (3, 2, 0, 10),  # the number of aliases
        (0, 1, -10, 10),  # whatever else bends the finest rings that are kept
    ]
)
LEVEL, SLOPE, BLUR, SHAPE, NOISE, BEND, ALIASES, TOP = range(len(PRIORS))
# By so much in ln S, when every ring is kept, and when something has spoilt the finer ones.
TOP_DEVIATIONS = (0.05, 0.2)
TRUSTED_UP_TO = (0.5, 0.36, 0.25, 0.18, 0.125, 0.09)
WANDERS = np.array([0, 0.04, 0.1, 0.25, 0.6])  # deviations of ln S about the model, correlated over an octave
# The coarsest octaves hold a few objects and no statistics, so a scene wanders further there.
COARSE_RATIO = 5
# Costs are in log probability. Giving up on a ring costs as much as missing it by 2.2 deviations.
RING_COST, CUT_COST, ABSENT_COST, DROWNED_COST = 2.45, 2, 3, 20
BREAK_COST, BLURRED_BREAK_COST = 6, 14
SHARP_BEND = 1.3
# Of each wander, without blur and with it: what has passed through optics is a real scene, and those do wander.
WANDER_COSTS = np.array([[0, 2, 2, 2, 2], [3, 2.5, 1, 1.5, 3]])
FEWEST_KEPT = 9
MOST_STEPS, SETTLED, HOPELESS = 12, 0.02, 20


@dataclass(frozen=True)
class Known:
    """What the user knows of the instrument. None is to be found, and 0 is absent."""

    blur: float | None = None  # the standard deviation of the spot, in pixels
    noise: float | None = None  # its standard deviation, as a share of the image's
    as_recorded: bool = False  # whether scan-line offsets and a tone curve are left in

    @property
    def perfect(self) -> bool:
        return self.blur == self.noise == 0


@dataclass(frozen=True, eq=False)
class Accounts:
    """A row for each."""

    free: Array  # [account, parameter]
    top: Array  # the highest frequency kept
    wander: Array  # a place in WANDERS
    corner: Array  # the frequency of the break, or NaN
    cost: Array

    @classmethod
    def listed(cls, f: Array, known: Known) -> "Accounts":
        blurs = (False, True) if known.blur is None else (bool(known.blur),)
        noises = (False, True) if known.noise is None else (False,)
        tops = [0.5] + [top for top in TRUSTED_UP_TO[1:] if np.sum(f < top) >= FEWEST_KEPT and not known.perfect]
        rows = []
        for blur, noise, top, wander in product(blurs, noises, tops, range(len(WANDERS))):
            # A scene that wanders can hide blur and noise, which a real instrument always has.
            absent = (blur != blurs[-1]) + (noise != noises[-1]) if wander > 1 else 0
            rows.append((blur, noise, False, top, wander, np.nan, absent * ABSENT_COST))
            if noise and not blur and top == 0.5:
                rows.append((blur, noise, True, top, wander, np.nan, absent * ABSENT_COST))
        corners = 2.0 ** -np.arange(2.5, 12, 0.5)
        for corner in corners[corners > 2.5 * f.min()]:
            # Blur can mimic half of a break, so one that needs blur too must be plainer.
            for blur, noise in product(blurs, noises):
                cost = BREAK_COST + (blur != blurs[0]) * BLURRED_BREAK_COST
                full = (blur, noise) == (blurs[-1], noises[-1])
                for top, wander in (
                    product(tops[::2], (0, 2)) if full else product([0.5], [0] if blur or noise else [0, 1])
                ):
                    if top >= 2 * corner:
                        rows.append((blur, noise, False, top, wander, corner, cost))
        # Fine rings are so precise that a plain break among them needs closer corners.
        rows += [
            (blurs[0], noises[0], False, 0.5, 1, corner, BREAK_COST)
            for corner in 2.0 ** -np.arange(2.75, 4.5, 0.5)
            if corner > 2.5 * f.min()
        ]
        return cls._of(f, known, *map(np.array, zip(*rows, strict=True)))

    @classmethod
    def _of(cls, f: Array, known: Known, *columns: Array) -> "Accounts":
        blur, noise, aliased, top, wander, corner, cost = columns
        free = np.ones((len(cost), len(PRIORS)), bool)
        free[:, BLUR], free[:, SHAPE], free[:, NOISE] = blur & (known.blur is None), blur, noise
        free[:, BEND], free[:, ALIASES], free[:, TOP] = corner > 0, aliased, not known.perfect
        cost = (
            cost
            + (top < 0.5) * CUT_COST
            + WANDER_COSTS[1 * (blur & np.isnan(corner)), wander]
            + RING_COST * (f > top[:, None]).sum(axis=1)
        )
        return cls(free, top, wander, corner, cost)


@dataclass(frozen=True, eq=False)
class Prediction:
    """As [account, ring]."""

    scene: Array  # ln S before the instrument
    recorded: Array
    share: Array  # of the recorded power that is the scene's
    jacobian: Array  # of `recorded`, with the parameters along a last axis


class Fits:
    """Every account, fitted to ln S by Gauss–Newton steps. Rings run from coarse to fine."""

    def __init__(self, f: Array, logs: Array, variances: Array, known: Known) -> None:
        self.f, self.logs, self.accounts = f, logs, Accounts.listed(f, known)
        accounts = self.accounts
        self.kept = f < accounts.top[:, None]
        self.hinge = np.logaddexp(0, 12 * np.log(np.nan_to_num(accounts.corner, nan=1e-9)[:, None] / f)) / 12
        self.top = np.where(accounts.top == 0.5, *TOP_DEVIATIONS)[:, None] * (f / accounts.top[:, None]) ** 2
        # White noise cannot lie above any ring.
        self.floor = np.exp(np.where(self.kept, logs + 2 * np.sqrt(variances), np.inf).min(axis=1, keepdims=True))
        self.scatter = np.diag(variances) + WANDERS[:, None, None] ** 2 * _wander(f)
        self.parameters = self._start(variances, known)
        self.covariance, evidence = self._solve()
        self.prediction = self.predict(self.parameters)
        # Noise that drowns the scene at every scale is only another name for a flat spectrum.
        drowned = (self.prediction.share[:, 3] < 0.5) | (self.parameters[:, SLOPE] < 0.7)
        # Photographs bend gently all the time, so a sharp bend is let off some of its cost.
        sharp = np.clip(np.abs(self.parameters[:, BEND]) / SHARP_BEND, 0, 1) ** 4 * accounts.free[:, BLUR]
        self.evidence = (
            evidence - accounts.cost + BLURRED_BREAK_COST * sharp - DROWNED_COST * (drowned & accounts.free[:, NOISE])
        )

    def predict(self, parameters: Array, rows: Array | slice = slice(None)) -> Prediction:
        """For these accounts."""
        hinge, floor, rim = self.hinge[rows], self.floor[rows], self.top[rows]
        level, slope, blur, shape, noise, bend, aliases, top = parameters.T[..., None]
        ln_f, angular = np.log(self.f / 0.1), (2 * np.pi * self.f) ** 2
        scene = level - slope * ln_f + bend * hinge
        # B = exp(−x) for a Gaussian spot; the shape sets the next term in x.
        x = blur * angular
        tail = -1.5 * np.log1p(x / 3)
        spread = np.exp(shape * tail)
        signal = np.exp(np.clip(scene - x * spread, -80, 80))
        # A copy of the spectrum centred at f = 1, averaged round the ring. Further ones are as good as white.
        fold = slope**2 * self.f**2 / 4
        alias = np.exp(np.clip(level - slope * np.log(10), -80, 80)) * (1 + fold + fold**2 / 2)
        total = signal + aliases * alias + noise * floor
        share, folded = signal / total, aliases * alias / total
        jacobian = np.empty((*total.shape, len(PRIORS)))
        jacobian[..., LEVEL] = share + folded
        jacobian[..., SLOPE] = -share * ln_f - folded * np.log(10)
        jacobian[..., BLUR] = -share * angular * spread * (1 - 1.5 * shape * x / (3 + x))
        jacobian[..., SHAPE] = -share * x * spread * tail
        jacobian[..., NOISE] = floor / total
        jacobian[..., BEND] = share * hinge
        jacobian[..., ALIASES] = alias / total
        jacobian[..., TOP] = rim
        return Prediction(scene, np.log(total) + top * rim, share, jacobian * self.accounts.free[rows, None])

    def _start(self, variances: Array, known: Known) -> Array:
        free = self.accounts.free
        parameters = np.where(free, PRIORS[:, 0], 0)
        clear = slice(max(int(np.sum(self.f < 0.12)), 6))
        line = np.polyfit(np.log(self.f[clear] / 0.1), self.logs[clear], 1, w=(variances[clear] + 0.01) ** -0.5)
        parameters[:, LEVEL], parameters[:, SLOPE] = line[1], -line[0]
        parameters[:, BLUR] = np.where(free[:, BLUR], 0.1, (known.blur or 0) ** 2)
        given = (known.noise or 0) ** 2 / self.floor[:, 0]
        parameters[:, NOISE] = np.where(free[:, NOISE] & ~free[:, ALIASES], 0.5, given)
        return parameters

    def _solve(self) -> tuple[Array, Array]:
        """Move the parameters to their best values, and give their covariance and the log evidence."""
        from scipy.special import log_ndtr

        free, (means, deviations, lowest, highest) = self.accounts.free, PRIORS.T
        roots = np.linalg.cholesky(self.scatter)
        # With a triangular root, an account gives up its finest rings by dropping rows.
        whiten = np.linalg.inv(roots)[self.accounts.wander] * self.kept[..., None]
        precision = np.where(free, deviations**-2.0, 1)
        prior = precision[:, None] * np.eye(len(PRIORS))

        spread = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)[self.accounts.wander]

        def state(parameters: Array, rows: Array) -> tuple[Array, Array, Array]:
            now, pulls = self.predict(parameters, rows), free[rows] * (means - parameters)
            both = whiten[rows] @ np.concatenate([(self.logs - now.recorded)[..., None], now.jacobian], axis=-1)
            products = both.mT @ both
            deviance = products[:, 0, 0] + np.sum(precision[rows] * pulls**2, axis=1)
            return deviance, products[:, 0, 1:] + precision[rows] * pulls, products[:, 1:, 1:]

        parameters, stride, rows = self.parameters, np.ones((len(free), 1)), np.arange(len(free))
        deviance, downhill, curvature = state(parameters, rows)
        for _ in range(MOST_STEPS):
            at, push = parameters[rows], downhill[rows]
            moving = ~((at <= lowest) & (push < 0) | (at >= highest) & (push > 0))
            system = curvature[rows] * moving[:, None] * moving[..., None] + prior[rows]
            step = np.linalg.solve(system, (push * moving)[..., None])[..., 0]
            # An account is left once it has settled, or can no longer come near the best.
            gain, score = np.vecdot(step, push * moving), deviance / 2 + spread + self.accounts.cost
            going = (gain > SETTLED) & (score[rows] - gain < score.min() + HOPELESS)
            if not len(rows := rows[going]):
                break
            tried = np.where(free[rows], np.clip(at[going] + stride[rows] * step[going], lowest, highest), at[going])
            outcome = state(tried, rows)
            better = outcome[0] < deviance[rows]
            for old, new in zip((parameters, deviance, downhill, curvature), (tried, *outcome), strict=True):
                old[rows[better]] = new[better]
            stride[rows] = np.where(better[:, None], np.minimum(2 * stride[rows], 1), stride[rows] / 4)
        covariance = np.linalg.inv(curvature + prior)
        # The variance that the slope would have if the instrument were known.
        scene = np.ix_(range(len(free)), *[(LEVEL, SLOPE, BEND)] * 2)
        self.chance = np.linalg.inv((curvature + prior)[scene])[:, 1, 1]
        # Blur and noise cannot be negative, which halves their priors and cuts their posteriors.
        scores = parameters / np.sqrt(np.abs(np.diagonal(covariance, axis1=1, axis2=2)))
        positive = (free * (np.log(2) + log_ndtr(scores)))[:, [BLUR, NOISE]].sum(axis=1)
        occam = np.linalg.slogdet(covariance)[1] + np.log(precision).sum(axis=1)
        return covariance * free[:, None] * free[..., None], (occam - deviance) / 2 + positive - spread


def _wander(f: Array) -> Array:
    """Matérn's covariance along octaves, with a little grain."""
    apart = np.sqrt(3) * np.abs(np.log2(f[:, None] / f))
    growth = np.maximum(1, COARSE_RATIO * f[0] / f)
    return ((1 + apart) * np.exp(-apart) + 0.04 * np.eye(len(f))) * growth * growth[:, None]
