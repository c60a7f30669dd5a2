"""Reduces decoded samples to one value per pixel, a strip at a time to keep memory low."""

from collections.abc import Iterator, Sequence

import numpy as np

from scaleinv.cancelling import checkpoint
from scaleinv.errors import ImageError
from scaleinv.io.channels import CHROMATIC, OPPONENT, PRIMARIES, NamedChannels, Signal, is_a_name, is_chosen, same_name
from scaleinv.io.colour import cmyk_to_rgb, decode_srgb, lab_to_rgb, rec709, rgb_to_lab, stored_lab
from scaleinv.io.raster import Colour, Raster

LAB = (Colour.CIELAB, Colour.ICCLAB)
STRIP_PIXELS = 1 << 16
FLOAT32_ABOVE_PIXELS = 50_000_000
HOW_TO_CHOOSE = "with the Channel setting or the --channel option"
# Resampling leaves float images slightly outside 0 to 1; data on another scale are far outside.
FLOAT_OVERSHOOT = 0.25


def luminance(raster: Raster, channel: str, srgb: bool) -> np.ndarray:
    """A C-contiguous, native-order array in the cheapest type that holds the values; NaN is the mask."""
    if channel in OPPONENT and not isinstance(raster, Signal):
        return _opponent(raster, channel)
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
        values = _as_rgb([plane[rows] for plane in planes], colour, white, _coverage(raster, rows))
        if primary is not None:
            values = [values[primary]]
        if srgb:
            values = [decode_srgb(plane, white) for plane in values]
        mixed = rec709(*values) if len(values) == 3 else values[0]
        mixed[gaps(raster, planes, rows) | np.isinf(mixed)] = np.nan
        result[rows] = mixed
    return result


def primaries(raster: Raster, step: int = 1) -> np.ndarray | None:
    """Every `step`-th pixel as [row, column, primary], in the stored units; None for an image without colour."""
    colour, picked = raster.colour, np.s_[::step, ::step]
    planes = [plane[picked] for plane in _colour_planes(raster)]
    if colour is Colour.GREY or (colour is Colour.RGB and _all_equal(planes)):
        return None
    if colour is Colour.RGB and not raster.premultiplied:
        return np.dstack(planes)
    white, coverage = _full_scale(raster, planes, False), _coverage(raster, picked)
    return np.dstack(_as_rgb(planes, colour, white, coverage)).astype(np.float32)


def _colour_planes(raster: Raster) -> Sequence[np.ndarray]:
    return raster.channels[: 4 if raster.colour is Colour.CMYK else 3]


def _coverage(raster: Raster, part: slice | tuple[slice, slice]) -> np.ndarray | None:
    """The alpha that the samples have been multiplied by, if they have."""
    return raster.alpha[part] if raster.premultiplied and raster.alpha is not None else None


def _as_rgb(
    planes: Sequence[np.ndarray], colour: Colour, white: float, coverage: np.ndarray | None
) -> list[np.ndarray]:
    """In float64. A grey plane stays one."""
    values = [plane.astype(np.float64) for plane in planes]
    if coverage is not None:
        values = [plane * white / coverage for plane in values]
    if colour is Colour.CMYK:
        return cmyk_to_rgb(values, white)
    return lab_to_rgb(values, white, colour) if colour in LAB else values


def _opponent(raster: Raster, channel: str) -> np.ndarray:
    """One of CIELAB's axes. Colours are taken for sRGB, and a Lab file gives its own."""
    planes, colour, axis = _colour_planes(raster), raster.colour, list(OPPONENT).index(channel)
    first = planes[0]
    if colour is Colour.GREY and len(planes) > 1:
        raise ImageError(f"its channels are not colours, so it has no {channel}; choose one {HOW_TO_CHOOSE}")
    # Rounding in the conversion leaves greys a trace of a* and b*, which would be measured as if it were colour.
    if channel in CHROMATIC and colour in (Colour.GREY, Colour.RGB) and _all_equal(planes):
        raise ImageError(f"it is grey, so it has no channel {channel}")
    if colour is Colour.GREY and first.dtype != np.uint8:
        raise ImageError("lightness needs sRGB, and grey of over 8 bits is seldom that; measure its luminance")
    try:
        white = _full_scale(raster, planes, srgb=colour not in LAB)
    except ImageError:
        raise ImageError(f"{channel} needs sRGB, as unsigned integers of up to 16 bits or from 0 to 1") from None
    result = np.empty(first.shape, np.float32 if first.size > FLOAT32_ABOVE_PIXELS else np.float64)
    for rows in strips(first):
        if colour in LAB:
            values = stored_lab([plane[rows].astype(np.float64) for plane in planes], white, colour)[axis]
        else:
            rgb = _as_rgb([plane[rows] for plane in planes], colour, white, _coverage(raster, rows))
            values = rgb_to_lab(rgb * 3 if colour is Colour.GREY else rgb, white)[axis]
        result[rows] = np.where(gaps(raster, planes, rows) | np.isinf(values), np.nan, values)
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
    return _colour_planes(raster), colour, primary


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
