"""Setting rows of panes on a page. Every label is measured, so nothing overlaps. Lengths are in inches.

matplotlib's constrained layout fills a page of a given height, and we need the height that suits a given width.
It also sets colour bars far from their pictures, lets wide legends run off the page, and is slower.
"""

from collections.abc import Sequence
from itertools import groupby, zip_longest

import numpy as np
from matplotlib.figure import Figure as Canvas

from scaleinv.figures.description import Figure, Pane, Plot, Table, letter
from scaleinv.figures.page import Page
from scaleinv.figures.printing import sharing
from scaleinv.figures.printing.flow import gap, rows_of, widths_of
from scaleinv.figures.printing.lettering import em, height_of, wrapped
from scaleinv.figures.printing.pane import DrawnPane
from scaleinv.figures.printing.pictures import DrawnPicture
from scaleinv.figures.printing.plots import DrawnPlot
from scaleinv.figures.printing.tables import PrintedTable

# The tallest that a plot may be when it is not alone.
TALLEST_EMS = 19


def lay_out(canvas: Canvas, figure: Figure, page: Page) -> None:
    margin = 0.3 * em()
    panes = [one for one in figure.printed if not (isinstance(one, Table) and one.listing)] or figure.printed
    width = canvas.get_figwidth() - 2 * margin
    row_titles = [wrapped(title, max(width / (figure.columns or 4) * 0.7, 6 * em())) for title in figure.row_titles]
    indent = max(map(height_of, row_titles), default=0)
    marks = (f"({letter(place)}) " if figure.lettered and len(panes) > 1 else "" for place in range(len(panes)))
    rows: list[list[DrawnPane] | list[PrintedTable]] = []
    drawn_rows: list[list[DrawnPane]] = []

    def title(pane: Pane) -> str:
        return f"{next(marks)}{pane.title}".strip()

    for _, run in groupby(panes, lambda pane: isinstance(pane, Table)):
        alike = list(run)
        rows += [[PrintedTable(canvas, one.filled, title(one), width)] for one in alike if isinstance(one, Table)]
        for members in rows_of([one for one in alike if not isinstance(one, Table)], width - indent, figure.columns):
            cells = zip(members, widths_of(members, width - indent, figure.columns, len(panes) == 1), strict=True)
            drawn: list[DrawnPane] = [
                DrawnPlot(canvas, one, title(one), cell)
                if isinstance(one, Plot)
                else DrawnPicture(canvas, one, title(one), cell, page.dpi)
                for one, cell in cells
            ]
            rows.append(drawn)
            drawn_rows.append(drawn)
    sharing.add_bars(drawn_rows, figure.share_bars)
    sharing.add_legends(drawn_rows)
    if figure.share_axes:
        sharing.share_axes(drawn_rows)
    _align(drawn_rows, np.inf if len(panes) == 1 else TALLEST_EMS * em(), figure.share_axes)
    first = drawn_rows[0] if drawn_rows else []
    headings = [wrapped(text, pane.inner_width) for text, pane in zip(figure.column_titles, first, strict=False)]
    above = max(map(height_of, headings), default=0)
    caption = wrapped(figure.note, width) if page.caption else ""
    heights = [max(part.height for part in row) + above * (row is first) for row in rows]
    top = sum(heights) + gap() * (len(rows) - 1) + (height_of(caption) + gap() if caption else 0) + margin
    canvas.set_figheight(top + margin)
    inches = canvas.dpi_scale_trans
    for row, height in zip(rows, heights, strict=True):
        left = margin + indent * isinstance(row[0], DrawnPane)
        if not figure.columns:
            left += (margin + width - left - sum(part.width + gap() for part in row) + gap()) / 2
        for part in row:
            part.place(left, top - above * (row is first))
            left += part.width + gap()
        if row is first:
            for text, pane in zip(headings, first, strict=False):
                canvas.text(pane.middle[0], top, text, ha="center", va="top", transform=inches)
        top -= height + gap()
    for text, drawn in zip(row_titles, drawn_rows, strict=False):
        canvas.text(margin, drawn[0].middle[1], text, rotation=90, va="center", ma="center", transform=inches)
    if caption:
        canvas.text(margin, top, caption, va="top", transform=inches, linespacing=1.25)


def _align(rows: Sequence[list[DrawnPane]], tallest: float, equal_widths: bool) -> None:
    """Ticks depend on an axis's length and the length on the ticks, so measure a few times."""
    for turn in range(3):
        for row in rows:
            for pane in row:
                pane.measure()
        # Plots that are stacked get the same edges.
        for _, alike in groupby(rows, lambda row: [pane.has_axes for pane in row]):
            for column in zip_longest(*alike):
                for pane in column:
                    pane.margins.left = max(other.margins.left for other in column)
                    pane.margins.right = max(other.margins.right for other in column)
        for row in rows:
            if equal_widths and turn == 1 and all(isinstance(pane, DrawnPlot) for pane in row):
                room = float(np.mean([pane.room for pane in row]))
                for pane in row:
                    pane.width += room - pane.room
        # A row of few plots is wider than the others, but no taller.
        plotted = [[pane.natural_height for pane in row if pane.has_axes] for row in rows]
        usual = min([tallest, *(float(np.mean(heights)) for heights in plotted if heights)])
        for row in rows:
            top = max(pane.margins.top for pane in row)
            pictures = [pane.natural_height for pane in row if not pane.has_axes]
            for pane in row:
                pane.settle(top, max(*pictures, 9 * em()) if pictures else usual)
