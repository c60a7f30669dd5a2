"""A description as a matplotlib figure, at an exact physical width and on white."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas

from scaleinv.errors import ScaleinvError
from scaleinv.figures.description import Figure
from scaleinv.figures.fonts import MissingLetters, families_for, font_warning, words_of
from scaleinv.figures.page import Page
from scaleinv.figures.printing.layout import lay_out
from scaleinv.io.quiet import quietly

# matplotlib's settings are global, so one figure is drawn at a time.
_drawing = threading.RLock()


class StyledCanvas(Canvas):
    """It keeps its look wherever it is drawn or saved, whatever matplotlib's settings are there."""

    page = Page()
    families: Sequence[str] = ()

    @contextmanager
    def styled(self) -> Iterator[None]:
        style: Any = {
            **{name: value for name, value in mpl.rcParamsDefault.items() if name != "backend"},
            "font.family": list(self.families),
            "font.size": self.page.font_size,
            "axes.titlesize": self.page.font_size,
            "axes.linewidth": 0.6,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "text.parse_math": False,
            "text.hinting": "no_hinting",  # so that text is as wide at any resolution as when it was measured
            "image.composite_image": False,  # merging pictures would apply a map's opacity twice
            "savefig.dpi": self.page.dpi,
            "pdf.fonttype": 42,
            "svg.fonttype": "none",
            "svg.hashsalt": "scaleinv",
        }
        with _drawing, mpl.rc_context(style), quietly():
            yield

    def draw(self, renderer: Any) -> None:
        with self.styled():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with self.styled():
            super().savefig(*arguments, **options)


def canvas_of(figure: Figure, page: Page, whole_pixels: bool = True) -> StyledCanvas:
    """It warns if some letters have no font."""
    if not figure.printed:
        raise ScaleinvError("the figure is empty")
    width, words = page.width_for(figure) / 25.4, words_of(figure, page.caption)
    # A raster is a whole number of pixels wide, and matplotlib would round down.
    size = (round(width * page.dpi) + 0.01) / page.dpi if whole_pixels else width, 4
    with _drawing:
        canvas = StyledCanvas(size, 144, facecolor="white", frameon=True)
        canvas.set_layout_engine("none")
        canvas.page, (canvas.families, lacking) = page, families_for(words, page.font)
        FigureCanvasAgg(canvas)
        with canvas.styled():
            lay_out(canvas, figure, page)
        if lacking:
            warnings.warn(font_warning(words, page.font), MissingLetters, stacklevel=2)
    return canvas
