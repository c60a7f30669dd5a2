"""Which pixels box counting takes for the set, and the bounds of lacunarity."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage, signal

from scaleinv import io
from scaleinv.maths.exponents.mass import box_sums, fitted
from scaleinv.maths.exponents.masses import Weighing, counted_boxes, mass_of
from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.images.two_valued import is_two_valued

NOISE = np.random.default_rng(0).normal(size=(400, 400))


def koch_ink(angle):
    """From 0 to 1, one pixel wide and anti-aliased."""
    steps = np.array([360 * np.exp(1j * angle)])
    for _ in range(5):
        steps = np.outer(steps, np.exp(1j * np.pi / 3 * np.array([0, 1, -1, 0])) / 3).ravel()
    points = np.cumsum(np.r_[0, steps])
    points = 4 * (points - points.mean() + 200 + 200j)
    page = Image.new("L", (1600, 1600))
    ImageDraw.Draw(page).line([(z.real, z.imag) for z in points], 255, 4)
    return np.array(page.reduce(4)) / 255


@pytest.mark.parametrize("angle", [0.2, 1])
@pytest.mark.parametrize(("blur", "noise", "sign"), [(0, 0, -1), (0.5, 0.02, 1), (0.5, 0.02, -1)])
def test_a_soft_line_is_a_set(angle, blur, noise, sign):
    image = 2 + sign * ndimage.gaussian_filter(koch_ink(angle), blur) + noise * NOISE
    boxes = counted_boxes(take_contrast(image), Weighing("automatic", 0.5, None))
    assert boxes.kind == ("white" if sign > 0 else "black")
    assert fitted(boxes, None).dimensions[0, 0] == pytest.approx(np.log(4) / np.log(3), abs=0.04)


def test_spots_cells_and_scratched_surfaces_are_not_sets():
    points, smooth = (NOISE > 3.7).astype(float), ndimage.gaussian_filter(NOISE, 3)
    spots = ndimage.gaussian_filter(points, 1)
    cells = ndimage.maximum_filter(points, 35) * (1 + smooth)
    for image in (spots / spots.max() + 0.01 * NOISE, cells + 0.01 * NOISE, smooth + 50 * koch_ink(1)):
        assert not is_two_valued(image)


@pytest.mark.parametrize(("share", "colour"), [(0.06, "black"), (0.3, "black"), (0.5, "white"), (0.94, "white")])
def test_a_threshold_does_not_count_the_ground(share, colour):
    mass, _, kind = mass_of(take_contrast(NOISE), Weighing("threshold", share, None))
    assert kind == colour and mass.mean() == pytest.approx(share if colour == "black" else 1 - share, abs=0.005)


def test_a_saturated_ground_stays_white():
    mass, _, kind = mass_of(take_contrast(np.minimum(NOISE, -2)), Weighing("threshold", 0.06, None))
    assert kind == "black" and mass.mean() == pytest.approx(np.mean(NOISE < -2), abs=1e-4)


def test_worms_are_counted(shared_data):
    field = take_contrast(io.read_image(shared_data / "cells" / "worms.png"))
    mass, _, kind = mass_of(field, Weighing("threshold", 0.06, None))
    assert kind == "black" and mass.mean() == pytest.approx(0.06, abs=0.005)


def test_lacunarity_of_a_set_that_meets_the_frame():
    held = NOISE[:128, :128] > -1.5
    held[:40, :40] = False
    boxes = box_sums(held, None, "white")
    found = fitted(boxes, None).lacunarity[0]
    assert not boxes.fills and (found > 1).all()
    for side in (3, 5):
        masses = signal.convolve2d(held.astype(int), np.ones((side, side), int))
        counted = masses[np.pad(np.ones_like(held), side // 2) | (masses > 0)]
        assert found[boxes.sides == side] == pytest.approx(np.mean(counted**2) / np.mean(counted) ** 2)


@pytest.mark.parametrize("masked", [False, True])
def test_an_even_mass_has_a_lacunarity_of_1(masked):
    rows, columns = np.indices((203, 187))
    mask = np.hypot(rows - 100, columns - 90) > 80 if masked else None
    mass = np.ones(rows.shape) if mask is None else 1.0 * ~mask
    assert fitted(box_sums(mass, mask, "density"), None).lacunarity[0] == pytest.approx(1, abs=1e-9)
