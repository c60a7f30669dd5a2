"""Images made from a few parameters and a seed, whose exponents are known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from scaleinv.errors import ScaleinvError
from scaleinv.maths.arrays import Array, octave_of
from scaleinv.maths.images.surfaces import Keep, afresh, surface

KINDS = {
    "brownian": "Brownian surface",
    "multifractal": "Multifractal surface",
    "dead-leaves": "Dead leaves",
    "log-normal": "Log-normal cascade",
    "log-poisson": "Log-Poisson cascade",
    "gasket": "Affine Sierpinski gasket",
    "random-gasket": "Random Sierpinski gasket",
    "noise": "White noise",
}
PARAMETERS = {
    "brownian": ("hurst", "stretch", "angle"),
    "multifractal": ("hurst", "c2", "stretch", "angle"),
    "dead-leaves": ("radius", "stretch", "angle"),
    "log-normal": ("c1", "c2", "basis"),
    "log-poisson": ("gamma", "beta", "dimension", "basis"),
}
LIMITS = {
    "hurst": (-1.0, 1.0),
    "c1": (0.0, 1.0),
    "c2": (-0.3, 0.0),
    "gamma": (-0.5, 1.0),
    "beta": (0.05, 0.95),
    "dimension": (0.0, 2.0),
    "stretch": (1.0, 4.0),
    "angle": (0.0, 180.0),
    "radius": (1.0, 16.0),
}
SIDES = (64, 128, 256, 512, 1024, 2048, 4096)
BASES = ("haar", "db3")
GASKET_DIMENSION = float(np.log2(3))


@dataclass(frozen=True)
class Recipe:
    kind: str = "brownian"
    side: int = 512
    seed: int = 0
    hurst: float = 0.5
    c1: float = 0.4
    c2: float = -0.08
    gamma: float = 0.0
    beta: float = 0.5
    dimension: float = 1.0  # D∞
    basis: str = "haar"
    stretch: float = 1.0  # how much longer than wide its features are
    angle: float = 0.0  # of their length, in degrees anticlockwise from the x axis
    radius: float = 1.0  # of the smallest leaf, in pixels

    def __post_init__(self) -> None:
        for name, choices in (("kind", KINDS), ("side", SIDES), ("basis", BASES)):
            if getattr(self, name) not in choices:
                raise ScaleinvError(f"{name} must be one of {', '.join(map(str, choices))}")
        for name, (low, high) in {**LIMITS, "seed": (0, 2**31)}.items():
            if not low <= getattr(self, name) <= high:
                raise ScaleinvError(f"{name} must be from {low:g} to {high:g}")

    @property
    def title(self) -> str:
        symbols = {"hurst": "H", "gamma": "γ", "beta": "β", "dimension": "D∞"}
        idle = ("stretch", "angle") if self.stretch == 1 else ()
        used = (name for name in PARAMETERS.get(self.kind, ()) if name not in idle)
        values = [f"{symbols.get(name, name)} = {getattr(self, name)}" for name in used]
        return ", ".join([KINDS[self.kind], *values])

    @property
    def on_blocks(self) -> bool:
        """A tree of blocks shows its exact exponents only to the Haar wavelet."""
        return self.kind.endswith("gasket") or (self.kind.startswith("log-") and self.basis == "haar")

    def luminance(self, keep: Keep = afresh) -> Array:
        if self.kind in ("brownian", "multifractal"):
            c2 = self.c2 if self.kind == "multifractal" else 0
            return surface(self.side, self.seed, self.hurst, c2, self.stretch, self.angle, keep)
        rng = np.random.default_rng(self.seed)
        if self.kind == "dead-leaves":
            from scaleinv.maths.images.dead_leaves import dead_leaves

            return dead_leaves(self.side, self.radius, self.stretch, self.angle, rng)
        if self.kind == "noise":
            return rng.standard_normal((self.side, self.side))
        if self.kind.endswith("gasket"):
            return gasket(self.side, rng if self.kind == "random-gasket" else None)
        return cascade(self.side, self.basis, lambda shape: self._multipliers(shape, rng), rng)

    def tau(self, orders: Array) -> Array | None:
        """The exact exponents of the coefficients, if they are known."""
        if self.kind == "dead-leaves":
            return None
        if self.kind == "multifractal":
            return (self.hurst - self.c2) * orders + self.c2 * orders**2 / 2
        if self.kind == "brownian":
            return self.hurst * orders
        if self.kind == "log-normal":
            return self.c1 * orders + self.c2 * orders**2 / 2
        if self.kind == "log-poisson":
            return self.gamma * orders + (2 - self.dimension) * (1 - self.beta**orders)
        if self.kind == "noise":
            return -orders
        return np.where(orders > 0, (GASKET_DIMENSION - 2) * (orders - 1), np.nan)

    def _multipliers(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        """|η| of one octave, for which ⟨|η|^p⟩ = 2^−τ_p.

        Log-normal: ln|η| has mean −c₁ ln 2 and variance −c₂ ln 2.
        Log-Poisson: 2^−γ β^k, where k has mean (2 − D∞) ln 2.
        """
        ln2 = np.log(2)
        if self.kind == "log-normal":
            return rng.lognormal(-self.c1 * ln2, np.sqrt(abs(self.c2) * ln2), shape)
        return 2.0**-self.gamma * self.beta ** rng.poisson((2 - self.dimension) * ln2, shape)


def gasket(side: int, rng: np.random.Generator | None) -> Array:
    """Each kept square loses one quarter: always the same one, or one at random."""
    kept = np.ones((1, 1), bool)
    while (count := len(kept)) < side:
        lost = np.ones(kept.shape, int) if rng is None else rng.integers(0, 4, kept.shape)
        quarters = kept[:, None, :, None] & (lost[:, None, :, None] != np.arange(4).reshape(2, 1, 2))
        kept = quarters.reshape(2 * count, 2 * count)
    return kept.astype(np.float64)


def cascade(side: int, basis: str, multipliers: Callable[[tuple[int, ...]], Array], rng: np.random.Generator) -> Array:
    """A tree of coefficients, in which each is its parent times a multiplier, with a random sign.

    The three bands share the multipliers: a leader would average independent ones, and read a third of c2.
    """
    import pywt

    image, sizes = np.zeros((1, 1)), np.ones((1, 1, 1))
    for level in range(octave_of(side)):
        if level:
            sizes = sizes.repeat(2, axis=1).repeat(2, axis=2)
            sizes *= multipliers(sizes.shape)
        details = sizes * rng.choice([-1, 1], (3, *sizes.shape[1:])) * (side >> level)
        image = pywt.idwt2((image, tuple(details)), basis, "periodization")
    # PyWavelets' periodic grid is offset from the one that analysis uses.
    return np.roll(image, pywt.Wavelet(basis).dec_len // 2 - 1, axis=(0, 1))
