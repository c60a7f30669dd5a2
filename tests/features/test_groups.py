import csv
import shutil

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose
from scipy import stats

import plain
from scaleinv import Analysis, ScaleinvError
from scaleinv.cli import main
from scaleinv.export.methods import methods


def surfaces(hursts, side=128, seed=1):
    rng = np.random.default_rng(seed)
    return [plain.brownian((side, side), hurst, rng) for hurst in hursts]


def groups(images, **options):
    return Analysis(images, **options).results("groups")["groups"]


def least(found):
    return min(found["tau_probability"], *(test["probability"] for test in found["tests"].values()))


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
