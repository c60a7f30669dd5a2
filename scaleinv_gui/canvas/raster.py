"""Pictures made ready for the screen, so that showing one costs the UI thread only what is visible."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QImage

from scaleinv.features.contract import Offer
from scaleinv.figures.description import MASK_COLOUR, Figure, Picture, colour_table
from scaleinv.maths.arrays import Array, halve

SMALLEST_COPY = 128


@dataclass(frozen=True, eq=False)
class Drawing:
    """A figure, with ever smaller copies of each picture's values under the id of those values."""

    figure: Figure
    pyramids: dict[int, list[Array]]
    share: str = ""  # of the set, if it is provisional
    offer: Offer | None = None


def prepare(figure: Figure, previous: Drawing | None = None) -> Drawing:
    """Call this on a worker thread."""
    known = previous.pyramids if previous else {}
    values = (pane.values for pane in figure.panes if isinstance(pane, Picture))
    return Drawing(figure, {id(array): known.get(id(array)) or _pyramid(array) for array in values})


def _pyramid(values: Array) -> list[Array]:
    copies = [values]
    while max(copies[-1].shape) >= 2 * SMALLEST_COPY and min(copies[-1].shape) >= 2:
        copies.append(halve(copies[-1]))
    return copies


def indexed(values: Array, picture: Picture) -> tuple[Array, Array]:
    """8-bit indices and their colours; the last colour is for masked pixels."""
    scaled = 254 * picture.shares(values) + 0.5
    scaled[np.isnan(scaled)] = 255
    colours = colour_table(picture.palette).copy()
    colours[255] = list(bytes.fromhex(MASK_COLOUR[1:]))
    return scaled.astype(np.uint8), colours


def screen_image(levels: Array) -> QImage:
    """From grey or RGB levels of 8 or 16 bits. A large one belongs on a worker thread."""
    eight_bits = np.ascontiguousarray(levels if levels.dtype == np.uint8 else levels >> 8, np.uint8)
    layout = QImage.Format.Format_RGB888 if levels.ndim == 3 else QImage.Format.Format_Grayscale8
    return QImage(eight_bits.data, levels.shape[1], levels.shape[0], eight_bits.strides[0], layout).copy()
