"""DICOM. Only the fields that describe the pixels are looked at, so nothing about a patient is passed on."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import pixels

from scaleinv.io.formats import dicom_geometry as geometry
from scaleinv.io.formats.dicom_frames import frame_count, parsed, read_fields
from scaleinv.io.quiet import mute_while_reading
from scaleinv.io.raster import Colour, Header, Palette, Raster, checked_shape, describe, interleaved, pick
from scaleinv.memory import key_of

CONTENTS = {"MONOCHROME1": "grey", "MONOCHROME2": "grey", "PALETTE COLOR": "palette"}

mute_while_reading(logging.getLogger("pydicom"))


def probe(path: Path) -> list[Header]:
    with path.open("rb") as file:
        data = read_fields(file)
    count, shape = frame_count(data), checked_shape(data.Rows, data.Columns)
    number = "f" if "BitsStored" not in data else "i" if data.PixelRepresentation else "u"
    stored = np.dtype(f"{number}{max(data.BitsAllocated // 8, 1)}")
    content = CONTENTS.get(data.PhotometricInterpretation, "RGB")
    kind = describe("DICOM", stored, content, data.get("BitsStored"))
    axis = "slice" if geometry.frame_fields(data, 0, "PlanePositionSequence") is not data else "frame"
    # A digest, since the identifier itself can be traced to the patient.
    series = key_of(str(data.SeriesInstanceUID)) if data.get("SeriesInstanceUID") else ""
    aspect, place, instance = geometry.pixel_aspect(data), geometry.slice_place(data), geometry.instance_number(data)
    seconds = geometry.frame_seconds(data, count)
    return [
        Header(
            shape,
            kind,
            "float64" if _is_rescaled(data, frame) else stored.name,
            position=((axis, frame),) if count > 1 else (),
            pixel=geometry.pixel_size(data, frame),
            aspect=aspect,
            series=series,
            place=place,
            instance=instance,
            seconds=seconds[frame] if seconds else None,
        )
        for frame in range(count)
    ]


def read(path: Path, page: int) -> Raster:
    file = parsed(path)
    data = file.data
    frame = pick(range(frame_count(data)), page)
    stored = file.stored(frame)
    if data.PhotometricInterpretation == "PALETTE COLOR":
        return _through_palette(stored, data)
    bits = data.get("BitsStored")
    white = 2**bits - 1 if stored.dtype.kind == "u" else None
    if stored.ndim == 3:
        return interleaved(stored, Colour.RGB, white=white)
    values = _rescaled(stored, data, frame)
    if data.PhotometricInterpretation == "MONOCHROME1":  # Min-is-white: the ends of the range change places.
        ends = np.array([0, white] if white else [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1], stored.dtype)
        values = _rescaled(ends, data, frame).sum().item() - values
    return Raster([values], alpha=_unpadded(stored, data), white=None if _is_rescaled(data, frame) else white)


def _through_palette(stored: np.ndarray, data: Any) -> Raster:
    lowest = -(2 ** (data.BitsStored - 1)) if stored.dtype.kind == "i" else 0
    every_value = np.arange(lowest, lowest + 2**data.BitsStored).astype(stored.dtype)
    colours = pixels.apply_color_lut(every_value, data)[:, :3]
    indices = (stored.astype(np.int32) - lowest).astype(np.uint16)
    return Raster([row[indices] for row in colours.T], Colour.RGB, palette=Palette(indices, colours))


def _scaling(data: Any, frame: int) -> tuple[float, float]:
    fields = geometry.frame_fields(data, frame, "PixelValueTransformationSequence")
    slope = fields.get("RescaleSlope") or data.get("DoseGridScaling") or 1
    return float(slope), float(fields.get("RescaleIntercept") or 0)


def _is_rescaled(data: Any, frame: int) -> bool:
    return bool(data.get("ModalityLUTSequence")) or _scaling(data, frame) != (1, 0)


def _rescaled(stored: np.ndarray, data: Any, frame: int) -> np.ndarray:
    if data.get("ModalityLUTSequence"):
        return pixels.apply_modality_lut(stored, data).astype(np.float64)
    slope, intercept = _scaling(data, frame)
    return stored.astype(np.float64) * slope + intercept if _is_rescaled(data, frame) else stored


def _unpadded(stored: np.ndarray, data: Any) -> np.ndarray | None:
    for prefix in ("", "Float", "DoubleFloat"):
        ends = [data.get(f"{prefix}PixelPadding{name}") for name in ("Value", "RangeLimit")]
        if ends[0] is not None:
            # Some scanners write a signed padding value as unsigned; the cast wraps it back.
            limits = np.array([end for end in ends if end is not None]).astype(stored.dtype)
            return ~((stored >= limits.min()) & (stored <= limits.max()))
    return None
