import numpy as np
import pytest
from scipy import ndimage
from skimage.metrics import structural_similarity

from scaleinv.maths.images.contrast import take_contrast
from scaleinv.maths.wavelets import rebuild
from scaleinv.maths.wavelets.family import Family, haar


@pytest.mark.parametrize("masked", [False, True])
def test_ssim_equals_that_of_scikit_image(masked):
    image = np.random.default_rng(0).normal(size=(300, 200)).cumsum(axis=0)
    image[40:60, 90:130] = np.nan if masked else 0
    field = take_contrast(image)
    blurred = ndimage.gaussian_filter(field.values, 2)
    plain = structural_similarity(field.values, blurred, data_range=np.ptp(field.values), full=True)[1]
    clear = ~ndimage.maximum_filter(np.isnan(image), 7)
    assert rebuild.ssim(field, blurred) == pytest.approx(plain[3:-3, 3:-3][clear[3:-3, 3:-3]].mean(), abs=1e-6)


def test_rebuilding_in_bands_changes_nothing(monkeypatch):
    image, patterns = np.random.default_rng(0).normal(size=(100, 70)), Family(haar(16), 2).patterns()
    whole = rebuild.rebuild(image, patterns, 16, 4)
    monkeypatch.setattr(rebuild, "BAND_PIXELS", 1)
    assert np.array_equal(rebuild.rebuild(image, patterns, 16, 4), whole)
