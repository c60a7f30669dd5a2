"""One picture on an exported page, with its colour bar and scale bar. Lengths are in inches."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, PowerNorm
from matplotlib.figure import Figure as Canvas
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from scaleinv.figures.description import COLOURS, MASK_COLOUR, Axis, Picture, colour_table
from scaleinv.figures.printing.lettering import clean, em, height_of, wrapped
from scaleinv.figures.printing.pane import DrawnPane
from scaleinv.figures.printing.ticks import set_ticks
from scaleinv.maths.arrays import halve

MOST_NAMED_OUTLINES = 40
# Of a colour bar, in units of the font size.
LONGEST_EMS, THICKNESS_EMS, CLEARANCE_EMS = 15, 0.55, 0.45


class DrawnPicture(DrawnPane):
    def __init__(self, canvas: Canvas, picture: Picture, title: str, width: float, dpi: int) -> None:
        self._picture, self._keyed = picture, picture.over or picture
        super().__init__(canvas, title, width, picture.axes, picture.square)
        self._bar: Any = None
        self._draw(width * dpi)
        self._outline()
        self.colouring = picture.colouring

    @property
    def magnification(self) -> Hashable:
        """The same for pictures that one scale bar serves."""
        return self._picture.ruler, round(self._picture.values.shape[1] * self._picture.pixel / self.inner_width, 3)

    @property
    def natural_height(self) -> float:
        return super().natural_height if self.has_axes else self.inner_width * self._picture.aspect

    @property
    def inner_width(self) -> float:
        return super().inner_width if self.has_axes else self.room * min(1, 4 / 3 / self._picture.aspect)

    def add_colour_bar(self, pictures: Sequence["DrawnPicture"]) -> None:
        """Under the `pictures`, or at the right if there is an axis below."""
        if not self._keyed.quantity:
            return
        colours = ScalarMappable(Normalize(*self._keyed.limits), ListedColormap(self._keyed.key_colours / 255))
        if self.has_axes:
            self._bar = self._canvas.colorbar(colours, cax=self._axes.inset_axes((1.04, 0, 0.05, 1)))
        else:
            self.beside, home = pictures, self._canvas.add_axes((0, 0, 1, 1))
            self._bar = self._canvas.colorbar(colours, cax=home, orientation="horizontal")
        self._bar.outline.set_linewidth(0.3)
        self._bar.ax.tick_params(length=2, width=0.5, pad=1.5)

    def add_scale_bar(self) -> None:
        if ruler := self._picture.ruler:
            share = 0.25 if self.inner_width > 12 * em() else 0.4
            length, words = ruler.round_length(share * self._picture.values.shape[1] * self._picture.pixel)
            thickness = 0.2 * em() / self.natural_height * abs(np.diff(self._axes.get_ylim())[0])
            look = {"pad": 0.25, "borderpad": 0.3, "sep": 1.5, "size_vertical": thickness, "label_top": True}
            bar = AnchoredSizeBar(self._axes.transData, length, clean(words), "lower right", fill_bar=True, **look)
            bar.size_bar.get_children()[0].set_linewidth(0)  # an edge would lengthen it
            bar.patch.set(alpha=0.85, linewidth=0)
            self._axes.add_artist(bar)

    @property
    def _bar_length(self) -> float:
        return max(min(self._key_room - 1.6 * em(), LONGEST_EMS * em()), em())

    def _place_key(self, middle: float, top: float) -> None:
        # Its neighbours may be taller than it is.
        top -= max(one.natural_height for one in self.beside) - self.natural_height
        size, corner = self._canvas.get_size_inches(), top - (CLEARANCE_EMS + THICKNESS_EMS) * em()
        box = np.array([(middle - self._bar_length / 2, corner), (self._bar_length, THICKNESS_EMS * em())])
        self._bar.ax.set_position((box / size).ravel())

    def _label(self) -> None:
        super()._label()
        if not self._bar:
            return
        length = self._inner_height if self.has_axes else self._bar_length
        words = wrapped(self._keyed.quantity, max(length, 5 * em()) if self.has_axes else self._key_room)
        self._bar.set_label(words, labelpad=2)
        set_ticks(self._bar.ax.yaxis if self.has_axes else self._bar.ax.xaxis, Axis(""), length, 5)
        if not self.has_axes:
            lower = max(one.natural_height for one in self.beside) - self.natural_height
            self._key_height = lower + (CLEARANCE_EMS + THICKNESS_EMS + 1) * em() + 5 / 72 + height_of(words)

    def _draw(self, dots: float) -> None:
        axes, picture = self._axes, self._picture
        values, pixel = picture.values, picture.pixel
        while values.shape[1] > 3 * dots and values.shape[0] > 1:
            values, pixel = halve(values), 2 * pixel
        extent = (0.0, values.shape[1] * pixel, values.shape[0] * pixel, 0.0)
        if picture.axes:
            (x0, x1), (y0, y1) = (axis.limits or (0, 1) for axis in picture.axes)
            extent, values = (x0, x1, y0, y1), values[::-1]
        else:
            axes.set(xticks=[], yticks=[])
            axes.spines[:].set(visible=True, linewidth=0.3, color="0.5")
        if (coloured := picture.in_colour(values, round(pixel / picture.pixel))) is not None:
            axes.imshow(coloured, extent=extent, aspect="auto")
        else:
            colours = _colours(picture).with_extremes(bad=MASK_COLOUR)
            norm = Normalize(*picture.limits) if picture.gamma == 1 else PowerNorm(picture.gamma, *picture.limits)
            axes.imshow(values, colours, norm, extent=extent, aspect="auto")
        if over := picture.over:
            low, high = over.limits
            axes.imshow(
                over.values, _colours(over), vmin=low, vmax=high, extent=extent, aspect="auto", alpha=over.opacity
            )
        axes.set_autoscale_on(False)

    def _outline(self) -> None:
        picture, axes = self._picture, self._axes
        for guide in (one for one in picture.guides if one.printed):
            line, dashes = (
                axes.axvline if guide.axis == "x" else axes.axhline,
                "--" if guide.printed == "dashed" else "-",
            )
            line(guide.position, color="white", linewidth=2)  # so that it shows on any grey
            line(guide.position, color=COLOURS[guide.series], linewidth=1, linestyle=dashes)
        for strokes in (one for one in picture.strokes if one.printed):
            # The selected ones come last, and look like the rest.
            series = picture.strokes[0].series if strokes.marked else strokes.series
            axes.plot(*strokes.points.T, color=COLOURS[series], linewidth=0.7)
            for name, (x, y) in zip(strokes.names, strokes.boxes.mean(axis=1), strict=True):
                if name and len(picture.outlines) <= MOST_NAMED_OUTLINES:
                    ground = {"facecolor": "black", "alpha": 0.6, "linewidth": 0, "pad": 1}
                    axes.text(x, y, clean(name), color="white", ha="center", va="center", bbox=ground, clip_on=True)


def _colours(picture: Picture) -> ListedColormap:
    return ListedColormap(colour_table(picture.palette) / 255)
