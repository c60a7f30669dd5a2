"""TIFF, read by what its tags declare."""

import threading
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from scaleinv.errors import ImageError
from scaleinv.io.formats import surface
from scaleinv.io.formats.aux_xml import no_data_beside
from scaleinv.io.formats.geotiff import geotiff_cell, is_map, map_planes
from scaleinv.io.formats.stacks import file_version
from scaleinv.io.formats.tiff_layout import Plane, TiffImage, find_layout, ome_images, open_tiff
from scaleinv.io.formats.tiff_pixel import imagej_pixel, ome_aspect, ome_pixel, resolution_aspect
from scaleinv.io.formats.tiff_sem import scanned_rows, sem_pixel
from scaleinv.io.formats.tiff_time import frame_seconds
from scaleinv.io.orientation import TRANSPOSED, upright, upright_shape
from scaleinv.io.raster import (
    Colour,
    Header,
    Palette,
    Pixel,
    Raster,
    check_real,
    checked_shape,
    describe,
    describe_channels,
    pick,
    refuse_figure,
)

PHOTOMETRIC_TAG, ORIENTATION_TAG, NO_DATA_TAG = 262, 274, 42113
PARK_TAG = 50432  # The picture in such a file is only a preview of its heights.
JPEG_COMPRESSIONS = (6, 7)
SIGNED = (-32768.0, 1.0)  # the calibration by which ImageJ keeps signed 16 bits as unsigned
READ_BUFFER_BYTES = 4 << 20
ALPHA_SAMPLES = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
TIFF_COLOURS: dict[int, Colour] = {
    PHOTOMETRIC.MINISWHITE: Colour.GREY,
    PHOTOMETRIC.MINISBLACK: Colour.GREY,
    PHOTOMETRIC.PALETTE: Colour.GREY,
    PHOTOMETRIC.RGB: Colour.RGB,
    PHOTOMETRIC.SEPARATED: Colour.CMYK,
    PHOTOMETRIC.CIELAB: Colour.CIELAB,
    PHOTOMETRIC.ICCLAB: Colour.ICCLAB,
}


class Samples(NamedTuple):
    """The meaning of one page's samples."""

    colour: Colour
    channels: int  # without alpha
    alpha_index: int | None


def probe(path: Path) -> list[Header]:
    with open_tiff(path) as tiff:
        refuse_figure(tiff.pages.first.software)
        if PARK_TAG in tiff.pages.first.tags:
            return surface.probe(path)

        @cache
        def header(directory: int, plane_count: int, series: int) -> Header:
            page = _page(tiff, Plane(directory))
            plain = _header(page, plane_count)
            pixel, aspect = imagej or sem_pixel(page), resolution_aspect(page)
            if ome:
                pixel, aspect = ome_pixel(ome[series]), ome_aspect(ome[series])
            elif not pixel and is_map(tiff, page):
                pixel, cell_aspect = geotiff_cell(path, page)
                aspect = aspect if cell_aspect == 1 else cell_aspect
            if _orientation(page) in TRANSPOSED:
                pixel, aspect = pixel and Pixel(pixel.height, pixel.width), 1 / aspect
            return replace(plain, pixel=pixel, aspect=1.0 if pixel else aspect)

        ome, imagej, images = ome_images(tiff), imagej_pixel(tiff), find_layout(tiff)
        return [
            replace(header(one.planes[0].directory, len(one.planes), one.series), position=one.position, seconds=time)
            for one, time in zip(images, frame_seconds(tiff, images), strict=True)
        ]


def read(path: Path, page: int) -> Raster:
    with open_tiff(path) as tiff:
        if tiff.pages and PARK_TAG in tiff.pages.first.tags:
            return surface.read(path, page)
        image = pick(_layout(path), page)
        pages = [_page(tiff, plane) for plane in image.planes]
        first = pages[0]
        _header(first, len(pages))  # Refuses what cannot be read before any memory is taken.
        colour, _, alpha_index = _samples(first)
        if _is_for_gdal(tiff, first, image):
            planes, valid = map_planes(path, first, measured=first.photometric == PHOTOMETRIC.MINISBLACK)
            planes = [upright(plane, _orientation(first)) for plane in planes]
            alpha, missing = None if valid is None else upright(valid, _orientation(first)), None
        else:
            planes = [plane for each in pages for plane in _decode(each, image.depth_index)]
            alpha, missing = None, no_data_beside(path).get(1, _missing(first))
        if alpha_index is not None:
            opacity = planes.pop(alpha_index)
            alpha = opacity if alpha is None else opacity * alpha
        if (rows := scanned_rows(first)) < first.imagelength:
            scanned = np.ones((first.imagelength, first.imagewidth), bool)
            scanned[rows:] = False
            alpha = upright(scanned, _orientation(first)) * (True if alpha is None else alpha)
        if line := _calibration(first):
            alpha = _without(missing, planes[0], alpha)
            return Raster([_calibrated(plane, line) for plane in planes], colour, alpha)
        if _has_palette(first, len(pages)):
            alpha = _without(missing, planes[0], alpha)
            table = _palette(first)
            indices = planes[0].astype(np.uint16, copy=False)
            return Raster([row[indices] for row in table], Colour.RGB, alpha, palette=Palette(indices, table.T))
        white = 2**first.bitspersample - 1 if planes[0].dtype.kind in "bu" else None
        palette = None
        # tifffile reports min-is-white when the tag is absent too.
        if first.tags.valueof(PHOTOMETRIC_TAG) == PHOTOMETRIC.MINISWHITE:
            alpha, missing = _without(missing, planes[0], alpha), None
            if tiff.is_imagej and len(planes) == 1 and white in (255, 65535):  # how it saves an inverting table
                greys = np.arange(white, -1, -1).astype(planes[0].dtype)
                palette = Palette(planes[0].copy(), np.column_stack([greys] * 3))
            planes = [_inverted(plane, white) for plane in planes]
        premultiplied = EXTRASAMPLE.ASSOCALPHA in first.extrasamples
        return Raster(planes, colour, alpha, premultiplied, white, missing, palette)


@cached(LRUCache(16), key=file_version, lock=threading.Lock())
def _layout(path: Path) -> list[TiffImage]:
    with open_tiff(path) as tiff:
        return find_layout(tiff)


def _is_for_gdal(tiff: TiffFile, page: TiffPage, image: TiffImage) -> bool:
    """GDAL sees one directory at a time, and turns inks and Lab into RGB by its own rules."""
    one_directory = image.planes == (Plane(page.offset),) and page.imagedepth == 1
    return one_directory and _samples(page).colour in (Colour.GREY, Colour.RGB) and is_map(tiff, page)


def _page(tiff: TiffFile, plane: Plane) -> TiffPage:
    tiff.filehandle.seek(plane.directory)
    page = TiffPage(tiff, index=0)
    page.dataoffsets = tuple(offset + plane.shift for offset in page.dataoffsets)
    return page


def _header(page: TiffPage, plane_count: int) -> Header:
    shape = upright_shape(*checked_shape(page.imagelength, page.imagewidth), _orientation(page))
    if page.dtype is None or not isinstance(page.bitspersample, int):
        raise ImageError("this kind of TIFF sample is not read; save it as 8-bit, 16-bit or float")
    check_real(page.dtype)
    if 0 in page.databytecounts and not is_map(page.parent, page):
        raise ImageError("the file is incomplete: parts of the image were never written")
    colour, count, alpha_index = _samples(page)
    content = describe_channels(colour, count * plane_count, alpha_index is not None)
    dtype = page.dtype
    if line := _calibration(page):
        dtype = np.dtype(np.int16 if line == SIGNED else np.float64)
    elif _has_palette(page, plane_count):
        content, dtype = "palette", _palette(page).dtype
    kind = describe("TIFF", dtype if line == SIGNED else page.dtype, content, page.bitspersample)
    chroma_side = max(page.subsampling or (2, 2)) if page.photometric == PHOTOMETRIC.YCBCR else 1  # TIFF's default
    return Header(shape, kind, dtype.name.replace("bool", "uint8"), chroma_side=int(chroma_side))


def _samples(page: TiffPage) -> Samples:
    colour = TIFF_COLOURS.get(page.photometric)
    decodes_to_rgb = page.compression in JPEG_COMPRESSIONS and page.planarconfig == 1 and not page.extrasamples
    if page.photometric == PHOTOMETRIC.YCBCR and decodes_to_rgb:
        colour = Colour.RGB
    if colour is None:
        model = getattr(page.photometric, "name", page.photometric)
        raise ImageError(f"the TIFF colour model {model} is not read; save the image as RGB or grey")
    first_extra = page.samplesperpixel - len(page.extrasamples)
    alphas = [first_extra + n for n, extra in enumerate(page.extrasamples) if extra in ALPHA_SAMPLES]
    if colour is Colour.RGB and page.samplesperpixel == 4 and not page.extrasamples:
        alphas = [3]  # as other programs read a fourth sample that nothing describes
    count = page.samplesperpixel - len(alphas[:1])
    # Multispectral files often call their first three bands RGB; one spare sample is only padding.
    expected = {Colour.GREY: (count,), Colour.RGB: (3, 4), Colour.CMYK: (4,)}.get(colour, (3,))
    return Samples(colour if count in expected else Colour.GREY, count, alphas[0] if alphas else None)


def _decode(page: TiffPage, depth_index: int) -> list[np.ndarray]:
    """One upright plane for each sample."""
    if page.dtype is not None and page.dtype.kind == "f":
        page.nodata = np.nan  # what tifffile puts in the tiles that a sparse file leaves out
    try:
        samples = page.asarray(squeeze=False, maxworkers=1, buffersize=READ_BUFFER_BYTES)
    except NotImplementedError as error:
        raise ImageError("this TIFF encoding is not read; save it with LZW or no compression") from error
    planes = [plane for group in samples[:, depth_index] for plane in np.moveaxis(group, 2, 0)]
    return [upright(plane, _orientation(page)) for plane in planes]


def _orientation(page: TiffPage) -> int:
    return page.tags.valueof(ORIENTATION_TAG, 1)


def _missing(page: TiffPage) -> float | None:
    value = page.tags.valueof(NO_DATA_TAG)
    return None if value is None else float(value.replace(",", "."))


def _without(missing: float | None, plane: np.ndarray, alpha: np.ndarray | None) -> np.ndarray | None:
    return alpha if missing is None else (plane != missing) * (True if alpha is None else alpha)


def _calibration(page: TiffPage) -> tuple[float, float] | None:
    """The offset and gain of 16-bit samples, where ImageJ has a straight line for them."""
    fields = page.parent.imagej_metadata or {}
    if fields.get("cf") != 0 or page.dtype != np.uint16 or page.samplesperpixel > 1:
        return None
    line = float(fields.get("c0", 0)), float(fields.get("c1", 1))
    return None if line == (0, 1) else line


def _calibrated(plane: np.ndarray, line: tuple[float, float]) -> np.ndarray:
    offset, gain = line
    return (plane.astype(np.int32) + int(offset)).astype(np.int16) if line == SIGNED else offset + gain * plane


def _has_palette(page: TiffPage, plane_count: int) -> bool:
    # The channels of a hyperstack are measurements, whatever colours they are shown in.
    return page.photometric == PHOTOMETRIC.PALETTE and plane_count == 1


def _palette(page: TiffPage) -> np.ndarray:
    """TIFF widens 8-bit colours to 16 bits, by 257, by 256 or in old files not at all."""
    table = np.asarray(page.colormap).reshape(3, -1)
    for factor in (257, 256, 1):
        if table.max() <= 255 * factor and not (table % factor).any():
            return (table // factor).astype(np.uint8)
    return table


def _inverted(plane: np.ndarray, white: int | None) -> np.ndarray:
    if plane.dtype.kind == "f":
        return 1 - plane
    return np.subtract(white or 0, plane, out=plane) if plane.dtype.kind == "u" else ~plane
