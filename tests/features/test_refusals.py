import numpy as np
import pytest

from scaleinv.compute.study import Study
from scaleinv.errors import ScaleinvError
from scaleinv.estimators.scaling.exponents import scaling
from scaleinv.export.results import results
from scaleinv.model.opening import open_paths
from scaleinv.model.settings import Settings


def test_rounding_noise_is_not_fitted(tmp_path):
    y, x = np.mgrid[:256, :256]
    np.save(tmp_path / "plane.npy", y + 0.3 * x)
    with pytest.raises(ScaleinvError, match="no power law"):
        scaling(Study(open_paths([tmp_path])))


def test_an_image_that_a_result_cannot_use_is_named(tmp_path):
    images = np.random.default_rng(0).normal(size=(4, 256, 256))
    images[3, np.arange(256) % 12 < 6] = np.nan
    for number, image in enumerate(images):
        np.save(tmp_path / f"{number}.npy", image)
    content = results(Study(open_paths([tmp_path])), ["wavelet", "tau"])
    assert content["tau"]["left_out"] == content["wavelet"]["left_out"] == [str(tmp_path / "3.npy")]


@pytest.mark.parametrize("orders", [(7.2, 7.8), (1, 20), (3, 2)])
def test_orders_that_are_not_measured_are_refused(orders):
    with pytest.raises(ScaleinvError, match="orders"):
        Settings(orders=orders)
