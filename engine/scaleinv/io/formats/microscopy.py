"""What the readers of microscope and camera files share. Their libraries come with an extra."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from itertools import product
from typing import Any

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.channels import NamedChannels
from scaleinv.io.raster import Colour, Position, Raster, check_real, describe, describe_channels

NOT_INSTALLED = (
    'microscope and raw files need an extra reader; in the Scaleinv clone, run: pip install ".[microscopes]"'
)
AXIS_NAMES = {"T": "frame", "Z": "slice", "P": "position", "S": "scene", "M": "tile"}
MICROMETRE = 1e-6


def library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise ImageError(NOT_INSTALLED) from error


def indices(sizes: Mapping[str, int]) -> list[dict[str, int]]:
    """Each page's index along the axes of a stack, of which the last runs fastest."""
    return [dict(zip(sizes, index, strict=True)) for index in product(*map(range, sizes.values()))]


def position_of(index: Mapping[str, int], sizes: Mapping[str, int]) -> Position:
    return tuple((AXIS_NAMES.get(axis, axis), place) for axis, place in index.items() if sizes[axis] > 1)


def kind_of(format_name: str, dtype: np.dtype, channels: int, is_colour: bool) -> str:
    check_real(dtype)
    return describe(format_name, dtype, describe_channels(Colour.RGB if is_colour else Colour.GREY, channels, False))


def only_name(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else ""


def raster_of(planes: Sequence[np.ndarray], names: Sequence[str], is_colour: bool) -> Raster:
    if is_colour and len(planes) == 3:
        return Raster(planes, Colour.RGB)
    return NamedChannels(planes, names=tuple(names) if len(names) == len(planes) else ("",) * len(planes))
