"""Which module reads which extension. Each module has `probe` and `read`, and is imported on first use."""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol

from scaleinv.io.raster import Header, Raster


class Reader(Protocol):
    def probe(self, path: Path) -> list[Header]: ...

    def read(self, path: Path, page: int) -> Raster: ...


class Format(NamedTuple):
    module: str
    description: str

    def reader(self) -> Reader:
        return import_module(f"{__name__}.{self.module}")


JPEG_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif")
RAW_SUFFIXES = (".arw", ".cr2", ".cr3", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".srw")
TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".asc", ".dat")

SURFACE_SUFFIXES = (
    *(".al3d", ".bcr", ".bcrf", ".datx", ".di", ".ezd", ".frt", ".gwy", ".ibw", ".jpk", ".lext", ".mdt", ".mi"),
    *(".nid", ".opd", ".opdx", ".os3d", ".plu", ".plux", ".sdf", ".spm", ".sur", ".tmd", ".vk3", ".vk4", ".vk6"),
    *(".vk7", ".x3p", ".zmg", ".zon", ".apx", ".hfm", ".hgt", ".mnt", ".nms", ".oir", ".poir", ".qep", ".stp"),
    *(".tom", ".top"),
)
# Most files with these extensions hold something else, so they are read only when they are named.
SHARED_SURFACE_SUFFIXES = (".cur", ".h5", ".nc", ".xyz", ".zip")
DICOM = Format("dicom", "a DICOM image")
SURFACE = Format("surface", "a profilometer or AFM file")
ASCII_GRID = Format("ascii_grid", "an Esri or GRASS grid")

FORMATS = {
    suffix: Format(module, description)
    for module, description, suffixes in [
        ("van_hateren", "a van Hateren image", (".iml", ".imc")),
        ("picture", "a PNG image", (".png",)),
        ("picture", "an 8-bit JPEG image", JPEG_SUFFIXES),
        ("picture", "a BMP image", (".bmp",)),
        ("picture", "a WebP image", (".webp",)),
        ("picture", "a GIF image", (".gif",)),
        ("tiff", "a TIFF image", (".tif", ".tiff")),
        ("netpbm", "a Netpbm image", (".pbm", ".pgm", ".ppm", ".pnm", ".pfm")),
        ("fits", "a FITS file", (".fits", ".fit", ".fts", ".fz", ".fits.gz", ".fit.gz", ".fts.gz")),
        ("nifti", "a NIfTI volume", (".nii", ".nii.gz")),
        (*DICOM, (".dcm", ".dicom")),
        (*SURFACE, SURFACE_SUFFIXES + SHARED_SURFACE_SUFFIXES),
        ("nd2", "a Nikon ND2 file", (".nd2",)),
        ("czi", "a Zeiss CZI file", (".czi",)),
        ("lif", "a Leica LIF file", (".lif",)),
        ("mrc", "an MRC file", (".mrc", ".mrcs")),
        ("camera_raw", "a camera's raw file", RAW_SUFFIXES),
        ("npy", "a NumPy array", (".npy",)),
        ("npz", "a NumPy archive", (".npz",)),
        ("matlab", "a MATLAB file", (".mat",)),
        ("text", "a grid of numbers", TEXT_SUFFIXES),
    ]
    for suffix in suffixes
}

SUFFIXES = frozenset(FORMATS).difference(SHARED_SURFACE_SUFFIXES)


def suffix_of(name: str) -> str:
    """In lower case, and with what comes before a final .gz."""
    parts = name.lower().split(".")[1:]
    return "".join(f".{part}" for part in parts[-2 if parts[-1:] == ["gz"] else -1 :])
