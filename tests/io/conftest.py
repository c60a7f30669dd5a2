import numpy as np
import pytest

from scaleinv.errors import ImageError
from scaleinv.io import probe, read_image


@pytest.fixture
def grey():
    """Not square, so that a transposed result cannot pass."""
    return np.random.default_rng(0).integers(0, 256, (20, 24), np.uint8)


@pytest.fixture
def rgb():
    return np.random.default_rng(1).integers(0, 256, (20, 24, 3), np.uint8)


@pytest.fixture
def read_all():
    """Every image in a file, checked against its header."""

    def read(path, **options):
        headers = probe(path)
        images = [read_image(path, page, **options) for page in range(len(headers))]
        assert [image.shape for image in images] == [header.shape for header in headers]
        assert all(image.dtype == np.float64 and image.flags.c_contiguous for image in images)
        return images

    return read


@pytest.fixture
def refusal():
    """The message for a file that cannot be used, checked to be one line without the path."""

    def message(path, **options):
        with pytest.raises(ImageError) as caught:
            for page in range(len(probe(path))):
                read_image(path, page, **options)
        text = str(caught.value)
        assert "\n" not in text and str(path.parent) not in text
        return text

    return message
