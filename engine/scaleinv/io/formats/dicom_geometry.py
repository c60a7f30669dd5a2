"""Where and when a DICOM frame was taken, and the size and shape of its pixels."""

from typing import Any

import numpy as np

from scaleinv.io.raster import Pixel, pixel_of

TISSUE_PLANE, CENTIMETRES = 1, 3  # an ultrasound region's spatial format and physical unit
AXIAL = (1, 0, 0, 0, 1, 0)
PLACE_DECIMALS = 3  # of a millimetre: scanners round one position differently from file to file


def frame_fields(data: Any, frame: int, name: str) -> Any:
    """Where an enhanced file keeps a frame's fields; a classic one has them at the top."""
    own = data.get("PerFrameFunctionalGroupsSequence")
    for groups in [*([own[frame]] if own else []), *(data.get("SharedFunctionalGroupsSequence") or [])]:
        if groups.get(name):
            return groups.get(name)[0]
    return data


def _numbers(fields: Any, name: str, count: int) -> list[float]:
    """Empty unless the field has so many real numbers: a bad one is no reason to refuse the pixels."""
    try:
        values = np.array(fields.get(name), float, ndmin=1)
    except (TypeError, ValueError):
        return []
    return values.tolist() if values.shape == (count,) and np.isfinite(values).all() else []


def pixel_size(data: Any, frame: int) -> Pixel | None:
    measures = frame_fields(data, frame, "PixelMeasuresSequence")
    for fields, name in (
        (measures, "PixelSpacing"),
        (data, "ImagerPixelSpacing"),
        (data, "NominalScannedPixelSpacing"),
    ):
        if (down_across := _numbers(fields, name, 2)) and (pixel := pixel_of(*(1e-3 * mm for mm in down_across[::-1]))):
            return pixel
    return _ultrasound_pixel(data)


def _ultrasound_pixel(data: Any) -> Pixel | None:
    """That of the regions which show tissue in two dimensions, unless they are at different magnifications."""
    steps = {
        (*_numbers(region, "PhysicalDeltaX", 1), *_numbers(region, "PhysicalDeltaY", 1))
        for region in data.get("SequenceOfUltrasoundRegions") or []
        if region.get("RegionSpatialFormat") == TISSUE_PLANE
        and region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == CENTIMETRES
    }
    pixels = {pixel_of(*(1e-2 * abs(cm) for cm in step)) for step in steps if len(step) == 2}
    return pixels.pop() if len(pixels) == 1 else None


def pixel_aspect(data: Any) -> float:
    """Width over height. The file gives the vertical size first."""
    down, across = _numbers(data, "PixelAspectRatio", 2) or (1, 1)
    return across / down if across > 0 and down > 0 else 1.0


def slice_place(data: Any) -> float | None:
    """In millimetres along the slice's normal, which is the cross product of its row and column directions."""
    if corner := _numbers(frame_fields(data, 0, "PlanePositionSequence"), "ImagePositionPatient", 3):
        cosines = _numbers(frame_fields(data, 0, "PlaneOrientationSequence"), "ImageOrientationPatient", 6) or AXIAL
        return round(float(np.cross(cosines[:3], cosines[3:]) @ corner), PLACE_DECIMALS)
    return next(iter(_numbers(data, "SliceLocation", 1)), None)


def instance_number(data: Any) -> int:
    return int(next(iter(_numbers(data, "InstanceNumber", 1)), 0))


def frame_seconds(data: Any, count: int) -> list[float] | None:
    """Since the first frame of a cine loop. The file gives the steps in milliseconds."""
    steps = _numbers(data, "FrameTimeVector", count)[1:] or _numbers(data, "FrameTime", 1) * (count - 1)
    return (np.cumsum([0, *steps]) / 1000).tolist() if steps and min(steps) > 0 else None
