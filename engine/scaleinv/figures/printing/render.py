"""Drawing a figure's description with matplotlib, at an exact physical width and on white."""

import base64
import io
import re
import threading
import warnings
from html import unescape
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from scaleinv.errors import ScaleinvError
from scaleinv.figures.description import Figure
from scaleinv.figures.fonts import FONT, family_named
from scaleinv.figures.page import Page
from scaleinv.figures.printing.layout import lay_out
from scaleinv.io import FIGURE_MARK

# For file and group names in scripts that the main font lacks.
OTHER_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Hiragino Sans", "Arial Unicode MS")
MOST_PIXELS = 200_000_000
# matplotlib's settings are global, so one figure is drawn at a time.
_drawing = threading.Lock()


def render(figure: Figure, suffix: str, page: Page, record: str = "") -> bytes:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    style: Any = {
        **{name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"},
        "font.family": [family_named(page.font), FONT, *(name for name in OTHER_FONTS if name in installed)],
        "font.size": page.font_size,
        "axes.titlesize": page.font_size,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "text.parse_math": False,
        "text.hinting": "no_hinting",  # so that text is as wide at any resolution as when it was measured
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "scaleinv",
    }
    stream, raster = io.BytesIO(), suffix not in (".pdf", ".svg")
    with _drawing, mpl.rc_context(style), warnings.catch_warnings(action="ignore", category=UserWarning):
        width = page.width_for(figure) / 25.4
        # A raster is a whole number of pixels wide, and matplotlib would round down.
        canvas = Canvas(((round(width * page.dpi) + 0.01) / page.dpi if raster else width, 4), 144, facecolor="white")
        FigureCanvasAgg(canvas)
        lay_out(canvas, figure, page)
        if raster and canvas.get_figwidth() * canvas.get_figheight() * page.dpi**2 > MOST_PIXELS:
            raise ScaleinvError("the picture would have over 200 million pixels; lower the dpi")
        if raster:
            canvas.savefig(stream, format="rgba", dpi=page.dpi)
            return _raster(stream.getvalue(), round(width * page.dpi), suffix, page.dpi, record)
        canvas.savefig(stream, format=suffix.lstrip("."), dpi=page.dpi, metadata=_metadata(suffix, record))
    return _with_font(stream.getvalue().decode()).encode() if suffix == ".svg" else stream.getvalue()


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


def _with_font(svg: str) -> str:
    """The text stays text, and the letters that it uses travel with it."""
    from fontTools import subset

    options = subset.Options(drop_tables=[*subset.Options().drop_tables, "FFTM", "MATH", "GSUB", "GPOS"], hinting=False)
    font = subset.load_font(str(font_manager.findfont(FONT)), options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=unescape("".join(re.findall(r">([^<]*)</text>", svg))))
    subsetter.subset(font)
    stream = io.BytesIO()
    font.save(stream)
    font.close()
    encoded = base64.b64encode(stream.getvalue()).decode()
    face = f"@font-face{{font-family:'{FONT}';src:url(data:font/ttf;base64,{encoded})}}"
    return svg.replace('<style type="text/css">', f'<style type="text/css">{face}', 1)
