import csv
import shutil

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose
from scipy import ndimage, stats

import plain
from scaleinv import Analysis, ScaleinvError
from scaleinv.cli import main
from scaleinv.export.methods import methods
from scaleinv.features.groups.wording import rounded
from scaleinv.maths.resampling import Estimate


def surfaces(hursts, side=128, seed=1):
    rng = np.random.default_rng(seed)
    return [plain.brownian((side, side), hurst, rng) for hurst in hursts]


def groups(images, **options):
    return Analysis(images, **options).results("groups")["groups"]


def least(found):
    chances = [found["tau_probability"], *(test["probability"] for test in found["tests"].values())]
    return min(chance for chance in chances if chance is not None)


def stack(path, images, axes="ZYX", **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(path, np.float32(images), imagej=True, metadata={"axes": axes, "unit": "um"}, **options)


def test_groups_that_differ_are_told_apart_and_what_is_drawn_is_tested():
    analysis = Analysis({"rough": surfaces([0.3] * 8, 256), "smooth": surfaces([0.7] * 8, 256, 2)})
    found = analysis.results("groups")["groups"]
    for measure, truths in {"hurst": (0.3, 0.7), "c1": (0.3, 0.7), "spectral_exponent": (2.6, 3.4)}.items():
        test = found["tests"][measure]
        assert_allclose(
            [test["means"][name]["value"] for name in ("rough", "smooth")], truths, atol=0.06 * (1 + (truths[0] > 2))
        )
        assert test["uncorrected"] <= test["probability"] < 0.002
    assert found["tau_probability"] < 0.002 and found["tests"]["c2"]["probability"] > 0.05
    rough, smooth = np.reshape([row["hurst"] for row in analysis.table()], (2, 8))
    change = found["tests"]["hurst"]["difference"]
    assert (change["low"], change["high"]) == pytest.approx(
        stats.ttest_ind(smooth, rough, equal_var=False).confidence_interval()
    )
    assert "H is higher in smooth by 0." in analysis.figure("group_tests").answer
    assert analysis.figure("group_tests").panes[1].curves[0].y == pytest.approx(rough)


def test_curves_are_means_of_images_even_with_the_papers_estimator():
    analysis = Analysis({"one": surfaces([0.5] * 4), "mixed": surfaces([0.2, 0.4, 0.6, 0.8], seed=2)}, wavelet="haar")
    means = analysis.results("groups")["groups"]["tests"]["tau_2"]["means"]
    for curve in analysis.figure("groups").panes[0].curves:
        assert curve.y[curve.x == 2] == pytest.approx(means[curve.label.split()[0]]["value"])


def test_copies_and_the_pages_of_a_file_count_once(tmp_path):
    scenes = surfaces(np.linspace(0.3, 0.7, 6))
    for k, scene in enumerate(scenes):
        for folder, count in (("once", 1), ("copies", 1 + k)):
            for copy in range(count):
                stack(tmp_path / folder / "ab"[k // 3] / f"{k}_{copy}.tif", [scene])
        stack(
            tmp_path / "stacks" / "ab"[k // 3] / f"{k}.tif", [scene + 0.1 * z for z in surfaces([0.5] * 3, seed=k + 9)]
        )
    once, copies, stacks = (
        Analysis(tmp_path / name).results("groups", "hurst", "wavelet") for name in ("once", "copies", "stacks")
    )
    assert copies["groups"]["tests"] == once["groups"]["tests"]
    assert [copies["hurst"][end] for end in ("value", "low")] == pytest.approx(
        [once["hurst"][end] for end in ("value", "low")]
    )
    for found in (copies, stacks):
        assert (
            found["groups"]["units"] == {"a": 3, "b": 3} and found["hurst"]["units"] == found["wavelet"]["units"] == 6
        )
        assert least(found["groups"]) >= found["groups"]["least_probability"] == pytest.approx(0.1)
        assert "cannot fall below 0.1" in found["groups"]["reason"]
    assert stacks["hurst"]["high"] - stacks["hurst"]["low"] > 0.8 * (once["hurst"]["high"] - once["hurst"]["low"])
    assert groups(tmp_path / "stacks", independent=True)["units"] == {"a": 9, "b": 9}


def test_one_stack_is_as_precise_as_one_of_its_pages_and_decides_no_claim(tmp_path):
    [scene] = surfaces([0.5])
    sky = np.linspace(3, -3, 128)[:, None] * scene.std()
    stack(tmp_path / "a.tif", [scene + sky + 0.01 * z for z in surfaces([0.5] * 12, seed=2)])
    whole, page = Analysis(tmp_path), Analysis(scene + sky)
    assert whole.hurst().margin == pytest.approx(page.hurst().margin, rel=0.3)
    found = whole.results("wavelet", "claims")
    assert not found["wavelet"]["stands_out"]
    assert {claim["verdict"] for claim in found["claims"].values()} == {"too few data"}
    assert "12 images in 1 independent unit" in whole.figure("tau").note


def test_subjects_in_both_groups_are_paired(tmp_path):
    for subject, hurst in enumerate(np.linspace(0.2, 0.7, 7)):
        for seed, (group, gain) in enumerate((("after", 0.12), ("before", 0))):
            plain.save(tmp_path / group / f"s{subject}", surfaces([hurst + gain] * 2, seed=10 * subject + seed))
    found = groups(tmp_path)
    assert found["units"] == {"after": 7, "before": 7} and found["paired_units"] == 7
    change = found["tests"]["hurst"]["difference"]
    assert change["low"] < -0.12 < change["high"] < 0 and found["tests"]["hurst"]["probability"] < 0.05
    rows = ["file,subject", *(f"{path.relative_to(tmp_path)},{path.parent}" for path in tmp_path.rglob("*.npy"))]
    (tmp_path / "design.csv").write_text("\n".join(rows))
    assert least(groups(tmp_path, design=tmp_path / "design.csv")) > 0.2
    assert groups({name: tmp_path / name for name in ("after", "before")})["tests"] == found["tests"]


def test_pixel_size_and_image_size_alone_make_no_difference(tmp_path):
    """The surfaces are smoother below 16 µm than above, so equal ranges in pixels would differ."""
    rng = np.random.default_rng(1)
    for pixel, side in ((1, 256), (2, 128)):
        f = np.hypot(np.fft.fftfreq(512)[:, None], np.fft.rfftfreq(512)) * 16 / pixel + 1e-9
        for k in range(6):
            z = np.fft.irfft2(np.fft.rfft2(rng.normal(size=(512, 512))) * f**-1.2 / np.hypot(1, f) ** 0.6 * (f > 1e-6))
            stack(tmp_path / f"{pixel} um" / f"{k}.tif", [z[:side, :side]], resolution=(1 / pixel,) * 2)
    found = groups(tmp_path)
    assert found["differ_in"] == ["image size", "pixel size"] and least(found) > 0.05
    assert [key for key, test in found["tests"].items() if test["probability"] is None] == ["kurtosis", "anisotropy"]
    fine, coarse = (found["tau"][name]["moment_scales_px"] for name in ("1 um", "2 um"))
    assert_allclose(np.divide(fine, coarse), 2)


def test_a_group_with_no_usable_image_is_named():
    analysis = Analysis({"good": surfaces([0.5] * 2), "flat": [np.ones((64, 64))]})
    assert "“flat” has no usable image" in analysis.figure("groups").answer
    found = analysis.results("groups")["groups"]
    assert found["units"] == {"good": 2, "flat": 0} and "constant" in found["unusable"]["flat"]


def test_the_table_has_one_row_a_sample_under_plain_headings(tmp_path):
    first, *_ = plain.save(tmp_path / "set" / "=a", surfaces([*np.linspace(0.3, 0.4, 11), 0.95]))
    shutil.copy(first, tmp_path / "set" / "=a" / "twin.npy")
    (tmp_path / "set" / "=a" / "zbad.png").write_text("no")
    assert main(["export", "images", str(tmp_path / "set"), "--out", str(tmp_path / "table.csv")]) == 0
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 14 and all(name.isascii() for name in rows[0]) and rows[0]["path"] == str(first)
    assert [row["outlier"] for row in rows].index("True") == 11 and rows[0]["group"] == "'=a"
    assert (rows[12]["copy_of"], rows[12]["unit"], rows[13]["hurst"]) == (first.name, "0", "") and rows[13]["reason"]
    alone = Analysis(first).results("hurst", "log_cumulants")
    assert float(rows[0]["hurst_low"]) == pytest.approx(alone["hurst"]["low"], abs=1e-3)
    c2 = alone["log_cumulants"]["c2"]
    assert float(rows[0]["c2"]) == pytest.approx(c2["value"])
    assert float(rows[0]["c2_high"]) - c2["value"] == pytest.approx(c2["high"] - c2["value"], rel=0.4)


def test_a_series_keeps_frames_and_slices_apart(tmp_path):
    truths = np.array([0.2, 0.4, 0.6])[:, None] + [0, 0.2]
    stack(tmp_path / "film.tif", np.reshape(surfaces(truths.ravel()), (3, 2, 128, 128)), "TZYX")
    analysis = Analysis(tmp_path)
    curves = analysis.figure("series").panes[0].curves
    assert [(curve.label, *curve.x) for curve in curves] == [("slice 0", 0, 1, 2), ("slice 1", 0, 1, 2)]
    assert_allclose([curve.y for curve in curves], truths.T, atol=0.1)
    assert len(analysis.figure("series", against="slice", measure="c2").panes[0].curves) == 3
    assert [analysis.table()[3][name] for name in ("page", "frame", "slice")] == [3, 1, 1]
    assert analysis.study.samples[3].name == "film.tif [frame 1, slice 1]"
    with pytest.raises(ScaleinvError, match="unknown axis"):
        analysis.figure("series", against="dose")


def test_labels_reach_the_series_the_project_and_the_methods(tmp_path):
    paths = plain.save(tmp_path / "set", surfaces([0.3, 0.3, 0.7, 0.7] * 2, 400))
    rows = [f"{path.name};{'ab'[k // 4]};m{k};{'1,5' if k % 4 > 1 else 0}" for k, path in enumerate(paths)]
    (tmp_path / "design.csv").write_text("\n".join(["file;group;subject;dose", *rows]))
    Analysis(tmp_path / "set", design=tmp_path / "design.csv").save(tmp_path / "study.scaleinv")
    analysis = Analysis(tmp_path / "study.scaleinv")
    for curve in analysis.figure("series").panes[0].curves:
        assert curve.x.tolist() == [0, 1.5] and curve.y == pytest.approx([0.3, 0.7], abs=0.08)
    with analysis.runner.running():
        paragraph = methods(analysis.study)[0]
    for words in (
        "unit was a subject",
        "a (4 units) and b (4 units)",
        "unpaired",
        "max-T",
        "least attainable is 0.029",
    ):
        assert words in paragraph


def patchy(count, seed, side=256):
    """Noise of which a quarter has three times the contrast."""
    gain = np.where(np.arange(side) // (side // 8) % 8 // 2 == 1, 3.0, 1.0)
    return list(gain * np.random.default_rng(seed).normal(size=(count, side, side)))


def stretched(count, seed, side=128):
    rng = np.random.default_rng(seed)
    return [plain.brownian((side, 2 * side), 0.5, rng)[:, ::2] for _ in range(count)]


def test_kurtosis_is_3_for_a_gaussian_and_that_of_a_second_derivative_for_a_mixture():
    assert np.mean([row["kurtosis"] for row in Analysis(surfaces([0.5] * 6, 256)).table()]) == pytest.approx(
        3, abs=0.05
    )
    images = patchy(4, 1)
    found = np.mean([row["kurtosis"] for row in Analysis(images).table()])
    derivatives = [ndimage.gaussian_laplace(z, 1.7)[8:-8, 8:-8].ravel() for z in images]
    assert found == pytest.approx(np.mean(stats.kurtosis(derivatives, axis=1, fisher=False)), rel=0.06)
    assert found == pytest.approx(3 * (0.75 + 0.25 * 3**4) / (0.75 + 0.25 * 3**2) ** 2, rel=0.1)


@pytest.mark.parametrize("side", [128, 256])
def test_anisotropy_and_kurtosis_tell_groups_apart_but_size_does_not(side):
    even = surfaces([0.5] * 8, side)
    assert groups({"a": even, "b": stretched(8, 2)})["tests"]["anisotropy"]["probability"] < 0.05
    assert groups({"a": even, "b": patchy(8, 3, 128)})["tests"]["kurtosis"]["probability"] < 0.05
    alike = groups({"a": even, "b": surfaces([0.5] * 8, seed=4)})["tests"]
    assert min(alike[key]["uncorrected"] for key in ("anisotropy", "kurtosis")) > 0.05


def test_groups_are_set_against_their_scrambled_copies(tmp_path):
    plain.save(tmp_path / "set" / "even", surfaces([0.5] * 5))
    plain.save(tmp_path / "set" / "patchy", patchy(5, 1, 128))
    analysis, control = Analysis(tmp_path / "set"), Analysis(tmp_path / "set", scramble=True)
    analysis.pin(control)
    labels = ["even", "patchy", "even, scrambled", "patchy, scrambled"]
    curves = analysis.figure("groups").panes[0].curves
    assert [curve.label for curve in curves] == [f"{label} (5)" for label in labels]
    assert_allclose([one.y for one in curves[2:]], [one.y for one in control.figure("groups").panes[0].curves])
    assert [curve.label for curve in analysis.figure("group_shapes").panes[1].curves] == labels
    assert [picture.title for picture in analysis.figure("group_planes").panes] == labels

    figure = analysis.figure("group_tests", measure="kurtosis")
    now, pinned = ([row["kurtosis"] for row in one.table()[5:]] for one in (analysis, control))
    [row] = (row for row in figure.numbers.rows if row[:2] == ["kurtosis, change from scrambled", "patchy"])
    assert row[3:5] == pytest.approx(stats.ttest_rel(now, pinned).confidence_interval()) and row[3] > 2
    headings = [row[0] for row in figure.panes[0].rows]
    assert headings == ["H", "τ₂ − 2τ₁", "τ₁", "c₁", "c₂", "kurtosis", "… scrambled", "… change", "anisotropy"]
    for key in ("groups", "group_tests", "group_shapes", "group_planes"):
        analysis.export(key, tmp_path / f"{key}.svg")
        assert "scrambled" in (tmp_path / f"{key}.svg").read_text()


def test_a_pin_of_other_images_and_groups_gives_no_change_and_no_borrowed_test():
    analysis = Analysis({"a": surfaces([0.5] * 4), "b": surfaces([0.5] * 4, seed=2)})
    analysis.pin(Analysis({"a": surfaces([0.2] * 4, seed=3), "c": surfaces([0.8] * 4, seed=4)}))
    _, pinned, following, *_ = analysis.figure("group_tests").panes[0].rows
    assert [cell == "–" for cell in pinned[1:]] == [True, False, True, True, True] and following[0] == "τ₂ − 2τ₁"


def test_each_2d_spectrum_is_its_own_groups():
    waves = [z + 5 * z.std() * np.sin(np.arange(128) * np.pi / 2) for z in surfaces([0.5] * 2)]
    across, down = Analysis({"across": waves, "down": [z.T for z in waves]}).figure("group_planes").panes
    assert across.limits == down.limits
    assert across.values[63, 96] > down.values[63, 96] + 3 and down.values[31, 64] > across.values[31, 64] + 3


def test_the_table_counts_skipped_samples_apart_from_those_that_lack_h():
    shape = surfaces([0.5], seed=2)[0] > 0
    answer = Analysis([*surfaces([0.5] * 3), np.ones((128, 128)), shape * 1.0]).figure("images").answer
    assert answer == "5 images, with 1 skipped, 1 lacking H and no outlier."


def test_a_pooled_objects_exponents_are_marked_as_its_pools(tmp_path):
    rows, columns = np.mgrid[:384, :384] % 48 - 24
    image = np.where(np.hypot(rows, columns) < 14, 100, 10) + np.random.default_rng(1).normal(0, 3, rows.shape)
    analysis = Analysis(plain.save(tmp_path, [image]), objects="bright")
    figure = analysis.figure("images")
    table, first = figure.panes[0], analysis.table()[0]
    assert figure.answer.startswith("64 objects") and (0, table.columns.index("H")) in table.fills and table.key
    assert np.isfinite(first["hurst"]) and "those of its pool of 64" in first["reason"]


@pytest.mark.parametrize(
    ("value", "margin", "text"),
    [(40.526, 494.157, "41 ± 494"), (4.526, 1.234, "4.5 ± 1.2"), (0.5, 0.0042, "0.500 ± 0.004")],
)
def test_digits_follow_the_margin(value, margin, text):
    assert rounded(Estimate(value, margin / 1.959964, np.inf)) == text
