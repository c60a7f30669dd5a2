"""A DICOM file's fields and stored frames. It is parsed once, so a frame costs the same however many there are."""

import threading
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pydicom
from cachetools import LRUCache, cached
from pydicom import encaps, filereader, pixels, uid

from scaleinv.errors import ImageError
from scaleinv.io.formats.dicom_jpeg import add_decoders
from scaleinv.io.formats.stacks import file_version, load_stack
from scaleinv.io.raster import TRUNCATED, checked_shape

SYNTAXES = (
    *uid.UncompressedTransferSyntaxes,
    uid.RLELossless,
    *uid.JPEGTransferSyntaxes,
    *uid.JPEGLSTransferSyntaxes,
    uid.JPEG2000Lossless,
    uid.JPEG2000,
    uid.HTJ2KLossless,
    uid.HTJ2KLosslessRPCL,
    uid.HTJ2K,
)
FIRST_GROUPS = (b"\x02\x00", b"\x08\x00")  # with which a file starts if it has no preamble
ITEM_HEADER_BYTES = 8
NO_OFFSET_TABLE = b"\xfe\xff\x00\xe0\0\0\0\0"

add_decoders()


@dataclass(frozen=True)
class DicomFile:
    path: Path
    data: Any  # all but the pixels
    options: dict[str, Any]  # for pydicom's decoder
    offsets: list[int]  # where the pixels start; or, if they are compressed, where each frame starts and the last ends

    def stored(self, frame: int) -> np.ndarray:
        syntax = self.data.file_meta.TransferSyntaxUID
        if syntax.is_deflated:
            stack = load_stack(self.path, "", _inflated)
            return stack[frame] if frame_count(self.data) > 1 else stack
        decoder = pixels.get_decoder(syntax)
        with self.path.open("rb") as file:
            if not syntax.is_encapsulated:
                file.seek(self.offsets[0])
                return decoder.as_array(file, index=frame, **self.options)[0]
            start, end = self.offsets[frame : frame + 2]
            file.seek(start)
            alone: dict[str, Any] = self.options | {"number_of_frames": 1, "extended_offsets": None}
            return decoder.as_array(NO_OFFSET_TABLE + file.read(end - start), index=0, **alone)[0]


def read_fields(file: BinaryIO) -> Any:
    """Leaves the file at its pixels."""
    is_bare = file.read(2) in FIRST_GROUPS
    file.seek(0)
    data = pydicom.dcmread(file, stop_before_pixels=True, force=is_bare)
    data.buffer = None  # A deflated file would stay in memory, unpacked.
    if "Rows" not in data:
        raise ImageError("the DICOM file holds no image, or is truncated")
    checked_shape(data.Rows, data.Columns)
    if "TransferSyntaxUID" not in data.file_meta:
        is_implicit = data.original_encoding[0]
        data.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if is_implicit else uid.ExplicitVRLittleEndian
    if data.file_meta.TransferSyntaxUID not in SYNTAXES:
        raise ImageError("this DICOM compression is not read; save the file uncompressed")
    return data


def frame_count(data: Any) -> int:
    count = int(data.get("NumberOfFrames") or 1)
    if count > 1_000_000:
        raise ValueError("an impossible number of frames")
    return count


@cached(LRUCache(4), key=file_version, lock=threading.Lock())
def parsed(path: Path) -> DicomFile:
    with path.open("rb") as file:
        data = read_fields(file)
        syntax, options = data.file_meta.TransferSyntaxUID, pixels.as_pixel_options(data)
        if syntax.is_deflated:
            return DicomFile(path, data, options, [])
        if syntax.is_encapsulated and syntax != uid.RLELossless:
            options["planar_configuration"] = 0  # A JPEG stream has its own order, whatever the field says.
        options |= _pixel_element(file, syntax)
        offsets = _frame_offsets(file, frame_count(data)) if syntax.is_encapsulated else [file.tell()]
    return DicomFile(path, data, options, offsets)


def _pixel_element(file: BinaryIO, syntax: uid.UID) -> dict[str, Any]:
    """Steps over the header of the element that holds the pixels, and says what kind it is."""
    found: dict[str, Any] = {}

    def note(tag: Any, representation: str | None, length: int) -> bool:
        found.update(pixel_keyword=pydicom.datadict.keyword_for_tag(tag), pixel_vr=representation, start=file.tell())
        return True

    list(filereader.data_element_generator(file, syntax.is_implicit_VR, syntax.is_little_endian, stop_when=note))
    if not found:
        raise ImageError(TRUNCATED)
    file.seek(found.pop("start"))
    return found


def _frame_offsets(file: BinaryIO, count: int) -> list[int]:
    start = file.tell()
    encaps.parse_basic_offsets(file)
    first = file.tell()
    file.seek(start)
    frames = encaps.generate_fragmented_frames(file, number_of_frames=count)
    lengths = (sum(ITEM_HEADER_BYTES + len(fragment) for fragment in fragments) for fragments in frames)
    return list(accumulate(lengths, initial=first))


def _inflated(path: Path, _: str) -> np.ndarray:
    return pixels.pixel_array(pydicom.dcmread(path, force=True))
