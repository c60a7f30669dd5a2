"""How steady and how right the default exponents are: python benchmarks/calibration.py [COUNT] [PART…] [--data FOLDER]

It prints the tables behind docs/calibration.md, and marks each figure that is past its limit.
"""

import argparse
import os
import zlib
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "SCALEINV_CACHE_MB": "0"}

import fields as f
import numpy as np
import tifffile

import scaleinv

SEED = int(os.environ.get("SEED", 20_270_311))
SCRATCH = TemporaryDirectory()
Y, X = np.indices((512, 512)) / 511 - 0.5

REAL = {
    "Photographs": ["vanhateren/*.iml"],
    "Micrographs": ["cells/*", "cells/embryo/*0000.tif", "instruments/nuclei/hoechst.tif"],
    "Scans": ["scans/*", "instruments/surfaces/*"],
}
COPIES = {"matrix-3.txt"}  # di-3.di, as text
SLIGHT = {"Crop 2 px": lambda z, rng: z[2:, 2:], "Noise 0.2%": lambda z, rng: f.noisy(z, 0.002, rng)}
CHANGES = SLIGHT | {
    "Bin 2×": lambda z, rng: f.binned(z),
    "Blur 1 px": lambda z, rng: f.blurred(z, 1),
    "Sharpen": lambda z, rng: f.sharpened(z),
    "Noise 10%": lambda z, rng: f.noisy(z, 0.1, rng),
    "JPEG 75": lambda z, rng: f.jpeg(f.full_range(z)),
}

# Each spoils a surface of deviation 1.
SPOILT = {
    **{f"Blur {px} px": lambda z, rng, px=px: f.blurred(z, px) for px in (0.5, 1, 1.5, 2)},
    **{f"Noise {share:.0%}": lambda z, rng, share=share: f.noisy(z, share, rng) for share in (0.1, 0.2, 0.3)},
    "Photon noise 30%": lambda z, rng: f.photon_noise(z, 0.3, rng),
    **{f"JPEG {quality}": lambda z, rng, quality=quality: f.jpeg(f.grey(z), quality) for quality in (90, 75, 50)},
    "Sharpened": lambda z, rng: f.sharpened(f.blurred(z, 0.6)),
    "Scars": f.scarred,
    "Terraces": lambda z, rng: np.rint(500 + 5 * z).astype(np.int16),
    "Gaps, 1%": lambda z, rng: f.with_gaps(z, 0.01, rng),
    "Voids of −32768": lambda z, rng: f.with_gaps(np.rint(500 + 50 * z), 2e-5, rng, -32768),
    "A lake of −9999": lambda z, rng: f.with_lake(500 + 50 * z, -9999),
    "Black surround": lambda z, rng: f.in_disc(f.grey(z), 0),
    "Data strip": lambda z, rng: f.annotated(f.grey(z), strip=True),
    "Scale bar": lambda z, rng: f.annotated(f.grey(z), strip=False),
    "False colour": lambda z, rng: f.rendered(z, "jet"),
    "False colour, as a palette": lambda z, rng: saved(f.full_range(z), colormap=f.palette("jet")),
    "Scan-line offsets, 30%": lambda z, rng: z + rng.normal(0, 0.3, (len(z), 1)),
    "Tilt and bow": lambda z, rng: z + 100 * X + 200 * (X**2 + Y**2),
    **{f"Oblong pixels, 1:{step}": lambda z, rng, step=step: with_fewer_lines(z, step) for step in (2, 4)},
    "Tone curve": lambda z, rng: np.exp(z / 2),
}
OTHER_HURST = {"Sharpened": 0.2, "Terraces": 0.8, "Tone curve": 0.3}  # than 0.5
OTHER_LIMIT = {"Blur 1.5 px": 0.07, "Terraces": 0.07}  # than 0.05

# The H behind each, if it has one; the field; and any settings.
LAWLESS = {
    "Blunt tip": (0.5, lambda rng: f.under_tip(5 * f.surface(rng)), {}),
    "Speckle": (0.5, lambda rng: f.speckled(f.surface(rng), rng), {}),
    "Blur 4 px": (0.5, lambda rng: f.noisy(f.blurred(f.surface(rng), 4), 0.002, rng), {}),
    "The same with `--blur 4`": (0.5, lambda rng: f.noisy(f.blurred(f.surface(rng), 4), 0.002, rng), {"blur": 4}),
    "Roll-off": (0.8, f.rolled_off, {}),
    "Sky and ground": (None, f.sky_and_ground, {}),
    "Cells on black": (None, f.cells_on_black, {}),
}
SINGLE = {
    "Clean": lambda z: z,
    "Masked": f.in_disc,
    "Blurred": lambda z: f.blurred(z, 1),
    "Vignetted": f.vignetted,
    "Tone curve": lambda z: np.exp(z / 2),
}


def generators(count, *names):
    return (np.random.default_rng([SEED, zlib.crc32(repr(names).encode()), index]) for index in range(count))


def saved(pixels, **options):
    tifffile.imwrite(path := Path(SCRATCH.name, f"{uuid4()}.tif"), pixels, **options)
    return path


def with_fewer_lines(image, step):
    return saved(image[::step].astype("f4"), imagej=True, resolution=(1, 1 / step), metadata={"unit": "um"})


def measured(images, **settings):
    analysis = scaleinv.Analysis(images, **settings)
    hurst, scaling, verdict = analysis.hurst(), analysis.exponents(), analysis.intermittency()
    estimates = {"H": hurst, "bend": verdict.intermittency, "c2": analysis.multifractal().cumulants[1]}
    return {
        **{key: one.value for key, one in estimates.items()},
        **{f"{key} ends": (one.low, one.high) for key, one in estimates.items()},
        "multiscaling": verdict.multiscaling,
        "multifractal": verdict.multifractal,
        "warned": bool(scaling.warning) and scaling.dimension is None,
    }


def columns(rows):
    rows = list(rows)
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def marked(value, form, low=-np.inf, high=np.inf):
    return f"{value:{form}}" if low <= value <= high else f"**{value:{form}} miss**"


def covered(found, key, truth, least=0):
    low, high = found[f"{key} ends"].T
    return marked(np.mean((low <= truth) & (truth <= high)), ".0%", low=least)


def false_verdicts(found):
    return f"{marked(found['multifractal'].mean(), '.0%', high=0.05)} ({found['multiscaling'].mean():.0%})"


@cache
def real_images(folder, kind, side=768):
    """The middle of each that can be read. Those with gaps are passed over, since they cannot be blurred."""
    images = []
    for path in sorted(path for pattern in REAL[kind] for path in folder.glob(pattern) if path.name not in COPIES):
        with suppress(scaleinv.ScaleinvError):
            image = scaleinv.read_image(path)[:, 2:-2]  # van Hateren's outer columns are filler
            top, left = (max(length - side, 0) // 2 for length in image.shape)
            images.append(image[top : top + side, left : left + side])
    return [image for image in images if min(image.shape) >= 64 and np.isfinite(image).all()]


@cache
def unchanged(folder, kind):
    return columns(map(measured, real_images(folder, kind)))


@cache
def moves(folder, kind, change):
    images = real_images(folder, kind)
    settings = {"scales": (3.5, 50)} if change == "Bin 2×" else {}  # the same lengths
    changed = map(CHANGES[change], images, generators(len(images), kind, change))
    after = columns(measured(image, **settings) for image in changed)
    return {key: abs(after[key] - unchanged(folder, kind)[key]) for key in ("H", "bend", "c2")}


def steadiness(count, folder):
    for change in CHANGES:
        photographs, micrographs, scans = (moves(folder, kind, change) for kind in REAL)
        yield {
            "Change": change,
            "H, photographs": marked(rms(photographs["H"]), ".3f", high=0.05),
            "H, micrographs": marked(rms(micrographs["H"]), ".3f", high=0.05),
            "H, scans (median)": marked(np.median(scans["H"]), ".3f", high=0.05),
            "Intermittency, photographs": marked(rms(photographs["bend"]), ".3f", high=0.06),
            "Intermittency, micrographs": f"{rms(micrographs['bend']):.3f}",
        }


def worst(count, folder):
    for change in SLIGHT:
        found = {key: np.hstack([moves(folder, kind, change)[key] for kind in REAL]) for key in ("H", "bend", "c2")}
        yield {
            "Change": change,
            "Largest move of H": marked(found["H"].max(), ".3f", high=0.03),
            "Of intermittency": marked(found["bend"].max(), ".3f", high=0.03),
            "c2 moves by 0.05 or less": marked(np.mean(found["c2"] <= 0.05), ".0%", low=0.95),
        }


def sets(count, folder):
    for kind in REAL:
        found = unchanged(folder, kind)
        cells = {"Set": kind, "Images": len(found["H"]), "No single H": found["warned"].sum()}
        cells |= {word.capitalize(): found[word].sum() for word in ("multiscaling", "multifractal")}
        # Only the photographs are a sample of one population.
        verdict = scaleinv.Analysis(real_images(folder, kind)).intermittency() if kind == "Photographs" else None
        yield cells | {"As one set": verdict.text + " **miss**" * (not verdict.multiscaling) if verdict else ""}


def clean(count, folder):
    for hurst in (0.2, 0.5, 0.8):
        images = [f.surface(rng, 512, hurst) for rng in generators(count * 5 // 2, "clean", hurst)]
        found, plain = columns(map(measured, images)), columns(measured(image, blur=0) for image in images)
        yield {
            "H": hurst,
            "RMS error": marked(rms(found["H"] - hurst), ".4f", high=0.035),
            "Covered": covered(found, "H", hurst, 0.9),
            "RMS error, `--blur 0`": marked(rms(plain["H"] - hurst), ".4f", high=0.012),
            "Covered, `--blur 0`": covered(plain, "H", hurst, 0.9),
            "No single H": f"{found['warned'].mean():.0%}",
            "Multifractal (multiscaling)": false_verdicts(found),
        }


def spoilt(count, folder):
    for name, spoil in SPOILT.items():
        hurst, limit = OTHER_HURST.get(name, 0.5), OTHER_LIMIT.get(name, 0.05)
        found = columns(measured(spoil(f.surface(rng, 512, hurst), rng)) for rng in generators(count, name))
        yield {
            "Spoilt by": name,
            "H": hurst,
            "Bias": marked(found["H"].mean() - hurst, "+.3f", -limit, limit),
            "RMS error": f"{rms(found['H'] - hurst):.3f}",
            "Covered": covered(found, "H", hurst),
            "No single H": f"{found['warned'].mean():.0%}",
            "Multifractal (multiscaling)": false_verdicts(found),
        }


def sizes(count, folder):
    images = [f.surface(rng, 512 if k < 8 else 64) for k, rng in enumerate(generators(12, "sizes"))]
    alone, mixed = (scaleinv.Analysis(some).exponents().by_image[:8] for some in (images[:8], images))
    yield {"Move of τ_p in eight of 512², beside four of 64²": marked(abs(alone - mixed).max(), ".3f", high=1e-9)}


def lawless(count, folder):
    for name, (hurst, field, settings) in LAWLESS.items():
        found = columns(measured(field(rng), **settings) for rng in generators(count, name))
        yield {
            "Case": name,
            "H behind it": hurst or "",
            "Mean slope": f"{found['H'].mean():.2f}",
            "No single H": f"{found['warned'].mean():.0%}",
            "That, or H within 0.08": (
                marked(np.mean(found["warned"] | (abs(found["H"] - hurst) <= 0.08)), ".0%", low=0.95) if hurst else ""
            ),
            "Multifractal (multiscaling)": false_verdicts(found),
        }


def cascades(count, folder):
    kinds = {"Log-normal": (f.random_walk, count * 5 // 2), "Log-Poisson": (f.log_poisson, max(count // 2, 1))}
    for (name, (field, trials)), c2 in product(kinds.items(), (-0.04, -0.08)):
        found = columns(measured(field(rng, c2)) for rng in generators(trials, name, c2))
        bend = c2 if name == "Log-normal" else c2 * (0.3 / np.log(0.7)) ** 2  # ((1 − β)/ln β)²
        yield {
            "Cascade": name,
            "c2": c2,
            "Images": trials,
            "RMS error of c2": marked(rms(found["c2"] - c2), ".4f", high=0.012),
            "c2 covered": covered(found, "c2", c2),
            "RMS error of intermittency": marked(rms(found["bend"] - bend), ".4f", high=0.02),
            "Intermittency covered": covered(found, "bend", bend),
            "Multiscaling": marked(found["multiscaling"].mean(), ".0%", low=0.9),
            "Multifractal": marked(found["multifractal"].mean(), ".0%", low=0.9),
        }


def single(count, folder):
    for side, images in ((64, 1), (128, 1), (256, 1), (64, 10), (128, 50)):
        trials, rows = count if images <= 10 else max(count // 4, 1), {name: [] for name in SINGLE}
        for rng in generators(trials, "single", side, images):
            hurst = rng.uniform(0.2, 0.8)
            surfaces = [f.surface(rng, side, hurst) for _ in range(images)]
            for name, spoil in SINGLE.items():
                rows[name].append(measured([spoil(z) for z in surfaces]))
        cells = {name: false_verdicts(columns(found)) for name, found in rows.items()}
        yield {"Side": side, "Images": images, "Trials": trials} | cells


def regions(count, folder):
    for shape, (light, brightness) in product(("Squares", "Discs"), {"dim": 4, "bright": 40}.items()):
        cells = {"Regions": f"{shape}, {light}"}
        for sigma in (0, 0.6, 1.2):
            rngs = generators(max(count // 8, 2), shape, light, sigma)
            files = (f.regions(rng, shape == "Discs", brightness, sigma) for rng in rngs)
            found = [scaleinv.Analysis(saved(z.astype("f4")), regions=saved(marks)).hurst().value for z, marks in files]
            cells[f"Blur {sigma} px"] = f"{marked(np.mean(found), '.3f', 0.44, 0.56)} ± {np.std(found, ddof=1):.3f}"
        yield cells


def main():
    real, known = (steadiness, worst, sets), (clean, spoilt, sizes, lawless, cascades, single, regions)
    parts = {part.__name__: part for part in real + known}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=40)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="of real images; see docs/calibration.md")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if options.data and (lacking := [kind for kind in REAL if not real_images(options.data, kind)]):
        parser.error(f"{options.data} has no {lacking[0].lower()}")
    for name in options.parts or parts:
        print(f"\n## {name.capitalize()}\n")
        if parts[name] in real and not options.data:
            print("This needs --data.")
            continue
        for place, row in enumerate(parts[name](options.count, options.data)):
            if not place:
                print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
            print(f"| {' | '.join(map(str, row.values()))} |".replace("-0", "−0"), flush=True)


if __name__ == "__main__":
    with SCRATCH:
        main()
