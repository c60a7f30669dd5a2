"""Objects' shapes, pooled exponents and columns, against theory and plain implementations."""

from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageDraw

from scaleinv import Analysis, synthetic
from scaleinv.features.groups.table import image_table
from scaleinv.maths.exponents.curvature import measure
from scaleinv.maths.exponents.pooling import pooled
from scaleinv.maths.images.contrast import take_contrast

KOCH = np.log(4) / np.log(3)


def snowflake(width, degrees):
    points = np.exp(-2j * np.pi * np.arange(4) / 3 + 1j * np.radians(degrees))
    for _ in range(6):
        steps = np.diff(points)[:, None] * [0, 1 / 3, 0.5 + 0.5j / np.sqrt(3), 2 / 3]
        points = np.r_[(points[:-1, None] + steps).ravel(), points[-1]]
    page = Image.new("L", (4 * (width + 20),) * 2)
    ImageDraw.Draw(page).polygon([(z.real, z.imag) for z in 2 * (width * points + (width + 20) * (1 + 1j))], 255)
    return (np.array(page.reduce(4)) > 127).astype(np.uint8)


def discs(across, count):
    disc = np.hypot(*np.indices((across, across)) + 0.5 - across / 2) < across / 2
    return np.kron(np.arange(1, count**2 + 1).reshape(count, count), disc).astype(np.uint16)


def surface(hurst, shape, seed=0):
    whole = synthetic("brownian", side=512, hurst=hurst, seed=seed)[0].luminance()
    return whole[: shape[0], : shape[1]].astype(np.float32)


def opened(folder, values, labels, **settings):
    tifffile.imwrite(folder / "a.tif", values)
    tifffile.imwrite(folder / "a_labels.tif", labels)
    return Analysis(folder, regions=folder, **settings)


@pytest.mark.parametrize("width", [200, 300, 500])
@pytest.mark.parametrize("degrees", [0, 11, 45])
def test_a_snowflake_s_outline_is_a_koch_curve(width, degrees):
    (row,) = Analysis(snowflake(width, degrees), shape="outline").table()
    assert row["d0"] == pytest.approx(KOCH, abs=0.05)


@pytest.mark.parametrize("source", ["labels", "grey"])
def test_each_object_has_its_own_shape(tmp_path, source):
    labels = np.hstack([snowflake(200, 20), 2 * np.pad(discs(200, 1), 10)]).astype(np.uint8)
    values = labels if source == "labels" else surface(0.5, labels.shape)
    rows = opened(tmp_path, values, labels, shape="outline").table()
    assert [row["d0"] for row in rows] == pytest.approx([KOCH, 1], abs=0.05)
    assert opened(tmp_path, values, labels, shape="filled").table()[1]["d0"] == pytest.approx(2, abs=0.05)


def test_a_bar_s_skeleton_is_a_line_even_in_a_label_image_alone():
    labels = np.zeros((300, 300), np.uint8)
    labels[20:150, 140:160], labels[150:280, 140:160] = 1, 2
    (row,) = Analysis(labels, shape="skeleton").table()
    assert row["d0"] == pytest.approx(1, abs=0.06)


def test_a_region_around_a_set_is_not_taken_for_its_shape(tmp_path):
    flake = snowflake(200, 20)
    (row,) = opened(tmp_path, flake, np.pad(np.ones((214, 214), np.uint8), 3), shape="outline").table()
    assert row["d0"] == pytest.approx(KOCH, abs=0.05)


@pytest.mark.parametrize("hurst", [0.3, 0.7])
@pytest.mark.parametrize("across", [20, 26])
def test_small_objects_of_unequal_brightness_pool_to_the_known_exponent(tmp_path, hurst, across):
    labels = discs(across, 16)
    values = surface(hurst, labels.shape) * (1 + labels % 3)
    found = opened(tmp_path, values, labels, blur=0).results("hurst")["hurst"]
    assert found["value"] == pytest.approx(hurst, abs=0.07)
    assert "Pooled 256 small objects" in found["allowed_for"]


def test_columns_of_regions(tmp_path):
    labels = discs(26, 4)
    labels[0, 0] = 99
    values = surface(0.5, labels.shape)
    rows = opened(tmp_path, values, labels).table()
    assert [row["pooled_objects"] for row in rows[:16]] == [16] * 16
    for row in rows:
        y, x = np.nonzero(labels == int(row["region"]))
        expected = len(x), x.mean(), y.mean(), values[y, x].mean()
        assert [row[key] for key in ("area_px", "x_px", "y_px", "mean_value")] == pytest.approx(expected, rel=1e-4)


def test_groups_of_small_objects_are_tested_by_unit(tmp_path):
    labels = discs(26, 5)
    for group, hurst in (("rough", 0.2), ("smooth", 0.8)):
        (tmp_path / group).mkdir()
        for seed in range(3):
            tifffile.imwrite(tmp_path / group / f"{group}{seed}.tif", surface(hurst, labels.shape, seed))
            tifffile.imwrite(tmp_path / group / f"{group}{seed}_labels.tif", labels)
    analysis = Analysis(tmp_path, regions=tmp_path, blur=0)
    found = analysis.results("groups")["groups"]
    assert found["units"] == {"rough": 3, "smooth": 3}
    assert found["tests"]["hurst"]["difference"]["value"] == pytest.approx(0.6, abs=0.15)
    curves = analysis.figure("group_tests").panes[1].curves
    assert [len(curve.x) for curve in curves if curve.style == "specks"] == [75, 75]


def test_a_pool_follows_the_manual():
    random, parts = np.random.default_rng(1), []
    for across, gain in ((18, 9), (20, 1), (22, 2), (24, 1), (26, 4)):
        parts.append(measure(take_contrast(gain * random.standard_normal((across, across))), False, 2))
    samples = np.array([one.part.sums[:3, 0] for one in parts])
    means = np.array([one.part.sums[:3, 3] * one.part.gain**2 for one in parts]) / samples
    steps = [np.log(samples[:, k] @ means[:, k] / (samples[:, k] @ means[:, k - 1])) for k in (1, 2)]
    function = pooled(parts)[0].functions["coefficients"]
    assert np.diff(function.curves[3, :3] - 2 / function.counts[:3]) == pytest.approx(steps)


def test_small_objects_in_different_groups_of_one_image_are_pooled_apart(tmp_path):
    labels = discs(26, 8)
    values = np.where(labels > 32, surface(0.8, labels.shape), surface(0.2, labels.shape))
    study = opened(tmp_path, values, labels, blur=0).study
    entries = [replace(one, labels=replace(one.labels, group="ab"[k // 32])) for k, one in enumerate(study.entries)]
    table = image_table(replace(study, entries=entries))
    assert set(table.values["pooled_objects"]) == {32}
    assert table.values["hurst"][[0, -1]] == pytest.approx([0.2, 0.8], abs=0.15)
