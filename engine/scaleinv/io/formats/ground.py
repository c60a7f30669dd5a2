"""The size of a map's cells on the ground, on whichever planet its coordinate system names."""

import math
import re
from typing import Any

import numpy as np
from rasterio import warp
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS

from scaleinv.io.raster import Pixel, pixel_of

ELLIPSOID = re.compile(r'(?:SPHEROID|ELLIPSOID)\["[^"]*",([^,]+),([^,\]]+)')
ELLIPSOID_TERMS = ("datum", "ellps", "R", "a", "b", "f", "rf")
DATUM_SHIFTS = ("nadgrids", "geoidgrids", "towgs84")
# Survey grids such as UTM are made to be this true to scale, and their cells are quoted at their nominal size.
TRUE_TO_SCALE = 0.01
STRIDE = 10.0  # metres of the map, over which its scale is measured


def map_pixel(dataset: Any, crs: Any) -> Pixel | None:
    """At the middle of the map."""
    step = dataset.transform
    if not crs or step.is_identity:
        return None
    unit = crs.units_factor[1]
    sides = np.array([(step.a, step.d), (step.b, step.e)])
    middle = (step.c, step.f) + np.array([dataset.width, dataset.height]) @ sides / 2
    if crs.is_geographic:
        latitude = unit * middle[1]
        if abs(latitude) >= math.pi / 2:
            return None
        return pixel_of(*np.hypot(*(unit * sides * _radii(crs, latitude)).T))
    nominal = unit * np.hypot(*sides.T)
    if not crs.is_projected or not crs.to_dict():
        return pixel_of(*nominal)
    scales = _ground_scales(crs, middle, STRIDE * sides / nominal[:, None])
    return pixel_of(*(nominal if np.abs(scales - 1).max() < TRUE_TO_SCALE else nominal * scales))


def map_aspect(dataset: Any) -> float:
    """A cell's width over its height, in whatever unit."""
    cell = pixel_of(*dataset.res)
    return cell.width / cell.height if cell else 1.0


def _ground_scales(crs: Any, middle: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """Metres on the ground for each on the map, along each stride. NaN if the middle is off the globe."""
    terms = {name: value for name, value in crs.to_dict().items() if name not in DATUM_SHIFTS}
    globe = CRS.from_dict({"proj": "longlat"} | {name: terms[name] for name in ELLIPSOID_TERMS if name in terms})
    xs, ys = np.vstack([middle, middle + strides]).T
    try:
        longitude, latitude = np.radians(warp.transform(CRS.from_dict(terms), globe, xs, ys))
    except CPLE_BaseError:
        return np.full(2, np.nan)
    # Straight lines through space have no trouble at a pole or at the date line.
    radius, eccentricity_squared = _ellipsoid(crs)  # Web Mercator projects as a sphere, but its ground is none
    normal = radius / np.sqrt(1 - eccentricity_squared * np.sin(latitude) ** 2)
    around = normal * np.cos(latitude)
    height = normal * (1 - eccentricity_squared) * np.sin(latitude)
    points = np.c_[around * np.cos(longitude), around * np.sin(longitude), height]
    return np.linalg.norm(points[1:] - points[0], axis=1) / STRIDE


def _radii(crs: Any, latitude: float) -> tuple[float, float]:
    """Metres for a radian of longitude and of latitude (Snyder 1987, Map Projections, equations 4-18 to 4-21)."""
    radius, eccentricity_squared = _ellipsoid(crs)
    flattened = 1 - eccentricity_squared * math.sin(latitude) ** 2
    return radius * math.cos(latitude) / flattened**0.5, radius * (1 - eccentricity_squared) / flattened**1.5


def _ellipsoid(crs: Any) -> tuple[float, float]:
    """The equatorial radius, and the square of the eccentricity."""
    radius, inverse_flattening = map(float, ELLIPSOID.findall(crs.to_wkt())[0])
    flattening = 1 / inverse_flattening if inverse_flattening else 0.0
    return radius, flattening * (2 - flattening)
