"""PNG, JPEG, BMP, WebP and GIF. Pillow tells them apart by content, so a misnamed download is read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin

from scaleinv.errors import ImageError
from scaleinv.io.orientation import TRANSPOSED, upright, upright_shape
from scaleinv.io.raster import (
    MAX_PIXELS,
    Colour,
    Header,
    Palette,
    Raster,
    checked_shape,
    describe,
    describe_channels,
    interleaved,
    pick,
    refuse_figure,
    too_large,
)

# Pillow's own limit is lower than ours, and can only be set for the whole process.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Editors and microscopes store megabytes of metadata as text.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = 256 << 20

FORMAT_NAMES = {"PNG": "PNG", "JPEG": "JPEG", "MPO": "JPEG", "BMP": "BMP", "WEBP": "WebP", "GIF": "GIF"}
PILLOW_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP")
PNG_DEPTH_OFFSET = 24
RIFF_HEADER_BYTES, WEBP_FRAME_BYTES = 12, 16
PNG_CONTENT = {0: "grey", 2: "RGB", 3: "palette", 4: "grey with alpha", 6: "RGB with alpha"}


def probe(path: Path) -> list[Header]:
    with _open(path) as image:
        refuse_figure(image.info.get("Software"))
        shape = upright_shape(image.height, image.width, _orientation(image))
        if image.format == "PNG":
            bits, content = _png_samples(path, image)
        else:
            bits, content = (1 if image.mode == "1" else 8), _content(image)
        dtype = np.dtype(np.uint16 if bits == 16 else np.uint8)
        kind = describe(FORMAT_NAMES[str(image.format)], dtype, content, bits)
        header = Header(shape, kind, dtype.name, aspect=_aspect(image), chroma_side=_chroma_side(path, image))
        return [header] * len(_frames(image))


def read(path: Path, page: int) -> Raster:
    with _open(path) as image:
        frames = _frames(image)
        frame = pick(frames, page)
        orientation = _orientation(image)
        if image.format == "PNG":
            bits, content = _png_samples(path, image)
            if len(frames) == 1:
                raster = _read_png(path, 8 if content == "palette" else bits, orientation)
                return replace(raster, palette=_palette(image, orientation))
        image.seek(frame)
        checked_shape(image.height, image.width)
        plain = image.mode in ("1", "L", "RGB", "CMYK") and not image.has_transparency_data
        decoded = image if plain or image.mode == "RGBA" else image.convert("RGBA")
        samples = upright(np.asarray(decoded), orientation)
        raster = interleaved(samples, _colour(decoded), has_alpha=not plain)
        return replace(raster, palette=_palette(image, orientation))


@contextmanager
def _open(path: Path) -> Iterator[Image.Image]:
    try:
        # Given a name, Pillow maps the file, and a mapped file that shrinks kills the process.
        with path.open("rb") as file, Image.open(file, formats=PILLOW_FORMATS) as image:
            checked_shape(image.height, image.width)
            yield image
    except Image.DecompressionBombError as error:
        raise too_large() from error


def _frames(image: Image.Image) -> range:
    # The further pictures in a camera's JPEG are previews and depth maps.
    return range(1 if image.format == "MPO" else getattr(image, "n_frames", 1))


def _orientation(image: Image.Image) -> int:
    # The PNG plugin's own getexif decodes the whole image in search of late metadata.
    try:
        return Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    except Exception:  # Bad EXIF leaves the pixels whole, and viewers show them as stored.
        return 1


def _aspect(image: Image.Image) -> float:
    """A print resolution is no pixel size, but unequal ones give the pixels' shape."""
    density = image.info.get("jfif_density") or image.info.get("aspect") or image.info.get("dpi") or (1, 1)
    across, down = map(float, density)  # EXIF's are rationals that cannot be divided by each other
    if not (across > 0 and down > 0):
        return 1.0
    return across / down if _orientation(image) in TRANSPOSED else down / across


def _chroma_side(path: Path, image: Image.Image) -> int:
    """JPEG gives each component's sampling factors. Lossy WebP is always 4:2:0."""
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        factors = np.array([layer[1:3] for layer in image.layer]).clip(1)
        return int((factors.max(axis=0) // factors.min(axis=0)).max())
    return 2 if image.format == "WEBP" and _is_lossy_webp(path) else 1


def _is_lossy_webp(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(RIFF_HEADER_BYTES)
        while (name := file.read(4)) not in (b"VP8 ", b"VP8L", b""):
            size = int.from_bytes(file.read(4), "little")
            # A frame of an animation holds its own chunks, after its place and duration.
            file.seek(WEBP_FRAME_BYTES if name == b"ANMF" else size + size % 2, os.SEEK_CUR)
    return name == b"VP8 "


def _colour(image: Image.Image) -> Colour:
    return {"RGB": Colour.RGB, "RGBA": Colour.RGB, "CMYK": Colour.CMYK}.get(image.mode, Colour.GREY)


def _palette(image: Image.Image, orientation: int) -> Palette | None:
    if image.mode != "P":
        return None
    return Palette(upright(np.asarray(image), orientation), np.array(image.getpalette(), np.uint8).reshape(-1, 3))


def _content(image: Image.Image) -> str:
    return "palette" if image.mode == "P" else describe_channels(_colour(image), 1, image.mode == "RGBA")


def _png_samples(path: Path, image: Image.Image) -> tuple[int, str]:
    """The bit depth and colour type, which Pillow reads but does not report."""
    with path.open("rb") as file:
        file.seek(PNG_DEPTH_OFFSET)
        bits, colour_type = file.read(2)
    if bits == 16 and len(_frames(image)) > 1:
        raise ImageError("an animated 16-bit PNG cannot be read at full depth; save it as a TIFF stack")
    return bits, PNG_CONTENT[colour_type]


def _read_png(path: Path, bits: int, orientation: int) -> Raster:
    import imagecodecs  # Pillow cuts 16-bit colour to 8 bits.

    samples = np.atleast_3d(imagecodecs.png_decode(path.read_bytes()))
    white = 2**bits - 1
    if bits < 8:
        samples //= 255 // white  # The decoder stretches these to 8 bits.
    count = samples.shape[2]
    colour = Colour.RGB if count >= 3 else Colour.GREY
    return interleaved(upright(samples, orientation), colour, has_alpha=count in (2, 4), white=white)
