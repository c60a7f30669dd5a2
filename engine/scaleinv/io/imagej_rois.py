"""ImageJ's selections, from a .roi file, a .zip of them, or the overlay of a TIFF."""

import zipfile
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.errors import ImageError
from scaleinv.io.quiet import quietly

ROI_SUFFIXES = (".roi", ".zip")
TIFF_SUFFIXES = (".tif", ".tiff")
LARGEST_BYTES = 64 << 20
FARTHEST = 1e6  # of a corner, in pixels
CURVE_STEPS = 16
MOVE, CLOSE = 0, 4  # between them, the steps of a path are curves of the first to third degree


@dataclass(frozen=True, eq=False)
class Roi:
    name: str
    rings: list[np.ndarray]  # (x, y) corners; none for a line, a point or text
    oval: bool  # whether it is the ellipse within its one ring
    position: int  # among all the planes of a stack; this and the next count from 1, and 0 is every one
    place: dict[str, int]  # along C, Z and T


def read_rois(path: str) -> list[Roi]:
    """None if the file is of another kind, or a TIFF without an overlay."""
    file = Path(path)
    if file.suffix.lower() not in ROI_SUFFIXES + TIFF_SUFFIXES:
        return []
    from roifile import ImagejRoi

    try:
        with quietly():
            return [_roi(ImagejRoi.frombytes(content), name) for name, content in _contents(file)]
    except ImageError:
        raise
    except Exception as error:  # Decoders meet bad bytes with exceptions of every type.
        reason = error.strerror if isinstance(error, OSError) else ""
        raise ImageError(reason.lower() if reason else "it is damaged, or not what its name says") from error


def pages_of(rois: list[Roi], axes: dict[str, int], count: int) -> list[list[int]]:
    """For each, the pages that it lies on, in a stack of `count` pages whose planes are laid out along `axes`."""
    paged = {name: size for name, size in axes.items() if name != "C" or prod(axes.values()) == count}
    places = dict(zip(paged, np.indices(tuple(paged.values())).reshape(len(paged), -1) + 1, strict=True))
    # ImageJ counts planes with the channel fastest, then the slice.
    order = [name for name in axes if name not in "ZC"] + [name for name in "ZC" if name in axes]

    def pages(roi: Roi) -> list[int]:
        wanted = {name: at for name, at in roi.place.items() if at > (name not in axes)}
        if not any(roi.place.values()) and roi.position:
            if roi.position > prod(axes.values()):
                return []
            plane = np.unravel_index(roi.position - 1, [axes[name] for name in order])
            wanted = {name: int(at) + 1 for name, at in zip(order, plane, strict=True)}
        elif len(axes) == 1 and not wanted.keys() & axes.keys() and any(roi.place.values()):
            wanted = {order[0]: max(roi.place.values())} if len(wanted) <= 1 else wanted  # a stack of no stated kind
        if wanted.keys() - axes.keys():
            return []
        on = [places[name] == at for name, at in wanted.items() if name in paged]
        return np.flatnonzero(np.all([np.ones(count, bool), *on], axis=0)).tolist()

    return [pages(roi) for roi in rois]


def stack_axes(path: str, count: int) -> dict[str, int]:
    """The lengths of the axes of a file with `count` pages, slowest first."""
    if Path(path).suffix.lower() in TIFF_SUFFIXES:
        from tifffile import TiffFile

        with quietly(), TiffFile(path) as tiff:
            series = tiff.series[0]
            axes = {name: size for name, size in zip(series.axes, series.shape, strict=True) if name not in "YXS"}
        if count in (prod(axes.values()), prod(axes.values()) // axes.get("C", 1)):
            return axes
    return {"I": count}


def _contents(file: Path) -> list[tuple[str, bytes]]:
    if not file.is_file():
        raise ImageError("the file does not exist")
    if file.suffix.lower() == ".roi":
        with file.open("rb") as stream:
            return [(file.stem, stream.read(LARGEST_BYTES))]
    if file.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as archive:
            members = [one for one in archive.infolist() if one.filename.lower().endswith(".roi")]
            members = [one for one in members if not Path(one.filename).name.startswith("._")]
            if not members:
                raise ImageError("it holds no .roi file")
            return [(Path(one.filename).stem, archive.open(one).read(LARGEST_BYTES)) for one in members]
    from tifffile import TiffFile

    with TiffFile(file) as tiff:
        metadata = tiff.imagej_metadata or {}
    # The selection that was active on saving is mostly one of the overlay's own.
    found = metadata.get("Overlays") or metadata.get("ROI") or []
    return [("", content) for content in ([found] if isinstance(found, bytes) else found)]


def _roi(roi: Any, file_name: str) -> Roi:
    rings = [np.asarray(ring, float) for ring in _rings(roi) if len(ring) >= 3]
    if not all((np.abs(ring) < FARTHEST).all() for ring in rings):
        raise ValueError("corners out of reach")
    place = {"C": roi.c_position, "Z": roi.z_position, "T": roi.t_position}
    return Roi(roi.name or file_name, rings, roi.roitype.name == "OVAL", max(roi.position, 0), place)


def _rings(roi: Any) -> list[Any]:
    from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE

    if roi.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE, ROI_SUBTYPE.ARROW):
        return []
    if roi.composite:
        return _path_rings(roi.multi_coordinates.tolist())
    if roi.roitype in (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED):
        if roi.options & ROI_OPTIONS.SPLINE_FIT:
            raise ImageError("it has a fitted spline, whose curve is not stored; use Edit → Selection → Interpolate")
        return [roi.coordinates()]
    if roi.roitype not in (ROI_TYPE.RECT, ROI_TYPE.OVAL):
        return []
    left, top, right, bottom = roi.left, roi.top, roi.right, roi.bottom
    if roi.subpixelrect:
        left, top, right, bottom = roi.xd, roi.yd, roi.xd + roi.widthd, roi.yd + roi.heightd
    if roi.roitype == ROI_TYPE.RECT and roi.rounded_rect_arc_size > 0:
        radii = np.minimum(roi.rounded_rect_arc_size, [right - left, bottom - top]) / 2
        centres = np.array([(right, bottom), (left, bottom), (left, top), (right, top)])
        centres = centres - radii * [(1, 1), (-1, 1), (-1, -1), (1, -1)]
        angles = np.pi / 2 * (np.arange(4)[:, None] + np.linspace(0, 1, CURVE_STEPS))
        return [(centres[:, None] + radii * np.dstack([np.cos(angles), np.sin(angles)])).reshape(-1, 2)]
    return [[(left, top), (right, top), (right, bottom), (left, bottom)]]


def _path_rings(path: list[float]) -> list[list[Any]]:
    """roifile refuses curves, which a composite made from ovals has."""
    from scipy.interpolate import BPoly

    rings: list[list[Any]] = []
    at = 0
    while at < len(path):
        step = (MOVE, 1, 2, 3, CLOSE).index(int(path[at]))
        count = 0 if step == CLOSE else max(step, 1)
        points = [(path[k], path[k + 1]) for k in range(at + 1, at + 1 + 2 * count, 2)]
        at += 1 + 2 * count
        if step == MOVE:
            rings.append([])
        if count > 1:
            curve = BPoly(np.array([rings[-1][-1], *points])[:, None], [0, 1])
            points = curve(np.linspace(0, 1, CURVE_STEPS + 1)[1:]).tolist()
        rings[-1] += points
    return rings
