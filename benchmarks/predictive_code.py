"""The predictive code on photographs that it was not fitted on: python benchmarks/predictive_code.py FOLDER

Prints its bits beside the standard formats', the steps at block borders in what it draws, and what boosted trees
still find in it. The trees need the `bench` group. `--swap` exchanges the halves, and `--log` takes log contrast.
"""

import argparse

import lightgbm
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import ndtri
from scipy.stats import rankdata

from scaleinv import Analysis
from scaleinv.compute.passes import field_of
from scaleinv.estimators.code.predictive import SIDE
from scaleinv.maths.coding import predictive
from scaleinv.maths.coding.eight_bits import border_steps, eight_bit, format_bits, histogram_bits
from scaleinv.maths.coding.information import bits
from scaleinv.maths.images.spectra import middle_window

TREES = {"objective": "l2", "num_leaves": 63, "learning_rate": 0.1, "max_bin": 63, "feature_fraction": 0.5}


def around(values, reach, rows, columns):
    """[place, neighbour and band], with the neighbours row by row."""
    padded = np.pad(values, [(reach, reach), (reach, reach), (0, 0)], "edge" if values.shape[2] == 1 else "constant")
    windows = sliding_window_view(padded, (2 * reach + 1, 2 * reach + 1), axis=(0, 1))[rows, columns]
    return np.moveaxis(windows, 1, -1).reshape(len(rows), -1)


def known(coded, height, band, rows, columns):
    """What the decoder has near these places, in units of the code's own spread where it has a unit."""
    level, parents = coded.levels[height : height + 2]
    spread, prediction = (one[rows, columns, band, None] for one in (level.spreads, level.predictions))
    coarse = around(parents.children[..., None] / 4**height, 2, rows, columns)
    details, errors, codes = (
        around(one, 2, rows, columns)[:, : 36 + band]
        for one in (level.details, level.details - level.predictions, level.code - 0.5)
    )
    above = around(parents.details, 1, rows // 2, columns // 2)
    scaled = np.hstack([details, np.abs(errors), coarse - coarse[:, 12:13], above, prediction]) / spread
    sizes = np.abs(codes)
    rest = [codes[:, 18:], sizes.mean(axis=1), sizes[:, 30:].mean(axis=1), coarse[:, 12], coarse[:, 12:13] / spread]
    return np.column_stack([scaled, *rest, spread, rows % 2, columns % 2]).astype(np.float32)


def shared_bits(values, guesses, rng):
    """Between 32 equally likely bins of the values and 64 cells of the guesses, above a shuffled copy."""

    def ranked(one, count):
        return (rankdata(one, "ordinal") - 1) * count // len(one)

    cells = ranked(guesses[0], 64) if len(guesses) == 1 else ranked(guesses[0], 8) * 8 + ranked(guesses[1], 8)
    first = ranked(values, 32) * 64
    real, control = (
        np.bincount(first + one, minlength=2048).reshape(32, 64) for one in (cells, rng.permutation(cells))
    )
    return bits(real) - bits(control)


def found_by_trees(images, height, band, count, rounds, rng):
    """Bits about the code's size, its signed value, and that value from both guesses together.

    The trees learn on the upper two thirds of the very images that they are tested on, so they may know each one.
    """
    parts = {True: [], False: []}
    for coded in images:
        code = coded.levels[height].code[..., band]
        rows, columns = np.divmod(rng.permutation(code.size)[: count // len(images)], code.shape[1])
        table = np.column_stack([code[rows, columns], known(coded, height, band, rows, columns)])
        for learns, part in parts.items():
            part.append(table[(rows < len(code) * 2 // 3) == learns])
    train, test = (np.vstack(part) for part in parts.values())
    data, guesses = lightgbm.Dataset(train[:, 1:], free_raw_data=False), []
    signed = ndtri(train[:, 0].clip(0.001, 0.999))
    for target in (np.abs(signed), signed):
        trees = lightgbm.train({**TREES, "verbose": -1, "seed": 0}, data.set_label(target), rounds)
        guesses.append(trees.predict(test[:, 1:]))
    code = test[:, 0] - 0.5
    return [shared_bits(*pair, rng) for pair in ((abs(code), guesses[:1]), (code, guesses[1:]), (code, guesses))]


def main(given):
    study = Analysis(given.folder, contrast="log" if given.log else "linear").study
    windows = [
        [eight_bit(middle_window(field_of(study, sample), side)) for side in (SIDE, given.side)]
        for sample in study.samples
    ]
    fitting, unseen = [one[0] for one in windows[given.swap :: 2]], [one[1] for one in windows[not given.swap :: 2]]
    rng, costs = np.random.default_rng(given.seed), {"pixels": [histogram_bits(one) for one in unseen]}
    for name in predictive.POOL_SIZES:
        model = predictive.fit(fitting, name)
        coded = [predictive.encode(one, model, given.seed + k) for k, one in enumerate(unseen)]
        costs[name] = [one.bit_map().mean() for one in coded]
        if name == "pool":
            print("Trees, with no prediction (a control):", np.round(found_by_trees(coded, 0, 0, 60_000, 40, rng), 3))
    for effort in (7, 9)[: 1 + given.slowest]:
        files = [format_bits(one, effort) for one in unseen]
        costs |= {f"{name} {effort}" if name == "jpeg_xl" else name: [one[name] for one in files] for name in files[0]}
    for name, each in costs.items():
        wins = np.sum(np.less(costs["predictive"], each))
        print(f"{name:12}{np.mean(each):.3f} bits a pixel; the predictive code takes fewer in {wins} of {len(each)}")
    decoded = (predictive.decode(one.top, one.codes, model) for one in coded)
    print("Decoded exactly:", sum(map(np.array_equal, decoded, unseen)))
    model = predictive.steadied(model, fitting)
    made = {
        "real": unseen,
        "drawn": [predictive.draw(SIDE, one.mean(), model, rng) for one in fitting * 4],
        "invented": [predictive.invent(one, 3, model, rng) for one in unseen],
    }
    for name, images in made.items():
        steps = [border_steps(np.array(images), 2 << k) for k in range(6)]
        print(f"Steps at the borders of blocks of 2 to 64, {name}:", np.round(steps, 3))
    print("Bits that trees find: level from the finest, band, size, signed, signed from both")
    for height, band in np.ndindex(3, 3):
        found = found_by_trees(coded, height, band, given.count, given.rounds, rng)
        print(height, band, *(f"{one:.3f}" for one in found), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    for flag in ("swap", "log", "slowest"):
        parser.add_argument(f"--{flag}", action="store_true")
    for option, default in {"side": 512, "count": 120_000, "rounds": 100, "seed": 0}.items():
        parser.add_argument(f"--{option}", type=int, default=default)
    main(parser.parse_args())
