import imageio.v3 as imageio
import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose, assert_array_equal

import plain
from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.features.exponents.scaling import scaling
from scaleinv.features.multifractal.analysis import multifractal
from scaleinv.maths.scene.regions import inside_polygon, largest_square
from scaleinv.model.region import Region
from scaleinv.model.sample import Entry, Sample
from scaleinv.model.settings import Settings

SHAPE = (300, 340)
CORNERS = [(10.2, 20.1), (330.3, -15.2), (270.4, 150.3), (350.1, 290.2), (30.3, 280.4)]


def numbers(folder, image, region=None):
    [source] = plain.entries(folder, [image])
    study = Study([Entry(Sample(source.image, region))], Settings(size=64, orders=(-2, 4)))
    estimates = (scaling(study).tau, multifractal(study).scaling.tau, multifractal(study).cumulants)
    found = np.concatenate([[one.value, one.margin] for one in estimates], axis=1)
    assert np.isfinite(found).all()
    return found


def inside_by_matplotlib():
    y, x = np.indices(SHAPE) + 0.5
    return Path(CORNERS).contains_points(np.column_stack([x.ravel(), y.ravel()])).reshape(SHAPE)


def test_a_polygon_holds_the_pixels_whose_centres_are_inside():
    assert_array_equal(inside_polygon(CORNERS, SHAPE), inside_by_matplotlib())


@pytest.mark.parametrize(("rows", "side"), [(0, 0), (1, 1), (31, 16), (32, 32)])
def test_the_largest_square_in_a_strip(rows, side):
    assert largest_square(np.pad(np.ones((rows, 70), bool), 3)) == side


def test_a_polygon_a_mask_file_and_nan_all_ignore_junk_outside(tmp_path):
    rng, inside = np.random.default_rng(1), inside_by_matplotlib()
    image = plain.brownian(SHAPE, 0.5, rng)
    junk = np.where(inside, image, 1e9 * rng.standard_normal(SHAPE))
    imageio.imwrite(tmp_path / "mask.png", np.uint8(255) * inside)
    expected = numbers(tmp_path / "nan", np.where(inside, image, np.nan))
    for region in (Region.polygon(CORNERS), Region.mask(str(tmp_path / "mask.png"))):
        assert_allclose(numbers(tmp_path / "junk", junk, region), expected, atol=1e-6)


def test_a_rectangle_on_the_grid_is_a_crop(tmp_path):
    image = plain.brownian(SHAPE, 0.5, np.random.default_rng(2))
    cropped = numbers(tmp_path / "crop", image[32:288, 64:320])
    assert_allclose(numbers(tmp_path / "whole", image, Region.rectangle(320, 288, 64, 32)), cropped, atol=1e-4)


def test_masks_that_cannot_apply_are_refused(tmp_path):
    black, small = plain.save(tmp_path, [np.zeros(SHAPE), np.ones((20, 30))])
    with pytest.raises(ScaleinvError, match="all black"):
        Region.mask(str(black))
    with pytest.raises(ScaleinvError, match="its mask is 30×20"):
        numbers(tmp_path / "set", np.random.default_rng(3).random(SHAPE), Region.mask(str(small)))
