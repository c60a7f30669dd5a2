"""Flowing panes into rows that fit the page's width. Every label is measured, so nothing overlaps."""

from itertools import groupby, zip_longest

import numpy as np
from matplotlib.figure import Figure as Canvas

from scaleinv.figures.description import Figure, Pane, Picture, Plot, Table
from scaleinv.figures.page import Page
from scaleinv.figures.printing.lettering import em, line_height, wrapped
from scaleinv.figures.printing.plots_and_pictures import DrawnPane
from scaleinv.figures.printing.tables import PrintedTable

# The narrowest that each kind of pane may be, in units of the font size.
PLOT_EMS, PICTURE_EMS = 18, 13


def lay_out(canvas: Canvas, figure: Figure, page: Page) -> None:
    margin, gap = 0.3 * em(), 1.2 * em()
    width = canvas.get_figwidth() - 2 * margin
    lettered = figure.lettered and len(figure.panes) > 1
    titles = {
        pane: f"({chr(ord('a') + place)}) {pane.title}".strip() if lettered else pane.title
        for place, pane in enumerate(figure.panes)
    }
    rows: list[list[DrawnPane] | list[PrintedTable]] = []
    drawn_rows: list[list[DrawnPane]] = []
    for panes, across in _rows(figure, width):
        if isinstance(panes[0], Table):
            rows.append([PrintedTable(canvas, panes[0], titles[panes[0]], width)])
            continue
        cell = (width - gap * (across - 1)) / across
        drawn = [DrawnPane(canvas, pane, titles[pane], cell, page.dpi) for pane in panes]  # type: ignore[arg-type]
        rows.append(drawn)
        drawn_rows.append(drawn)
    _align(drawn_rows)
    caption = wrapped(figure.note, width) if page.caption else ""
    heights = [max(part.height for part in row) for row in rows]
    below = (caption.count("\n") + 1) * line_height() + gap if caption else 0
    top = sum(heights) + gap * (len(rows) - 1) + below + margin
    canvas.set_figheight(top + margin)
    for row, height in zip(rows, heights, strict=True):
        left = margin + (width - sum(part.width + gap for part in row) + gap) / 2
        for part in row:
            part.place(left, top)
            left += part.width + gap
        top -= height + gap
    if caption:
        canvas.text(margin, top, caption, va="top", transform=canvas.dpi_scale_trans, linespacing=1.25)


def _rows(figure: Figure, width: float) -> list[tuple[list[Pane], int]]:
    """Each row's panes, and how many cells the width is cut into."""
    rows: list[tuple[list[Pane], int]] = []
    for tables, run in groupby(figure.panes, lambda pane: isinstance(pane, Table)):
        panes = list(run)
        needs_axes = any(isinstance(pane, Plot) or (isinstance(pane, Picture) and pane.axes) for pane in panes)
        most = 1 if tables else max(int(width / em() / (PLOT_EMS if needs_axes else PICTURE_EMS)), 1)
        across = -(-len(panes) // -(-len(panes) // min(most, 4)))
        # A lone plot under a table would be needlessly large.
        cells = 2 if across == 1 and most > 2 and len(figure.panes) > 1 else across
        if figure.columns and not tables:
            across = cells = figure.columns
        rows += [(panes[start : start + across], cells) for start in range(0, len(panes), across)]
    return rows


def _align(rows: list[list[DrawnPane]]) -> None:
    """Ticks depend on an axis's length and the length on the ticks, so measure a few times."""
    panes = [pane for row in rows for pane in row]
    pictures = [pane for pane in panes if not pane.has_axes]
    for _ in range(3):
        for pane in panes:
            pane.measure()
        # Pictures get one size, and plots that are stacked get one left edge.
        for pane in pictures:
            pane.margins.right = max(other.margins.right for other in pictures)
        for column in zip_longest(*rows):
            stacked = [pane for pane in column if pane and pane.has_axes]
            for pane in stacked:
                pane.margins.left = max(other.margins.left for other in stacked)
        for row in rows:
            top, plotted = max(pane.margins.top for pane in row), [pane for pane in row if pane.has_axes]
            height = float(np.mean([pane.natural_height for pane in plotted])) if plotted else None
            for pane in row:
                pane.settle(top, height)
