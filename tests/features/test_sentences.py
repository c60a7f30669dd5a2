"""Every panel answers in one short sentence, which keeps what a user must know before quoting a number."""

import re

import numpy as np
import pytest
from scipy import ndimage
from skimage.data import astronaut

import plain
from scaleinv import Analysis, ScaleinvError, features
from scaleinv.export.sources import part_named

# Bold letters in a line across a workspace at 1366×768, less what wrapping and a panel's buttons waste.
LINE = 134
LONGEST_PLAIN = 120  # before a scramble or a pin is mentioned
PANELS = [panel for panel in features.panels().values() if not panel.starts_with]


def surface(hurst=0.5, seed=1, side=128):
    return plain.brownian((side, side), hurst, np.random.default_rng(seed))


def spots(seed=1):
    points = np.random.default_rng(seed).random((256, 256)) < 0.002
    return ndimage.gaussian_filter(points * 1.0, 4) + 1e-5 * surface(0.1, seed, 256)


def two_groups(folder):
    for name, hurst in (("untreated controls", 0.3), ("treated for a fortnight", 0.7)):
        (folder / name).mkdir()
        for k in range(5):
            np.save(folder / name / f"{name}, dish {k}, field of view 12.npy", surface(hurst, k + round(10 * hurst)))
    return Analysis(folder)


def altered_and_pinned(folder):
    original, analysis = two_groups(folder), Analysis(folder, scramble=True)
    analysis.pin(original)
    analysis.pin(Analysis(folder, blur=1))
    return analysis


def colour_and_grey(folder):
    return Analysis([astronaut()[:256, :256], astronaut()[256:, 256:], surface(side=256)])


INPUTS = {
    "two groups": two_groups,
    "scrambled and pinned": altered_and_pinned,
    "a micrograph": lambda folder: Analysis(spots()),
    "a shape": lambda folder: Analysis(surface(side=256) > np.median(surface(side=256))),
    "scans": lambda folder: Analysis([surface(), surface(seed=2)], heights="nm", pixel_size=2, unit="nm"),
    "colour and grey": colour_and_grey,
}


def two_lines(panel):
    row = {one.place: one.width for one in features.panels().values() if one.place[:2] == panel.place[:2]}
    return 2 * LINE * panel.width / sum(row.values())


@pytest.mark.parametrize("kind", INPUTS)
def test_every_answer_is_one_sentence_of_two_lines(kind, tmp_path):
    analysis, answers = INPUTS[kind](tmp_path), {}
    for panel in PANELS:
        one_image = {"only_selected": True} if hasattr(panel.controls, "only_selected") else {}
        try:
            answers[panel.key] = analysis.figure(panel.key, **one_image).answer
        except ScaleinvError:
            continue
    assert len(answers) >= 5
    for key, answer in answers.items():
        assert answer.endswith(".") and not re.search(r"\.\s|\bnan\b", answer), answer
        assert len(answer) <= two_lines(features.panel(key)), answer
        assert analysis.study.pins or len(answer) <= LONGEST_PLAIN, answer


def test_no_h_is_quoted_where_there_is_no_single_one():
    analysis = Analysis(spots())
    figure = analysis.figure("hurst")
    assert "no single H" in figure.answer and "H =" not in figure.answer and "H =" in figure.note
    assert "no single H" in analysis.figure("estimates").answer
    assert "no single exponent" in analysis.figure("spectrum").answer
    assert "Power falls as" in Analysis(surface()).figure("spectrum").answer


def test_the_table_marks_the_images_that_have_no_single_h():
    images = [spots(), surface(side=len(spots()))]
    analysis = Analysis(images)
    assert [row["power_law"] for row in analysis.table()] == [0, 1]
    assert [Analysis(image).exponents().power_law for image in images] == [False, True]
    assert "1 having no single H" in analysis.figure("images").answer


def test_a_scramble_and_the_first_pin_stay_in_the_sentence(tmp_path):
    figure = altered_and_pinned(tmp_path).figure("hurst")
    assert "(scrambled); H differs by" in figure.answer and "pin 2" not in figure.answer and "pin 2" in figure.note


@pytest.mark.parametrize(("fold", "is_news"), [(1.22, False), (2, True)])
def test_slight_anisotropy_is_left_to_the_details(fold, is_news):
    images = [surface(seed=seed, side=512) for seed in range(3)]
    angle = np.arctan2(np.fft.fftfreq(512)[:, None], np.fft.rfftfreq(512))
    gain = fold ** (np.cos(angle) ** 2)
    analysis = Analysis([np.fft.irfft2(np.fft.rfft2(image) * gain)[32:-32, 32:-32] for image in images])
    assert analysis.directions().anisotropic and "anisotropic" in analysis.figure("hurst").note
    for key in ("hurst", "directions"):
        assert ("anisotropic" in analysis.figure(key).answer) == is_news


def test_a_scan_has_heights_and_no_contrast():
    plot = Analysis(surface(), heights="nm").figure("hurst").panes[0]
    assert (plot.title, plot.y.label) == ("Height at each scale", "relative height")
    assert part_named({"Height": plot}, "Contrast") is plot


@pytest.mark.parametrize(("scramble", "title"), [(False, "Red–green a*"), (True, "Scrambled, a*")])
def test_a_picture_of_one_opponent_channel_is_named_for_it(scramble, title):
    analysis = Analysis(astronaut()[:128, :128], channel="red-green", wavelet="haar", scramble=scramble)
    assert analysis.figure("codec").panes[0].title == title
    assert analysis.pane("codec", "Original")


def test_pins_take_other_colours_than_the_groups(tmp_path):
    plot = altered_and_pinned(tmp_path).figure("group_tests").panes[1]
    assert len({curve.colour for curve in plot.curves if curve.style == "points"}) == 4
