"""Fig. 3: one parent and its four children as a wiring diagram, with their responses to the image."""

from dataclasses import replace

import numpy as np

from scaleinv.features.layers.unit import Pick
from scaleinv.figures.description import (
    MASK_COLOUR,
    Axis,
    Curve,
    Disc,
    Label,
    Plot,
    Table,
    colour_table,
    display_limits,
    number,
    tick_text,
)
from scaleinv.maths.arrays import Array, shrink
from scaleinv.maths.coding.by_parent import responses

RECEPTORS_ACROSS = 4  # of a child's field, at most; each is drawn with the mean of the pixels that it stands for
LOG_REACH = 3  # the ln|η| of the deepest colour
# Places are complex numbers, x + iy. The sheet of receptors is seen obliquely, with the image's top at the back.
SHEET_BACK_LEFT, SHEET_ACROSS, SHEET_DOWN = 11.9 + 5.9j, 9.6, -4.8 - 5.6j
ALPHA_Y, LOG_Y, PARENT_X, UNIT_RADIUS = 9.3, 13.6, 25.5, 0.62
CHILD_XS = np.array([[12.2, 20.6], [8.0, 16.4]])  # by row and column, in the order in which their fields are seen
WIDTH, HEIGHT = 30.5, 15.6


def network_diagram(pick: Pick) -> Plot:
    side = pick.side
    row, column = pick.y // (2 * side), pick.x // (2 * side)
    children = pick.alphas[side][2 * row : 2 * row + 2, 2 * column : 2 * column + 2]
    parent = pick.alphas[2 * side][row : row + 1, column : column + 1]
    logs = responses(children, parent, "log")
    patch = pick.field.with_nan()[2 * side * row :, 2 * side * column :][: 2 * side, : 2 * side]
    light, weights = shrink(patch, 2 * RECEPTORS_ACROSS), shrink(pick.patterns[side], RECEPTORS_ACROSS)

    centres = (np.arange(len(light)) + 0.5) / len(light)
    receptors = _on_sheet(centres[None, :], centres[:, None])
    alpha_places = np.append(CHILD_XS, PARENT_X) + 1j * ALPHA_Y
    log_places = CHILD_XS.ravel() + 1j * LOG_Y
    alphas = np.append(children, parent)
    discs = [
        *_discs(receptors, 0.36, light, "grey", (light.min(), light.max())),
        *_discs(alpha_places, UNIT_RADIUS, alphas, "signed", display_limits(pick.alphas[side], signed=True)),
        *_discs(log_places, UNIT_RADIUS, logs, "signed", (-LOG_REACH, LOG_REACH)),
    ]
    # Faint responses share a power of ten, since there is room for only a few digits.
    largest = np.abs(np.nan_to_num(alphas)).max()
    scale = 1 if largest == 0 or 0.3 <= largest < 10 else 10 ** np.floor(np.log10(largest))
    labels = [
        Label(0, 3.1, "Photo-\nreceptors", "left"),
        Label(0, ALPHA_Y, "α layer" if scale == 1 else f"α layer,\nα / {tick_text(scale)}", "left"),
        Label(0, LOG_Y, "Log layer,\nln|α/αₚ|", "left"),
        Label(PARENT_X + 1, ALPHA_Y + 1.4, "parent αₚ"),
    ]
    for place, alpha in zip(alpha_places, alphas, strict=True):
        labels.append(Label(place.real + 0.8, ALPHA_Y, _written(alpha / scale), "left"))
    for place, log in zip(log_places, logs.ravel(), strict=True):
        labels.append(Label(place.real, LOG_Y + 1.25, _written(log)))
    return Plot(
        f"Network: units of {side}×{side} pixels and their parent",
        Axis("", limits=(0, WIDTH)),
        Axis("", limits=(0, HEIGHT)),
        _connections(receptors, weights, alpha_places, log_places),
        framed=False,
        labels=labels,
        discs=discs,
        numbers=_numbers(alphas, logs),
    )


def _written(value: float) -> str:
    return number(value, 2) if np.isfinite(value) else "none"


def _on_sheet(across: Array, down: Array) -> Array:
    """From shares of the parent's field."""
    return SHEET_BACK_LEFT + across * SHEET_ACROSS + down * SHEET_DOWN


def _connections(receptors: Array, weights: Array, alpha_places: Array, log_places: Array) -> list[Curve]:
    children, parent = alpha_places[:4], alpha_places[4]
    owners = np.kron(children.reshape(2, 2), np.ones(weights.shape))
    signs = np.tile(np.sign(weights), (2, 2))
    corners = _on_sheet(np.array([-0.03, 1.03, 1.03, -0.03]), np.array([-0.03, -0.03, 1.03, 1.03]))
    field_starts = np.append(corners, corners[1])
    field_ends = np.append(np.roll(corners, 1), parent)
    towards_parent = (parent - log_places) / np.abs(parent - log_places)
    synapses = log_places + 1.2 * UNIT_RADIUS * towards_parent
    inhibition = _lines(np.full(4, parent), synapses, "inhibits", 0)
    return [
        replace(_lines(receptors[signs > 0], owners[signs > 0], "positive weight", 1), style="grid"),
        replace(_lines(receptors[signs < 0], owners[signs < 0], "negative weight", 0), style="grid"),
        replace(_lines(field_starts, field_ends, "parent's field", None), style="dashed"),
        _lines(children, log_places, "excites", 2),
        replace(inhibition, style="joined", own_colour="#000000"),
    ]


def _lines(starts: Array, ends: Array, label: str, series: int | None) -> Curve:
    """One curve that NaN breaks."""
    points = np.column_stack([starts, ends, np.full(len(starts), complex(np.nan, np.nan))]).ravel()
    return Curve(points.real, points.imag, label, series, markers=False)


def _discs(places: Array, radius: float, values: Array, palette: str, limits: tuple[float, float]) -> list[Disc]:
    shades = np.interp(values.ravel(), limits, (0, 255))
    table = colour_table(palette)
    colours = [MASK_COLOUR if np.isnan(shade) else f"#{bytes(table[round(shade)]).hex()}" for shade in shades]
    return [Disc(at.real, at.imag, radius, colour) for at, colour in zip(places.ravel(), colours, strict=True)]


def _numbers(alphas: Array, logs: Array) -> Table:
    names = ("top left", "top right", "bottom left", "bottom right", "parent")
    rows = zip(names, alphas.tolist(), [*logs.ravel().tolist(), None], strict=True)
    return Table("", ["unit", "α", "ln|η|"], list(rows))
