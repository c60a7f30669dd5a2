"""How right the default exponents are: python benchmarks/calibration.py [COUNT] [PART…] [--photographs FOLDER]

It prints the tables of docs/calibration.md, and needs the `bench` dependency group.
"""

import argparse
import os
import warnings
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import fields as f  # noqa: E402
import numpy as np  # noqa: E402
import scaleinvariance as peer  # noqa: E402
from scipy import ndimage  # noqa: E402

import scaleinv  # noqa: E402

SEED = int(os.environ.get("SEED", 20_261_230))
PEER_WAVELETS = {"structure_function": "Increments", "haar": "Haar", "mexican_hat": "Mexican hat"}
PEER_LAGS = np.array([4, 8, 16, 32])
Y, X = np.indices((512, 512)) / 511 - 0.5

# Each spoils a standard surface with H = 0.5.
SPOILT = {
    **{f"Gaussian blur, {px} px": lambda z, rng, px=px: f.blurred(z, px) for px in (0.3, 0.7, 1, 1.5)},
    **{
        f"{shape.capitalize()} blur, {px} px": lambda z, rng, px=px, shape=shape: f.blurred(z, px, shape)
        for shape in ("disc", "box", "long-tailed", "motion")
        for px in (0.7, 1.5)
    },
    **{f"White noise, {share:.0%}": lambda z, rng, share=share: f.noisy(z, share, rng) for share in (0.1, 0.2, 0.3)},
    **{f"Poisson noise, {s:.0%}": lambda z, rng, s=s: f.photon_noise(z, s, rng) for s in (0.1, 0.3)},
    "Blur 1 px and noise 5%": lambda z, rng: f.noisy(f.blurred(z, 1), 0.05, rng),
    "Enlarged 2×": lambda z, rng: ndimage.zoom(z[:256, :256], 2, order=3),
    "Every other pixel": lambda z, rng: f.surface(rng, 1024)[::2, ::2],
    "Point samples": lambda z, rng: f.point_samples(rng, 0.5),
    "About 30 grey levels": lambda z, rng: f.grey(z, 5),
    "JPEG 75": lambda z, rng: f.jpeg(f.grey(z)),
    **{f"Gaps, {share:.2%}": lambda z, rng, share=share: f.with_gaps(z, share, rng) for share in (0.0001, 0.01, 0.1)},
    "Voids of −32768": lambda z, rng: f.with_gaps(np.rint(100 * z), 2e-5, rng, -32768),
    "A lake of −9999": lambda z, rng: f.with_lake(100 * z, -9999),
    "Black surround": lambda z, rng: f.in_disc(f.grey(z), 0),
    "Dark, noisy surround": lambda z, rng: f.in_disc(f.grey(z, 25), rng.poisson(3, z.shape)),
    "Data strip": lambda z, rng: f.annotated(f.grey(z), strip=True),
    "Scale bar": lambda z, rng: f.annotated(f.grey(z), strip=False),
    "Scan-line offsets, 30%": lambda z, rng: z + rng.normal(0, 0.3, (len(z), 1)),
    "Tilt and bow": lambda z, rng: z + 100 * X + 200 * (X**2 + Y**2),
    "False colour, viridis": lambda z, rng: f.rendered(z, "viridis"),
    "False colour, jet": lambda z, rng: f.rendered(z, "jet"),
    "Tone curve": lambda z, rng: np.exp(z / 2),
}
CASCADES = {"Random walk": f.random_walk, "FIF": f.integrated_flux, "Log-Poisson": f.log_poisson}
SINGLE = {
    "Clean": lambda z: z,
    "Masked": f.in_disc,
    "Blurred": lambda z: f.blurred(z, 1),
    "Vignetted": f.vignetted,
    "Tone curve": lambda z: np.exp(z / 2),
}


def generator(*names):
    return np.random.default_rng([SEED, zlib.crc32(repr(names).encode())])


def measured(images):
    found = scaleinv.Analysis(images, orders=(1, 2)).results("hurst", "tau", "log_cumulants", "spectrum")
    hurst, cumulants = found["hurst"], found["log_cumulants"]
    return {
        "H": hurst["value"],
        "low": hurst["low"],
        "high": hurst["high"],
        "τ₁": found["tau"]["value"][0],
        "c1": cumulants["c1"]["value"],
        "c2": cumulants["c2"]["value"],
        "c2 low": cumulants["c2"]["low"],
        "c2 high": cumulants["c2"]["high"],
        "spectral exponent": found["spectrum"]["exponent"],
        "called": cumulants["multifractal"],
        "left out": sum(hurst["left_out_shares"].values()),
        "filler": hurst["left_out_shares"].get("filler lines", 0),
    }


def hurst_of(image):
    return scaleinv.Analysis(image).results("hurst")["hurst"]["value"]


def trials(pool, count, trial, *names):
    rows = list(pool.map(partial(trial, *names), range(count), chunksize=5))
    return {key: np.array([row[key] for row in rows], float) for key in rows[0]}


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def marked(text, met):
    return text if met else f"**{text} miss**"


def covered(found, truth, prefix=""):
    return np.mean((found[f"{prefix}low"] <= truth) & (truth <= found[f"{prefix}high"]))


def clean_trial(hurst, index):
    image = f.surface(generator("clean", hurst, index), 512, hurst)
    found = {"Default": peer.structure_function_hurst(image)[0], "Spectral": peer.spectral_hurst(image)[0]}
    for wavelet, name in PEER_WAVELETS.items():
        lags, moments = peer.wavelet_fluctuation(image, wavelet=wavelet, order=np.array([1, 2]), lags=PEER_LAGS)
        found[name] = np.polyfit(np.log(lags), np.log(moments[0]), 1)[0]
    return measured(image) | found


def clean(pool, count, folder):
    for hurst in (0.2, 0.5, 0.8):
        found = trials(pool, count, clean_trial, hurst)
        ours = rms(found["H"] - hurst)
        theirs = {name: rms(found[name] - hurst) for name in ("Default", "Spectral", *PEER_WAVELETS.values())}
        cells = {"H": hurst, "Scaleinv": marked(f"{ours:.4f}", ours <= min(0.012, *theirs.values()))}
        yield cells | {"Covered": f"{covered(found, hurst):.0%}"} | {k: f"{v:.4f}" for k, v in theirs.items()}


def cascade_trial(name, c2, side, index):
    return measured(CASCADES[name](generator(name, c2, side, index), c2, side=side))


def cascades(pool, count, folder):
    for name in CASCADES:
        for c2 in (-0.04, -0.08):
            cells = {"Field": name, "c2": c2}
            for side, target in ((512, 0.01), (64, 0.035)):
                found = trials(pool, count, cascade_trial, name, c2, side)
                error, called = rms(found["c2"] - c2), found["called"].mean()
                cells[f"RMS error, {side}²"] = marked(f"{error:.4f}", error <= target)
                cells[f"Covered, {side}²"] = f"{covered(found, c2, 'c2 '):.0%}"
                cells[f"Found, {side}²"] = marked(f"{called:.0%}", called >= 0.9 or side < 512)
            yield cells


def spoilt_trial(name, index):
    rng = generator(name, index)
    return measured(SPOILT[name](f.surface(rng), rng))


def spoilt(pool, count, folder):
    for name in SPOILT:
        found, cells = trials(pool, count, spoilt_trial, name), {"Spoilt by": name}
        for key, truth, limit in (
            ("H", 0.5, 0.03),
            ("τ₁", 0.5, 0.03),
            ("c1", 0.5, 0.03),
            ("spectral exponent", 3, 0.06),
        ):
            bias = found[key].mean() - truth
            cells[f"Bias of {key}"] = marked(f"{bias:+.3f}", abs(bias) <= limit)
        share, called = covered(found, 0.5), found["called"].mean()
        cells |= {"RMS error of H": f"{rms(found['H'] - 0.5):.3f}", "Covered": marked(f"{share:.0%}", share >= 0.88)}
        yield cells | {"Multifractal": marked(f"{called:.0%}", called <= 0.05)}


def single_trial(side, images, index):
    rng = generator("single", side, images, index)
    hurst = rng.uniform(0.2, 0.8)
    surfaces = [f.surface(rng, side, hurst) for _ in range(images)]
    verdicts = (scaleinv.Analysis([spoil(z) for z in surfaces]).results("log_cumulants") for spoil in SINGLE.values())
    return {name: found["log_cumulants"]["multifractal"] for name, found in zip(SINGLE, verdicts, strict=True)}


def single(pool, count, folder):
    for side, images in ((64, 1), (128, 1), (256, 1), (512, 1), (1024, 1), (64, 10), (128, 50), (64, 200), (256, 200)):
        sets = count if images <= 10 else max(count * 5 // images, 2)
        found = trials(pool, sets, single_trial, side, images)
        cells = {name: marked(f"{called.mean():.0%}", called.mean() <= 0.05) for name, called in found.items()}
        yield {"Side": side, "Images": images, "Trials": sets} | cells


def photograph_trial(paths, index):
    image = scaleinv.read_image(paths[index])
    found, scene, rng = measured(image), image[:, 2:-2], generator("photograph", index)
    spoilt = {"Blur of 1 px": f.blurred(scene, 1), "Noise of 20%": f.noisy(scene, 0.2, rng)}
    return found | {name: hurst_of(one) - found["H"] for name, one in spoilt.items()}


def photographs(pool, count, folder):
    if paths := tuple(sorted(Path(folder or os.devnull).glob("*.iml"))):
        found = trials(pool, len(paths), photograph_trial, paths)
        cells = {key: f"{found[key].mean():.3f} ± {found[key].std():.3f}" for key in ("H", "c2")}
        cells |= {
            key: marked(f"{rms(found[key]):.3f}", rms(found[key]) <= 0.05) for key in ("Blur of 1 px", "Noise of 20%")
        }
        masked = np.max(found["left out"] - found["filler"])
        yield {"Images": len(paths)} | cells | {"Scene masked": marked(f"{masked:.1%}", not masked)}


def moved_trial(kind, side, folder, index):
    rng = generator("moved", kind, side, index)
    if kind == "Photograph":
        paths = sorted(Path(folder).glob("*.iml"))
        top, left = rng.integers(2, 500, 2)
        image = scaleinv.read_image(paths[index % len(paths)])[top : top + side, left : left + side]
    else:
        image = f.surface(rng, side)
    region, (down, across) = f.in_disc(image), rng.integers(1, 8, 2)
    moves = {
        "Shifted in its frame": np.pad(region, ((down, 0), (across, 0)), constant_values=np.nan),
        "Flipped": region[::-1],
        "Turned": np.rot90(region),
    }
    found = {name: hurst_of(one) - hurst_of(region) for name, one in moves.items()}
    return found | {"Slid over the image": hurst_of(image[down:, across:]) - hurst_of(image[:-down, :-across])}


def moved(pool, count, folder):
    for kind in ("Surface", "Photograph") if folder else ("Surface",):
        for side in (64, 512):
            found = trials(pool, count, moved_trial, kind, side, folder)
            slid = {"Slid over the image, RMS": f"{rms(found.pop('Slid over the image')):.4f}"}
            cells = {name: marked(f"{abs(gaps).max():.4f}", abs(gaps).max() <= 0.01) for name, gaps in found.items()}
            yield {"Region": f"{kind}, {side} px"} | cells | slid


def main():
    parts = {part.__name__: part for part in (clean, cascades, spoilt, single, photographs, moved)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--photographs", metavar="FOLDER", help="of van Hateren's .iml files")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Array size")
    peer.set_num_threads(1)
    with ProcessPoolExecutor() as pool:
        for name in options.parts or parts:
            for place, row in enumerate(parts[name](pool, options.count, options.photographs)):
                if not place:
                    print(f"\n## {name.capitalize()}\n\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
                print(f"| {' | '.join(map(str, row.values()))} |".replace("-0", "−0"), flush=True)


if __name__ == "__main__":
    main()
