"""DICOM. Only the fields that describe the pixels are looked at, so nothing about a patient is passed on."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom import pixels, uid

from scaleinv.errors import ImageError
from scaleinv.io.formats.dicom_jpeg import add_decoders
from scaleinv.io.quiet import mute_while_reading
from scaleinv.io.raster import Colour, Header, Pixel, Raster, checked_shape, describe, interleaved, pick, pixel_of

mute_while_reading(logging.getLogger("pydicom"))
add_decoders()


def probe(path: Path) -> list[Header]:
    data = _fields(path)
    count, shape = _frame_count(data), checked_shape(data.Rows, data.Columns)
    number = "f" if "BitsStored" not in data else "i" if data.PixelRepresentation else "u"
    stored = np.dtype(f"{number}{max(data.BitsAllocated // 8, 1)}")
    grey = data.PhotometricInterpretation.startswith("MONOCHROME")
    kind = describe("DICOM", stored, "grey" if grey else "RGB", data.get("BitsStored"))
    axis = "slice" if _group(data, 0, "PlanePositionSequence") is not data else "frame"
    return [
        Header(
            shape,
            kind,
            "float64" if _is_rescaled(data, frame) else stored.name,
            position=((axis, frame),) if count > 1 else (),
            pixel=_pixel(data, frame),
        )
        for frame in range(count)
    ]


def read(path: Path, page: int) -> Raster:
    data = _fields(path)
    frame = pick(range(_frame_count(data)), page)
    # Given a path, pydicom decodes one frame without loading the rest, unless the whole file is deflated.
    deflated = data.file_meta.TransferSyntaxUID == uid.DeflatedExplicitVRLittleEndian
    stored = pixels.pixel_array(pydicom.dcmread(path) if deflated else path, index=frame)
    if data.PhotometricInterpretation == "PALETTE COLOR":
        return interleaved(pixels.apply_color_lut(stored, data)[..., :3], Colour.RGB)
    bits = data.get("BitsStored")
    white = 2**bits - 1 if stored.dtype.kind == "u" else None
    if stored.ndim == 3:
        return interleaved(stored, Colour.RGB, white=white)
    values = _rescaled(stored, data, frame)
    if data.PhotometricInterpretation == "MONOCHROME1":  # Min-is-white: the ends of the range change places.
        ends = np.array([0, white] if white else [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1], stored.dtype)
        values = _rescaled(ends, data, frame).sum().item() - values
    return Raster([values], alpha=_unpadded(stored, data), white=None if _is_rescaled(data, frame) else white)


def _fields(path: Path) -> Any:
    data = pydicom.dcmread(path, stop_before_pixels=True)
    if "Rows" not in data:
        raise ImageError("the DICOM file holds no image, or is truncated")
    checked_shape(data.Rows, data.Columns)
    syntax = data.file_meta.TransferSyntaxUID
    jpegs = (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes[:2])
    if syntax not in (*uid.UncompressedTransferSyntaxes, uid.RLELossless, *jpegs):
        raise ImageError("this DICOM compression is not read; save the file uncompressed")
    return data


def _frame_count(data: Any) -> int:
    count = int(data.get("NumberOfFrames") or 1)
    if count > 1_000_000:
        raise ValueError("an impossible number of frames")
    return count


def _group(data: Any, frame: int, name: str) -> Any:
    """Where an enhanced file keeps a frame's fields; a classic one has them at the top."""
    own = data.get("PerFrameFunctionalGroupsSequence")
    for groups in [*([own[frame]] if own else []), *(data.get("SharedFunctionalGroupsSequence") or [])]:
        if groups.get(name):
            return groups.get(name)[0]
    return data


def _scaling(data: Any, frame: int) -> tuple[float, float]:
    fields = _group(data, frame, "PixelValueTransformationSequence")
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


def _pixel(data: Any, frame: int) -> Pixel | None:
    spacing = _group(data, frame, "PixelMeasuresSequence").get("PixelSpacing") or data.get("ImagerPixelSpacing")
    if np.shape(spacing) != (2,) or not all(spacing):
        return None
    down, across = spacing
    return pixel_of(1e-3 * across, 1e-3 * down)
