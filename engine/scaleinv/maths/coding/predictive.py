"""A lossless code for 8-bit pixels, from coarse to fine, that predicts each Haar detail and the size of its error.

A 2×2 block with a known sum is fixed by three integers. Each has a probability, given all that is decoded before
it, and its code is a uniform draw from its range of the distribution function (Rosenblatt 1952, Brockwell 2007).
If the probabilities are right the codes are uniform and independent, so decoding noise draws an image.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.maths.arrays import Array
from scaleinv.maths.coding.context import BANDS, CUES, ERRORS, HIDDEN, MEMBERS, OWN, REACH, TERMS, WHITE

# How many of the pool's members each code has. Only the last predicts the detail itself.
POOL_SIZES = {"alpha": 1, "ratio": 2, "divisive": ERRORS, "pool": MEMBERS, "predictive": MEMBERS}
MOST_LEVELS = 8
# The finest three levels have their own weights, and all coarser ones share a fourth set.
KINDS = 4
# The prediction is solved again after so many blocks. The fit counts as so many, and the past fades by this factor.
STRIP, FITTED_BLOCKS, FADING = 512, 400, 0.9
# Of a detail, in grey levels: before any fit, and the least that a fit may find.
USUAL_SIZE, LEAST_SIZE = 20.0, 0.1
# Keeps a code clear of the ends of its range, where rounding could decode it as the next integer.
MARGIN = 0.001
NETWORK_RATES = {"all": 0.008, "slowly": 0.002, "nothing": 0.0}


@dataclass(frozen=True, eq=False)
class Model:
    """What the coder and the decoder both start from."""

    name: str
    sizes: Array  # of the details, by level from the finest
    products: Array  # [kind of level, term, term]: the mean products of the terms, each block divided by its spread
    pool: Array  # [kind, band, member]
    tails: Array  # [kind, band]: the share of the heavier law
    network: Array  # [band, hidden unit or output, cue], which each level hands to the next
    settled: Array  # by kind, its mean over the fitted images
    # A code that adapts is fitted to the small errors of adapted predictions, so drawing needs a `steadied` one.
    adapts: Literal["all", "slowly", "nothing"] = "all"

    @classmethod
    def unfitted(cls, name: str = "predictive") -> "Model":
        pool = np.zeros((KINDS, BANDS, MEMBERS), np.float32)
        pool[..., : POOL_SIZES[name]] = 0.4 / POOL_SIZES[name]
        pool[..., 0] += 0.3  # a weight shrinks far sooner than it grows from next to nothing
        network = np.random.default_rng(0).standard_normal((BANDS, HIDDEN + 2, CUES), np.float32) / CUES**0.5
        network[:, HIDDEN:] /= 4
        products, tails = np.zeros((KINDS, TERMS, TERMS)), np.full((KINDS, BANDS), 0.1)
        return cls(name, np.full(MOST_LEVELS, USUAL_SIZE), products, pool, tails, network, np.array([network] * KINDS))


@dataclass(frozen=True, eq=False)
class Level:
    """Its maps are [row, column, band], and details are in grey levels."""

    code: Array  # from 0 to 1
    details: Array
    chances: Array
    predictions: Array
    spreads: Array
    children: Array  # the sums that make the next finer image
    learnt: tuple[Array, Array, Array]  # as in `Model`, from this level of this image
    network: Array  # as this level leaves it to the next


@dataclass(frozen=True, eq=False)
class Coded:
    top: Array  # the sums of the largest blocks, for which every possible value is equally likely
    levels: list[Level]  # from the finest

    @property
    def codes(self) -> list[Array]:
        return [level.code for level in self.levels]

    def bit_map(self) -> Array:
        """−log2 of every probability, shared evenly among the pixels of its block."""
        bits = np.full(self.top.shape, np.log2(WHITE * 4.0 ** len(self.levels) + 1))
        for level in reversed(self.levels):
            bits = bits - np.log2(level.chances) @ np.ones(BANDS)
            bits = bits.repeat(2, axis=0).repeat(2, axis=1) / 4
        return bits


def depth_of(shape: Sequence[int]) -> int:
    """How often both sides can be halved."""
    return min(MOST_LEVELS, *((length & -length).bit_length() - 1 for length in shape))


def encode(pixels: Array, model: Model, seed: int = 0, finest: int = 0) -> Coded:
    """Without the `finest` levels, if only coarser codes are wanted. The decoder does not need the seed."""
    sums, splits = pixels.astype(np.int64), []
    for _ in range(depth_of(pixels.shape)):
        corner = sums[::2, ::2]
        top, left = corner + sums[::2, 1::2], corner + sums[1::2, ::2]
        sums = top + sums[1::2, ::2] + sums[1::2, 1::2]
        splits.append(np.stack([top, left, corner], axis=-1))
    rng, levels = np.random.default_rng(seed), list[Level]()
    for height in reversed(range(finest, len(splits))):
        noise = MARGIN + (1 - 2 * MARGIN) * np.asarray(rng.random(splits[height].shape))
        levels.insert(0, _swept(model, height, sums, levels, noise, splits[height]))
    return Coded(sums, levels)


def decode(top: Array, codes: Sequence[Array], model: Model) -> Array:
    levels: list[Level] = []
    for height in reversed(range(len(codes))):
        levels.insert(0, _swept(model, height, top, levels, codes[height], None))
    return (levels[0].children if levels else top).astype(np.uint8)


def invent(pixels: Array, count: int, model: Model, rng: np.random.Generator) -> Array:
    """The image with noise for the code of its `count` finest levels, of which it is told nothing."""
    coded, (rows, columns) = encode(pixels, model, finest=count), pixels.shape
    noise = [rng.random((rows >> k + 1, columns >> k + 1, BANDS)) for k in range(min(count, depth_of(pixels.shape)))]
    return decode(coded.top, [*noise, *coded.codes], model)


def draw(side: int, grey: float, model: Model, rng: np.random.Generator) -> Array:
    """A new square image of about this mean grey.

    Decoded noise keeps faint steps at the borders of blocks. So its finest level is drawn once more, given the rest,
    on a grid that lies one pixel off: a step of Gibbs sampling, which would change nothing if the model were exact.
    """
    image = invent(np.full((side, side), round(grey)), MOST_LEVELS, model, rng)
    moved = np.pad(image[:-1, :-1], (1, 0), "edge")
    image[:-1, :-1] = invent(moved, 1, model, rng)[1:, 1:]
    return image


def fit(images: Sequence[Array], name: str = "predictive") -> Model:
    """Code the images in turn, each with what the earlier ones taught."""
    model = Model.unfitted(name)
    plainly = [encode(pixels, Model.unfitted("alpha")).levels for pixels in images]
    for height in range(max(map(len, plainly))):
        sizes = [np.abs(levels[height].details).mean() for levels in plainly if height < len(levels)]
        model.sizes[height] = max(np.mean(sizes), LEAST_SIZE)
    for seen, pixels in enumerate(images):
        _learn(model, encode(pixels, model), seen)
    return model


def steadied(model: Model, images: Sequence[Array]) -> Model:
    """With one linear prediction for all images, and the pool and the network fitted again to its errors."""
    model = replace(
        model, pool=model.pool.copy(), tails=model.tails.copy(), settled=model.settled.copy(), adapts="slowly"
    )
    for seen, pixels in enumerate(images):
        _learn(model, encode(pixels, model), seen)
    return replace(model, adapts="nothing")


def _learn(model: Model, coded: Coded, seen: int) -> None:
    """Move the model to the mean of what the images have taught. Except for products, later ones count more."""
    share = 3 / (seen + 3)
    for kind, level in enumerate(coded.levels[:KINDS]):
        products, pool, tails = level.learnt
        model.pool[kind] += share * (pool - model.pool[kind])
        model.tails[kind] += share * (tails - model.tails[kind])
        model.settled[kind] += share * (level.network - model.settled[kind])
        if model.adapts == "all":
            model.products[kind] += (products - model.products[kind]) / (seen + 1)
            model.network[:] = coded.levels[0].network


def predictor_from(products: Array) -> Array:
    """Least squares weights [band, term], each band from the terms before it, with a slight ridge."""
    from scipy.linalg import cholesky, solve_triangular

    lower = cholesky(products + np.eye(TERMS) * (2 + 1e-6 * products.diagonal().max()), lower=True, check_finite=False)
    own = np.eye(TERMS)[:, OWN:]
    # The rows of the inverse factor are the errors of those predictions, each over its deviation.
    errors = solve_triangular(lower, own, trans="T", lower=True, check_finite=False) * lower.diagonal()[OWN:]
    return np.ascontiguousarray((own - errors).T, np.float32)


def _swept(
    model: Model,
    height: int,
    top: Array,
    coarser: list[Level],
    code: Array,
    integers: Array | None,
) -> Level:
    """One level, `height` above the finest. It is decoded if its integers are not given."""
    from scaleinv.maths.coding.sweep import sweep

    sums = coarser[0].children if coarser else top
    (rows, columns), area, kind = sums.shape, 4**height, min(height, KINDS - 1)
    adapts, rate = model.adapts == "all", NETWORK_RATES[model.adapts]
    decoding, predicts, count = integers is None, model.name == "predictive", POOL_SIZES[model.name]
    usual = float(model.sizes[height])  # it also stands in for all that lies above the top level
    integers = np.zeros(code.shape, np.int64) if integers is None else integers
    above = _from_above(coarser[0]) if coarser else np.full((rows, columns, 4 * BANDS), usual, np.float32)
    down, across = (np.arange(-REACH, length + REACH).clip(0, length - 1) for length in sums.shape)
    coarse = (sums / area).astype(np.float32).take(down, 0).take(across, 1)
    # Beyond the border, the parents' errors stand in.
    errors = (above[..., -BANDS:] / 2).take(down // 2, 0).take(across // 2, 1)
    details, found = np.zeros_like(errors), np.empty((3, *code.shape), np.float32)
    pool, tails = model.pool[kind].copy(), model.tails[kind].copy()
    network = (coarser[0] if coarser else model).network.copy() if adapts else model.settled[kind].copy()
    predictor, local = np.zeros((2, BANDS, TERMS), np.float32)
    recent, total = np.zeros((2, TERMS, TERMS))
    strip = max(STRIP // columns, 1)
    weighted = np.empty((strip, columns, TERMS), np.float32)
    for start in range(0, rows, strip):
        checkpoint()
        end = min(start + strip, rows)
        if predicts and (adapts or not start):
            predictor = predictor_from(FITTED_BLOCKS * model.products[kind] + recent)
        maps = sums, coarse, above, integers, code, details, errors, found, weighted
        weights = predictor, local, pool, tails, network
        sweep((start, end), area, usual, *maps, *weights, count, predicts, decoding, adapts, rate)
        if predicts and adapts:
            terms = weighted[: end - start].reshape(-1, TERMS)
            products = terms.T @ terms
            recent, total = FADING * recent + products, total + products
            local /= 2
    inner = details[REACH:-REACH, REACH:-REACH]
    return Level(
        code, inner, found[0], found[1], found[2], _children(sums, integers), (total / sums.size, pool, tails), network
    )


def _from_above(parents: Level) -> Array:
    """By band: the parents' sizes, their means over 3×3, and the same two for their errors."""
    from scipy.ndimage import uniform_filter

    sizes = np.abs(parents.details), np.abs(parents.details - parents.predictions)
    parts = [part for one in sizes for part in (one, np.abs(uniform_filter(one, (3, 3, 1), mode="nearest")))]
    return np.concatenate(parts, axis=-1)


def _children(sums: Array, integers: Array) -> Array:
    """Each 2×2 block, from its sum, those of its top row and its left column, and its top left corner."""
    top, left, corner = np.moveaxis(integers, -1, 0)
    children = np.empty((2 * len(sums), 2 * sums.shape[1]), np.int64)
    children[::2, ::2], children[::2, 1::2] = corner, top - corner
    children[1::2, ::2], children[1::2, 1::2] = left - corner, sums - top - left + corner
    return children
