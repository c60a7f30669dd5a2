"""Wording and drawing that several panels share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from scaleinv.figures.description import Axis, Curve, Picture, display_limits, number
from scaleinv.figures.tint import Tint
from scaleinv.io.colour import rec709
from scaleinv.maths.arrays import Array
from scaleinv.maths.resampling import Estimate

LEVEL_LABEL = "level j (higher is finer)"


def wavelet_label(name: str) -> str:
    return "Haar" if name == "haar" else Path(name).name


def counted(count: int, noun: str = "image") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def counted_units(images: int, units: int) -> str:
    return counted(images) + ("" if units == images else f" in {counted(units, 'independent unit')}")


def interval(estimate: Estimate, decimals: int = 3) -> str:
    """The value ± half its 95% interval."""
    if not np.isfinite(estimate.value):
        return "–"
    value = number(estimate.value, decimals)
    return f"{value} ± {number(estimate.margin, decimals)}" if np.isfinite(estimate.margin) else value


def banded(x: Array, estimate: Estimate, label: str, series: int = 0, style: Any = "joined") -> Curve:
    return Curve(x, estimate.value, label, series, style, estimate.low, estimate.high)


def level_axis(levels: Any) -> Axis:
    return Axis(LEVEL_LABEL, ticks=[int(level) for level in sorted(levels)])


def colour_picture(title: str, shares: Array, quantity: str = "", **options: Any) -> Picture:
    """From [row, column, primary] between 0 and 1, as a display gets them. Its values are their luma."""
    tint = Tint.of(np.rint(255 * np.nan_to_num(shares).clip(0, 1)).astype(np.uint8))
    return Picture(title, rec709(*np.moveaxis(shares, 2, 0)), (0, 1), quantity, tint=tint, **options)


def signed_picture(title: str, values: Array, quantity: str, reach: float | None = None, **options: Any) -> Picture:
    limits = (-reach, reach) if reach else display_limits(values, signed=True)
    return Picture(title, values, limits, quantity, "signed", **options)


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shortened(text: str, longest: int) -> str:
    """In the middle, since names often differ only at their ends."""
    kept = longest - 1
    return text if len(text) <= longest else f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
