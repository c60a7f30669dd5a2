"""A figure as the bytes of a PDF, SVG, PNG or TIFF file."""

import base64
import io
import re
from collections.abc import Sequence
from html import escape, unescape
from typing import Any

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from scaleinv.errors import ScaleinvError
from scaleinv.figures.description import Figure
from scaleinv.figures.fonts import font_file
from scaleinv.figures.page import Page
from scaleinv.figures.printing.canvas import canvas_of
from scaleinv.io import FIGURE_MARK

MOST_PIXELS = 200_000_000


def render(figure: Figure, suffix: str, page: Page, record: str = "") -> bytes:
    stream, raster = io.BytesIO(), suffix not in (".pdf", ".svg")
    canvas = canvas_of(figure, page, whole_pixels=raster)
    if raster and canvas.get_figwidth() * canvas.get_figheight() * page.dpi**2 > MOST_PIXELS:
        raise ScaleinvError("the picture would have over 200 million pixels; lower the dpi")
    if raster:
        canvas.savefig(stream, format="rgba")
        return _raster(stream.getvalue(), round(canvas.get_figwidth() * page.dpi), suffix, page.dpi, record)
    canvas.savefig(stream, format=suffix.lstrip("."), metadata=_metadata(suffix, record))
    return _with_fonts(stream.getvalue().decode(), canvas.families).encode() if suffix == ".svg" else stream.getvalue()


def _metadata(suffix: str, record: str) -> dict[str, Any]:
    """No dates, so that the same figure gives the same file."""
    if suffix == ".pdf":
        return {"Creator": FIGURE_MARK, "Subject": record, "CreationDate": None}
    return {"Creator": FIGURE_MARK, "Description": record, "Date": None}


def _raster(rgba: bytes, columns: int, suffix: str, dpi: int, record: str) -> bytes:
    """Plain RGB: journals refuse the alpha channel that matplotlib would write."""
    image, stream = Image.frombytes("RGB", (columns, len(rgba) // (4 * columns)), rgba, "raw", "RGBX"), io.BytesIO()
    if suffix == ".png":
        text = PngInfo()
        text.add_text("Software", FIGURE_MARK)
        text.add_text("Description", record)
        image.save(stream, "png", dpi=(dpi, dpi), pnginfo=text)
    else:
        image.save(stream, "tiff", dpi=(dpi, dpi), software=FIGURE_MARK, description=record, compression="tiff_lzw")
    return stream.getvalue()


def _with_fonts(svg: str, families: Sequence[str]) -> str:
    """The text stays text, and the letters that it uses travel with it."""
    from fontTools import subset

    letters, faces = set(unescape("".join(re.findall(r">([^<]*)</text>", svg)))), ""
    unused = [*subset.Options().drop_tables, "FFTM", "MATH", "GSUB", "GPOS"]
    for family in families:
        path, stream = font_file(family), io.BytesIO()
        options = subset.Options(drop_tables=unused, hinting=False, font_number=getattr(path, "face_index", 0))
        with subset.load_font(str(path), options) as font:
            if not (own := {one for one in letters if ord(one) in (font.getBestCmap() or ())}):
                continue
            subsetter = subset.Subsetter(options)
            subsetter.populate(text="".join(own))
            subsetter.subset(font)
            font.save(stream)
        letters -= own
        encoded = base64.b64encode(stream.getvalue()).decode()
        faces += f"@font-face{{font-family:'{escape(family)}';src:url(data:font/ttf;base64,{encoded})}}"
    return svg.replace('<style type="text/css">', f'<style type="text/css">{faces}', 1)
