"""One description of a figure, which pyqtgraph draws on screen and matplotlib draws for export.

All text is plain text. A handler turns a gesture, in the figure's own units, into an edit of the document,
or into a panel to bring to the front.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter
from string import ascii_lowercase
from typing import Literal, TypeAlias

import numpy as np

from scaleinv.figures.tint import Tint
from scaleinv.io.lengths import LENGTHS, unit_for
from scaleinv.maths.arrays import Array
from scaleinv.maths.scene.regions import Corners, inside_rings
from scaleinv.model.document import Edit


@dataclass(frozen=True)
class Reveal:
    panel: str


Response: TypeAlias = Edit | Reveal


def _stops(colours: str) -> tuple[str, ...]:
    return tuple(f"#{colour}" for colour in colours.split())


# Okabe and Ito's colours, which stay apart for colour-blind readers; markers keep them apart in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#7570b3")
NEUTRAL = "#808080"
PALETTES = {
    "grey": ("#000000", "#ffffff"),
    "signed": ("#08306b", "#4292c6", "#f7f7f7", "#fdb863", "#e08214"),
    "amount": ("#2a0a4a", "#3b528b", "#21918c", "#5ec962", "#fde725"),
    "viridis": _stops(
        "440154 48186a 472d7b 424086 3b528b 33638d 2c728e 26828e 21918c 1fa088 28ae80 3fbc73 5ec962 84d44b addc30 "
        "d8e219 fde725"
    ),
    "magma": _stops(
        "000004 0a0822 1d1147 36106b 51127c 6a1c81 832681 9c2e7f b73779 d0416f e75263 f56b5c fc8961 fea772 fec488 "
        "fde2a3 fcfdbf"
    ),
    "cividis": _stops(
        "00224e 002e6a 1a386f 32436d 434e6c 535a6d 61656f 6f7073 7d7c78 8c8878 9b9476 aba072 bcae6c cdbb63 dec958 "
        "f0d846 fee838"
    ),
    "red-blue": _stops("053061 2166ac 4393c3 92c5de d1e5f0 f7f7f7 fddbc7 f4a582 d6604d b2182b 67001f"),
}
MASK_COLOUR = "#b07aa1"


@dataclass(frozen=True)
class Axis:
    """One axis of a `Plot`: its `label`, whether it is `log`, and any fixed `limits` and `ticks`."""

    label: str
    log: bool = False
    limits: tuple[float, float] | None = None
    ticks: Sequence[float] | None = None
    names: Sequence[str] = ()  # written at the ticks, in place of their values

    def texts(self, values: Sequence[float]) -> list[str]:
        named = dict(zip(self.ticks or (), self.names, strict=False))
        numbers = tick_texts(values, aligned=not (self.log or self.ticks))
        return [named.get(value) or text for value, text in zip(values, numbers, strict=True)]


@dataclass(frozen=True, eq=False)
class Curve:
    """Points or a line in a `Plot`.

    Attributes
    ----------
    x, y : ndarray
    label : str
        Its entry in the legend, if it has one.
    low, high : ndarray or None
        The 95% band.
    """

    x: Array
    y: Array
    label: str = ""
    series: int | None = 0  # picks the colour and the marker; None is a grey reference
    style: Literal["line", "dashed", "points", "specks", "joined", "ringed", "grid"] = "line"
    low: Array | None = None
    high: Array | None = None
    names: Sequence[str] | None = None  # one for each point
    x_margin: Array | None = None  # half the interval along x
    name: str = ""  # in the CSV, for a curve that is not in the legend
    outline: tuple[Array, Array] | None = None  # of a band that does not run along x
    own_colour: str = ""  # as #rrggbb, in place of that of its series
    printed: bool = True  # or else it is a mark of the interface, as the ring round a selected point is
    markers: bool = True  # whether a line in the legend is printed with a few, to tell it apart in grey

    @property
    def colour(self) -> str:
        if self.own_colour:
            return self.own_colour
        return NEUTRAL if self.series is None else COLOURS[self.series % len(COLOURS)]


@dataclass(frozen=True)
class Span:
    """A shaded range of x."""

    low: float
    high: float
    label: str = ""
    on_drag: Callable[[float, float], Response] | None = None
    printed: bool = True


@dataclass(frozen=True)
class Guide:
    """A line across a picture, in pixels."""

    axis: Literal["x", "y"]
    position: float
    series: int
    on_drag: Callable[[float], Response] | None = None
    printed: Literal["", "line", "dashed"] = ""  # its style in print, if it is printed


@dataclass(frozen=True)
class Label:
    """Words at a place in a plot."""

    x: float
    y: float
    text: str
    align: Literal["left", "center", "right"] = "center"


@dataclass(frozen=True)
class Disc:
    """A filled circle in a diagram."""

    x: float
    y: float
    radius: float
    colour: str


@dataclass(frozen=True)
class Outline:
    """A closed shape on a picture, as (x, y) corners in pixels."""

    corners: Corners
    series: int = 1
    more: Sequence[Corners] = ()  # its holes and separate parts
    name: str = ""
    marked: bool = False  # as selected, which print does not show
    printed: bool = True

    @property
    def rings(self) -> list[Corners]:
        return [self.corners, *self.more]

    def holds(self, x: float, y: float) -> bool:
        return bool(inside_rings(self.rings, (int(x), int(y), int(x) + 1, int(y) + 1)).any())

    @classmethod
    def square(cls, left: float, top: float, side: float, series: int = 1, printed: bool = True) -> "Outline":
        right, bottom = left + side, top + side
        return cls([(left, top), (right, top), (right, bottom), (left, bottom)], series, printed=printed)


@dataclass(frozen=True, eq=False)
class Strokes:
    """The outlines that are drawn alike, as one line that NaN breaks."""

    series: int
    marked: bool
    printed: bool
    points: Array
    counts: Array  # of each outline's points
    boxes: Array  # each one's least and greatest (x, y)
    names: Sequence[str]

    @classmethod
    def of(cls, outlines: Sequence[Outline]) -> "Strokes":
        gap = [(np.nan, np.nan)]
        lines = [np.concatenate([part for ring in one.rings for part in (ring, ring[:1], gap)]) for one in outlines]
        points, counts = np.concatenate(lines), np.array([len(line) for line in lines])
        boxes = np.stack([end.reduceat(points, np.cumsum(counts) - counts) for end in (np.fmin, np.fmax)], axis=1)
        first = outlines[0]
        return cls(first.series, first.marked, first.printed, points, counts, boxes, [one.name for one in outlines])


@dataclass(frozen=True)
class Ruler:
    """The size of an image's pixel."""

    width: float
    height: float
    unit: str

    def round_length(self, pixels: float) -> tuple[float, str]:
        """The longest round length within so many pixels across: in pixels, and in words."""
        longest = pixels * self.width
        decade = 10.0 ** np.floor(np.log10(longest))
        length = max(step * decade for step in (0.5, 1, 2, 5) if step * decade <= longest)
        unit = unit_for(length * LENGTHS[self.unit] / 10) if self.unit in LENGTHS else self.unit
        return length / self.width, f"{tick_text(length * LENGTHS.get(self.unit, 1) / LENGTHS.get(unit, 1))} {unit}"


@dataclass(frozen=True, eq=False)
class Plot:
    """A pane of `curves` on the axes `x` and `y`."""

    title: str
    x: Axis
    y: Axis
    curves: Sequence[Curve]
    spans: Sequence[Span] = ()
    on_pick: Callable[[int, int], Response] | None = None  # (curve, point)
    square: bool = False  # whether a unit is as long on both axes
    framed: bool = True  # or else it is a diagram, whose axes are not drawn and only give its limits
    labels: Sequence[Label] = ()
    discs: Sequence[Disc] = ()
    numbers: "Table | None" = None  # what the CSV holds, if the curves are only a drawing

    @property
    def aspect(self) -> float:
        """A diagram's height over its width."""
        return float(np.ptp(self.y.limits or (0, 1)) / np.ptp(self.x.limits or (0, 1)))


@dataclass(frozen=True, eq=False)
class Picture:
    """Row 0 is on top and NaN is masked. With `axes`, whose limits give the extent, row 0 is at the bottom."""

    title: str
    values: Array
    limits: tuple[float, float]
    quantity: str  # with none, no colour bar is printed
    palette: str = "grey"
    link: str = ""  # pictures with the same link zoom together
    pixel: float = 1.0  # the side of one value, in image pixels
    axes: tuple[Axis, Axis] | None = None
    guides: Sequence[Guide] = ()
    outlines: Sequence[Outline] = ()
    on_click: Callable[[float, float], Response] | None = None
    on_box: Callable[[float, float, float, float], Response] | None = None  # a drag from (x, y) to (x, y)
    oval: bool = False  # whether that drag marks out an ellipse
    grab: Callable[[float, float], Outline | None] | None = None  # or else, what a drag from a place carries along
    on_polygon: Callable[[Corners], Response] | None = None  # clicks that end where they began
    on_hover: Callable[[float, float], Response] | None = None
    over: "Picture | None" = None  # stretched over it, clear where it is NaN; the colour bar is then this one's
    opacity: float = 1.0  # if it is the one that lies over
    ruler: Ruler | None = None  # if it shows an image whose pixel size is known
    gamma: float = 1.0  # the display curve: a value's share of the limits is raised to this power
    tint: Tint | None = None  # shows it in colour, while its palette is grey
    strokes: Sequence[Strokes] = field(init=False, repr=False)  # the outlines, with the marked ones last

    def __post_init__(self) -> None:
        style = attrgetter("marked", "series", "printed")
        alike = groupby(sorted(self.outlines, key=style), style)
        object.__setattr__(self, "strokes", [Strokes.of(list(outlines)) for _, outlines in alike])

    @property
    def colouring(self) -> tuple[object, ...]:
        """Equal for pictures that can share a colour bar."""
        keyed = self.over or self
        return keyed.quantity, keyed.palette, *keyed.limits, keyed.gamma, self.axes is None

    @property
    def square(self) -> bool:
        """Whether its axes span the same, so that a unit should be as long on both."""
        return bool(self.axes and np.isclose(*(np.ptp(axis.limits or 0) for axis in self.axes)))

    @property
    def key_colours(self) -> Array:
        """256 rows of 8-bit RGB, for values evenly spaced between the limits."""
        return colour_table(self.palette)[np.rint(255 * np.linspace(0, 1, 256) ** self.gamma).astype(int)]

    def shares(self, values: Array) -> Array:
        """How far along the palette some of its values are shown, from 0 to 1."""
        low, high = self.limits
        shares = np.clip((values - low) * (1 / (high - low)), 0, 1)
        return shares if self.gamma == 1 else shares**self.gamma

    def in_colour(self, values: Array, step: int = 1, top: int = 0, left: int = 0) -> Array | None:
        """8-bit RGB for a part of a copy that is `step` times smaller, or None if the palette colours it."""
        if self.tint is None or self.palette != "grey":
            return None
        masked, greys = np.isnan(values), 255 * self.shares(values) + 0.5
        greys[masked] = 0
        colours = self.tint.added_to(greys.astype(np.uint8), step, top, left)
        if masked.any():
            colours[masked] = list(bytes.fromhex(MASK_COLOUR[1:]))
        return colours

    @property
    def aspect(self) -> float:
        """Its true height over its width."""
        rows, columns = self.values.shape
        return rows / columns * (self.ruler.height / self.ruler.width if self.ruler else 1)


@dataclass(frozen=True, eq=False)
class Table:
    """A pane of `rows` under `columns`. If its cells are worded, `numbers` holds them unrounded."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]
    decimals: Mapping[int, int] = field(default_factory=dict)  # by column, where it is not 3
    on_click: Callable[[int], Response] | None = None
    selected: int | None = None
    key_columns: int = 1  # how many, at the left, name a row
    numbers: "Table | None" = None
    editable: Sequence[int] = ()  # columns
    on_edit: Callable[[int, int, str], Response] | None = None  # (row, column, text)
    fills: Mapping[tuple[int, int], str] = field(default_factory=dict)  # light colours, by (row, column)
    key: Mapping[str, str] = field(default_factory=dict)  # what each of those colours means
    listing: bool = False  # too long to print beside a plot, so it is left to the CSV and the report

    @property
    def filled(self) -> "Table":
        """Without the columns that are empty, which only wait to be edited."""
        texts = map(self.texts, self.rows)
        kept = [k for k, column in enumerate(zip(*texts, strict=True)) if k < self.key_columns or any(column)]
        rows = [[row[k] for k in kept] for row in self.rows]
        decimals = {kept.index(k): count for k, count in self.decimals.items() if k in kept}
        fills = {(row, kept.index(k)): colour for (row, k), colour in self.fills.items() if k in kept}
        columns = [self.columns[k] for k in kept]
        return replace(self, columns=columns, rows=rows, decimals=decimals, fills=fills) if rows else self

    def is_numeric(self, column: int) -> bool:
        return bool(self.rows) and not isinstance(self.rows[0][column], str | int)

    def texts(self, row: Sequence[str | float | None]) -> list[str]:
        return [self.text(cell, column) for column, cell in enumerate(row)]

    def text(self, cell: str | float | None, column: int = -1) -> str:
        if isinstance(cell, str | int):
            return str(cell)
        return "" if cell is None or np.isnan(cell) else number(cell, self.decimals.get(column, 3))


Pane: TypeAlias = Plot | Picture | Table


@dataclass(frozen=True, eq=False)
class Figure:
    """What a panel shows, as plain data.

    Attributes
    ----------
    panes : sequence of Plot, Picture or Table
    answer : str
        The result in one plain sentence.
    note : str
        The same with its details.
    layout : sequence of str
        A string for each row, in which a, b, c … stand for the panes. The default is one row.
    arrays : mapping of str to ndarray
        What is worth saving, beyond what is drawn.
    numbers : Table or None
        What its CSV holds, if not every pane's numbers.
    columns : int
        How many to print the panes in, in order. With 0 they flow to suit the page. A table has a row to itself.
    share_axes : bool
        Whether printed plots with the same axis label get the same limits, and only the outer ones the label.
    share_bars : bool
        Whether printed pictures with the same quantity, palette and limits get one colour bar.
    lettered : bool
        Whether printed panes are marked (a), (b) …
    row_titles, column_titles : sequence of str
        Printed beside the rows of plots and pictures, and above their columns.
    screen_only : sequence of int
        The places of the panes that only follow the pointer, and are not printed.
    """

    panes: Sequence[Pane]
    note: str = ""
    layout: Sequence[str] = ()
    arrays: Mapping[str, Array] = field(default_factory=dict)
    answer: str = ""
    numbers: Table | None = None
    columns: int = 0
    share_axes: bool = False
    share_bars: bool = True
    lettered: bool = True
    row_titles: Sequence[str] = ()
    column_titles: Sequence[str] = ()
    screen_only: Sequence[int] = ()

    @property
    def printed(self) -> list[Pane]:
        return [pane for place, pane in enumerate(self.panes) if place not in self.screen_only]

    @property
    def rows(self) -> Sequence[str]:
        return self.layout or [ascii_lowercase[: len(self.panes)]]

    @cached_property
    def places(self) -> list[tuple[int, int, int, int]]:
        """(row, column, rows spanned, columns spanned) for each pane."""
        grid = np.array([list(row) for row in self.rows])
        cells = (np.argwhere(grid == letter) for letter in ascii_lowercase[: len(self.panes)])
        return [(*map(int, at[0]), *map(int, at[-1] - at[0] + 1)) for at in cells]  # type: ignore[misc]


def letter(place: int) -> str:
    """a … z, then aa, ab …"""
    return (letter(place // 26 - 1) if place >= 26 else "") + ascii_lowercase[place % 26]


def grid_layout(count: int, columns: int) -> list[str]:
    letters = ascii_lowercase[:count]
    return [letters[start : start + columns].ljust(columns, ".") for start in range(0, count, columns)]


@cache
def colour_table(palette: str) -> Array:
    """256 rows of 8-bit RGB."""
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTES[palette]])
    places = np.linspace(0, len(stops) - 1, 256)
    channels = [np.interp(places, np.arange(len(stops)), channel) for channel in stops.T]
    return np.rint(np.transpose(channels)).astype(np.uint8)


def display_limits(values: Array, signed: bool = False) -> tuple[float, float]:
    """A range that a few extreme pixels do not stretch."""
    step = max(1, int(np.sqrt(values.size / 20_000))) | 1
    sample = values[::step, ::step]
    sample = sample[np.isfinite(sample)]
    low, high = np.quantile(sample, [0.005, 0.995]) if sample.size else (0.0, 0.0)
    if low == high and sample.size:
        low, high = sample.min(), sample.max()
    if signed or low == high:
        reach = max(abs(low), abs(high)) or 1.0
        return -float(reach), float(reach)
    return float(low), float(high)


def number(value: float, decimals: int = 3) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def tick_text(value: float) -> str:
    if not np.isfinite(value):
        return "none"
    if value and not 1e-3 <= abs(value) < 1e5:
        return _with_power(value, 1)
    return f"{float(f'{value:.4g}'):zg}".replace("-", "−")


def tick_texts(values: Sequence[float], aligned: bool = True) -> list[str]:
    """In one style: all with powers of ten, or none. If `aligned`, they also have the same decimals."""
    if not len(values) or not np.isfinite(values).all():
        return [tick_text(value) for value in values]
    largest = max(map(abs, values))
    # Sums of steps leave a trace where there should be 0.
    values = [0.0 if aligned and abs(value) < 1e-9 * largest else value for value in values]
    smallest = largest if aligned else min((abs(value) for value in values if value), default=0)
    if largest and not (smallest >= 0.999e-3 and largest < 0.999e5):
        return [_with_power(value, 3) if value else "0" for value in values]
    if not aligned:
        return [tick_text(float(f"{value:.6g}")) for value in values]
    exact = (n for n in range(9) if all(abs(round(value, n) - value) <= 1e-9 * largest for value in values))
    decimals = next(exact, 4)
    return [number(value, decimals) for value in values]


def _with_power(value: float, decimals: int) -> str:
    mantissa, exponent = f"{value:.{decimals}e}".split("e")
    power = "10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return power if float(mantissa) == 1 else f"{float(mantissa):g}×{power}".replace("-", "−")


def log_ticks(low: float, high: float, most: int = 6) -> list[float]:
    """Round values between two positive limits: 1, 2, 5 over a short range, else whole decades."""
    decades = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    for steps in (range(1, 10), (1, 2, 5), (1,)):
        ticks = [step * 10.0**decade for decade in decades for step in steps]
        ticks = [tick for tick in ticks if low <= tick <= high]
        if len(ticks) <= most:
            break
    return ticks[:: -(-len(ticks) // most) or 1]
