"""Reduces decoded samples to one value per pixel, a strip at a time to keep memory low."""

from collections.abc import Iterator, Sequence

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.errors import ImageError
from scaleinv.io.channels import PRIMARIES, NamedChannels, Signal, is_a_name, is_chosen, same_name
from scaleinv.io.colour import cmyk_to_rgb, decode_srgb, lab_to_rgb, rec709
from scaleinv.io.raster import Colour, Raster

STRIP_PIXELS = 1 << 16
FLOAT32_ABOVE_PIXELS = 50_000_000
HOW_TO_CHOOSE = "with the Channel setting or the --channel option"
# Resampling leaves float images slightly outside 0 to 1; data on another scale are far outside.
FLOAT_OVERSHOOT = 0.25


def luminance(raster: Raster, channel: str, srgb: bool) -> np.ndarray:
    """A C-contiguous, native-order array in the cheapest type that holds the values; NaN is the mask."""
    planes, colour, primary = _select(raster, channel)
    if colour is Colour.RGB and _all_equal(planes):
        planes, colour = planes[:1], Colour.GREY
    first = planes[0]
    as_stored = colour is Colour.GREY and not srgb and not raster.premultiplied
    if as_stored and not _has_gaps(raster, planes):
        return _native(first)

    needs_white = srgb or raster.premultiplied or colour not in (Colour.GREY, Colour.RGB)
    white = _full_scale(raster, planes, srgb) if needs_white else 1.0
    stays_float32 = as_stored and first.dtype.kind == "f" and first.itemsize <= 4
    saves_memory = first.size > FLOAT32_ABOVE_PIXELS and first.itemsize <= 2
    result = np.empty(first.shape, np.float32 if stays_float32 or saves_memory else np.float64)
    for rows in strips(first):
        values = [plane[rows].astype(np.float64) for plane in planes]
        if raster.premultiplied and raster.alpha is not None:
            values = [plane * white / raster.alpha[rows] for plane in values]
        if colour is Colour.CMYK:
            values = cmyk_to_rgb(values, white)
        elif colour in (Colour.CIELAB, Colour.ICCLAB):
            values = lab_to_rgb(values, white, colour)
        if primary is not None:
            values = [values[primary]]
        if srgb:
            values = [decode_srgb(plane, white) for plane in values]
        mixed = rec709(*values) if len(values) == 3 else values[0]
        mixed[gaps(raster, planes, rows) | np.isinf(mixed)] = np.nan
        result[rows] = mixed
    return result


def _select(raster: Raster, channel: str) -> tuple[Sequence[np.ndarray], Colour, int | None]:
    """The planes that matter, their colour model, and the primary to keep after conversion to RGB."""
    planes, colour, count = raster.channels, raster.colour, len(raster.channels)
    if isinstance(raster, Signal):
        _check_chosen(raster, channel)
    if isinstance(raster, NamedChannels) and count > 1 and not channel.isdecimal():
        return [planes[_place_of(channel, raster.names)]], Colour.GREY, None
    if count == 1:
        return planes, Colour.GREY, None
    if channel != "luminance" and channel not in PRIMARIES:
        if not (channel.isdecimal() and 1 <= int(channel) <= count):
            if colour is Colour.RGB and _all_equal(planes):
                return planes[:1], Colour.GREY, None
            raise ImageError(f"there is no channel {channel}; choose one from 1 to {count} {HOW_TO_CHOOSE}")
        if colour in (Colour.GREY, Colour.RGB, Colour.CMYK):
            return [planes[int(channel) - 1]], Colour.GREY, None
        raise ImageError(f"a Lab image is read as luminance, red, green or blue; choose one {HOW_TO_CHOOSE}")
    if colour is Colour.GREY:
        raise ImageError(f"the image has {count} channels that are not colours; choose one by number {HOW_TO_CHOOSE}")
    primary = PRIMARIES.index(channel) if channel in PRIMARIES else None
    if colour is Colour.RGB and primary is not None:
        return [planes[primary]], Colour.GREY, None
    return planes[: 4 if colour is Colour.CMYK else 3], colour, primary


def _check_chosen(signal: Signal, channel: str) -> None:
    if is_chosen(signal.name, signal.is_height, channel):
        return
    is_offered = any(same_name(name, channel) for name in signal.offered)
    if is_a_name(channel) and not is_offered:
        raise ImageError(f"there is no channel {channel}; choose {' or '.join(signal.offered)} {HOW_TO_CHOOSE}")
    contrast = channel if is_offered else "heights"
    raise ImageError(f"it is {signal.name}, not {contrast}; to measure it, choose {signal.name} {HOW_TO_CHOOSE}")


def _place_of(channel: str, names: Sequence[str]) -> int:
    places = [place for place, name in enumerate(names) if same_name(name, channel)]
    if len(places) != 1:
        listed = ", ".join(f"{number} {name}".strip() for number, name in enumerate(names, 1))
        raise ImageError(f"the image has {len(names)} channels ({listed}); choose one {HOW_TO_CHOOSE}")
    return places[0]


def strips(plane: np.ndarray) -> Iterator[slice]:
    height = max(1, STRIP_PIXELS // plane.shape[1])
    for top in range(0, len(plane), height):
        checkpoint()
        yield slice(top, top + height)


def _all_equal(planes: Sequence[np.ndarray]) -> bool:
    first, *others = planes
    return all(np.array_equal(first[rows], other[rows]) for rows in strips(first) for other in others)


def gaps(raster: Raster, planes: Sequence[np.ndarray], rows: slice | tuple[np.ndarray, ...]) -> np.ndarray:
    absent = np.zeros(planes[0][rows].shape, bool)
    if raster.alpha is not None:
        absent |= ~(raster.alpha[rows] > 0)
    if raster.missing is not None:
        absent |= np.logical_and.reduce([plane[rows] == raster.missing for plane in planes])
    if planes[0].dtype.kind == "f":
        absent |= np.logical_or.reduce([np.isinf(plane[rows]) for plane in planes])
    return absent


def _has_gaps(raster: Raster, planes: Sequence[np.ndarray]) -> bool:
    if raster.alpha is None and raster.missing is None and planes[0].dtype.kind != "f":
        return False
    return any(gaps(raster, planes, rows).any() for rows in strips(planes[0]))


def _native(plane: np.ndarray) -> np.ndarray:
    dtype = plane.dtype.newbyteorder("=")
    if dtype.kind == "b":
        dtype = np.dtype(np.uint8)
    elif dtype.kind == "f":
        dtype = np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    # Copy a view of something larger, or it would keep a whole stack or a mapped file alive.
    owner = plane.base
    borrowed = owner is not None and getattr(owner, "nbytes", None) != plane.nbytes
    return np.array(plane, dtype, order="C", copy=True if borrowed or not plane.flags.writeable else None)


def _full_scale(raster: Raster, planes: Sequence[np.ndarray], srgb: bool) -> float:
    dtype = planes[0].dtype
    if raster.white is not None:
        return raster.white
    if dtype.kind == "u" and dtype.itemsize <= 2:
        return np.iinfo(dtype).max
    if dtype.kind == "b" or not srgb or (dtype.kind == "f" and _within_unit_range(raster, planes)):
        return 1.0
    raise ImageError(
        "sRGB decoding needs unsigned integers of up to 16 bits or values from 0 to 1; turn it off for this image"
    )


def _within_unit_range(raster: Raster, planes: Sequence[np.ndarray]) -> bool:
    return not any(
        ((np.abs(plane[rows] - 0.5) > 0.5 + FLOAT_OVERSHOOT) & ~gaps(raster, planes, rows)).any()
        for rows in strips(planes[0])
        for plane in planes
    )
