"""Whole sets, colour and real displays, judged from the saved files alone."""

import numpy as np
import pytest
from imagecodecs import imread
from PIL import Image
from skimage import data

import scaleinv
from scaleinv import ScaleinvError
from scaleinv.cli import main

REC_709 = [0.2126, 0.7152, 0.0722]
PHOTOGRAPHS = [data.astronaut()[::3, ::3], data.chelsea()[::2, ::2], data.camera()[::4, ::4], data.coins()[::2, ::2]]


def saved(folder, rows):
    levels = [imread(folder / row["file"]) for row in rows]
    return [one / np.iinfo(one.dtype).max for one in levels]


def luminance(light):
    return light @ REC_709 if light.ndim == 3 else light


def power(light):
    """With the frequency of each term, in cycles per pixel."""
    down, across = map(np.fft.fftfreq, light.shape)
    return np.abs(np.fft.fft2(light - light.mean())) ** 2, np.hypot(down[:, None], across)


def decibels_apart(lights):
    """The worst picture's RMS distance from the mean, in rings that are not those of the equating."""
    side = min(lights[0].shape)
    worst = 0
    for edges in (np.arange(0.5, side / 2) / side, np.geomspace(2 / side, 0.5, 14)):
        rings = np.array([10 * np.log10(np.histogram(f, edges, weights=p)[0]) for p, f in map(power, lights)])
        worst = max(worst, np.sqrt(np.mean((rings - rings.mean(axis=0)) ** 2, axis=1)).max())
    return worst


def assert_alike(lights):
    assert [one.mean() for one in lights] == pytest.approx([0.5] * len(lights), rel=0.005)
    assert [one.std() for one in lights] == pytest.approx([lights[0].std()] * len(lights), rel=0.005)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("equate", ["contrast", "histogram", "spectrum", "both"])
def test_a_set_shares_what_was_equated_and_the_table_says_what_was_not(tmp_path, equate, bits):
    rows = scaleinv.generate("equated", tmp_path, photograph=PHOTOGRAPHS, equate=equate, bits=bits, rms=0.3)
    pictures = saved(tmp_path, rows)
    assert [one.shape for one in pictures] == [(128, 128, 3)] * 2 + [(128, 128)] * 2
    assert_alike(lights := list(map(luminance, pictures)))
    assert (decibels_apart(lights) < 0.5) == (equate in ("spectrum", "both"))
    assert (max(row["spectrum_apart_db"] for row in rows) < 0.5) == (equate in ("spectrum", "both"))
    ranked = np.array([np.sort(one, axis=None) for one in lights])
    apart = np.sqrt(np.mean((ranked - ranked.mean(axis=0)) ** 2, axis=1)) / ranked.mean(axis=0).std()
    assert (apart.max() < 0.02) == (equate in ("histogram", "both"))
    assert [row["histogram_apart"] for row in rows] == pytest.approx(apart, abs=0.005)
    likeness = np.corrcoef(lights[2].ravel(), PHOTOGRAPHS[2].ravel())[0, 1]
    assert likeness > 0.7 and rows[2]["likeness"] == pytest.approx(likeness)


def test_a_set_is_equated_as_seen_through_its_aperture(tmp_path):
    rows = scaleinv.generate("equated", tmp_path, photograph=PHOTOGRAPHS, aperture=0.3)
    assert_alike(lights := list(map(luminance, saved(tmp_path, rows))))
    assert decibels_apart(lights) < 0.5


def test_linear_scenes_are_equated_with_colour_photographs(tmp_path, shared_data):
    sources = [*sorted(shared_data.glob("vanhateren/*.iml"))[:4], data.coffee(), data.rocket()]
    rows = scaleinv.generate("equated", tmp_path, photograph=sources, width=240, height=160)
    assert_alike(lights := list(map(luminance, saved(tmp_path, rows))))
    assert decibels_apart(lights) < 0.5


def test_the_command_equates_a_folder_whose_result_opens_as_a_set(tmp_path, capsys):
    for group, pixels in zip("ab", PHOTOGRAPHS, strict=False):
        (tmp_path / "in" / group).mkdir(parents=True)
        Image.fromarray(pixels).save(tmp_path / "in" / group / "same.png")
    assert main(f"generate equated --photograph {tmp_path / 'in'} --out {tmp_path / 'out'}".split()) == 0
    assert "Spectrum apart" in capsys.readouterr().out
    assert len(scaleinv.Analysis(tmp_path / "out").table()) == 2


def test_colour_comes_back_as_it_was_and_fades_with_the_phases(tmp_path):
    cat = PHOTOGRAPHS[1] / 255
    grey = luminance(cat)
    own = {"mean": grey.mean(), "rms": grey.std() / grey.mean()}
    rows = scaleinv.generate("phase-mixed", tmp_path, photograph=PHOTOGRAPHS[1], share=[0, 1], **own)
    whole, scrambled = saved(tmp_path, rows)
    assert whole == pytest.approx(cat, abs=1e-4)
    redness = [(one[..., 0] - one[..., 1]).ravel() for one in (cat, scrambled)]
    assert abs(np.corrcoef(redness)[0, 1]) < 0.3 and redness[1].mean() == pytest.approx(redness[0].mean(), rel=0.1)


def test_colour_leaves_the_luminance_as_it_is_in_grey(tmp_path):
    rows = scaleinv.generate("surrogate", tmp_path, photograph=PHOTOGRAPHS[0], colour=["keep", "grey"], rms=0.5)
    coloured, grey = saved(tmp_path, rows)
    assert coloured.ndim == 3 and luminance(coloured) == pytest.approx(grey, abs=1e-4)


def test_each_photograph_has_its_own_random_numbers(tmp_path):
    first, second = saved(tmp_path, scaleinv.generate("surrogate", tmp_path, photograph=[data.grass()[:99, :99]] * 2))
    assert abs(np.corrcoef(first.ravel(), second.ravel())[0, 1]) < 0.2


def monitor(shares):
    """In cd/m². It has a grey black, and is no power law."""
    return 2 + 90 * shares**2.4 + 28 * np.sin(np.pi * shares / 2) ** 4


@pytest.mark.parametrize(("bits", "mean", "rms"), [(8, 0.2, 0.3), (16, 0.1, 0.8), (8, 0.5, 0.6)])
def test_a_gamma_table_gives_the_light_that_was_asked_for(tmp_path, bits, mean, rms):
    table = tmp_path / "monitor.csv"
    lines = [f"{level};{monitor(level / 255):.3f}".replace(".", ",") for level in range(255, -1, -15)]
    table.write_text("\n".join(["Stufe;cd/m²", *lines]), "utf-16")
    asked = {"side": 128, "hurst": 0, "mean": mean, "rms": rms}
    [shares] = saved(tmp_path, scaleinv.generate("brownian", tmp_path, gamma_table=table, bits=bits, **asked))
    light = monitor(shares) / monitor(1)
    assert (light.mean(), light.std() / light.mean()) == pytest.approx((mean, rms), rel=0.003)
    [linear] = saved(tmp_path / "linear", scaleinv.generate("brownian", tmp_path / "linear", **asked))
    unclipped = (shares > 0) & (shares < 1)
    assert np.corrcoef(light[unclipped], linear[unclipped])[0, 1] > 0.9995


def test_a_file_says_how_it_is_encoded_and_is_read_as_stored(tmp_path):
    [row] = scaleinv.generate("noise", tmp_path, side=64, display_gamma=2.2)
    with Image.open(tmp_path / row["file"]) as file:
        assert file.info["gamma"] == pytest.approx(1 / 2.2, abs=1e-5) and "^ 2.2" in file.info["Encoding"]
        assert np.array_equal(scaleinv.read_image(tmp_path / row["file"]), file)


def test_an_aperture_fades_to_the_mean_and_keeps_the_contrast_inside(tmp_path):
    [light] = saved(tmp_path, scaleinv.generate("noise", tmp_path, width=400, height=300, aperture=0.5, mean=0.3))
    down, across = np.indices((300, 400))
    radius = np.hypot(down - 149.5, across - 199.5) / 150
    assert light[radius >= 1] == pytest.approx(0.3, abs=1e-5)
    contrasts = [light[ring].std() / 0.3 for ring in (radius < 0.5, abs(radius - 0.75) < 0.02)]
    assert contrasts == pytest.approx([0.2, 0.1], rel=0.04)


def test_a_band_is_in_cycles_per_degree(tmp_path):
    # From 114.6 cm a degree is 20 mm, or 40 of these pixels.
    rows = scaleinv.generate("noise", tmp_path, band_low=2, band_high=8, distance=114.6, pitch=0.5)
    spectrum, frequency = power(saved(tmp_path, rows)[0])
    amplitudes = np.sqrt([spectrum[abs(frequency * 40 - at) < 0.1].mean() for at in (1, 2, 4, 8, 13)])
    assert amplitudes / amplitudes[2] == pytest.approx([0, 0.5, 1, 0.5, 0], abs=0.06)


@pytest.mark.parametrize(
    ("kind", "asked", "words"),
    [
        ("equated", {"photograph": PHOTOGRAPHS[0]}, "at least two"),
        ("equated", {"photograph": [*PHOTOGRAPHS, np.eye(20)]}, "array 4 is 20×20"),
        ("equated", {"photograph": PHOTOGRAPHS, "width": 150}, "array 2 is 128×128"),
        ("noise", {"band_high": 50}, "cycles per degree"),
        ("noise", {"band_low": 4, "band_high": 2}, "must be under"),
        ("noise", {"gamma_table": [(0, 1), (128, 90), (255, 50)]}, "must rise"),
        ("noise", {"gamma_table": [(0, 1), (128, 20), (240, 90)]}, "from 0 to white"),
        ("noise", {"gamma_table": [1, 20, 90]}, "two numbers"),
        ("noise", {"gamma_table": [(0, 20), (128, 40), (255, 100)], "mean": 0.1}, "darker"),
        ("noise", {"gamma_table": [(0, 1), (128, 20), (255, 90)], "display_gamma": 2}, "not both"),
    ],
)
def test_what_cannot_be_shown_is_refused(tmp_path, kind, asked, words):
    with pytest.raises(ScaleinvError, match=words):
        scaleinv.generate(kind, tmp_path / "new", **asked)
    assert not list(tmp_path.iterdir())
